/* `loop_action: escape`. An escape is an event that notes a loop. It waits for the best kind of
 * boundary that the loop has, and from there bans the ways back into it for a while. */
#ifndef SMP_ESCAPE_H
#define SMP_ESCAPE_H

#include "guard/guard.h"

/* Phrases from further back are forgotten, which bounds the cost of a step. */
enum { SMP_BAN_REACH = 2 * SMP_MAX_PERIOD };

/* How many tokens are searched for a boundary, and awaited for one of the same kind. A paraphrase
 * has no period to go by. */
static inline size_t smp_escape_reach(const sampler_loop *loop) {
    enum { MOST = 128 };
    return loop->kind == SAMPLER_LOOP_KIND_PARAPHRASE ? MOST : smp_min_size(2 * loop->period, MOST);
}

/* The boundary after `length` tokens. At the output's end, it takes the loop to go on. */
SMP_INTERNAL smp_boundary smp_escape_boundary(const smp_guard *guard, const sampler_loop *loop,
                                              size_t length);

/* Whether the last of the output's first `length` tokens is more of the loop. */
SMP_INTERNAL bool smp_escape_repeats(const smp_guard *guard, const sampler_loop *loop,
                                     size_t length);

/* Whether the text reads well if it goes on after `length` tokens as it would after the cut. */
SMP_INTERNAL bool smp_escape_is_exit(const smp_guard *guard, const smp_event *event, size_t length);

/* Whether the loop of an event that has just been logged is made of words. */
SMP_INTERNAL bool smp_escape_has_words(const smp_guard *guard, const smp_event *event);

/* Whether a waiting escape has come to a place where it can leave the loop. */
SMP_INTERNAL bool smp_escape_may_begin(const smp_guard *guard, const smp_event *event);

/* The latest escape since the detectors last started afresh, or null. */
SMP_INTERNAL const smp_event *smp_escape_latest(const smp_guard *guard);

/* For a token at which a detector holds: whether an escape has begun and has not failed yet. */
SMP_INTERNAL bool smp_escape_is_under_way(const smp_guard *guard);

/* Adds what the latest escape does to the next row to edits that have the firm bans. */
SMP_INTERNAL void smp_escape_list_edits(const smp_guard *guard, smp_guard_edits *edits);

/* Adds a ban after the first `*count`. There is room, unless the events came from other rules. */
static inline void smp_guard_add_ban(const smp_guard *guard, size_t *count, sampler_token token) {
    if (*count < guard->ban_capacity) {
        guard->bans[(*count)++] = token;
    }
}

#endif
