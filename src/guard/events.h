/* The event log: what the guard decided, which the tokens alone do not tell. A rewind cuts the log
 * just as it cuts the history.
 *
 * Every position counts tokens from the start of the event's own output, as a sampler_loop's do. An
 * escape or a closing cannot act at once: it waits for the end of a sentence, or of a character.
 *
 *                    cut            at    hidden_to  diverged_at    began_at
 *     copy 1  copy 2  | copy 3 ... n | copy | cop NEW | more words . | bans or forced tokens
 *                     |<----- hidden ------>|
 *     state:                         | REPEATING      | DIVERGED     | BEGUN
 *
 * While it is REPEATING, each token is more of the loop, and `hidden_to` follows the output. The
 * first token that is not makes it DIVERGED, and the unfinished copy before that token is shown
 * again. Most events skip that state, and the other kinds are BEGUN from the start. A rewind leads
 * back through the same states. If the host takes the repeats back, every position becomes `cut`.
 */
#ifndef SMP_EVENTS_H
#define SMP_EVENTS_H

#include "base/linkage.h"
#include "sampler.h"

/* Snapshots store these numbers. The first four are loops, and equal their sampler_loop_action. */
typedef enum smp_event_kind {
    SMP_EVENT_REPORT = SAMPLER_LOOP_REPORTED,
    SMP_EVENT_STOP = SAMPLER_LOOP_STOPPED,
    SMP_EVENT_ESCAPE = SAMPLER_LOOP_ESCAPED,
    SMP_EVENT_LOOP_CLOSE = SAMPLER_LOOP_CLOSED_THOUGHT,
    SMP_EVENT_HOST_CLOSE,   /* the host closed a thought */
    SMP_EVENT_BANNED_STRING /* one was completed, and the host is to rewind to `cut` */
} smp_event_kind;

/* Sets of kinds. */
enum {
    SMP_EVENTS_ESCAPES = 1 << SMP_EVENT_ESCAPE,
    SMP_EVENTS_BANS = 1 << SMP_EVENT_BANNED_STRING,
    SMP_EVENTS_CLOSINGS = 1 << SMP_EVENT_LOOP_CLOSE | 1 << SMP_EVENT_HOST_CLOSE,
    SMP_EVENTS_STEERING = SMP_EVENTS_ESCAPES | 1 << SMP_EVENT_LOOP_CLOSE,
    SMP_EVENTS_REWINDING = SMP_EVENTS_STEERING | SMP_EVENTS_BANS,
    SMP_EVENTS_LOOPS = 1 << SMP_EVENT_REPORT | 1 << SMP_EVENT_STOP | SMP_EVENTS_STEERING,
    SMP_EVENTS_ALL = SMP_EVENTS_LOOPS | SMP_EVENTS_CLOSINGS | SMP_EVENTS_BANS
};

/* Snapshots store these numbers too. Only a turn's latest steering event can be short of BEGUN. */
typedef enum smp_event_state {
    SMP_EVENT_REPEATING,
    SMP_EVENT_DIVERGED,
    SMP_EVENT_BEGUN
} smp_event_state;

typedef struct smp_event {
    smp_event_kind kind;
    smp_event_state state;
    size_t origin; /* where its output starts in the history */

    size_t cut;         /* the best place to cut the repeats off */
    size_t at;          /* the output's length when it took effect */
    size_t hidden_to;   /* `cut`, if nothing is hidden */
    size_t diverged_at; /* once it is past REPEATING */
    size_t began_at;    /* once it is BEGUN */

    size_t rewound; /* the tokens that this and all earlier events of the turn have taken back */
    sampler_loop loop;
    sampler_token entry_token; /* the one that led from `at` into the loop or the banned string */
    uint8_t boundary;          /* the smp_boundary at `cut` */
    bool hides;
    bool bans_words; /* the escape bans only the beginnings of words */
} smp_event;

static inline bool smp_event_is(const smp_event *event, unsigned kinds) {
    return kinds >> event->kind & 1;
}

/* Where it took effect, in the whole history. */
static inline size_t smp_event_position(const smp_event *event) {
    return event->origin + event->at;
}

/* The events of every turn, in the order of the history. All zero is a valid, empty log. */
typedef struct smp_event_log {
    smp_event *events;
    size_t count;
    size_t capacity;
} smp_event_log;

/* The index of the first event of the last turn, whose output starts at `origin`. */
SMP_INTERNAL size_t smp_events_of_turn(const smp_event_log *log, size_t origin);

/* Among the last turn's events whose kind is in the set `kinds`: how many there are, the one with
 * this index, and the latest. Null if there is no such event. */
SMP_INTERNAL size_t smp_events_count(const smp_event_log *log, size_t origin, unsigned kinds);
SMP_INTERNAL smp_event *smp_events_at(const smp_event_log *log, size_t origin, unsigned kinds,
                                      size_t index);
SMP_INTERNAL smp_event *smp_events_latest(const smp_event_log *log, size_t origin, unsigned kinds);

/* Puts all of an event's positions at `at`, so that it hides nothing and waits for nothing. */
SMP_INTERNAL void smp_event_place(smp_event *event, size_t at);
SMP_INTERNAL void smp_event_begin(smp_event *event, size_t at);

/* Adds an event that is placed at `at`, and ends the wait of an earlier one. The log has room. */
SMP_INTERNAL smp_event *smp_events_add(smp_event_log *log, size_t origin, size_t at,
                                       smp_event_kind kind);

/* Forgets what came after the output at `origin` had `length` tokens. Returns the position from
 * which other tokens are hidden than were, or `length`. */
SMP_INTERNAL size_t smp_events_rewind(smp_event_log *log, size_t origin, size_t length);

/* Whether `count` events, all of one output of `length` tokens, are as drawn above. */
SMP_INTERNAL bool smp_events_are_sound(const smp_event *events, size_t count, size_t length);

#endif
