/* Holds the surprise near tau (Basu and others, 2021). mu starts at 2 tau, and each drawn token, of
 * final probability q, moves it: mu -= eta * (-log2 q - tau). Version 2 keeps -log2 p <= mu.
 * Version 1 fits a Zipf exponent s to the best 100, and keeps the best
 *     ((s - 1) 2^mu / (1 - V^(1 - s)))^(1 / s) */
#include "candidates/candidates.h"
#include "stages/registry.h"

enum { ZIPF_POOL = 100 };

static bool mirostat_is_on(const sampler_settings *settings) {
    return smp_settings_count(settings, SMP_SET_MIROSTAT) > 0;
}

static double mirostat_first_value(const smp_stage *stage) {
    const double tau = smp_stage_number(stage, SMP_SET_MIROSTAT_TAU);
    return smp_clamp(tau + tau, -DBL_MAX, DBL_MAX);
}

static double mirostat_learn(const smp_stage *stage, const smp_step *step, sampler_token token) {
    smp_candidates *c = step->candidates;
    const double log_total = smp_log(smp_candidates_sum_exp(c, false).total);
    const double log_q = smp_log_weight(c, smp_candidates_logit(c, token)) - log_total;
    const double excess =
        -smp_mul(log_q, SMP_LOG2E) - smp_stage_number(stage, SMP_SET_MIROSTAT_TAU);
    const double moved =
        step->learned - smp_mul(smp_stage_number(stage, SMP_SET_MIROSTAT_ETA), excess);
    return smp_clamp(moved, -DBL_MAX, DBL_MAX);
}

static double zipf_exponent(const smp_candidates *c, smp_entries pool) {
    double products = 0;
    double squares = 0;
    for (size_t rank = 0; rank + 1 < pool.count; rank++) {
        const double step = smp_log((double)(rank + 2) / (double)(rank + 1));
        products += smp_mul(step, (pool.at[rank].logit - pool.at[rank + 1].logit) /
                                      smp_candidates_temperature(c));
        squares += smp_mul(step, step);
    }
    return products / squares;
}

static void keep_zipf_count(smp_candidates *c, double mu, size_t min_keep) {
    const smp_entries pool = smp_candidates_rank(c, ZIPF_POOL);
    if (pool.count == 1) {
        return;
    }
    const double vocab_size = (double)smp_candidates_vocab_size(c);
    const double s = zipf_exponent(c, pool);
    const double log_size = smp_log(vocab_size);
    const double ratio =
        smp_abs(s - 1) < 1e-9 ? 1 / log_size : (s - 1) / (1 - smp_exp(smp_mul(1 - s, log_size)));
    const double count = smp_exp((smp_log(ratio) + smp_mul(mu, SMP_LN2)) / s);
    smp_keep_best(c, smp_max_size((size_t)smp_min(count, vocab_size), min_keep), false);
}

static sampler_status apply_mirostat(const smp_stage *stage, const smp_step *step) {
    if (!mirostat_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    smp_candidates *c = step->candidates;
    if (smp_stage_count(stage, SMP_SET_MIROSTAT) == 1) {
        keep_zipf_count(c, step->learned, smp_stage_min_keep(stage));
    } else {
        const double log_total = smp_log(smp_candidates_sum_exp(c, false).total);
        const double low = smp_logit_of_weight(c, log_total - smp_mul(step->learned, SMP_LN2));
        smp_keep_at_least(c, low, (smp_min_keep){smp_stage_min_keep(stage), false});
    }
    return SAMPLER_OK;
}

const smp_stage_kind *smp_mirostat_stage(void) {
    static const smp_stage_kind kind = {
        .name = "mirostat",
        .role = SAMPLER_STAGE_ADAPTIVE,
        .runs_unlisted = true,
        .by_name = {SMP_SET_MIROSTAT, 2},
        .is_on = mirostat_is_on,
        .apply = apply_mirostat,
        .passes = 10,
        .first_value = mirostat_first_value,
        .learn = mirostat_learn,
    };
    return &kind;
}
