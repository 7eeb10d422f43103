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

    sampler_error error;
    sampler_vocab *vocab = NULL;
    sampler_settings *settings = NULL;
    sampler_chain *chain = NULL;
    sampler_state *sampler = NULL;
    sampler_token token = 0;
    bool failed = sampler_vocab_create(&def, &vocab, &error) ||
                  sampler_settings_create(NULL, &settings, &error) ||
                  sampler_settings_set_number(settings, "top_p", 0.95, &error) ||
                  sampler_settings_set_integer(settings, "max_pattern_size", 8, &error) ||
                  sampler_settings_set_integer(settings, "min_count", 3, &error) ||
                  sampler_chain_compile(settings, vocab, &chain, &error) ||
                  sampler_create(chain, 42, &sampler, &error) ||
                  sampler_accept_prompt(sampler, &token, 1, &error);

    while (!failed && !sampler_finish_reason(sampler)) {
        const sampler_row row = sampler_row_f32(model[token], VOCAB_SIZE);
        failed =
            sampler_sample(sampler, &row, &token, &error) || sampler_accept(sampler, token, &error);
    }
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    } else {
        char text[256];
        const size_t length = sampler_read_text(sampler, 0, text, sizeof text);
        printf("It%.*s [%s]\n", (int)length, text,
               sampler_finish_name(sampler_finish_reason(sampler), SAMPLER_WIRE_NATIVE));
    }
    sampler_destroy(sampler);
    sampler_chain_destroy(chain);
    sampler_settings_destroy(settings);
    sampler_vocab_destroy(vocab);
    return failed;
}
