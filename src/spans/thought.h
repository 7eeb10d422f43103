/* Closing a thought by force: the budget's message, then the first end marker. A thought is due to
 * close when its budget is spent, or when an event says so. */
#ifndef SMP_THOUGHT_H
#define SMP_THOUGHT_H

#include "guard/control.h"

/* Works out, for a chain, the tokens that spell the message and `end_marker`. */
SMP_INTERNAL sampler_status smp_thought_prepare(smp_markers *markers, smp_list_entry end_marker,
                                                const sampler_settings *resolved,
                                                const sampler_vocab *vocab, sampler_error *error);

/* Whether a thought is open, at the end of the history, that could be closed. */
static inline bool smp_thought_can_close(const smp_control *control) {
    const smp_spans *spans = &control->tracker->spans;
    return smp_spans_open(spans, control->history->length) == SAMPLER_SPAN_REASONING &&
           spans->markers->can_close;
}

/* Whether the thought that is open there is due to close. */
SMP_INTERNAL bool smp_thought_is_due(const smp_control *control);

/* How far closing has come once `token` is added to the history. */
SMP_INTERNAL smp_closing smp_thought_advance(const smp_control *control, sampler_token token);

/* The token that must come next, or -1. */
SMP_INTERNAL sampler_token smp_thought_forced_token(const smp_control *control);

#endif
