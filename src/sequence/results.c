/* What a caller reads off a sampler: its history, finish, loops and open span. */
#include "sequence/sequence.h"

const sampler_chain *sampler_get_chain(const sampler_state *sampler) {
    return sampler != NULL ? smp_chain_of(sampler) : NULL;
}

const sampler_token *sampler_history(const sampler_state *sampler) {
    return sampler != NULL ? smp_history_of(sampler)->tokens : NULL;
}

size_t sampler_history_length(const sampler_state *sampler) {
    return sampler != NULL ? smp_history_of(sampler)->length : 0;
}

size_t sampler_output_length(const sampler_state *sampler) {
    return sampler != NULL ? smp_guard_length(&sampler->guard) : 0;
}

sampler_finish sampler_finish_reason(const sampler_state *sampler) {
    return sampler != NULL ? sampler->guard.transcript.outcome.finish : SAMPLER_FINISH_NONE;
}

size_t sampler_loop_count(const sampler_state *sampler) {
    return sampler != NULL ? smp_guard_count(&sampler->guard, SMP_EVENTS_LOOPS) : 0;
}

const sampler_loop *sampler_loop_at(const sampler_state *sampler, size_t index) {
    return sampler != NULL ? smp_guard_loop_at(&sampler->guard, SMP_EVENTS_LOOPS, index) : NULL;
}

const sampler_loop *sampler_loop_report(const sampler_state *sampler) {
    return sampler_loop_at(sampler, 0);
}

size_t sampler_escape_count(const sampler_state *sampler) {
    return sampler != NULL ? smp_guard_count(&sampler->guard, SMP_EVENTS_ESCAPES) : 0;
}

const sampler_loop *sampler_escape_at(const sampler_state *sampler, size_t index) {
    return sampler != NULL ? smp_guard_loop_at(&sampler->guard, SMP_EVENTS_ESCAPES, index) : NULL;
}

sampler_span sampler_open_span(const sampler_state *sampler) {
    return sampler != NULL ? smp_spans_open(&sampler->guard.spans) : SAMPLER_SPAN_ANSWER;
}

size_t sampler_span_tokens(const sampler_state *sampler, sampler_span span) {
    if (sampler == NULL || sampler->guard.spans.markers == NULL ||
        (unsigned)span >= SMP_SPAN_COUNT) {
        return span == SAMPLER_SPAN_ANSWER ? sampler_output_length(sampler) : 0;
    }
    return smp_spans_tokens(&sampler->guard.spans, span);
}
