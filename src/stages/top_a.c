/* Keeps p >= top_a * the square of the best p (BlinkDL, RWKV). */
#include "candidates/candidates.h"
#include "stages/registry.h"

static bool top_a_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_TOP_A) > 0;
}

static double top_a_cutoff(double top_a, smp_mass mass) {
    return top_a / mass.total;
}

static sampler_status apply_top_a(const smp_stage *stage, const smp_step *step) {
    if (!top_a_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    smp_keep_by_cutoff(step->candidates, top_a_cutoff, smp_stage_number(stage, SMP_SET_TOP_A),
                       false, (smp_min_keep){smp_stage_min_keep(stage), false});
    return SAMPLER_OK;
}

const smp_stage_kind *smp_top_a_stage(void) {
    static const smp_stage_kind kind = {
        .name = "top_a",
        .role = SAMPLER_STAGE_FILTER,
        .is_on = top_a_is_on,
        .apply = apply_top_a,
    };
    return &kind;
}
