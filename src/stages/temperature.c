/* l /= T, where T = 0 keeps the best candidate. With a range D, T follows the entropy of the N
 * candidates (Zhang, Bao and Huang, 2024):
 *     low = max(0, T - D),   T = low + (T + D - low) * (H / ln N)^exponent */
#include "candidates/candidates.h"
#include "stages/registry.h"

static bool temperature_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_TEMPERATURE) != 1 ||
           smp_settings_number(settings, SMP_SET_DYNATEMP_RANGE) > 0;
}

static sampler_status apply_temperature(const smp_stage *stage, const smp_step *step) {
    smp_candidates *c = step->candidates;
    double temperature = smp_stage_number(stage, SMP_SET_TEMPERATURE);
    const double range = smp_stage_number(stage, SMP_SET_DYNATEMP_RANGE);
    if (range > 0) {
        const size_t count = smp_candidates_count(c);
        if (count == 1) {
            return SAMPLER_OK;
        }
        const double entropy = smp_entropy(smp_candidates_sum_exp(c, true));
        const double share = smp_pow(smp_clamp(entropy / smp_log((double)count), 0, 1),
                                     smp_stage_number(stage, SMP_SET_DYNATEMP_EXPONENT));
        const double low = smp_max(0, temperature - range);
        temperature =
            low + smp_mul(smp_min(temperature + range - low, DBL_MAX), smp_min(share, DBL_MAX));
    }
    smp_candidates_apply_temperature(c, temperature);
    return SAMPLER_OK;
}

static smp_stage_work temperature_work(const sampler_settings *settings, size_t history) {
    (void)history;
    const bool is_dynamic = smp_settings_number(settings, SMP_SET_DYNATEMP_RANGE) > 0;
    return (smp_stage_work){.each = is_dynamic ? 8 : 0};
}

const smp_stage_kind *smp_temperature_stage(void) {
    static const smp_stage_kind kind = {
        .name = "temperature",
        .role = SAMPLER_STAGE_TEMPERATURE,
        .aliases = "temp",
        .letter = 't',
        .is_on = temperature_is_on,
        .apply = apply_temperature,
        .work = temperature_work,
    };
    return &kind;
}
