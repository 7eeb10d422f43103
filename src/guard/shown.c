/* Which text is hidden for good, which is held for now, and so how much is safe to show. */
#include "guard/banned_strings.h"

void smp_guard_write_text(smp_guard *guard, size_t from) {
    const smp_event_log *log = &guard->transcript.log;
    for (size_t at = smp_events_of_turn(log, guard->transcript.history.output_start);
         at < log->count; at++) {
        const smp_event *event = &log->events[at];
        if (event->hides && event->hidden_to > from) {
            smp_text_show(&guard->text, smp_guard_output(guard), from, event->cut);
            smp_text_hide(&guard->text, smp_max_size(from, event->cut), event->hidden_to);
            from = event->hidden_to;
        }
    }
    smp_text_show(&guard->text, smp_guard_output(guard), from, smp_guard_length(guard));
}

size_t smp_guard_held_from(const smp_guard *guard) {
    const smp_loop_config *loops = &guard->rules->loops;
    size_t held_from = smp_guard_length(guard);
    if (guard->hold.marks != NULL) {
        held_from = guard->hold.marks[held_from].held_from;
    }
    if (loops->hides && loops->automatic) {
        held_from = smp_min_size(held_from, guard->detectors.now.held.tokens);
    }
    if (guard->banned != NULL) {
        held_from = smp_min_size(held_from, smp_strings_held_from(guard));
    }
    /* All before the latest cut has been shown. What lies after it counts as held while the host
     * may yet take it back: a banned string, or hidden tokens that nothing follows. */
    const smp_event *event = smp_guard_latest(guard, SMP_EVENTS_REWINDING);
    return event != NULL && (held_from <= event->hidden_to ||
                             (event->hides && event->state == SMP_EVENT_REPEATING) ||
                             (event->kind == SMP_EVENT_BANNED_STRING &&
                              event->at == smp_guard_length(guard)))
               ? event->cut
               : held_from;
}

static uint64_t round_up_offset(const smp_guard *guard, uint64_t offset) {
    return smp_text_round_up(&guard->text, smp_guard_output(guard), smp_guard_length(guard),
                             offset);
}

smp_shown smp_guard_shown(const smp_guard *guard) {
    const smp_outcome *outcome = &guard->transcript.outcome;
    if (outcome->finish != SAMPLER_FINISH_NONE) {
        const size_t length = smp_guard_length(guard);
        const uint64_t end = smp_min_u64(outcome->text_end, smp_text_end(&guard->text, length));
        return (smp_shown){length, round_up_offset(guard, end), true};
    }
    const size_t tokens = smp_guard_held_from(guard);
    return (smp_shown){tokens,
                       smp_text_complete_before(&guard->text, smp_guard_output(guard), tokens,
                                                smp_stop_search_held(&guard->stops, tokens)),
                       false};
}

smp_span_text smp_guard_span(const smp_guard *guard, smp_shown shown, size_t index) {
    smp_span_text span =
        smp_span_text_at(&guard->spans, &guard->text, &guard->transcript.history, shown, index);
    span.start = span.start > 0 ? round_up_offset(guard, span.start) : 0;
    span.end = span.end < shown.bytes ? round_up_offset(guard, span.end) : span.end;
    return span;
}

uint64_t smp_guard_spans_end(const smp_guard *guard, smp_shown shown) {
    return smp_guard_span(guard, shown, smp_guard_span_count(guard, shown) - 1).end;
}
