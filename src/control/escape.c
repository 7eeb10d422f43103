/* When an escape begins, and when it has failed. */
#include "control/escape.h"

#include "base/bits.h"
#include "loop/repeat.h"

/* A mask may force some of the loop's tokens before it offers a way out. An escape has failed once
 * a whole period has been forced, or this many tokens. */
enum { ESCAPE_PATIENCE = 32 };

/* `auto` takes about this many new tokens to forget the loop that it found. */
enum { ESCAPE_AUTO_GRACE = 96 };

static bool escape_has_failed(const smp_control *control, const sampler_escape *escape) {
    const smp_history *history = control->history;
    const size_t length = smp_output_length(history);
    const size_t since = length - escape->resumed_at;
    if (since < smp_min_size(escape->loop.period, ESCAPE_PATIENCE)) {
        return false;
    }
    return smp_detectors_rule(control->detectors) != SAMPLER_LOOP_AUTO ||
           since >= ESCAPE_AUTO_GRACE ||
           smp_repeat_extend(smp_output(history), escape->loop.period, escape->resumed_at,
                             length) == escape->resumed_at;
}

bool smp_escape_try(const smp_control *control, smp_event_log *log) {
    const smp_history *history = control->history;
    const smp_event *latest = smp_events_latest(log, history);
    if (latest != NULL && !escape_has_failed(control, &latest->escape)) {
        return true;
    }
    if (smp_events_in_turn(log, history) >= control->rules->max_escapes) {
        return false;
    }
    const sampler_token *output = smp_output(history);
    const smp_loop_view view = smp_loop_view_of(history, smp_output_length(history));
    const sampler_loop loop = smp_detectors_describe(control->detectors, &view).loop;
    log->events[log->count++] =
        (smp_event){history->length, {loop, loop.found_at}, output[loop.found_at - loop.period]};
    return true;
}

size_t smp_escape_move_back(smp_event_log *log, const smp_history *history) {
    /* Going back no further than the escape before keeps every one of them in the output. */
    smp_event *event = smp_events_latest(log, history);
    const size_t earliest = smp_events_in_turn(log, history) > 1 ? event[-1].escape.resumed_at : 0;
    const size_t length = smp_max_size(event->escape.loop.keep, earliest);
    if (length >= event->escape.resumed_at) {
        return 0;
    }
    const size_t count = event->escape.resumed_at - length;
    event->escape.resumed_at = length;
    event->history_length -= count;
    event->entry_token = history->tokens[event->history_length];
    return count;
}
