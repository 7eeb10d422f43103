/* The text that a caller may show, read by offset: whole, by span, and by token. */
#include "base/utf8.h"
#include "sequence/sequence.h"

static size_t saturated_size(uint64_t size) {
    return (size_t)smp_min_u64(size, SIZE_MAX);
}

/* Copies text from `start` on, as far as `end` and as fits. */
static size_t copy_safe_text(const sampler_state *sampler, uint64_t start, uint64_t end,
                             char *buffer, size_t capacity) {
    if (buffer == NULL || start >= end) {
        return 0;
    }
    const size_t count = (size_t)smp_min_u64(end - start, capacity);
    smp_guard_copy_text(&sampler->guard, start, count, buffer);
    const bool is_cut_short = count < end - start && capacity >= SMP_UTF8_MAX_LENGTH;
    return is_cut_short ? count - smp_utf8_partial_length((const uint8_t *)buffer, count) : count;
}

size_t sampler_text_length(const sampler_state *sampler) {
    return sampler != NULL ? saturated_size(smp_guard_shown(&sampler->guard).bytes) : 0;
}

size_t sampler_read_text(const sampler_state *sampler, size_t offset, char *buffer,
                         size_t capacity) {
    return copy_safe_text(sampler, offset, sampler_text_length(sampler), buffer, capacity);
}

size_t sampler_safe_tokens(const sampler_state *sampler) {
    if (sampler == NULL) {
        return 0;
    }
    const smp_shown shown = smp_guard_shown(&sampler->guard);
    return shown.is_final ? shown.tokens
                          : smp_text_tokens_within(&sampler->guard.text, shown.tokens, shown.bytes);
}

size_t sampler_text_offset(const sampler_state *sampler, size_t index) {
    if (sampler == NULL) {
        return 0;
    }
    const smp_shown shown = smp_guard_shown(&sampler->guard);
    const smp_text *text = &sampler->guard.text;
    const uint64_t offset = smp_text_end(text, smp_min_size(index, shown.tokens));
    /* A finished text is longer than its tokens if its last character has been replaced. */
    return saturated_size(
        offset < smp_text_end(text, shown.tokens) ? smp_min_u64(offset, shown.bytes) : shown.bytes);
}

bool sampler_token_is_hidden(const sampler_state *sampler, size_t index) {
    if (sampler == NULL) {
        return false;
    }
    const smp_event_log *log = &sampler->guard.transcript.log;
    for (size_t at = smp_events_of_turn(log, smp_history_of(sampler)->output_start);
         at < log->count; at++) {
        if (log->events[at].cut <= index && index < log->events[at].hidden_to) {
            return true;
        }
    }
    return false;
}

size_t sampler_span_count(const sampler_state *sampler) {
    return sampler != NULL ? smp_guard_span_count(&sampler->guard, smp_guard_shown(&sampler->guard))
                           : 0;
}

static smp_span_text span_text_of(const sampler_state *sampler, size_t index) {
    return sampler != NULL
               ? smp_guard_span(&sampler->guard, smp_guard_shown(&sampler->guard), index)
               : (smp_span_text){SAMPLER_SPAN_ANSWER, 0, 0};
}

sampler_span sampler_span_at(const sampler_state *sampler, size_t index) {
    return span_text_of(sampler, index).span;
}

size_t sampler_read_span(const sampler_state *sampler, size_t index, size_t offset, char *buffer,
                         size_t capacity) {
    const smp_span_text span = span_text_of(sampler, index);
    return copy_safe_text(sampler, span.start + smp_min_u64(offset, span.end - span.start),
                          span.end, buffer, capacity);
}
