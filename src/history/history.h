/* The tokens of a sequence, as stages and indexes see them. */
#ifndef SMP_HISTORY_H
#define SMP_HISTORY_H

#include "sampler.h"

typedef struct smp_history {
    sampler_token *tokens;
    size_t length;
    size_t output_start; /* where this turn's output begins; `length` if it has none */
} smp_history;

static inline size_t smp_output_length(const smp_history *history) {
    return history->length - history->output_start;
}

static inline const sampler_token *smp_output(const smp_history *history) {
    return history->tokens + history->output_start;
}

/* Where the last `window` tokens begin. */
static inline size_t smp_window_start(const smp_history *history, size_t window) {
    return history->length > window ? history->length - window : 0;
}

#endif
