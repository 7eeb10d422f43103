/* The llama.cpp side of the programs here: a model, and one sequence running through it.
 * As they are programs, a failure prints its cause and exits. */
#ifndef DECODER_H
#define DECODER_H

#include <llama.h>
#include <sampler.h>

typedef struct decoder {
    struct llama_context *context;
    llama_token *prompt;
    size_t prompt_length;
    size_t room; /* tokens that still fit in the context */
} decoder;

_Noreturn void die(const char *problem, const char *detail);
void check(sampler_status status, const sampler_error *error);

struct llama_model *load_model(const char *path);

/* Runs the prompt, after which llama_get_logits_ith(context, -1) is the first row. */
decoder decoder_start(struct llama_model *model, const char *prompt, int threads);
void decoder_feed(decoder *sequence, llama_token token);

/* Runs these tokens in one pass, after which llama_get_logits_ith(context, i) follows tokens[i]. */
enum { MOST_BATCHED = 32 };
void decoder_feed_batch(decoder *sequence, llama_token *tokens, size_t count);

/* Drops all but the first `length` tokens from the cache. The next row needs one to be fed again.
 */
void decoder_rewind(decoder *sequence, size_t length);
void decoder_close(decoder *sequence);

#endif
