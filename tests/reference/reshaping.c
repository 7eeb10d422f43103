/* XTC, temperature, adaptive-p, and what the learning stages take from a draw. */
#include "reference/reference.h"

#include <math.h>

/* What happens when the coin says so. */
void ref_xtc(const ref_settings *settings, ref_candidates *candidates) {
    const bool as_mlx = settings->dialect == REF_MLX;
    const double threshold = settings->xtc_threshold;
    ref_candidate *at = candidates->at;
    size_t above = 0;
    while (above < candidates->count &&
           (as_mlx ? at[above].p > threshold : at[above].p >= threshold)) {
        above++;
    }
    size_t doomed = above > 0 ? above - 1 : 0;
    while (as_mlx && doomed > 0 && at[doomed - 1].logit == at[doomed].logit) {
        doomed--;
    }
    size_t spared = 0;
    for (size_t i = 0; i < doomed; i++) {
        spared += ref_contains(&settings->xtc_protected, at[i].id);
    }
    if ((spared > 0 && !as_mlx) ||
        (double)(candidates->count - doomed + spared) < settings->min_keep) {
        return;
    }
    for (size_t i = 0; i < doomed; i++) {
        at[i].logit = ref_contains(&settings->xtc_protected, at[i].id) ? at[i].logit : -INFINITY;
    }
    ref_settle(candidates);
}

double ref_temperature(const ref_settings *settings, ref_candidates *candidates) {
    double t = settings->temperature;
    if (settings->dialect == REF_VLLM && t > 0) {
        t = fmax(t, 0.01);
    }
    const bool is_plain = settings->dialect == REF_LLAMA_CPP && settings->mirostat > 0;
    if (settings->dynatemp_range > 0 && !is_plain) {
        if (candidates->count == 1) {
            return 1;
        }
        const double low = fmax(0, t - settings->dynatemp_range);
        const double evenness = ref_entropy(candidates) / log((double)candidates->count);
        t = low + (t + settings->dynatemp_range - low) * pow(evenness, settings->dynatemp_exponent);
    }
    if (t == 0) {
        candidates->count = 1;
    }
    for (size_t i = 0; t > 0 && i < candidates->count; i++) {
        candidates->at[i].logit /= t;
    }
    ref_settle(candidates);
    return t;
}

void ref_adaptive_p(const ref_settings *settings, double average, ref_candidates *candidates) {
    const double aim = fmin(fmax(2 * settings->adaptive_target - average, 0), 1);
    for (size_t i = 0; i < candidates->count; i++) {
        ref_candidate *candidate = &candidates->at[i];
        const double x = fabs(candidate->p - aim) / 0.3;
        candidate->p_before = candidate->p;
        candidate->logit = 5 - 10 * x * x / (1 + x);
    }
    ref_settle(candidates);
}

double ref_learning_start(ref_kind kind, const ref_settings *settings) {
    return kind == REF_MIROSTAT ? 2 * settings->mirostat_tau : settings->adaptive_target;
}

double ref_learn(ref_kind kind, const ref_settings *settings, double learned,
                 const ref_candidate *drawn) {
    if (kind == REF_MIROSTAT) {
        return learned - settings->mirostat_eta * (-log2(drawn->p) - settings->mirostat_tau);
    }
    return settings->adaptive_decay * learned + (1 - settings->adaptive_decay) * drawn->p_before;
}
