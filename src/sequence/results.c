/* What a caller reads off a sampler: its history, finish, loops and open span. */
#include "sequence/sequence.h"

const sampler_token *sampler_history(const sampler_state *sampler) {
    return sampler != NULL ? sampler->record.history.tokens : NULL;
}

size_t sampler_history_length(const sampler_state *sampler) {
    return sampler != NULL ? sampler->record.history.length : 0;
}

size_t sampler_output_length(const sampler_state *sampler) {
    return sampler != NULL ? smp_output_length(&sampler->record.history) : 0;
}

sampler_finish sampler_finish_reason(const sampler_state *sampler) {
    return sampler != NULL ? sampler->record.outcome.finish : SAMPLER_FINISH_NONE;
}

const sampler_loop *sampler_loop_report(const sampler_state *sampler) {
    return sampler != NULL && sampler->record.outcome.has_loop ? &sampler->record.outcome.loop
                                                               : NULL;
}

static size_t count_events(const sampler_state *sampler, unsigned kinds) {
    return sampler != NULL ? smp_events_count(&sampler->record.log, &sampler->record.history, kinds)
                           : 0;
}

static const smp_event *event_at(const sampler_state *sampler, unsigned kinds, size_t index) {
    return sampler != NULL
               ? smp_events_at(&sampler->record.log, &sampler->record.history, kinds, index)
               : NULL;
}

size_t sampler_loop_count(const sampler_state *sampler) {
    return count_events(sampler, SMP_EVENTS_LOOPS);
}

const sampler_loop *sampler_loop_at(const sampler_state *sampler, size_t index) {
    const smp_event *event = event_at(sampler, SMP_EVENTS_LOOPS, index);
    return event != NULL ? &event->loop : NULL;
}

size_t sampler_escape_count(const sampler_state *sampler) {
    return count_events(sampler, SMP_EVENTS_ESCAPES);
}

const sampler_loop *sampler_escape_at(const sampler_state *sampler, size_t index) {
    const smp_event *event = event_at(sampler, SMP_EVENTS_ESCAPES, index);
    return event != NULL ? &event->loop : NULL;
}

sampler_span sampler_open_span(const sampler_state *sampler) {
    return sampler != NULL
               ? smp_spans_open(&sampler->derived.tracker.spans, sampler->record.history.length)
               : SAMPLER_SPAN_ANSWER;
}

size_t sampler_span_tokens(const sampler_state *sampler, sampler_span span) {
    const smp_span_mark *marks = sampler != NULL ? sampler->derived.tracker.spans.marks : NULL;
    if (marks == NULL || (unsigned)span >= SMP_SPAN_COUNT) {
        return span == SAMPLER_SPAN_ANSWER ? sampler_output_length(sampler) : 0;
    }
    const smp_history *history = &sampler->record.history;
    return marks[history->length].tokens[span] - marks[history->output_start].tokens[span];
}
