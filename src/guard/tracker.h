/* What the controls keep about one history: its spans, its text, the loop detectors, and what is
 * held back. All of it follows from the tokens and the event log, so it is rebuilt, never saved. */
#ifndef SMP_TRACKER_H
#define SMP_TRACKER_H

#include "base/bits.h"
#include "guard/events.h"
#include "guard/hold.h"
#include "guard/stopping.h"
#include "spans/spans.h"

typedef struct smp_tracker {
    const sampler_vocab *vocab;
    const smp_stopping *rules;
    smp_spans spans;
    smp_text text;
    smp_stop_search stops;
    smp_hold hold;
    smp_detectors *detectors; /* null if none is on */
    bool *in_loop;            /* under `report`: whether a detector held at each output length */
    size_t in_loop_capacity;
} smp_tracker;

/* What the newest output token set off. */
typedef struct smp_signs {
    uint64_t stop_string; /* where it begins in the text, or UINT64_MAX */
    bool loop;
} smp_signs;

/* Starts on an empty history, with no room. It must be released even if this fails. */
SMP_INTERNAL bool smp_tracker_init(smp_tracker *tracker, const sampler_vocab *vocab,
                                   const smp_stopping *rules, const smp_markers *markers);
SMP_INTERNAL void smp_tracker_release(smp_tracker *tracker);

/* `history` is what it has taken in. If it fails, the tracker goes on as it was. */
SMP_INTERNAL bool smp_tracker_reserve(smp_tracker *tracker, const smp_history *history,
                                      size_t capacity);

/* The history has grown from `before` by some prompt. */
SMP_INTERNAL void smp_tracker_take_prompt(smp_tracker *tracker, const smp_history *before,
                                          const smp_history *history);

/* The history has grown by one output token. `log` has no event that came after it. */
SMP_INTERNAL smp_signs smp_tracker_take_output(smp_tracker *tracker, const smp_history *history,
                                               const smp_event_log *log);

/* Takes in the output from position `from` on, with what its events hid. */
SMP_INTERNAL void smp_tracker_replay(smp_tracker *tracker, const smp_history *history,
                                     const smp_event_log *log, size_t from);

/* The history and the log have been cut, and the dropped tokens are still there to read.
 * `shown_from` is what smp_events_rewind returned. */
SMP_INTERNAL void smp_tracker_rewind(smp_tracker *tracker, const smp_history *before,
                                     const smp_history *history, const smp_event_log *log,
                                     size_t shown_from);

/* Where the output that the detectors watch begins: they start afresh when a thought ends. */
static inline size_t smp_watched_from(const smp_tracker *tracker, const smp_history *history) {
    const smp_span_mark *marks = tracker->spans.marks;
    return smp_max_size(history->output_start,
                        marks != NULL ? marks[history->length].thought_end : 0);
}

/* The loop in which the latest token was found, with its positions counted from the output's start.
 */
SMP_INTERNAL sampler_loop smp_tracker_describe(const smp_tracker *tracker,
                                               const smp_history *history);

#endif
