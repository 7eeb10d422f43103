/* A program of release 0.1.0: it sees only that release's header, and is linked with today's
 * library. It passes each struct that carries its size, in a heap block of exactly that
 * size, so ASan stops a read or write past an old struct. The expected numbers are the release's.
 */
#include "sampler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VOCAB = 6, DRAFTED = 2 };

#define EXPECT(condition) expect(condition, #condition)
#define OK(call) expect((call) == SAMPLER_OK, #call)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): one argument is a type */
#define ON_HEAP(type, value) ((type *)on_heap((type[]){value}, sizeof(type)))

static const float logits[DRAFTED + 1][VOCAB] = {
    {1, 3, 2.5F, 0, 2, 9}, {2, 1, 0, 3, 2.5F, 9}, {0, 2, 3, 2.5F, 1, 9}};
static sampler_error error;
static void *blocks[16];
static size_t block_count;
static size_t live_allocations;

static void expect(bool holds, const char *what) {
    if (!holds) {
        printf("%s failed: %s\n", what, error.message);
        exit(1);
    }
}

static void *on_heap(const void *value, size_t size) {
    void *block = blocks[block_count++] = malloc(size);
    EXPECT(block != NULL);
    return memcpy(block, value, size);
}

static void *allocate(void *count, size_t size) {
    ++*(size_t *)count;
    return malloc(size);
}

static void release(void *count, void *memory) {
    --*(size_t *)count;
    free(memory);
}

static bool ban_last_token(void *context, void *state, const sampler_stage_view *view) {
    (void)context;
    (void)state;
    view->logits[view->count - 1] = -1e30;
    return view->ids[view->count - 1] == VOCAB - 1;
}

static sampler_chain *make_chain(const sampler_vocab *vocab) {
    sampler_settings *settings = NULL;
    OK(sampler_settings_create(NULL, &settings, &error));
    OK(sampler_settings_set_integer(settings, "top_k", 3, &error));
    sampler_layers *layers = ON_HEAP(sampler_layers, sampler_layers_init());
    layers->request_settings = settings;
    sampler_chain *chain = NULL;
    OK(sampler_chain_compile_layers(layers, vocab, &chain, &error));
    sampler_settings_destroy(settings);
    OK(sampler_chain_add_custom_stage(
        chain, 0, ON_HEAP(sampler_stage_def, sampler_stage_def_init("ban", ban_last_token, NULL)),
        &error));
    return chain;
}

static void sample_with_details(sampler_state *sampler, const sampler_row *row) {
    sampler_token ids[2];
    double values[2];
    size_t kept[2];
    sampler_details *details = ON_HEAP(sampler_details, sampler_details_init());
    details->raw_logprobs = ON_HEAP(sampler_logprobs, sampler_logprobs_init(0, NULL, NULL));
    details->final_logprobs = ON_HEAP(sampler_logprobs, sampler_logprobs_init(2, ids, values));
    details->kept = kept;
    details->kept_count = 2;
    sampler_token token = -1;
    OK(sampler_sample_details(sampler, row, details, &token, &error));
    EXPECT(details->final_logprobs->struct_size == sizeof(sampler_logprobs));
    EXPECT(token == 1 && kept[1] == 3);
    EXPECT((int)(details->raw_logprobs->token_logprob * 1000) == -6005);
    EXPECT((int)(details->final_logprobs->token_logprob * 1000) == -680);
    EXPECT(details->final_logprobs->top_count == 2 && ids[0] == 1 && ids[1] == 2);
}

static void sample_batch(sampler_state *const *samplers, const sampler_row *row) {
    sampler_token tokens[2];
    OK(sampler_sample_batch(
        ON_HEAP(sampler_batch, sampler_batch_init(samplers, 2, row, sizeof logits[0])), tokens,
        NULL, &error));
    EXPECT(tokens[0] == 1 && tokens[1] == 3);
}

/* The rows are an array, so the library must step through it by the old size. */
static void speculate(sampler_state *sampler) {
    sampler_row rows[DRAFTED + 1];
    for (size_t at = 0; at <= DRAFTED; at++) {
        rows[at] = sampler_row_f32(logits[at], VOCAB);
    }
    static const sampler_token drafted[DRAFTED] = {1, 3};
    sampler_token tokens[DRAFTED + 1];
    size_t count = 0;
    OK(sampler_speculate(
        sampler,
        ON_HEAP(sampler_draft, sampler_draft_init(drafted, DRAFTED, on_heap(rows, sizeof rows))),
        tokens, &count, &error));
    char text[8] = "";
    sampler_read_text(sampler, 0, text, sizeof text - 1);
    EXPECT(count == 3 && strcmp(text, "bdb") == 0);
}

int main(void) {
    static const char *const pieces[VOCAB] = {"a", "b", "c", "d", "e", "f"};
    sampler_vocab_def *def = ON_HEAP(sampler_vocab_def, sampler_vocab_def_init(VOCAB));
    def->pieces = pieces;
    def->piece_count = VOCAB;
    def->allocator =
        ON_HEAP(sampler_allocator, sampler_allocator_init(allocate, release, &live_allocations));
    sampler_vocab *vocab = NULL;
    OK(sampler_vocab_create(def, &vocab, &error));
    EXPECT(live_allocations > 0);
    sampler_chain *chain = make_chain(vocab);
    sampler_state *samplers[2];
    OK(sampler_create(chain, 1, &samplers[0], &error));
    OK(sampler_create(chain, 2, &samplers[1], &error));

    const sampler_row *row = ON_HEAP(sampler_row, sampler_row_f32(logits[0], VOCAB));
    sample_with_details(samplers[0], row);
    sample_batch(samplers, row);
    speculate(samplers[0]);

    sampler_destroy(samplers[0]);
    sampler_destroy(samplers[1]);
    sampler_chain_destroy(chain);
    sampler_vocab_destroy(vocab);
    EXPECT(live_allocations == 0);
    while (block_count > 0) {
        free(blocks[--block_count]);
    }
    return 0;
}
