/* The log of what the controls decided, which the tokens alone do not tell. An event is keyed by
 * the history's length when it took effect, so a rewind cuts the log just as it cuts the history.
 */
#ifndef SMP_EVENTS_H
#define SMP_EVENTS_H

#include "base/linkage.h"
#include "history/history.h"

/* Snapshots store these numbers. */
typedef enum smp_event_kind {
    SMP_EVENT_LOOP,       /* a loop that was only reported, or that finished the output */
    SMP_EVENT_ESCAPE,     /* a loop that began an escape */
    SMP_EVENT_LOOP_CLOSE, /* a loop that closed a thought */
    SMP_EVENT_HOST_CLOSE  /* the host closed a thought; there is no loop */
} smp_event_kind;

/* Sets of kinds. */
enum {
    SMP_EVENTS_ESCAPES = 1 << SMP_EVENT_ESCAPE,
    SMP_EVENTS_STEERING = 1 << SMP_EVENT_ESCAPE | 1 << SMP_EVENT_LOOP_CLOSE,
    SMP_EVENTS_LOOPS = 1 << SMP_EVENT_LOOP | SMP_EVENTS_STEERING
};

#define SMP_WAITING SIZE_MAX

/* Its positions count the whole history, where those in `details` and `escape` count the output. */
typedef struct smp_event {
    smp_event_kind kind;
    size_t history_length;

    /* Where the loop's repeats may be cut off. Those from there to `hidden_to` are not in the text.
     */
    size_t cut;
    size_t hidden_to;

    /* Steering first waits for a place to leave the loop. This is the history's length when that
     * came, or SMP_WAITING. Only the latest event can be waiting. */
    size_t waited_to;

    sampler_loop loop;
    sampler_token entry_token; /* the one with which the loop went on from `history_length` */
    uint8_t boundary;          /* the kind that lies at `cut` */
    bool hides;
    bool bans_words; /* the escape bans only the beginnings of words */
} smp_event;

static inline bool smp_event_closes_thought(const smp_event *event) {
    return event->kind == SMP_EVENT_LOOP_CLOSE || event->kind == SMP_EVENT_HOST_CLOSE;
}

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

/* Adds an event that waits for nothing and hides nothing, and ends the wait of the one before it.
 */
SMP_INTERNAL smp_event *smp_events_add(smp_event_log *log, const smp_history *history,
                                       smp_event_kind kind);

/* Forgets what came after the history had `length` tokens. Returns the position from which tokens
 * that were hidden are so no longer, or `length`. */
SMP_INTERNAL size_t smp_events_rewind(smp_event_log *log, size_t length);

/* The index of the first event of the history's last turn, or the log's count. */
SMP_INTERNAL size_t smp_events_of_turn(const smp_event_log *log, const smp_history *history);

/* Among the last turn's events whose kind is in the set `kinds`: how many there are, the one with
 * this index, and the latest. Null if there is no such event. */
SMP_INTERNAL size_t smp_events_count(const smp_event_log *log, const smp_history *history,
                                     unsigned kinds);
SMP_INTERNAL smp_event *smp_events_at(const smp_event_log *log, const smp_history *history,
                                      unsigned kinds, size_t index);
SMP_INTERNAL smp_event *smp_events_latest(const smp_event_log *log, const smp_history *history,
                                          unsigned kinds);

#endif
