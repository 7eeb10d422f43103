/* l += b for each biased token. A bias of -inf bans it, and +inf forces it. */
#include "candidates/candidates.h"
#include "stages/registry.h"
#include "vocab/check.h"

static bool bias_is_on(const sampler_settings *settings) {
    size_t count = 0;
    smp_settings_biases(settings, &count);
    return count > 0;
}

static sampler_status prepare_bias(smp_stage *stage, sampler_error *error) {
    return smp_check_setting(stage->vocab, stage->settings, SMP_SET_LOGIT_BIAS, error);
}

static inline void add_bias(smp_candidates *c, smp_entry *entry, double bias) {
    if (smp_abs(bias) > DBL_MAX) {
        smp_set_infinite(c, entry, bias);
    } else {
        const double logit = smp_true_logit(c, entry);
        smp_move_logit(c, entry, logit, logit + bias);
    }
}

static sampler_status apply_bias(const smp_stage *stage, const smp_step *step) {
    size_t total = 0;
    const smp_bias *biases = smp_settings_biases(stage->settings, &total);
    smp_entry *entries[SMP_TOUCH_BATCH];
    for (size_t first = 0; first < total; first += SMP_TOUCH_BATCH) {
        const size_t count = smp_min_size(total - first, SMP_TOUCH_BATCH);
        smp_candidates_touch_many(step->candidates, &biases[first].token, sizeof *biases, count,
                                  entries);
        for (size_t at = 0; at < count; at++) {
            if (entries[at] != NULL) {
                add_bias(step->candidates, entries[at], biases[first + at].bias);
            }
        }
    }
    return SAMPLER_OK;
}

const smp_stage_kind *smp_bias_stage(void) {
    static const smp_stage_kind kind = {
        .name = "bias",
        .is_on = bias_is_on,
        .apply = apply_bias,
        .only_edits = true,
        .prepare = prepare_bias,
    };
    return &kind;
}
