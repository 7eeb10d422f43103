/* When an escape begins, and when it has failed. */
#include "guard/escape.h"

#include "loop/repeat.h"
#include "text/boundary.h"

/* A mask may force some of the loop's tokens before it offers a way out. An escape has failed once
 * a whole period has been forced, or this many tokens. */
enum { ESCAPE_PATIENCE = 32 };

/* `auto` takes about this many new tokens to forget the loop that it found. */
enum { ESCAPE_AUTO_GRACE = 96 };

sampler_token smp_escape_expected_token(const smp_history *history, const sampler_loop *loop) {
    const sampler_token *end = history->tokens + history->length;
    return smp_output_length(history) > loop->period && end[-1] == *(end - 1 - loop->period)
               ? *(end - loop->period)
               : -1;
}

bool smp_escape_has_words(const smp_control *control, const smp_event *event) {
    const smp_history *history = control->history;
    for (size_t at = history->length - event->loop.period;
         event->boundary >= SMP_BOUNDARY_WORD && at < history->length; at++) {
        if (smp_has_letter(smp_vocab_piece(control->tracker->vocab, history->tokens[at]))) {
            return true;
        }
    }
    return false;
}

bool smp_escape_may_begin(const smp_control *control, const smp_event *event) {
    const smp_history *history = control->history;
    const sampler_loop *loop = &event->loop;
    const size_t waited = history->length - event->history_length;
    const size_t reach = smp_escape_reach(loop);
    const smp_boundary here =
        smp_boundary_at(control, history->length, smp_escape_expected_token(history, loop));
    if (waited >= reach) {
        return waited >= 2 * reach || here >= smp_min_size(event->boundary, SMP_BOUNDARY_WORD);
    }
    /* Hiding whole periods leaves no seam, so that brackets and quotes still pair up. */
    const bool leaves_seam = event->hides && loop->exact && loop->period <= reach &&
                             event->boundary >= SMP_BOUNDARY_VALUE &&
                             (history->length - event->cut) % loop->period != 0;
    return here >= event->boundary && !leaves_seam;
}

const smp_event *smp_escape_latest(const smp_control *control) {
    const smp_event *event = smp_events_latest(control->log, control->history, SMP_EVENTS_ESCAPES);
    return event != NULL &&
                   event->history_length > smp_watched_from(control->tracker, control->history)
               ? event
               : NULL;
}

bool smp_escape_is_under_way(const smp_control *control) {
    const smp_event *event = smp_escape_latest(control);
    if (event == NULL || event->waited_to == SMP_WAITING) {
        return event != NULL;
    }
    const smp_history *history = control->history;
    const size_t period = event->loop.period;
    const size_t since = history->length - event->waited_to;
    return since < smp_min_size(period, ESCAPE_PATIENCE) ||
           (smp_detectors_rule(control->tracker->detectors) == SAMPLER_LOOP_AUTO &&
            since < ESCAPE_AUTO_GRACE &&
            smp_repeat_extend(history->tokens, period, event->waited_to, history->length) >
                event->waited_to);
}
