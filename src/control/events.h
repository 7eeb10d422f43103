/* The log of what the controls decided, which the tokens alone do not tell. An event is keyed by
 * the history's length when it took effect, so a rewind cuts the log just as it cuts the history.
 */
#ifndef SMP_EVENTS_H
#define SMP_EVENTS_H

#include "base/linkage.h"
#include "history/history.h"

typedef struct smp_event {
    size_t history_length;
    sampler_escape escape;
    sampler_token entry_token; /* the one with which the loop went on from `history_length` */
} smp_event;

/* The events of every turn, in the order of the history. All zero is a valid, empty log. */
typedef struct smp_event_log {
    smp_event *events;
    size_t count;
    size_t capacity;
} smp_event_log;

/* Makes room for `more` events, so that adding them cannot fail. If it fails, nothing changes. */
SMP_INTERNAL bool smp_events_reserve(smp_event_log *log, const sampler_allocator *allocator,
                                     size_t more);

/* Makes `copy`, with room for `more` events. It must be released even if this fails. */
SMP_INTERNAL bool smp_events_copy(smp_event_log *copy, const smp_event_log *log,
                                  const sampler_allocator *allocator, size_t more);

/* Forgets the events that came after the history had `length` tokens. */
SMP_INTERNAL void smp_events_rewind(smp_event_log *log, size_t length);

/* How many events, at the end of the log, belong to the history's last turn. */
SMP_INTERNAL size_t smp_events_in_turn(const smp_event_log *log, const smp_history *history);

/* The latest event of the history's last turn, or null. */
static inline smp_event *smp_events_latest(const smp_event_log *log, const smp_history *history) {
    smp_event *latest = log->count > 0 ? &log->events[log->count - 1] : NULL;
    return latest != NULL && latest->history_length > history->output_start ? latest : NULL;
}

#endif
