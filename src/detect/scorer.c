#include "detect/scorer.h"

#include "detect/weights.h"

/* A feature of 128 and a weight of 256 both mean 1. A level is in 256ths. The first half of the
 * hidden units raise it, and the others lower it. */
enum { LEVEL_ONE = 256, LOWEST_LEVEL = -5 * LEVEL_ONE, HIGHEST_LEVEL = 8 * LEVEL_ONE };
enum { GAIN_UNIT = SMP_SUM_FULL / 1024 };

/* GAIN_UNIT times 2^level, by straight lines between the whole levels. */
static int32_t gain_at_level(int32_t level) {
    const uint32_t above = (uint32_t)(level + HIGHEST_LEVEL);
    return (int32_t)(((LEVEL_ONE + above % LEVEL_ONE) << above / LEVEL_ONE) /
                     (LEVEL_ONE * 256 / GAIN_UNIT));
}

int32_t smp_score_block(const uint8_t features[SMP_FEATURE_COUNT]) {
    int16_t wide[SMP_FEATURE_COUNT];
    for (size_t feature = 0; feature < SMP_FEATURE_COUNT; feature++) {
        wide[feature] = features[feature];
    }
    int32_t level = FITTED_LEVEL * 128;
    for (size_t unit = 0; unit < SMP_COUNT_OF(FITTED_WEIGHTS); unit++) {
        int32_t sum = FITTED_BIASES[unit] * 128;
        for (size_t feature = 0; feature < SMP_FEATURE_COUNT; feature++) {
            sum += FITTED_WEIGHTS[unit][feature] * wide[feature];
        }
        level += sum < 0 ? 0 : unit < SMP_COUNT_OF(FITTED_WEIGHTS) / 2 ? sum : -sum;
    }
    level /= 128;
    level = level < LOWEST_LEVEL ? LOWEST_LEVEL : level > HIGHEST_LEVEL ? HIGHEST_LEVEL : level;
    return gain_at_level(level) - gain_at_level(-level);
}
