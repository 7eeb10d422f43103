/* Keeps p >= min(eta, sqrt(eta) * exp(-H)) (Hewitt, Manning and Liang, 2022). */
#include "candidates/candidates.h"
#include "stages/registry.h"

static bool eta_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_ETA_CUTOFF) > 0;
}

/* As a weight, exp(-H) is exp(mean). */
static double eta_cutoff(double eta, smp_mass mass) {
    return smp_min(eta * mass.total, smp_sqrt(eta) * smp_exp(mass.mean));
}

static sampler_status apply_eta(const smp_stage *stage, const smp_step *step) {
    if (!eta_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    const smp_min_keep min_keep = {smp_stage_min_keep(stage),
                                   smp_settings_edge_rules(stage->settings).cutoffs_keep_ties};
    smp_keep_by_cutoff(step->candidates, eta_cutoff, smp_stage_number(stage, SMP_SET_ETA_CUTOFF),
                       true, min_keep);
    return SAMPLER_OK;
}

const smp_stage_kind *smp_eta_stage(void) {
    static const smp_stage_kind kind = {
        .name = "eta",
        .role = SAMPLER_STAGE_FILTER,
        .is_on = eta_is_on,
        .apply = apply_eta,
    };
    return &kind;
}
