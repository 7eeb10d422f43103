#include "guard/loops.h"

#include "guard/escape.h"
#include "spans/thought.h"

static smp_event *log_loop(smp_guard *guard, smp_event_kind kind, sampler_loop loop) {
    smp_event *event = smp_guard_log(guard, kind);
    loop.span = smp_spans_open(&guard->spans);
    loop.action = (sampler_loop_action)kind;
    loop.resumed_at = loop.found_at;
    loop.start_byte = smp_text_end(&guard->text, loop.start);
    loop.keep_byte = smp_text_end(&guard->text, loop.keep);
    loop.found_byte = smp_text_end(&guard->text, loop.found_at);
    event->loop = loop;
    event->entry_token = smp_guard_output(guard)[event->at - smp_max_size(loop.period, 1)];
    return event;
}

/* The cut is the first of the best boundaries from `earliest` on, past the loop's first copy. */
static void find_cut(const smp_guard *guard, smp_event *event, size_t earliest) {
    const sampler_loop *loop = &event->loop;
    /* All that `auto` holds is repeats, perhaps of a loop that has turned into this one. Its hold
     * may have come to the third copy's end, to within a token. */
    const bool is_held = loop->rule == SAMPLER_LOOP_AUTO && guard->rules->loops.hides;
    const size_t first =
        is_held && event->kind != SMP_EVENT_ESCAPE ? earliest : smp_max_size(earliest, loop->keep);
    size_t last = smp_min_size(first + smp_escape_reach(loop), event->at);
    if (is_held) {
        last = smp_min_size(last, smp_max_size(first + 1, loop->start + 3 * loop->period));
    }
    event->cut = first;
    for (size_t at = first; at <= last; at++) {
        const smp_boundary boundary = smp_escape_boundary(guard, &event->loop, at);
        if (boundary > event->boundary) {
            event->boundary = (uint8_t)boundary;
            event->cut = at;
        }
    }
}

/* The output's last token is no repeat. The copy that it is in is the start of the model's new
 * sentence, so that is shown after all. A new word may have begun some tokens ago. */
static void show_last_copy(smp_guard *guard, smp_event *event) {
    event->hidden_to = smp_guard_length(guard) - 1;
    while (event->hidden_to > event->cut &&
           !(smp_escape_is_exit(guard, event, event->hidden_to) &&
             smp_escape_repeats(guard, &event->loop, event->hidden_to))) {
        event->hidden_to--;
    }
    smp_guard_write_text(guard, event->hidden_to);
}

/* A cut lies in no text that has been shown, in no earlier event's, and in the thought that is to
 * be closed. */
static size_t earliest_cut(const smp_guard *guard, smp_event_kind kind) {
    const size_t origin = guard->transcript.history.output_start;
    const smp_event *before = smp_guard_latest(guard, SMP_EVENTS_ALL & ~SMP_EVENTS_BANS);
    size_t earliest = guard->rules->loops.hides ? smp_guard_held_from(guard) : 0;
    if (kind == SMP_EVENT_LOOP_CLOSE) {
        earliest = smp_max_size(origin + earliest, smp_spans_switched_at(&guard->spans)) - origin;
    }
    if (before == NULL) {
        return earliest;
    }
    /* A new event ends the wait of the one before it. */
    return before->state == SMP_EVENT_BEGUN ? smp_max_size(earliest, before->began_at)
                                            : smp_guard_length(guard);
}

/* Logs a loop, and leaves its held repeats out of the text. */
static smp_event *cut_loop(smp_guard *guard, smp_event_kind kind, sampler_loop loop) {
    const size_t earliest = earliest_cut(guard, kind);
    smp_event *event = log_loop(guard, kind, loop);
    find_cut(guard, event, earliest);
    event->hides = guard->rules->loops.hides && loop.kind == SAMPLER_LOOP_KIND_REPEAT &&
                   event->cut < event->at;
    event->hidden_to = event->hides ? event->at : event->cut;
    smp_text_hide(&guard->text, event->cut, event->hidden_to);
    /* `auto` judges a word when the next one begins, and that one may be new. */
    if (event->hides && !smp_escape_repeats(guard, &loop, event->at)) {
        show_last_copy(guard, event);
    }
    return event;
}

void smp_loops_follow_wait(smp_guard *guard) {
    smp_event *event = smp_guard_latest(guard, SMP_EVENTS_STEERING);
    const size_t length = smp_guard_length(guard);
    if (event == NULL || event->state == SMP_EVENT_BEGUN) {
        return;
    }
    if (event->kind == SMP_EVENT_LOOP_CLOSE &&
        (smp_thought_is_closing(&guard->spans) || !smp_thought_can_close(&guard->spans))) {
        smp_event_begin(event, length);
        return;
    }
    if (event->state == SMP_EVENT_REPEATING && !smp_escape_repeats(guard, &event->loop, length)) {
        event->state = SMP_EVENT_DIVERGED;
        event->diverged_at = length;
        if (event->hides) {
            show_last_copy(guard, event);
        }
    } else if (event->state == SMP_EVENT_REPEATING && event->hides) {
        event->hidden_to = length;
        smp_text_hide(&guard->text, length - 1, length);
    }
    if (event->kind == SMP_EVENT_ESCAPE && smp_escape_may_begin(guard, event)) {
        smp_event_begin(event, length);
    }
}

