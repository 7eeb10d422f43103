/* Keeps the k best candidates (Fan, Lewis and Dauphin, 2018). */
#include "candidates/candidates.h"
#include "stages/registry.h"

static bool top_k_is_on(const sampler_settings *settings) {
    return smp_settings_count(settings, SMP_SET_TOP_K) > 0;
}

static sampler_status apply_top_k(const smp_stage *stage, const smp_step *step) {
    if (!top_k_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    const size_t kept =
        smp_max_size(smp_stage_count(stage, SMP_SET_TOP_K), smp_stage_min_keep(stage));
    smp_keep_best(step->candidates, kept,
                  smp_settings_edge_rules(stage->settings).top_k_keeps_ties);
    return SAMPLER_OK;
}

static smp_stage_work top_k_work(const sampler_settings *settings, size_t history) {
    (void)history;
    return (smp_stage_work){.each = 0.25,
                            .keeps_few = smp_settings_count(settings, SMP_SET_TOP_K) <= 1000};
}

const smp_stage_kind *smp_top_k_stage(void) {
    static const smp_stage_kind kind = {
        .name = "top_k",
        .role = SAMPLER_STAGE_FILTER,
        .letter = 'k',
        .is_on = top_k_is_on,
        .apply = apply_top_k,
        .work = top_k_work,
    };
    return &kind;
}
