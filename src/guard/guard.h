/* The guard follows one history, and decides what its tokens mean: when the output is over, which
 * text is safe to show, and how the next row must be edited. It never sees a row.
 *
 *     token -> transcript -> spans -> stop strings -> detectors -> hold     follow.c
 *                  ^                       |              |
 *                  +---- finish, events <--+--------------+                 accept.c, loops.c
 *                  |
 *                  +--> the text that is hidden, held or safe               shown.c
 *                  +--> forced tokens and bans for the next row             edits.c
 *
 * Only the transcript is saved. All else follows from it, so that a rewind, a copy and a restore
 * leave the guard exactly as if it had only seen the tokens that are left. Positions count the
 * output unless they say otherwise. */
#ifndef SMP_GUARD_H
#define SMP_GUARD_H

#include "base/bits.h"
#include "guard/hold.h"
#include "guard/stopping.h"
#include "spans/span_text.h"
#include "text/banned.h"

typedef struct smp_guard {
    const sampler_vocab *vocab;
    const smp_stopping *rules;
    const smp_banned *const *banned; /* by span; null unless there are any that the host rewinds */
    smp_transcript transcript;
    size_t capacity; /* of the history, and of all that follows it */

    smp_spans spans;
    smp_text text;
    smp_stop_search stops;
    smp_detectors detectors;
    smp_hold hold;
    sampler_token *bans; /* where smp_guard_list_edits lists them */
    size_t ban_capacity;
} smp_guard;

static inline const sampler_token *smp_guard_output(const smp_guard *guard) {
    return smp_output(&guard->transcript.history);
}

static inline size_t smp_guard_length(const smp_guard *guard) {
    return smp_output_length(&guard->transcript.history);
}

/* This turn's latest event of these kinds, or null. */
static inline smp_event *smp_guard_latest(const smp_guard *guard, unsigned kinds) {
    const smp_transcript *transcript = &guard->transcript;
    return transcript->log.count > 0
               ? smp_events_latest(&transcript->log, transcript->history.output_start, kinds)
               : NULL;
}

static inline size_t smp_guard_count(const smp_guard *guard, unsigned kinds) {
    return smp_events_count(&guard->transcript.log, guard->transcript.history.output_start, kinds);
}

static inline const sampler_loop *smp_guard_loop_at(const smp_guard *guard, unsigned kinds,
                                                    size_t index) {
    const smp_transcript *transcript = &guard->transcript;
    const smp_event *event =
        smp_events_at(&transcript->log, transcript->history.output_start, kinds, index);
    return event != NULL ? &event->loop : NULL;
}

static inline smp_event *smp_guard_log(smp_guard *guard, smp_event_kind kind) {
    return smp_events_add(&guard->transcript.log, guard->transcript.history.output_start,
                          smp_guard_length(guard), kind);
}

/* The index of the first event that took effect at or after this length of the output. */
static inline size_t smp_guard_events_since(const smp_guard *guard, size_t length) {
    const smp_event_log *log = &guard->transcript.log;
    const size_t position = guard->transcript.history.output_start + length;
    size_t first = log->count;
    while (first > 0 && smp_event_position(&log->events[first - 1]) >= position) {
        first--;
    }
    return first;
}

/* Whether the host or a loop has asked, since then, for the thought to be closed. */
static inline bool smp_guard_close_requested(const smp_guard *guard, size_t length) {
    const smp_event_log *log = &guard->transcript.log;
    bool is_requested = false;
    for (size_t at = smp_guard_events_since(guard, length); at < log->count; at++) {
        is_requested |= smp_event_is(&log->events[at], SMP_EVENTS_CLOSINGS);
    }
    return is_requested;
}

/* Whether the turn may ask the host for another rewind. Each costs it passes of the model. */
static inline bool smp_guard_may_rewind(const smp_guard *guard) {
    enum { WITHOUT_MAX_TOKENS = 8192 };
    const smp_event *last = smp_guard_latest(guard, SMP_EVENTS_ALL);
    const size_t max_tokens = guard->rules->max_tokens;
    return last == NULL || last->rewound <= (max_tokens > 0 ? max_tokens : WITHOUT_MAX_TOKENS);
}

static inline smp_boundary smp_guard_boundary(const smp_guard *guard, size_t length,
                                              sampler_token next) {
    return smp_output_boundary(guard->vocab, &guard->spans, &guard->transcript.history, length,
                               next);
}

/* ---- guard.c: memory ---- */

/* Starts with no tokens and no room. It must be released even if this fails. The caller may then
 * set `banned`. */
