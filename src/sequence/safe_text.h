#ifndef SMP_SAFE_TEXT_H
#define SMP_SAFE_TEXT_H

#include "sequence/sequence.h"
#include "spans/span_text.h"

SMP_INTERNAL smp_shown smp_shown_by(const sampler_state *sampler);
SMP_INTERNAL size_t smp_safe_span_count(const sampler_state *sampler, smp_shown shown);

/* Its ends lie between characters. */
SMP_INTERNAL smp_span_text smp_safe_span(const sampler_state *sampler, smp_shown shown,
                                         size_t index);

static inline uint64_t smp_safe_spans_end(const sampler_state *sampler, smp_shown shown) {
    return smp_safe_span(sampler, shown, smp_safe_span_count(sampler, shown) - 1).end;
}

/* Copies text from `start` on, as far as `end` and as fits. */
SMP_INTERNAL size_t smp_copy_text(const sampler_state *sampler, uint64_t start, uint64_t end,
                                  char *buffer, size_t capacity);

#endif
