/* MLX: mlx-lm's sampler, with the defaults of MLX Swift. */
#include "config/dialect.h"

static const smp_dialect MLX_DIALECT = {
    .order = "bias penalties top_p min_p xtc top_k temperature",
    .defaults = {{SMP_SET_TEMPERATURE, 0.6}, {SMP_SET_PENALTY_WINDOW, 20}},
    .reinterpretations =
        {
            {SMP_SET_MAX_TOKENS, 0, 0, SMP_REFUSE, 0},
            {SMP_SET_TOP_P, 0, 0, SMP_READ_SILENTLY, 1},
            {SMP_SET_REPETITION_PENALTY, 0, 0, SMP_READ_SILENTLY, 1},
        },
    .edge_rules = {.xtc_spares_protected = true},
    .greedy_skips_filters = true,
    .has_separate_windows = true,
};

smp_dialect smp_mlx_dialect(void) {
    return MLX_DIALECT;
}
