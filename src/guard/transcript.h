/* All that the guard cannot work out again, and that a snapshot therefore saves.
 *
 *     history   | prompt | output | prompt | output | prompt | output ...
 *                        | turns[0]        | turns[1]        | `outcome` is this one's
 *
 * More prompt after some output starts a turn, so each turn's output starts after the last one's
 * end. */
#ifndef SMP_TRANSCRIPT_H
#define SMP_TRANSCRIPT_H

#include "guard/events.h"
#include "history/history.h"

#include <string.h>

/* What became of one turn's output. It is kept, not derived, because the chain may have changed. */
typedef struct smp_outcome {
    sampler_finish finish;
    uint64_t text_end;    /* once finished */
    uint64_t handed_over; /* the text up to here has been in a sampler_step */
} smp_outcome;

typedef struct smp_turn {
    size_t output_start;
    size_t output_end;
    smp_outcome outcome;
} smp_turn;

/* All zero is a valid, empty one. */
typedef struct smp_transcript {
    smp_history history;
    size_t token_capacity;
    smp_outcome outcome;
    smp_turn *turns; /* the earlier ones */
    size_t turn_count;
    size_t turn_capacity;
    size_t earlier_output; /* their tokens of output, which the draw's position counts */
    smp_event_log log;
} smp_transcript;

/* Makes room for so many of each, in all. If it fails, nothing changes. */
SMP_INTERNAL bool smp_transcript_reserve(smp_transcript *transcript,
                                         const sampler_allocator *allocator, size_t tokens,
                                         size_t turns, size_t events);
SMP_INTERNAL void smp_transcript_release(smp_transcript *transcript,
                                         const sampler_allocator *allocator);

/* memcpy, for arrays that are null while they are empty. */
static inline void smp_copy_items(void *to, const void *from, size_t count, size_t size) {
    if (count > 0 && to != NULL) {
        memcpy(to, from, count * size);
    }
}

/* `to` has room. */
SMP_INTERNAL void smp_transcript_copy(smp_transcript *to, const smp_transcript *from);

/* An earlier turn, or the current one for `turn_count`. */
static inline smp_turn smp_transcript_turn(const smp_transcript *transcript, size_t index) {
    const smp_history *history = &transcript->history;
    return index < transcript->turn_count
               ? transcript->turns[index]
               : (smp_turn){history->output_start, history->length, transcript->outcome};
}

/* Whether prompt that came now would start a new turn. */
static inline bool smp_transcript_has_output(const smp_transcript *transcript) {
    return smp_output_length(&transcript->history) > 0 ||
           transcript->outcome.finish != SAMPLER_FINISH_NONE;
}

/* Adds prompt. There is room for it, and for the turn that it may end. */
SMP_INTERNAL void smp_transcript_add_prompt(smp_transcript *transcript, const sampler_token *tokens,
                                            size_t count);

/* Cuts the history to `length`, with its turns and events. Returns what smp_events_rewind does. */
SMP_INTERNAL size_t smp_transcript_rewind(smp_transcript *transcript, size_t length);

/* Whether the turns are as drawn above, and every event fits its turn. For asserts and snapshots.
 */
SMP_INTERNAL bool smp_transcript_is_sound(const smp_transcript *transcript);

#endif
