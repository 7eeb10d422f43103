/* A whole decode loop in C. The toy model falls into a loop, and the sampler stops it. */
#include <sampler.h>
#include <stdio.h>

enum { VOCAB_SIZE = 4 };
static const char *const pieces[VOCAB_SIZE] = {"It", " goes", " on", " and"};

/* Stands in for a model: the logits that follow each token. */
static const float model[VOCAB_SIZE][VOCAB_SIZE] = {
    {0, 9, 1, 1}, {0, 1, 9, 2}, {0, 1, 2, 9}, {0, 2, 9, 1}};

int main(void) {
    sampler_vocab_def def = sampler_vocab_def_init(VOCAB_SIZE);
    def.pieces = pieces;
    def.piece_count = VOCAB_SIZE;
    const char *settings = "top_p=0.95 max_pattern_size=8 min_count=3";

    sampler_error error;
    sampler_vocab *vocab = NULL;
    sampler_state *sampler = NULL;
    sampler_token token = 0;
    bool failed = sampler_vocab_create(&def, &vocab, &error) ||
                  sampler_create_from_string(vocab, 0, settings, 42, &sampler, &error) ||
                  sampler_accept_prompt(sampler, &token, 1, &error);

    fputs(pieces[token], stdout);
    while (!failed && !sampler_finish_reason(sampler)) {
        const sampler_row row = sampler_row_f32(model[token], VOCAB_SIZE);
        const sampler_step *step;
        failed = sampler_next(sampler, &row, &step, &error);
        if (!failed) {
            token = step->token;
            for (size_t i = 0; i < step->delta_count; i++) {
                fputs(step->deltas[i].text, stdout);
            }
        }
    }
    printf(" [%s]\n",
           failed ? error.message
                  : sampler_finish_name(sampler_finish_reason(sampler), SAMPLER_WIRE_NATIVE));
    sampler_destroy(sampler);
    sampler_vocab_destroy(vocab);
    return failed;
}
