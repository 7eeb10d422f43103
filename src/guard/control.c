/* What a loop leads to: a note, an escape, the closing of a thought, or the end of the output. */
#include "guard/control.h"

#include "guard/escape.h"
#include "spans/thought.h"
#include "text/boundary.h"

/* What a turn may rewind if it has no max_tokens. */
enum { UNLIMITED_TURN_REWIND = 8192 };

size_t smp_control_event_room(const smp_stopping *rules, const smp_markers *markers,
                              size_t capacity) {
    const size_t host_closings = markers != NULL ? 1 : 0;
    if (!smp_loop_config_is_on(&rules->loops)) {
        return host_closings;
    }
    if (rules->loop_action == SMP_LOOP_ACTION_REPORT) {
        /* A token at which no detector holds lies between any two loops. */
        return host_closings + smp_min_size(capacity / 2 + 1, SAMPLER_MAX_LOOPS);
    }
    const size_t escapes = rules->loop_action == SMP_LOOP_ACTION_ESCAPE ? rules->max_escapes : 0;
    return host_closings + escapes + (markers != NULL ? rules->max_escapes : 0) + 1;
}

size_t smp_control_held_from(const smp_control *control) {
    const smp_history *history = control->history;
    const smp_hold *hold = &control->tracker->hold;
    if (!hold->is_on) {
        return smp_output_length(history);
    }
    const size_t held_from = hold->marks[smp_output_length(history)].held_from;
    const smp_event *event = smp_events_latest(control->log, history, SMP_EVENTS_STEERING);
    if (event == NULL || history->output_start + held_from > event->hidden_to) {
        return held_from;
    }
    /* All before the latest cut has been shown. The tokens hidden after it count as held until
     * something follows them, since sampler_rewind_loop may yet take them back. */
    return (event->hides ? event->cut : event->hidden_to) - history->output_start;
}

/* The first of the best boundaries after the loop's first copy. It lies in no text that has been
 * shown, in no earlier event's, and in the thought that is to be closed. */
static void find_cut(const smp_control *control, smp_event *event, size_t earliest) {
    const smp_history *history = control->history;
    const sampler_loop *loop = &event->loop;
    const size_t first = smp_max_size(earliest, history->output_start + loop->keep);
    const size_t last = smp_min_size(first + smp_escape_reach(loop), history->length);
    event->cut = first;
    for (size_t at = first; at <= last; at++) {
        const sampler_token next =
            at < history->length ? history->tokens[at] : smp_escape_expected_token(history, loop);
        const smp_boundary boundary = smp_boundary_at(control, at, next);
        if (boundary > event->boundary) {
            event->boundary = (uint8_t)boundary;
            event->cut = at;
        }
    }
}

static smp_event *log_loop(const smp_control *control, smp_event_log *log, smp_event_kind kind,
                           sampler_loop details) {
    const smp_history *history = control->history;
    smp_event *event = smp_events_add(log, history, kind);
    event->loop = details;
    event->loop.resumed_at = details.found_at;
    event->loop.action = kind == SMP_EVENT_ESCAPE       ? SAMPLER_LOOP_ESCAPED
                         : kind == SMP_EVENT_LOOP_CLOSE ? SAMPLER_LOOP_CLOSED_THOUGHT
                                                        : SAMPLER_LOOP_REPORTED;
    event->entry_token = history->tokens[history->length - details.period];
    return event;
}

/* Logs the loop at the end of the history, and leaves its held repeats out of the text. */
static smp_event *act_on_loop(const smp_control *control, smp_event_log *log, smp_tracker *tracker,
                              smp_event_kind kind) {
    const smp_history *history = control->history;
    size_t earliest =
        history->output_start + (tracker->hold.is_on ? smp_control_held_from(control) : 0);
    if (kind == SMP_EVENT_LOOP_CLOSE) {
        earliest = smp_max_size(earliest, tracker->spans.marks[history->length].switched_at);
    }
    smp_event *event = log_loop(control, log, kind, smp_tracker_describe(tracker, history));
    if (event > log->events) {
        const smp_event *before = event - 1;
        earliest = smp_max_size(earliest, before->waited_to != SMP_WAITING ? before->waited_to
                                                                           : before->hidden_to);
    }
    find_cut(control, event, earliest);
    event->hides = tracker->hold.is_on && event->cut < history->length;
    if (event->hides) {
        smp_text_hide(&tracker->text, event->cut - history->output_start,
                      smp_output_length(history));
    }
    return event;
}

/* A closing waits for its first forced token, and an escape for a place to leave the loop. If the
 * event hid repeats, the tokens that come meanwhile are more of them. */
static void follow_wait(const smp_control *control, smp_event *event, smp_tracker *tracker) {
    const smp_history *history = control->history;
    bool is_repeat = true;
    if (event->kind == SMP_EVENT_LOOP_CLOSE) {
        const smp_span_mark *mark =
            smp_thought_can_close(control) ? &tracker->spans.marks[history->length] : NULL;
        is_repeat =
            mark != NULL && mark->closing.message_said == 0 && mark->closing.marker_said == 0;
    }
    if (is_repeat && event->hides) {
        event->hidden_to = history->length;
        smp_text_hide(&tracker->text, smp_output_length(history) - 1, smp_output_length(history));
    }
    if (!is_repeat || (event->kind == SMP_EVENT_ESCAPE && smp_escape_may_begin(control, event))) {
        event->waited_to = history->length;
    }
}

