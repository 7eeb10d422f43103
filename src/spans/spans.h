/* The spans of one history. A rewind must find the scanner's state at any length, but a state for
 * each token would be most of a sampler's memory. So one is kept for every 32 tokens, and the
 * others are found by scanning on from there. Each token keeps one byte: what that scan needs to
 * know besides its id, and what was found out about it.
 *
 *     tokens        0 ........ 31 32 ........ 63 64 ... 70
 *     labels        b b b b b b b  b b b b b b b  b b b  b
 *     checkpoints  ^              ^              ^        ^ now
 *
 * Positions count the whole history. Without markers nothing is kept, and all is answer. */
#ifndef SMP_SPANS_H
#define SMP_SPANS_H

#include "history/history.h"
#include "spans/scan.h"

/* It starts as all zero but for the first two. `markers` may be null. */
typedef struct smp_spans {
    const smp_markers *markers;
    const sampler_allocator *allocator;
    smp_span_state now;
    smp_span_state *checkpoints;
    size_t checkpoint_capacity;
    uint8_t *labels;
    size_t label_capacity;
} smp_spans;

/* Makes room for `capacity` tokens. Nothing else allocates. If it fails, nothing changes. */
SMP_INTERNAL bool smp_spans_reserve(smp_spans *spans, size_t capacity);
SMP_INTERNAL void smp_spans_release(smp_spans *spans);

/* `to` has the same markers, and room for all that `from` has taken in. */
SMP_INTERNAL void smp_spans_copy(smp_spans *to, const smp_spans *from);

/* Takes in the history's last token. `close_requested` says that the host or a loop asked, just
 * before that token, for the thought to be closed. */
SMP_INTERNAL smp_span_step smp_spans_push(smp_spans *spans, const smp_history *history,
                                          bool close_requested);

/* The state after the first `length` tokens, or, if it comes sooner, right after the marker that
 * has the number `marker` in the output that begins at `output_start`. */
SMP_INTERNAL smp_span_state smp_spans_state_at(const smp_spans *spans, const sampler_token *tokens,
                                               size_t length, size_t output_start, size_t marker);

/* Forgets what came after the first `length` tokens. */
SMP_INTERNAL void smp_spans_rewind(smp_spans *spans, const sampler_token *tokens, size_t length);

typedef struct smp_token_label {
    sampler_role role; /* the user's, in a prompt without known turn openers */
    sampler_span span; /* the answer, in any message but the assistant's */
    bool is_marker;    /* it has bytes, and all of them lie in a marker or a header */
    bool ends_span;    /* it led from a thought or a call back to the answer */
} smp_token_label;

SMP_INTERNAL smp_token_label smp_spans_label(const smp_spans *spans, size_t position);

static inline sampler_span smp_spans_open(const smp_spans *spans) {
    return smp_span_of(&spans->now);
}

/* This turn's output tokens that came while `span` was open. It needs markers. */
static inline size_t smp_spans_tokens(const smp_spans *spans, sampler_span span) {
    return spans->now.turn.tokens[span];
}

/* The history's length after the latest marker, and after this turn's first and latest thoughts. 0
 * if there is none. */
static inline size_t smp_spans_switched_at(const smp_spans *spans) {
    return spans->now.marker_end.length;
}

static inline size_t smp_spans_first_thought_end(const smp_spans *spans) {
    return spans->now.turn.first_thought_end;
}

static inline size_t smp_spans_last_thought_end(const smp_spans *spans) {
    return spans->now.turn.last_thought_end;
}

#endif
