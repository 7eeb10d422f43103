#include "chain/dialect.h"

#include "base/memory.h"
#include "base/random.h"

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
    /* Only transformers reads a model's do_sample. */
    const smp_dialect dialect = smp_dialect_of(resolved);
    if (resolved->values[SMP_SET_DO_SAMPLE].source == SMP_FROM_MODEL &&
        dialect != SMP_DIALECT_NATIVE && dialect != SMP_DIALECT_TRANSFORMERS) {
        smp_settings_clear(resolved, SMP_SET_DO_SAMPLE);
    }
    for (size_t at = 0; at < SMP_COUNT_OF(DIALECT_DEFAULTS); at++) {
        if (DIALECT_DEFAULTS[at].dialect == dialect) {
            put_default(resolved, DIALECT_DEFAULTS[at].setting, DIALECT_DEFAULTS[at].value);
        }
    }
    /* Under MLX's own name, repetition_context_size, the window is that of one penalty. */
    if (dialect == SMP_DIALECT_MLX && strncmp(smp_settings_key(resolved, SMP_SET_PENALTY_WINDOW),
                                              "repetition", strlen("repetition")) == 0) {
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
                        "%s takes a number above 0 in the %s dialect; got 0",
                        smp_settings_key(resolved, SMP_SET_TOP_P),
                        smp_settings_string(resolved, SMP_SET_DIALECT));
    }
    const double temperature = smp_settings_number(resolved, SMP_SET_TEMPERATURE);
    if (temperature > 0 && temperature < SMP_VLLM_LOWEST_TEMPERATURE) {
        SMP_WARN(resolved, error, "%s is raised to 0.01 in the %s dialect",
                 smp_settings_shown(resolved, SMP_SET_TEMPERATURE).text,
                 smp_settings_string(resolved, SMP_SET_DIALECT));
        smp_settings_revise(resolved, SMP_SET_TEMPERATURE, SMP_VLLM_LOWEST_TEMPERATURE);
    }
    return SAMPLER_OK;
}

/* llama.cpp passes over an id that is not in the vocabulary, and tokenizes one that is in quotes.
 */
static sampler_status drop_unserved_biases(sampler_settings *resolved, size_t vocab_size,
                                           sampler_error *error) {
    smp_value *value = &resolved->values[SMP_SET_LOGIT_BIAS];
    smp_bias *biases = (smp_bias *)(void *)value->bytes;
    size_t kept = 0;
    for (size_t at = 0; at < value->item_count; at++) {
        const bool is_text = biases[at].was_quoted;
        if (!is_text && (size_t)biases[at].token < vocab_size) {
            memmove(&biases[kept++], &biases[at], sizeof *biases);
        } else if (kept == at) {
            SMP_WARN(resolved, error, "%s has %ld%s; such entries have no effect", value->key,
                     (long)biases[at].token,
                     is_text ? " in quotes, which llama.cpp takes for text"
                             : ", which is outside the vocabulary");
        }
    }
    value->item_count = kept;
    value->byte_count = kept * sizeof *biases;
    return SAMPLER_OK;
}

static bool is_same_sequence(const smp_bias *a, const smp_bias *b) {
    for (; a->leads && b->leads && a->token == b->token; a++) {
        b++;
    }
    return a->leads == b->leads && a->token == b->token;
}

/* transformers puts the sequences in a dictionary, so the last bias for each wins. The earlier ones
 * become 0. */
static sampler_status keep_last_sequence_biases(sampler_settings *resolved, sampler_error *error) {
    const smp_value *value = &resolved->values[SMP_SET_SEQUENCE_BIAS];
    smp_bias *items = (smp_bias *)(void *)value->bytes;
    const size_t slots = 2 * value->item_count;
    if (slots == 0) {
        return SAMPLER_OK;
    }
    /* Where each sequence starts, plus 1, by its hash. */
    uint32_t *starts = smp_allocate_zeroed(&resolved->allocator, slots, sizeof *starts);
    if (starts == NULL) {
        return smp_out_of_memory(error, value->key);
    }
    uint64_t hash = 0;
    for (size_t last = 0, first = 0; last < value->item_count; last++) {
        hash = smp_random_at(hash, (uint64_t)items[last].token);
        if (items[last].leads) {
            continue;
        }
        size_t slot = (size_t)(hash % slots);
        while (starts[slot] != 0 && !is_same_sequence(&items[starts[slot] - 1], &items[first])) {
            slot = (slot + 1) % slots;
        }
        if (starts[slot] != 0) {
            items[starts[slot] - 1 + last - first].bias = 0;
        }
        starts[slot] = (uint32_t)first + 1;
        first = last + 1;
        hash = 0;
    }
    smp_release(&resolved->allocator, starts);
    return SAMPLER_OK;
}

static sampler_status translate_llama_cpp(sampler_settings *resolved, size_t vocab_size,
                                          sampler_error *error) {
    SMP_TRY(drop_unserved_biases(resolved, vocab_size, error));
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

sampler_status smp_dialect_translate(sampler_settings *resolved, size_t vocab_size,
                                     sampler_error *error) {
    switch (smp_dialect_of(resolved)) {
    case SMP_DIALECT_LLAMA_CPP:
        return translate_llama_cpp(resolved, vocab_size, error);
    case SMP_DIALECT_VLLM:
        return translate_vllm(resolved, error);
    case SMP_DIALECT_TRANSFORMERS:
        read_value_as(resolved, SMP_SET_EPSILON_CUTOFF, 1, 0);
        read_value_as(resolved, SMP_SET_ETA_CUTOFF, 1, 0);
        if (smp_settings_has(resolved, SMP_SET_MIN_TOKENS)) {
            smp_settings_clear(resolved, SMP_SET_MIN_LENGTH);
        }
        return keep_last_sequence_biases(resolved, error);
    case SMP_DIALECT_MLX:
        read_value_as(resolved, SMP_SET_TOP_P, 0, 1);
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
