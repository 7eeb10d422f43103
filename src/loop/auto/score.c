#include "loop/auto/score.h"

#include "loop/auto/weights.h"

_Static_assert(sizeof TEXT_TREES + sizeof ID_TREES < 16000, "the weights must stay small");

int32_t smp_score(const uint8_t features[SMP_FEATURE_COUNT], bool has_bytes) {
    /* NOLINTNEXTLINE(misc-static-assert): fitting for new features compiles with old weights */
    SMP_ASSERT((int)FITTED_FEATURE_COUNT == (int)SMP_FEATURE_COUNT);
    return has_bytes ? smp_score_by(TEXT_TREES, SMP_COUNT_OF(TEXT_TREES), TEXT_BIAS, features)
                     : smp_score_by(ID_TREES, SMP_COUNT_OF(ID_TREES), ID_BIAS, features);
}
