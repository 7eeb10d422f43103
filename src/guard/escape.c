/* When an escape begins, and when it has failed. */
#include "guard/escape.h"

#include "base/utf8.h"
#include "text/words.h"

/* A mask may force some of the loop's tokens before it offers a way out. An escape has failed once
 * a whole period has been forced, or this many tokens. */
enum { ESCAPE_PATIENCE = 32 };

/* `auto` stays in its loop until some words have been new. So an escape from one has failed only if
 * the output has gone on exactly as before, or still repeats itself after this many tokens. */
enum { ESCAPE_AUTO_GRACE = 96 };

static bool token_has_letter(const smp_guard *guard, sampler_token token) {
    const smp_piece piece = smp_vocab_piece(guard->vocab, token);
    return smp_bytes_have_letter(piece.bytes, piece.length);
}

/* Whether the last of `length` tokens equals the one a period before it. */
static bool follows_period(const smp_guard *guard, size_t period, size_t length) {
    const sampler_token *output = smp_guard_output(guard);
    return period > 0 && length > period && output[length - 1] == output[length - 1 - period];
}

smp_boundary smp_escape_boundary(const smp_guard *guard, const sampler_loop *loop, size_t length) {
    const sampler_token *output = smp_guard_output(guard);
    if (length < smp_guard_length(guard)) {
        return smp_guard_boundary(guard, length, output[length]);
    }
    return smp_guard_boundary(
        guard, length,
        follows_period(guard, loop->period, length) ? output[length - loop->period] : -1);
}

/* Reads the output backwards, as symbols: bytes, '0' for a whole number, and the ids of tokens that
 * have no bytes. */
typedef struct back_reader {
    const smp_guard *guard;
    size_t first; /* it stops at this token's start */
    size_t token;
    size_t unread; /* bytes of `token` */
} back_reader;

/* -1 at the start. */
static int64_t read_symbol(back_reader *reader, bool skips_digits) {
    for (;;) {
        if (reader->unread == 0 && reader->token <= reader->first) {
            return -1;
        }
        reader->token -= reader->unread == 0;
        const sampler_token token = smp_guard_output(reader->guard)[reader->token];
        const smp_piece piece = smp_vocab_piece(reader->guard->vocab, token);
        if (piece.length == 0) {
            return 256 + (int64_t)token;
        }
        reader->unread = (reader->unread > 0 ? reader->unread : piece.length) - 1;
        const uint8_t byte = piece.bytes[reader->unread];
        if (!skips_digits || !smp_is_ascii_digit(byte)) {
            return smp_is_ascii_digit(byte) ? '0' : byte;
        }
    }
}

/* Whether the two go on alike for `count` symbols. */
static bool read_alike(back_reader a, back_reader b, size_t count) {
    for (int64_t symbol = 0; count > 0; count--) {
        const bool in_number = symbol == '0';
        symbol = read_symbol(&a, in_number);
        if (symbol != read_symbol(&b, in_number)) {
            return false;
        }
    }
    return true;
}

bool smp_escape_repeats(const smp_guard *guard, const sampler_loop *loop, size_t length) {
    if (loop->exact || loop->period == 0) {
        return follows_period(guard, loop->period, length);
    }
    /* The copies differ in their numbers or their tokens, so it is enough that the loop has had the
     * token's text after the same few bytes. */
    enum { CONTEXT_BYTES = 8, MOST_BYTES = 64 };
    const size_t size = smp_vocab_piece(guard->vocab, smp_guard_output(guard)[length - 1]).length;
    const size_t count = size > 0 ? smp_min_size(size + CONTEXT_BYTES, MOST_BYTES) : 2;
    const back_reader end = {
        guard, smp_max_size(loop->start, length - smp_min_size(length, SMP_BAN_REACH)), length, 0};
    back_reader earlier = end;
    for (size_t left = MOST_BYTES * SMP_BAN_REACH; left > 0 && read_symbol(&earlier, false) >= 0;
         left--) {
        if (read_alike(end, earlier, count)) {
            return true;
        }
    }
    return false;
}

bool smp_escape_has_words(const smp_guard *guard, const smp_event *event) {
    if (event->loop.kind == SAMPLER_LOOP_KIND_PARAPHRASE) {
        return true;
    }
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
    if (event->loop.kind == SAMPLER_LOOP_KIND_PARAPHRASE) {
        return since < ESCAPE_AUTO_GRACE;
    }
    /* The bytes of an unfinished character are held too. */
    const bool is_repeating = guard->detectors.now.held.tokens + SMP_UTF8_MAX_LENGTH <= length;
    return since < smp_min_size(period, ESCAPE_PATIENCE) ||
           (guard->detectors.now.rule == SAMPLER_LOOP_AUTO &&
            (since < ESCAPE_AUTO_GRACE || !is_repeating) &&
            smp_repeat_extend(smp_guard_output(guard), period, event->began_at, length) >
                event->began_at);
}
