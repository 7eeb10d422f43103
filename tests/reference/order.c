/* The order of the stages in each dialect. */
#include "reference/reference.h"

/* Each list ends at REF_KINDS. llama.cpp's order is the native one. */
static const ref_kind *engine_order(ref_dialect dialect) {
    static const ref_kind transformers[] = {REF_BIAS,      REF_PENALTIES,  REF_NO_REPEAT_NGRAM,
                                            REF_BAD_WORDS, REF_MIN_TOKENS, REF_TEMPERATURE,
                                            REF_TOP_H,     REF_TOP_K,      REF_TOP_P,
                                            REF_MIN_P,     REF_TYPICAL,    REF_EPSILON,
                                            REF_ETA,       REF_KINDS};
    static const ref_kind vllm[] = {REF_BAD_WORDS, REF_MIN_TOKENS,  REF_BIAS,
                                    REF_PENALTIES, REF_TEMPERATURE, REF_MIN_P,
                                    REF_TOP_K,     REF_TOP_P,       REF_KINDS};
    static const ref_kind mlx[] = {REF_BIAS, REF_PENALTIES, REF_TOP_P,       REF_MIN_P,
                                   REF_XTC,  REF_TOP_K,     REF_TEMPERATURE, REF_KINDS};
    static const ref_kind native[] = {REF_TEMPERATURE, REF_KINDS}; /* the rest fall in before it */
    static const ref_kind *const orders[] = {native, native, transformers, vllm, mlx};
    return orders[dialect];
}

static bool dialect_has(ref_dialect dialect, ref_kind kind) {
    const ref_kind *listed = engine_order(dialect);
    while (*listed != REF_KINDS && *listed != kind) {
        listed++;
    }
    return *listed == kind;
}

static bool is_skipped(const ref_settings *settings, const bool on[REF_KINDS], ref_kind kind) {
    if (settings->dialect == REF_LLAMA_CPP && on[REF_MIROSTAT]) {
        return kind >= REF_PENALTIES && kind <= REF_XTC;
    }
    return (settings->dialect == REF_VLLM || settings->dialect == REF_MLX) && on[REF_TEMPERATURE] &&
           settings->temperature == 0 && kind >= REF_TOP_N_SIGMA && kind != REF_TEMPERATURE;
}

size_t ref_order(const ref_settings *settings, const bool on[REF_KINDS], ref_kind *order) {
    size_t count = 0;
    for (const ref_kind *own = engine_order(settings->dialect); *own != REF_KINDS; own++) {
        /* A stage that the engine lacks runs just before the next native one that it has. */
        ref_kind first = *own;
        while (first > 0 && !dialect_has(settings->dialect, first - 1)) {
            first--;
        }
        for (ref_kind kind = first; kind <= *own; kind++) {
            if (on[kind] && !is_skipped(settings, on, kind)) {
                order[count++] = kind;
            }
        }
    }
    if ((on[REF_MIROSTAT] || on[REF_ADAPTIVE_P]) && !is_skipped(settings, on, REF_MIROSTAT)) {
        order[count++] = on[REF_MIROSTAT] ? REF_MIROSTAT : REF_ADAPTIVE_P;
    }
    return count;
}
