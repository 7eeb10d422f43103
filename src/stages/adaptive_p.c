/* Favours tokens whose p is near a target t. With E a running mean of the drawn tokens' p:
 *     a = clamp(2t - E, 0, 1),   x = |p - a| / 0.3,   l = 5 - 10 x^2 / (1 + x) */
#include "candidates/candidates.h"
#include "stages/registry.h"

static bool adaptive_p_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_ADAPTIVE_TARGET) >= 0;
}

static double adaptive_p_first_value(const smp_stage *stage) {
    return smp_stage_number(stage, SMP_SET_ADAPTIVE_TARGET);
}

static double adaptive_p_learn(const smp_stage *stage, const smp_step *step, sampler_token token) {
    if (!adaptive_p_is_on(stage->settings)) {
        return step->learned;
    }
    const double decay = smp_stage_number(stage, SMP_SET_ADAPTIVE_DECAY);
    return smp_mul(decay, step->learned) +
           smp_mul(1 - decay, smp_candidates_prior(step->candidates, token));
}

static sampler_status apply_adaptive_p(const smp_stage *stage, const smp_step *step) {
    if (!adaptive_p_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    smp_candidates *c = step->candidates;
    const double target = smp_stage_number(stage, SMP_SET_ADAPTIVE_TARGET);
    const double aim = smp_clamp(target + target - step->learned, 0, 1);
    smp_candidates_aim_at(c, aim);
    return SAMPLER_OK;
}

const smp_stage_kind *smp_adaptive_p_stage(void) {
    static const smp_stage_kind kind = {
        .name = "adaptive_p",
        .role = SAMPLER_STAGE_ADAPTIVE,
        .letter = 'a',
        .is_on = adaptive_p_is_on,
        .apply = apply_adaptive_p,
        .passes = 10,
        .first_value = adaptive_p_first_value,
        .learn = adaptive_p_learn,
    };
    return &kind;
}
