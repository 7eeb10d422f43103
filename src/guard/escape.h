/* `loop_action: escape`. An escape is an event that notes a loop. It waits for the best kind of
 * boundary that the loop has, and from there bans the ways back into it for a while. */
#ifndef SMP_ESCAPE_H
#define SMP_ESCAPE_H

#include "guard/control.h"

/* How many tokens are searched for a boundary, and awaited for one of the same kind. */
static inline size_t smp_escape_reach(const sampler_loop *loop) {
    return smp_min_size(2 * loop->period, 128);
}

/* The token with which the loop would go on, or -1 if the history's last token is not the loop's.
 */
SMP_INTERNAL sampler_token smp_escape_expected_token(const smp_history *history,
                                                     const sampler_loop *loop);

/* Whether the loop of an event that has just been logged is made of words. */
SMP_INTERNAL bool smp_escape_has_words(const smp_control *control, const smp_event *event);

/* Whether a waiting escape has come to a place where it can leave the loop. */
SMP_INTERNAL bool smp_escape_may_begin(const smp_control *control, const smp_event *event);

/* The latest escape since the detectors last started afresh, or null. */
SMP_INTERNAL const smp_event *smp_escape_latest(const smp_control *control);

/* For a token at which a detector holds: whether an escape has begun and has not failed yet. */
SMP_INTERNAL bool smp_escape_is_under_way(const smp_control *control);

/* Whether an escape began recently enough to ban tokens from the next row. */
SMP_INTERNAL bool smp_escape_is_banning(const smp_control *control);
SMP_INTERNAL void smp_escape_ban(const smp_control *control, bool with_phrases,
                                 const smp_step *edited);

#endif
