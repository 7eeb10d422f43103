/* A caller's own stage: quadratic smoothing, l = max - factor * (max - l)^2. It brings the
 * leading candidates closer together, and pushes the tail further down. */
#include <sampler.h>
#include <stdio.h>

enum { VOCAB_SIZE = 5 };

static bool smooth(void *context, void *state, const sampler_stage_view *view) {
    (void)state;
    const double factor = *(const double *)context;
    double max = view->logits[0];
    for (size_t i = 1; i < view->count; i++) {
        max = view->logits[i] > max ? view->logits[i] : max;
    }
    for (size_t i = 0; i < view->count; i++) {
        const double gap = max - view->logits[i];
        view->logits[i] = max - factor * gap * gap;
    }
    return true;
}

int main(void) {
    static const float logits[VOCAB_SIZE] = {5, 4, 3, 1, -2};
    const sampler_row row = sampler_row_f32(logits, VOCAB_SIZE);
    const sampler_vocab_def def = sampler_vocab_def_init(VOCAB_SIZE);
    double factor = 0.3;
    const sampler_stage_def stage = sampler_stage_def_init("smoothing", smooth, &factor);

    float probabilities[VOCAB_SIZE] = {0};
    sampler_details details = sampler_details_init();
    details.probabilities = probabilities;
    details.probability_count = VOCAB_SIZE;

    sampler_error error;
    sampler_vocab *vocab = NULL;
    sampler_settings *settings = NULL;
    sampler_chain *chain = NULL;
    sampler_state *sampler = NULL;
    sampler_token token = 0;
    const bool failed =
        sampler_vocab_create(&def, &vocab, &error) ||
        sampler_settings_create(NULL, &settings, &error) ||
        sampler_settings_set_integer(settings, "top_k", 4, &error) ||
        sampler_chain_compile(settings, vocab, &chain, &error) ||
        sampler_chain_add_custom_stage(chain, sampler_chain_stage_count(chain), &stage, &error) ||
        sampler_create(chain, 42, &sampler, &error) ||
        sampler_sample_details(sampler, &row, &details, &token, &error);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
    }
    for (int id = 0; !failed && id < VOCAB_SIZE; id++) {
        printf("%.3f%s", probabilities[id], id + 1 < VOCAB_SIZE ? " " : "\n");
    }
    sampler_destroy(sampler);
    sampler_chain_destroy(chain);
    sampler_settings_destroy(settings);
    sampler_vocab_destroy(vocab);
    return failed;
}
