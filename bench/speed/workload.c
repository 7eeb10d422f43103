#include "workload.h"

#include "kernels/kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROOM_FOR_STEPS = 16384 };

sampler_error *last_error(void) {
    static sampler_error error;
    return &error;
}

void check(sampler_status status) {
    if (status != SAMPLER_OK) {
        (void)fprintf(stderr, "%s\n", last_error()->message);
        exit(1);
    }
}

static void set_from_text(sampler_settings *settings, const char *text) {
    char name[64];
    char value[128];
    for (int used = 0; sscanf(text, " %63[^=]=%127s%n", name, value, &used) == 2; text += used) {
        if (strcmp(name, "order") != 0) {
            check(sampler_settings_set_string(settings, name, value, last_error()));
            continue;
        }
        for (const char *stage = strtok(value, ","); stage != NULL; stage = strtok(NULL, ",")) {
            check(sampler_settings_add_string(settings, name, stage, strlen(stage), last_error()));
        }
    }
}

sampler_token biased_token(const workload *load, size_t index, size_t vocab_size) {
    return (sampler_token)((uint64_t)index * vocab_size / load->bias_count);
}

float bias_at(size_t index) {
    return (float)(index % 8) - 3.5F;
}

sampler_chain *chain_for(const workload *load, const sampler_vocab *vocab, const char *isa) {
    sampler_settings *settings = NULL;
    check(sampler_settings_create(NULL, &settings, last_error()));
    check(sampler_settings_set_string(settings, "isa", isa, last_error()));
    if (load->dialect != NULL) {
        /* Only the dialect's order and edge rules are wanted, and none of its defaults. */
        check(sampler_settings_set_string(settings, "dialect", load->dialect, last_error()));
        set_from_text(settings, "do_sample=1 top_k=0 top_p=1 min_p=0 penalty_window=64");
    }
    set_from_text(settings, load->settings);
    for (size_t at = 0; at < load->bias_count; at++) {
        const sampler_token ids[2] = {0, biased_token(load, at, sampler_vocab_size(vocab))};
        check(load->biases_are_bad_words
                  ? sampler_settings_add_ids(settings, "bad_words_ids", ids, 2, last_error())
                  : sampler_settings_add_bias(settings, ids[1], bias_at(at), last_error()));
    }
    sampler_chain *chain = NULL;
    check(sampler_chain_compile(settings, vocab, &chain, last_error()));
    sampler_settings_destroy(settings);
    return chain;
}

static sampler_token random_symbol(size_t symbols, size_t place) {
    return (sampler_token)(smp_mix(place) % symbols);
}

sampler_token *history_for(const workload *load, size_t vocab_size) {
    sampler_token *history = zipf_history(load->history_length, vocab_size);
    for (size_t at = 0; load->history_symbols > 0 && at < load->history_length; at++) {
        history[at] = random_symbol(load->history_symbols, at);
    }
    return history;
}

decoder open_decoder(const workload *load, const bench_options *options) {
    const size_t size = length_of(load->shape, options->vocab_size);
    decoder made = {.first_row = sampler_row_f32(rows_of(load->shape, size), size),
                    .history_symbols = load->history_symbols};
    const sampler_vocab_def def = sampler_vocab_def_init(size);
    check(sampler_vocab_create(&def, &made.vocab, last_error()));
    made.chain = chain_for(load, made.vocab, options->isa);
    check(sampler_create(made.chain, 1, &made.sampler, last_error()));
    check(sampler_reserve(made.sampler, load->history_length + ROOM_FOR_STEPS, last_error()));
    sampler_token *history = history_for(load, size);
    check(sampler_accept_prompt(made.sampler, history, load->history_length, last_error()));
    free(history);
    return made;
}

void close_decoder(decoder *closed) {
    sampler_destroy(closed->sampler);
    sampler_chain_destroy(closed->chain);
    sampler_vocab_destroy(closed->vocab);
}

sampler_row row_for_step(const decoder *from, size_t index) {
    sampler_row row = from->first_row;
    const size_t row_bytes = row.length * smp_dtype_size(row.dtype);
    row.logits = (const char *)row.logits + index % ROW_COUNT * row_bytes;
    return row;
}

sampler_token token_to_accept(const decoder *from, sampler_token drawn, size_t index) {
    return from->history_symbols > 0 ? random_symbol(from->history_symbols, ~index) : drawn;
}

static void decode_step(void *context, size_t index) {
    const decoder *from = context;
    const sampler_row row = row_for_step(from, index);
    sampler_token token = 0;
    check(sampler_sample(from->sampler, &row, &token, last_error()));
    check(sampler_accept(from->sampler, token_to_accept(from, token, index), last_error()));
}

job decode_job(decoder *from) {
    return (job){.step = decode_step, from};
}
