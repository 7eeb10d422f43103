/* When an escape begins, and when it has failed. */
#include "guard/escape.h"

#include "text/words.h"

/* A mask may force some of the loop's tokens before it offers a way out. An escape has failed once
 * a whole period has been forced, or this many tokens. */
enum { ESCAPE_PATIENCE = 32 };

/* `auto` may take this many new tokens to forget the loop that it found. */
enum { ESCAPE_AUTO_GRACE = 96 };

/* How many tokens the bans last. They are all new, unless a mask forces a repeat. */
enum { BAN_TOKENS = 64 };

static bool token_has_letter(const smp_guard *guard, sampler_token token) {
    const smp_piece piece = smp_vocab_piece(guard->vocab, token);
    return smp_bytes_have_letter(piece.bytes, piece.length);
}

/* Whether the last token equals the one a period before it. */
static bool follows_period(const smp_guard *guard, size_t period) {
    const sampler_token *output = smp_guard_output(guard);
    const size_t length = smp_guard_length(guard);
    return period > 0 && length > period && output[length - 1] == output[length - 1 - period];
}

smp_boundary smp_escape_boundary(const smp_guard *guard, const sampler_loop *loop, size_t length) {
    const sampler_token *output = smp_guard_output(guard);
    if (length < smp_guard_length(guard)) {
        return smp_guard_boundary(guard, length, output[length]);
    }
    return smp_guard_boundary(
        guard, length, follows_period(guard, loop->period) ? output[length - loop->period] : -1);
}

bool smp_escape_repeats(const smp_guard *guard, const sampler_loop *loop) {
    if (loop->exact || loop->period == 0) {
        return follows_period(guard, loop->period);
    }
    /* The copies differ, so it is enough that the loop has had the token, after the same word. Its
     * numbers change, so any digits will do where it has had digits. */
    const sampler_token *output = smp_guard_output(guard);
    const size_t last = smp_guard_length(guard) - 1;
    const size_t first = smp_max_size(loop->start + 1, last - smp_min_size(last, SMP_BAN_REACH));
    const smp_piece piece = smp_vocab_piece(guard->vocab, output[last]);
    const bool is_number = piece.length > 0 && smp_is_ascii_digit(piece.bytes[piece.length - 1]) &&
                           !token_has_letter(guard, output[last]);
    const bool follows_word = token_has_letter(guard, output[last - 1]);
    for (size_t at = last; at-- > first;) {
        const smp_piece earlier = smp_vocab_piece(guard->vocab, output[at]);
        if ((output[at] == output[last] ||
             (is_number && earlier.length > 0 &&
              smp_is_ascii_digit(earlier.bytes[earlier.length - 1]))) &&
            (!follows_word || output[at - 1] == output[last - 1])) {
            return true;
        }
    }
    return false;
}

bool smp_escape_has_words(const smp_guard *guard, const smp_event *event) {
    for (size_t at = event->at - event->loop.period;
         event->boundary >= SMP_BOUNDARY_WORD && at < event->at; at++) {
        if (token_has_letter(guard, smp_guard_output(guard)[at])) {
            return true;
        }
    }
    return false;
}

bool smp_escape_is_exit(const smp_guard *guard, const smp_event *event, size_t length) {
    const sampler_loop *loop = &event->loop;
    /* Hiding whole periods leaves no seam, so that brackets and quotes still pair up. */
    const bool leaves_seam = event->hides && loop->exact &&
                             loop->period <= smp_escape_reach(loop) &&
                             event->boundary >= SMP_BOUNDARY_VALUE && loop->period > 0 &&
                             (length - event->cut) % loop->period != 0;
    return !leaves_seam && smp_escape_boundary(guard, loop, length) >= event->boundary;
}

bool smp_escape_may_begin(const smp_guard *guard, const smp_event *event) {
    const size_t length = smp_guard_length(guard);
    const size_t reach = smp_escape_reach(&event->loop);
    if (length - event->at < reach) {
        return smp_escape_is_exit(guard, event, length);
    }
    return length - event->at >= 2 * reach || smp_escape_boundary(guard, &event->loop, length) >=
                                                  smp_min_size(event->boundary, SMP_BOUNDARY_WORD);
}

const smp_event *smp_escape_latest(const smp_guard *guard) {
    const smp_event *event = smp_guard_latest(guard, SMP_EVENTS_ESCAPES);
    return event != NULL && event->at > guard->detectors.now.watched_from ? event : NULL;
}

bool smp_escape_is_under_way(const smp_guard *guard) {
    const smp_event *event = smp_escape_latest(guard);
    if (event == NULL || event->state != SMP_EVENT_BEGUN) {
        return event != NULL;
    }
    const size_t length = smp_guard_length(guard);
    const size_t period = event->loop.period;
    const size_t since = length - event->began_at;
    return since < smp_min_size(period, ESCAPE_PATIENCE) ||
           (guard->detectors.now.rule == SAMPLER_LOOP_AUTO && since < ESCAPE_AUTO_GRACE &&
            smp_repeat_extend(smp_guard_output(guard), period, event->began_at, length) >
                event->began_at);
}

const smp_event *smp_escape_banning(const smp_guard *guard) {
    const smp_event *event =
        guard->rules->on_loop == SAMPLER_LOOP_ESCAPED ? smp_escape_latest(guard) : NULL;
    return event != NULL && event->state == SMP_EVENT_BEGUN &&
                   smp_guard_length(guard) - event->began_at < BAN_TOKENS
               ? event
               : NULL;
}
