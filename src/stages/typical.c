/* Orders by |-ln p - H|, smallest first, and keeps the shortest prefix whose mass exceeds typical_p
 * (Meister and others, 2022). That is the order of distance from the mean logit. */
#include "candidates/candidates.h"
#include "stages/registry.h"

static bool typical_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_TYPICAL_P) < 1;
}

static sampler_status apply_typical(const smp_stage *stage, const smp_step *step) {
    if (!typical_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    const bool keeps_ties = smp_settings_edge_rules(stage->settings).typical_keeps_ties;
    smp_keep_typical(step->candidates, smp_stage_number(stage, SMP_SET_TYPICAL_P),
                     (smp_min_keep){smp_stage_min_keep(stage), keeps_ties});
    return SAMPLER_OK;
}

const smp_stage_kind *smp_typical_stage(void) {
    static const smp_stage_kind kind = {
        .name = "typical",
        .role = SAMPLER_STAGE_FILTER,
        .aliases = "typ_p typical_p typ",
        .letter = 'y',
        .is_on = typical_is_on,
        .apply = apply_typical,
        .passes = 10,
    };
    return &kind;
}
