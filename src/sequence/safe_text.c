/* The text that a caller may show: whole, by span, and by token. */
#include "base/utf8.h"
#include "sequence/sequence.h"
#include "spans/span_text.h"

static smp_shown shown_by(const sampler_state *sampler) {
    const smp_history *history = &sampler->record.history;
    const smp_outcome *outcome = &sampler->record.outcome;
    const smp_text *text = &sampler->derived.tracker.text;
    if (outcome->finish != SAMPLER_FINISH_NONE) {
        const size_t length = smp_output_length(history);
        return (smp_shown){length, smp_min_u64(outcome->text_end, smp_text_end(text, length)),
                           true};
    }
    const smp_control control = smp_control_of(sampler);
    const size_t tokens = smp_control_held_from(&control);
    return (smp_shown){tokens, smp_text_safe_end(text, smp_output(history), tokens), false};
}

static size_t saturated_size(uint64_t size) {
    return (size_t)smp_min_u64(size, SIZE_MAX);
}

/* Copies text from `start` on, as far as `end` and as fits. */
static size_t copy_safe_text(const sampler_state *sampler, uint64_t start, uint64_t end,
                             char *buffer, size_t capacity) {
    if (buffer == NULL || start >= end) {
        return 0;
    }
    const smp_history *history = &sampler->record.history;
    const size_t count = (size_t)smp_min_u64(end - start, capacity);
    smp_text_copy(&sampler->derived.tracker.text, smp_output(history), smp_output_length(history),
                  start, count, (uint8_t *)buffer);
    const bool is_cut_short = count < end - start && capacity >= SMP_UTF8_MAX_LENGTH;
    return is_cut_short ? count - smp_utf8_partial_length((const uint8_t *)buffer, count) : count;
}

size_t sampler_text_length(const sampler_state *sampler) {
    return sampler != NULL ? saturated_size(shown_by(sampler).bytes) : 0;
}

size_t sampler_read_text(const sampler_state *sampler, size_t offset, char *buffer,
                         size_t capacity) {
    return copy_safe_text(sampler, offset, sampler_text_length(sampler), buffer, capacity);
}

size_t sampler_safe_tokens(const sampler_state *sampler) {
    if (sampler == NULL) {
        return 0;
    }
    const smp_shown shown = shown_by(sampler);
    return shown.is_final
               ? shown.tokens
               : smp_text_tokens_within(&sampler->derived.tracker.text, shown.tokens, shown.bytes);
}

size_t sampler_text_offset(const sampler_state *sampler, size_t index) {
    if (sampler == NULL) {
        return 0;
    }
    const smp_shown shown = shown_by(sampler);
    return saturated_size(
        smp_min_u64(shown.bytes, smp_text_end(&sampler->derived.tracker.text,
                                              smp_min_size(index, shown.tokens))));
}

bool sampler_token_is_hidden(const sampler_state *sampler, size_t index) {
    if (index >= sampler_output_length(sampler)) {
        return false;
    }
    const smp_event_log *log = &sampler->record.log;
    const size_t position = sampler->record.history.output_start + index;
    for (size_t at = log->count; at > 0 && log->events[at - 1].hidden_to > position; at--) {
        if (log->events[at - 1].hides && log->events[at - 1].cut <= position) {
            return true;
        }
    }
    return false;
}

size_t sampler_span_count(const sampler_state *sampler) {
    if (sampler == NULL) {
        return 0;
    }
    const smp_control control = smp_control_of(sampler);
    return smp_span_text_count(&control, shown_by(sampler));
}

static smp_span_text span_text_of(const sampler_state *sampler, size_t index) {
    if (sampler == NULL) {
        return (smp_span_text){SAMPLER_SPAN_ANSWER, 0, 0};
    }
    const smp_control control = smp_control_of(sampler);
    return smp_span_text_at(&control, shown_by(sampler), index);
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
