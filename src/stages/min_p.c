/* Keeps p >= min_p * the best p (Nguyen and others, 2024). */
#include "candidates/candidates.h"
#include "stages/registry.h"

static bool min_p_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_MIN_P) > 0;
}

static sampler_status apply_min_p(const smp_stage *stage, const smp_step *step) {
    if (!min_p_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    smp_keep_weight(step->candidates, smp_stage_number(stage, SMP_SET_MIN_P),
                    (smp_min_keep){smp_stage_min_keep(stage), false});
    return SAMPLER_OK;
}

const smp_stage_kind *smp_min_p_stage(void) {
    static const smp_stage_kind kind = {
        .name = "min_p",
        .role = SAMPLER_STAGE_FILTER,
        .letter = 'm',
        .is_on = min_p_is_on,
        .apply = apply_min_p,
        .passes = 0.5,
    };
    return &kind;
}
