#include "chain/dialect.h"

#include <string.h>

#define SMP_VLLM_LOWEST_TEMPERATURE 0.01
#define SMP_LLAMA_CPP_NO_SEED INT64_C(0xFFFFFFFF)
#define SMP_MLX_WINDOW 20

static const struct dialect_default {
    smp_dialect dialect;
    smp_setting setting;
    double value;
} DIALECT_DEFAULTS[] = {
    {SMP_DIALECT_LLAMA_CPP, SMP_SET_TEMPERATURE, 0.8},
    {SMP_DIALECT_LLAMA_CPP, SMP_SET_TOP_K, 40},
    {SMP_DIALECT_LLAMA_CPP, SMP_SET_TOP_P, 0.95},
    {SMP_DIALECT_LLAMA_CPP, SMP_SET_MIN_P, 0.05},
    {SMP_DIALECT_TRANSFORMERS, SMP_SET_DO_SAMPLE, 0},
    {SMP_DIALECT_TRANSFORMERS, SMP_SET_TOP_K, 50},
    {SMP_DIALECT_TRANSFORMERS, SMP_SET_PENALTY_WINDOW, -1},
    {SMP_DIALECT_VLLM, SMP_SET_PENALTY_WINDOW, -1},
    {SMP_DIALECT_MLX, SMP_SET_TEMPERATURE, 0.6},
    {SMP_DIALECT_MLX, SMP_SET_PENALTY_WINDOW, SMP_MLX_WINDOW},
};

const char *smp_dialect_order(smp_dialect dialect) {
    switch (dialect) {
    case SMP_DIALECT_TRANSFORMERS:
        return "bias penalties no_repeat_ngram bad_words min_tokens temperature top_h top_k top_p "
               "min_p typical epsilon eta";
    case SMP_DIALECT_VLLM:
        return "bad_words min_tokens bias penalties temperature min_p top_k top_p";
    case SMP_DIALECT_MLX:
        return "bias penalties top_p min_p xtc top_k temperature";
    default:
        return "";
    }
}

static void put_default(sampler_settings *resolved, smp_setting setting, double value) {
    if (!smp_settings_has(resolved, setting)) {
        smp_settings_put(resolved, setting, value, SMP_FROM_DIALECT);
    }
}

void smp_dialect_add_defaults(sampler_settings *resolved) {
    for (size_t at = 0; at < SMP_COUNT_OF(DIALECT_DEFAULTS); at++) {
        if (DIALECT_DEFAULTS[at].dialect == smp_dialect_of(resolved)) {
            put_default(resolved, DIALECT_DEFAULTS[at].setting, DIALECT_DEFAULTS[at].value);
        }
    }
    /* Under MLX's own name, repetition_context_size, the window is that of one penalty. */
    if (smp_dialect_of(resolved) == SMP_DIALECT_MLX &&
        strncmp(smp_settings_key(resolved, SMP_SET_PENALTY_WINDOW), "repetition",
                strlen("repetition")) == 0) {
        put_default(resolved, SMP_SET_FREQUENCY_WINDOW, SMP_MLX_WINDOW);
        put_default(resolved, SMP_SET_PRESENCE_WINDOW, SMP_MLX_WINDOW);
    }
}

static void read_value_as(sampler_settings *resolved, smp_setting setting, double given,
                          double meant) {
    if (smp_settings_number(resolved, setting) == given) {
        smp_settings_revise(resolved, setting, meant);
    }
}

static sampler_status translate_vllm(sampler_settings *resolved, sampler_error *error) {
    if (smp_settings_number(resolved, SMP_SET_TOP_P) == 0) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "%s takes a number above 0 in the vllm dialect; got 0",
                        smp_settings_key(resolved, SMP_SET_TOP_P));
    }
    const double temperature = smp_settings_number(resolved, SMP_SET_TEMPERATURE);
    if (temperature > 0 && temperature < SMP_VLLM_LOWEST_TEMPERATURE) {
        SMP_WARN(resolved, error, "%s is raised to 0.01 in the vllm dialect",
                 smp_settings_shown(resolved, SMP_SET_TEMPERATURE).text);
        smp_settings_revise(resolved, SMP_SET_TEMPERATURE, SMP_VLLM_LOWEST_TEMPERATURE);
    }
    return SAMPLER_OK;
}

static sampler_status translate_llama_cpp(sampler_settings *resolved, sampler_error *error) {
    if (smp_settings_integer(resolved, SMP_SET_SEED) == SMP_LLAMA_CPP_NO_SEED) {
        smp_settings_clear(resolved, SMP_SET_SEED);
    }
    if (smp_settings_integer(resolved, SMP_SET_MIROSTAT) != 0 &&
        smp_settings_number(resolved, SMP_SET_DYNATEMP_RANGE) > 0) {
        SMP_WARN(resolved, error, "%s has no effect with mirostat in the llama.cpp dialect",
                 smp_settings_shown(resolved, SMP_SET_DYNATEMP_RANGE).text);
        smp_settings_clear(resolved, SMP_SET_DYNATEMP_RANGE);
    }
    return SAMPLER_OK;
}

sampler_status smp_dialect_translate(sampler_settings *resolved, sampler_error *error) {
    switch (smp_dialect_of(resolved)) {
    case SMP_DIALECT_LLAMA_CPP:
        return translate_llama_cpp(resolved, error);
    case SMP_DIALECT_VLLM:
        return translate_vllm(resolved, error);
    case SMP_DIALECT_TRANSFORMERS:
        read_value_as(resolved, SMP_SET_EPSILON_CUTOFF, 1, 0);
        read_value_as(resolved, SMP_SET_ETA_CUTOFF, 1, 0);
        if (smp_settings_has(resolved, SMP_SET_MIN_TOKENS)) {
            smp_settings_clear(resolved, SMP_SET_MIN_LENGTH);
        }
        return SAMPLER_OK;
    case SMP_DIALECT_MLX:
        read_value_as(resolved, SMP_SET_TOP_P, 0, 1);
        read_value_as(resolved, SMP_SET_REPETITION_PENALTY, 0, 1);
        return SAMPLER_OK;
    default:
        return SAMPLER_OK;
    }
}

bool smp_dialect_skips_filters(const sampler_settings *resolved) {
    const smp_dialect dialect = smp_dialect_of(resolved);
    return (dialect == SMP_DIALECT_VLLM || dialect == SMP_DIALECT_MLX) &&
           smp_settings_number(resolved, SMP_SET_TEMPERATURE) == 0 &&
           smp_settings_number(resolved, SMP_SET_DYNATEMP_RANGE) == 0;
}
