/* Keeps p >= epsilon (Hewitt, Manning and Liang, 2022). */
#include "candidates/candidates.h"
#include "stages/registry.h"

static bool epsilon_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_EPSILON_CUTOFF) > 0;
}

static double epsilon_cutoff(double epsilon, smp_mass mass) {
    return epsilon * mass.total;
}

static sampler_status apply_epsilon(const smp_stage *stage, const smp_step *step) {
    if (!epsilon_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    const smp_min_keep min_keep = {smp_stage_min_keep(stage),
                                   smp_settings_edge_rules(stage->settings).cutoffs_keep_ties};
    smp_keep_by_cutoff(step->candidates, epsilon_cutoff,
                       smp_stage_number(stage, SMP_SET_EPSILON_CUTOFF), false, min_keep);
    return SAMPLER_OK;
}

const smp_stage_kind *smp_epsilon_stage(void) {
    static const smp_stage_kind kind = {
        .name = "epsilon",
        .role = SAMPLER_STAGE_FILTER,
        .is_on = epsilon_is_on,
        .apply = apply_epsilon,
    };
    return &kind;
}