static sampler_loop current_loop(const smp_guard *guard) {
    return smp_detectors_describe(&guard->detectors, &guard->transcript.history);
}

/* Under `report`, a loop that lets up for a moment and goes on is still the same loop. */
static void report_loop(smp_guard *guard) {
    if (smp_guard_count(guard, SMP_EVENTS_LOOPS) >= guard->rules->max_reports) {
        return;
    }
    const sampler_loop loop = current_loop(guard);
    const smp_event *latest = smp_guard_latest(guard, SMP_EVENTS_LOOPS);
    const sampler_loop *last = latest != NULL ? &latest->loop : NULL;
    if (last == NULL || loop.keep > last->found_at || loop.kind != last->kind ||
        (loop.exact && last->exact && (loop.start != last->start || loop.period != last->period))) {
        log_loop(guard, SMP_EVENT_REPORT, loop);
    }
}

/* Gibberish cannot be escaped, since the bans are on what a loop would say again. */
static bool may_steer(const smp_guard *guard, smp_event_kind kind, const sampler_loop *loop) {
    return smp_guard_count(guard, 1U << kind) < guard->rules->max_escapes &&
           smp_guard_may_rewind(guard) &&
           (kind == SMP_EVENT_LOOP_CLOSE || loop->kind == SAMPLER_LOOP_KIND_REPEAT ||
            loop->kind == SAMPLER_LOOP_KIND_PARAPHRASE);
}

static void begin_steering(smp_guard *guard, smp_event_kind kind, sampler_loop loop) {
    smp_event *event = cut_loop(guard, kind, loop);
    event->bans_words = kind == SMP_EVENT_ESCAPE && smp_escape_has_words(guard, event);
    if (kind == SMP_EVENT_LOOP_CLOSE || !smp_escape_may_begin(guard, event)) {
        event->state =
            event->hides && event->hidden_to < event->at ? SMP_EVENT_DIVERGED : SMP_EVENT_REPEATING;
    }
}

/* Returns whether the loop is being steered out of, as of now or since earlier. */
static bool steer(smp_guard *guard) {
    const bool in_thought = smp_thought_can_close(&guard->spans);
    if (!in_thought && guard->rules->on_loop != SAMPLER_LOOP_ESCAPED) {
        return false;
    }
    if (in_thought ? smp_thought_is_due(&guard->spans, &guard->transcript.history, false)
                   : smp_escape_is_under_way(guard)) {
        return true;
    }
    const smp_event_kind kind = in_thought ? SMP_EVENT_LOOP_CLOSE : SMP_EVENT_ESCAPE;
    const sampler_loop loop = current_loop(guard);
    if (!may_steer(guard, kind, &loop)) {
        return false;
    }
    begin_steering(guard, kind, loop);
    return true;
}

/* An output that ends in a loop at its limit is lost as it stands, so less evidence will do than
 * for a cut. A host that fails to rewind is past the limit at its next token, and gets no more. */
bool smp_loops_escape_at_limit(smp_guard *guard) {
    const smp_stopping *rules = guard->rules;
    const smp_history *history = &guard->transcript.history;
    const size_t length = smp_guard_length(guard);
    smp_event planned = {.kind = SMP_EVENT_ESCAPE, .at = length};
    if (!rules->host_rewinds || rules->on_loop != SAMPLER_LOOP_ESCAPED ||
        smp_stopping_is_full(rules, length - 1, history->length - 1) ||
        smp_thought_can_close(&guard->spans) ||
        !smp_detectors_suspect_loop(&guard->detectors, history, &planned.loop) ||
        !may_steer(guard, SMP_EVENT_ESCAPE, &planned.loop)) {
        return false;
    }
    find_cut(guard, &planned, earliest_cut(guard, SMP_EVENT_ESCAPE));
    if (planned.cut >= length) {
        return false;
    }
    begin_steering(guard, SMP_EVENT_ESCAPE, planned.loop);
    return true;
}

bool smp_loops_act(smp_guard *guard, bool was_in_loop, bool has_finished) {
    if (guard->rules->on_loop == SAMPLER_LOOP_REPORTED) {
        if (!was_in_loop) {
            report_loop(guard);
        }
        return false;
    }
    const bool goes_on = has_finished || steer(guard);
    if (smp_guard_length(guard) < guard->rules->min_tokens) {
        return false;
    }
    if (!goes_on) {
        cut_loop(guard, SMP_EVENT_STOP, current_loop(guard));
    } else if (smp_guard_latest(guard, SMP_EVENTS_LOOPS) == NULL) {
        log_loop(guard, SMP_EVENT_REPORT, current_loop(guard));
    }
    return !goes_on;
}

bool smp_loops_stop_held(smp_guard *guard) {
    const size_t length = smp_guard_length(guard);
    sampler_loop loop;
    if (!guard->rules->loops.hides || length < guard->rules->min_tokens ||
        smp_guard_held_from(guard) == length ||
        !smp_detectors_hold_loop(&guard->detectors, &guard->transcript.history, &loop)) {
        return false;
    }
    cut_loop(guard, SMP_EVENT_STOP, loop);
    return true;
}
