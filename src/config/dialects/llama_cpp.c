/* llama.cpp and llama-server, whose order is the native one. */
#include "config/dialect.h"

#include <string.h>

/* It passes over an id that is not in the vocabulary, and tokenizes one that is in quotes. */
static sampler_status drop_biases_without_a_token(const smp_resolver *r) {
    smp_value *value = smp_value_of(r, SMP_SET_LOGIT_BIAS);
    smp_bias *biases = (smp_bias *)(void *)value->bytes;
    size_t kept = 0;
    for (size_t at = 0; at < value->item_count; at++) {
        const bool is_text = biases[at].was_quoted;
        if (!is_text && (size_t)biases[at].token < r->input->vocab->size) {
            memmove(&biases[kept++], &biases[at], sizeof *biases);
        } else if (kept == at) {
            SMP_RESOLVER_WARN(r, "%s has %ld%s; such entries have no effect", value->key,
                              (long)biases[at].token,
                              is_text ? " in quotes, which llama.cpp takes for text"
                                      : ", which is outside the vocabulary");
        }
    }
    value->item_count = kept;
    value->byte_count = kept * sizeof *biases;
    return SAMPLER_OK;
}

static sampler_status translate_llama_cpp(const smp_resolver *r) {
    if (smp_settings_integer(r->values, SMP_SET_SEED) == UINT32_MAX) { /* its -1, unsigned */
        smp_settings_clear(r->values, SMP_SET_SEED);
    }
    if (smp_settings_integer(r->values, SMP_SET_MIROSTAT) != 0 &&
        smp_settings_number(r->values, SMP_SET_DYNATEMP_RANGE) > 0) {
        SMP_RESOLVER_WARN(r, "%s has no effect with mirostat in the llama.cpp dialect",
                          smp_shown_value(r, SMP_SET_DYNATEMP_RANGE).text);
        smp_settings_clear(r->values, SMP_SET_DYNATEMP_RANGE);
    }
    return drop_biases_without_a_token(r);
}

static const smp_dialect LLAMA_CPP_DIALECT = {
    .defaults = {{SMP_SET_TEMPERATURE, 0.8},
                 {SMP_SET_TOP_K, 40},
                 {SMP_SET_TOP_P, 0.95},
                 {SMP_SET_MIN_P, 0.05}},
    .reinterpretations =
        {
            /* 0 asks for no output, and an output can only finish on a token. */
            {SMP_SET_MAX_TOKENS, 0, 0, SMP_READ_WITH_WARNING, 1},
            {SMP_SET_TEMPERATURE, -DBL_MAX, 0, SMP_READ_WITH_WARNING, 0},
            {SMP_SET_DYNATEMP_RANGE, -DBL_MAX, 0, SMP_READ_WITH_WARNING, 0},
            {SMP_SET_DRY_BASE, -DBL_MAX, 1, SMP_READ_WITH_WARNING, 1.75},
            {SMP_SET_MIROSTAT, 3, DBL_MAX, SMP_READ_WITH_WARNING, 2},
            /* It would reward repeats, which our stage cannot. */
            {SMP_SET_DRY_MULTIPLIER, -DBL_MAX, 0, SMP_REFUSE, 0},
            /* It lacks these, and presets give them in units of 1e-4: 1 would be greedy. */
            {SMP_SET_EPSILON_CUTOFF, 1 + DBL_EPSILON, DBL_MAX, SMP_READ_WITH_WARNING, 0},
            {SMP_SET_ETA_CUTOFF, 1 + DBL_EPSILON, DBL_MAX, SMP_READ_WITH_WARNING, 0},
        },
    .tolerated_faults = SMP_FAULT_BLANK_ENTRY | SMP_FAULT_BIAS_ON_TEXT |
                        SMP_FAULT_PREDICT_CONFLICT | SMP_FAULT_COMPLETION_CONFLICT |
                        SMP_FAULT_UNKNOWN_STAGE,
    .checks_only_running_stages = true,
    .clamps_shares = true,
    .mirostat_skips_stages = true,
    .ignore_eos_bans = true,
    .order_names_no_bans = true,
    .translate = translate_llama_cpp,
};

smp_dialect smp_llama_cpp_dialect(void) {
    return LLAMA_CPP_DIALECT;
}