SMP_INTERNAL bool smp_guard_init(smp_guard *guard, const sampler_vocab *vocab,
                                 const smp_stopping *rules, const smp_markers *markers);
SMP_INTERNAL void smp_guard_release(smp_guard *guard);

/* Makes room for a history of `capacity` tokens, and for all the events of a turn, so that
 * accepting never allocates. After a failure, in this and the calls below, the guard goes on as it
 * was. */
SMP_INTERNAL bool smp_guard_reserve(smp_guard *guard, size_t capacity);

/* The capacity to reserve for a history of `length` and `count` more. It fails past the limit. */
SMP_INTERNAL sampler_status smp_guard_plan_room(const smp_guard *guard, size_t length, size_t count,
                                                size_t *capacity, sampler_error *error);

/* `to` has the same rules, and room for the history. */
SMP_INTERNAL bool smp_guard_copy(smp_guard *to, const smp_guard *from);

/* ---- follow.c: keeping up with the transcript ---- */

/* Gives a new guard a copy of a sound transcript, for whose history it has room. After a failure it
 * can only be released. */
SMP_INTERNAL bool smp_guard_load(smp_guard *guard, const smp_transcript *transcript);

/* There is room for the tokens. */
SMP_INTERNAL bool smp_guard_add_prompt(smp_guard *guard, const sampler_token *tokens, size_t count);

/* Takes in the output's last token, but not its text. Returns what smp_stop_search_push does. */
SMP_INTERNAL size_t smp_guard_follow(smp_guard *guard);

/* Cuts the history to `length`, which is less than it has. The dropped tokens stay readable. */
SMP_INTERNAL void smp_guard_rewind(smp_guard *guard, size_t length);

/* The event that has just asked the host to rewind, or null. */
SMP_INTERNAL const smp_event *smp_guard_new_steering(const smp_guard *guard);

/* Rewinds to that event's cut and keeps the event, and returns how many tokens went. */
SMP_INTERNAL size_t smp_guard_take_back(smp_guard *guard);

/* ---- accept.c: the finish ---- */

/* Adds a token for which there is room to an unfinished output. */
SMP_INTERNAL void smp_guard_accept(smp_guard *guard, sampler_token token);

/* Finishes an output that has run out of room. */
SMP_INTERNAL void smp_guard_cut_output(smp_guard *guard);

/* ---- shown.c: the safe text ---- */

/* The token at which held text begins, or the output's length. */
SMP_INTERNAL size_t smp_guard_held_from(const smp_guard *guard);
SMP_INTERNAL smp_shown smp_guard_shown(const smp_guard *guard);

static inline size_t smp_guard_span_count(const smp_guard *guard, smp_shown shown) {
    return smp_span_text_count(&guard->spans, &guard->text, &guard->transcript.history, shown);
}

/* Its ends lie between characters. */
SMP_INTERNAL smp_span_text smp_guard_span(const smp_guard *guard, smp_shown shown, size_t index);

/* Where the last span's safe text ends. */
SMP_INTERNAL uint64_t smp_guard_spans_end(const smp_guard *guard, smp_shown shown);

/* Copies `count` bytes of safe text from `offset` on. */
static inline void smp_guard_copy_text(const smp_guard *guard, uint64_t offset, size_t count,
                                       char *to) {
    smp_text_copy(&guard->text, smp_guard_output(guard), smp_guard_length(guard), offset, count,
                  (uint8_t *)to);
}

/* Works the text out again from token `from` on, leaving out what the events hide. */
SMP_INTERNAL void smp_guard_write_text(smp_guard *guard, size_t from);

/* ---- edits.c: the next row ---- */

/* If the bans leave no candidate, the step is tried again with fewer: without the escape's phrases,
 * then without its next token, and then with none. */
enum { SMP_BANS_ALL, SMP_BANS_NEXT_TOKEN, SMP_BANS_FIRM, SMP_BANS_NONE, SMP_BAN_TIERS };

typedef struct smp_guard_edits {
    sampler_token forced; /* the token that must come next, whatever else is said, or -1 */
    const sampler_token *bans;
    size_t ban_counts[SMP_BAN_TIERS]; /* each tier is the first so many of `bans` */
    double end_bonus;                 /* for the end tokens, in the tiers of an escape */
    bool rewinds_strings; /* only the tokens that hold a whole banned string need banning */
} smp_guard_edits;

SMP_INTERNAL sampler_token smp_guard_forced(const smp_guard *guard);

/* The bans last until the next call. */
SMP_INTERNAL smp_guard_edits smp_guard_list_edits(const smp_guard *guard);

#endif
