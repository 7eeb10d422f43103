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
    size_t total = 0;
    const smp_bias *biases = smp_settings_biases(stage->settings, &total);
    for (size_t at = 0; at < total; at++) {
        smp_candidates_add(step->candidates, biases[at].token, biases[at].bias);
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
