/* Keeps l >= max - n * the population deviation of the logits (Tang and others, 2024). */
#include "candidates/candidates.h"
#include "stages/registry.h"

static bool top_n_sigma_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_TOP_N_SIGMA) > 0;
}

static sampler_status apply_top_n_sigma(const smp_stage *stage, const smp_step *step) {
    if (!top_n_sigma_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    smp_candidates *c = step->candidates;
    const double reach =
        smp_mul(smp_stage_number(stage, SMP_SET_TOP_N_SIGMA), smp_candidates_deviation(c));
    smp_keep_at_least(c, smp_candidates_max(c) - reach,
                      (smp_min_keep){smp_stage_min_keep(stage), false});
    return SAMPLER_OK;
}

const smp_stage_kind *smp_top_n_sigma_stage(void) {
    static const smp_stage_kind kind = {
        .name = "top_n_sigma",
        .role = SAMPLER_STAGE_FILTER,
        .letter = 's',
        .is_on = top_n_sigma_is_on,
        .apply = apply_top_n_sigma,
        .passes = 10,
    };
    return &kind;
}
