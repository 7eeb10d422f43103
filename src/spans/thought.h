/* Steering a thought to its end, by forced tokens and bans.
 *
 *     open --> due --> closing: the message, then the format's closing text --> ended
 *
 * A thought is due when a budget is spent, when the answer needs the room, or when the caller says
 * that a close was requested at this length; it then stays due. Closing begins once the text ends
 * on a whole character. Everything here is about the end of `history`, all of which has been
 * pushed. */
#ifndef SMP_THOUGHT_H
#define SMP_THOUGHT_H

#include "spans/spans.h"

/* Whether a thought is open whose end marker the vocabulary can spell. */
SMP_INTERNAL bool smp_thought_can_close(const smp_spans *spans);

SMP_INTERNAL bool smp_thought_is_due(const smp_spans *spans, const smp_history *history,
                                     bool close_requested);

/* Whether a forced token has been accepted, and more are to come. */
static inline bool smp_thought_is_closing(const smp_spans *spans) {
    return spans->now.turn.script_at > 0;
}

/* Writes the tokens that must come next, which may go on past the thought's end. Returns how many,
 * at most `capacity`. */
SMP_INTERNAL size_t smp_thought_forced(const smp_spans *spans, const smp_history *history,
                                       bool close_requested, sampler_token *tokens,
                                       size_t capacity);

/* Lists the tokens that may not come next: those that would open a thought with nothing left to
 * spend, and those that would end the turn without an answer. `cursor` starts at 0, and the result
 * is -1 after the last. */
SMP_INTERNAL sampler_token smp_thought_next_ban(const smp_spans *spans, size_t *cursor);

/* For spans.c: notes how far closing comes with the token after `state`. Returns whether that token
 * was the forced one. */
SMP_INTERNAL bool smp_thought_follow(const smp_markers *markers, smp_span_state *state,
                                     const sampler_token *tokens, bool close_requested);

#endif
