/* Keeps the shortest prefix, by probability, whose mass reaches top_p (Holtzman and others, 2019).
 */
#include "candidates/candidates.h"
#include "stages/registry.h"

static bool top_p_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_TOP_P) < 1;
}

static sampler_status apply_top_p(const smp_stage *stage, const smp_step *step) {
    if (!top_p_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    smp_keep_nucleus(step->candidates, smp_stage_number(stage, SMP_SET_TOP_P),
                     (smp_min_keep){smp_stage_min_keep(stage), false});
    return SAMPLER_OK;
}

const smp_stage_kind *smp_top_p_stage(void) {
    static const smp_stage_kind kind = {
        .name = "top_p",
        .role = SAMPLER_STAGE_FILTER,
        .aliases = "nucleus",
        .letter = 'p',
        .is_on = top_p_is_on,
        .apply = apply_top_p,
    };
    return &kind;
}
