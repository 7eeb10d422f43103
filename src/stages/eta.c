/* Keeps p >= min(eta, sqrt(eta) * exp(-H)) (Hewitt, Manning and Liang, 2022). */
#include "candidates/candidates.h"
#include "stages/registry.h"

static bool eta_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_ETA_CUTOFF) > 0;
}

static sampler_status apply_eta(const smp_stage *stage, const smp_step *step) {
    if (!eta_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    const double eta = smp_stage_number(stage, SMP_SET_ETA_CUTOFF);
    const smp_mass mass = smp_candidates_sum_exp(step->candidates, true);

    /* As a weight, exp(-H) is exp(mean). */
    const double least = smp_min(eta * mass.total, smp_sqrt(eta) * smp_exp(mass.mean));
    const smp_min_keep min_keep = {smp_stage_min_keep(stage),
                                   smp_settings_edge_rules(stage->settings).cutoffs_keep_ties};
    smp_keep_weight(step->candidates, least, min_keep);
    return SAMPLER_OK;
}

const smp_stage_kind *smp_eta_stage(void) {
    static const smp_stage_kind kind = {
        .name = "eta",
        .is_on = eta_is_on,
        .apply = apply_eta,
    };
    return &kind;
}
