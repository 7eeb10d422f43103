/* vLLM's SamplingParams and its sampler. */
#include "config/dialect.h"

static const smp_dialect VLLM_DIALECT = {
    .order = "bad_words min_tokens bias penalties temperature min_p top_k top_p",
    .defaults = {{SMP_SET_PENALTY_WINDOW, -1}},
    .reinterpretations =
        {
            {SMP_SET_MAX_TOKENS, 0, 0, SMP_REFUSE, 0},
            {SMP_SET_TOP_P, 0, 0, SMP_REFUSE, 0},
            {SMP_SET_TEMPERATURE, 0, 0, SMP_READ_SILENTLY, 0},
            {SMP_SET_TEMPERATURE, 0, 0.01, SMP_READ_WITH_WARNING, 0.01},
        },
    .edge_rules = {.top_k_keeps_ties = true,
                   .counts_spare_prompt = true,
                   .min_tokens_gives_way = true,
                   .stop_needs_more_than_min_tokens = true},
    .tolerated_faults = SMP_FAULT_COMPLETION_CONFLICT,
    .greedy_skips_filters = true,
};

smp_dialect smp_vllm_dialect(void) {
    return VLLM_DIALECT;
}
