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

static sampler_status apply_bias(const smp_stage *stage, const smp_step *step) {
    smp_candidates *c = step->candidates;
    size_t count = 0;
    const smp_bias *biases = smp_settings_biases(stage->settings, &count);
    for (size_t at = 0; at < count; at++) {
        const double bias = biases[at].bias;
        smp_entry *entry = bias != 0 ? smp_candidates_touch(c, biases[at].token) : NULL;
        if (entry == NULL) {
            continue;
        }
        if (smp_abs(bias) > DBL_MAX) {
            smp_set_infinite(c, entry, bias);
        } else {
            const double logit = smp_true_logit(c, entry);
            smp_move_logit(c, entry, logit, logit + bias);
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
