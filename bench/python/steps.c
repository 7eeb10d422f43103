/* The loop that overhead.py times in Python, in C. It is loaded into the same process. */
#include <sampler.h>

/* Returns the last token, or -1 after an error. */
sampler_token run_steps(const char *settings, const float *logits, size_t length, size_t steps) {
    const sampler_row row = sampler_row_f32(logits, length);
    sampler_state *sampler = NULL;
    sampler_token token = -1;
    bool failed = sampler_create_from_string(NULL, length, settings, 1, &sampler, NULL);
    for (size_t step = 0; step < steps && !failed; step++) {
        failed = sampler_finish_reason(sampler) || sampler_sample(sampler, &row, &token, NULL) ||
                 sampler_accept(sampler, token, NULL);
    }
    sampler_destroy(sampler);
    return failed ? -1 : token;
}
