/* With q the softmax of the best 100, keeps the longest prefix whose sum of -q ln q is at most
 * top_h times the whole sum (Baghaei Potraghloo and others, 2025). */
#include "candidates/candidates.h"
#include "stages/registry.h"

enum { TOP_H_POOL = 100 };

static bool top_h_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_TOP_H) > 0;
}

static sampler_status apply_top_h(const smp_stage *stage, const smp_step *step) {
    if (!top_h_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    smp_candidates *c = step->candidates;
    smp_keep_best(c, smp_max_size(TOP_H_POOL, smp_stage_min_keep(stage)), false);
    const smp_entries best = smp_candidates_rank(c, TOP_H_POOL);
    const size_t pool = best.count;
    double total = 0;
    for (size_t at = 0; at < pool; at++) {
        total += smp_exp(smp_log_weight(c, best.at[at].logit));
    }
    const double log_total = smp_log(total);
    double entropies[TOP_H_POOL + 1] = {0};
    for (size_t at = 0; at < pool; at++) {
        const double log_q = smp_log_weight(c, best.at[at].logit) - log_total;
        entropies[at + 1] = entropies[at] - smp_mul(smp_exp(log_q), log_q);
    }
    const double most = smp_stage_number(stage, SMP_SET_TOP_H) * entropies[pool];
    size_t kept = pool;
    while (kept > 1 && entropies[kept] > most) {
        kept--;
    }
    smp_keep_best(c, smp_max_size(kept, smp_stage_min_keep(stage)), false);
    return SAMPLER_OK;
}

const smp_stage_kind *smp_top_h_stage(void) {
    static const smp_stage_kind kind = {
        .name = "top_h",
        .role = SAMPLER_STAGE_FILTER,
        .is_on = top_h_is_on,
        .apply = apply_top_h,
    };
    return &kind;
}
