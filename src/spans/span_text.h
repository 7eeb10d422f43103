/* The output's text, split at its markers. Nothing is stored for this: a marker is found again by
 * scanning on from the checkpoint before it. The last span, which streams, needs no scan. */
#ifndef SMP_SPAN_TEXT_H
#define SMP_SPAN_TEXT_H

#include "spans/spans.h"

/* How far the output may be shown. */
typedef struct smp_shown {
    size_t tokens;
    uint64_t bytes;
    bool is_final;
} smp_shown;

/* One span's safe text, by its offsets in the whole text. */
typedef struct smp_span_text {
    sampler_span span;
    uint64_t start;
    uint64_t end;
} smp_span_text;

SMP_INTERNAL size_t smp_span_text_count(const smp_spans *spans, const smp_text *text,
                                        const smp_history *history, smp_shown shown);

/* An empty answer if `index` is past the end. */
SMP_INTERNAL smp_span_text smp_span_text_at(const smp_spans *spans, const smp_text *text,
                                            const smp_history *history, smp_shown shown,
                                            size_t index);

#endif
