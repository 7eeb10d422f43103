/* One chain on one kind of input, as a job for this library. Any failure ends the program. */
#ifndef BENCH_WORKLOAD_H
#define BENCH_WORKLOAD_H

#include "inputs.h"
#include "timing.h"

typedef struct workload {
    const char *name;
    const char *settings; /* "top_k=40 order=temperature,top_k" */
    row_shape shape;

    bool biases_are_bad_words; /* each becomes a word of two tokens instead */
    size_t history_length;
    size_t history_symbols; /* if not 0, the history stays a random string of so many ids */
    size_t bias_count;
    const char *dialect; /* null for the native one */
} workload;

#define DEFAULT_CHAIN "top_k=40 top_p=0.95 min_p=0.05 temperature=0.8"
#define FULL_CHAIN                                                                                 \
    DEFAULT_CHAIN " repetition_penalty=1.1 dry_multiplier=0.8 typical_p=0.95 xtc_probability=0.5"

typedef struct bench_options {
    size_t vocab_size;
    const char *isa;
    const char *only; /* run only the workloads whose name holds this */
} bench_options;

typedef struct decoder {
    sampler_vocab *vocab;
    sampler_chain *chain;
    sampler_state *sampler;
    sampler_row first_row; /* the caller may change its type and mask */
    size_t history_symbols;
} decoder;

void check(sampler_status status);

/* Where every call puts its cause, for `check`. One thread at a time. */
sampler_error *last_error(void);

sampler_chain *chain_for(const workload *load, const sampler_vocab *vocab, const char *isa);
sampler_token *history_for(const workload *load, size_t vocab_size);
sampler_token biased_token(const workload *load, size_t index, size_t vocab_size);
float bias_at(size_t index);

decoder open_decoder(const workload *load, const bench_options *options);
void close_decoder(decoder *closed);
sampler_row row_for_step(const decoder *from, size_t index);

/* The drawn token, unless the history must stay a random string. */
sampler_token token_to_accept(const decoder *from, sampler_token drawn, size_t index);

/* Each step samples and accepts. */
job decode_job(decoder *from);

#endif