/* Under `report`, a loop that lets up for a moment and goes on is still the same loop. */
static void report_loop(const smp_control *control, smp_event_log *log) {
    const smp_history *history = control->history;
    const size_t length = smp_output_length(history);
    if ((length > 1 && control->tracker->in_loop[length - 2]) ||
        smp_events_count(log, history, SMP_EVENTS_LOOPS) >= SAMPLER_MAX_LOOPS) {
        return;
    }
    const sampler_loop details = smp_tracker_describe(control->tracker, history);
    const smp_event *latest = smp_events_latest(log, history, SMP_EVENTS_LOOPS);
    const sampler_loop *last = latest != NULL ? &latest->loop : NULL;
    const sampler_loop *loop = &details;
    if (last == NULL || loop->keep > last->found_at ||
        (loop->exact && last->exact &&
         (loop->start != last->start || loop->period != last->period))) {
        log_loop(control, log, SMP_EVENT_LOOP, details);
    }
}

/* Each try costs the engine the tokens that it rewinds, so those are bounded as well as the tries.
 */
static bool has_tries_left(const smp_control *control, smp_event_kind kind) {
    const smp_event_log *log = control->log;
    const smp_stopping *rules = control->tracker->rules;
    size_t rewound = 0;
    for (size_t at = smp_events_of_turn(log, control->history); at < log->count; at++) {
        rewound += log->events[at].loop.found_at - log->events[at].loop.resumed_at;
    }
    return smp_events_count(log, control->history, 1U << kind) < rules->max_escapes &&
           rewound <= (rules->max_tokens > 0 ? rules->max_tokens : UNLIMITED_TURN_REWIND);
}

/* Returns whether the loop is being steered out of, as of now or since earlier. */
static bool steer(const smp_control *control, smp_event_log *log, smp_tracker *tracker) {
    const bool in_thought = smp_thought_can_close(control);
    if (!in_thought && tracker->rules->loop_action != SMP_LOOP_ACTION_ESCAPE) {
        return false;
    }
    if (in_thought ? smp_thought_is_due(control) : smp_escape_is_under_way(control)) {
        return true;
    }
    const smp_event_kind kind = in_thought ? SMP_EVENT_LOOP_CLOSE : SMP_EVENT_ESCAPE;
    if (!has_tries_left(control, kind)) {
        return false;
    }
    smp_event *event = act_on_loop(control, log, tracker, kind);
    event->bans_words = !in_thought && smp_escape_has_words(control, event);
    if (in_thought || !smp_escape_may_begin(control, event)) {
        event->waited_to = SMP_WAITING;
    }
    return true;
}

bool smp_control_accept(const smp_history *history, smp_event_log *log, smp_tracker *tracker,
                        smp_verdict verdict) {
    const smp_control control = {history, log, tracker};
    smp_event *last = log->count > 0 ? &log->events[log->count - 1] : NULL;
    if (last != NULL && last->waited_to == SMP_WAITING &&
        last->history_length >= history->output_start) {
        follow_wait(&control, last, tracker);
    }
    if (!verdict.in_loop) {
        return false;
    }
    if (tracker->rules->loop_action == SMP_LOOP_ACTION_REPORT) {
        report_loop(&control, log);
        return false;
    }
    if (verdict.finishes) {
        if (verdict.may_stop && smp_events_latest(log, history, SMP_EVENTS_LOOPS) == NULL) {
            log_loop(&control, log, SMP_EVENT_LOOP, smp_tracker_describe(tracker, history));
        }
        return false;
    }
    if (steer(&control, log, tracker) || !verdict.may_stop) {
        return false;
    }
    act_on_loop(&control, log, tracker, SMP_EVENT_LOOP);
    return true;
}

sampler_token smp_control_forced_token(const smp_control *control) {
    return smp_thought_forced_token(control);
}

smp_constraint smp_control_constraint(const smp_control *control) {
    return smp_escape_is_banning(control) ? SMP_CONSTRAINT_PHRASES : SMP_CONSTRAINT_NONE;
}

void smp_control_constrain(const smp_control *control, smp_constraint level,
                           const smp_step *edited) {
    if (level != SMP_CONSTRAINT_NONE) {
        smp_escape_ban(control, level == SMP_CONSTRAINT_PHRASES, edited);
    }
}

smp_event *smp_control_new_steering(const smp_control *control) {
    const smp_event_log *log = control->log;
    smp_event *last = log->count > 0 ? &log->events[log->count - 1] : NULL;
    return last != NULL && last->history_length == control->history->length &&
                   (SMP_EVENTS_STEERING >> last->kind & 1)
               ? last
               : NULL;
}

void smp_control_move_back(smp_event *event, const smp_history *history) {
    event->loop.resumed_at = event->cut - history->output_start;
    event->entry_token = history->tokens[event->cut];
    event->history_length = event->cut;
    event->hidden_to = event->cut;
    event->waited_to = event->cut;
}
