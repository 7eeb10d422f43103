/* The text that a caller may show: whole, by span, and by token. */
#include "sequence/safe_text.h"

#include "base/utf8.h"

smp_shown smp_shown_by(const sampler_state *sampler) {
    const smp_history *history = &sampler->record.history;
    const smp_outcome *outcome = &sampler->record.outcome;
    const smp_text *text = &sampler->derived.tracker.text;
    if (outcome->finish != SAMPLER_FINISH_NONE) {
        const size_t length = smp_output_length(history);
        return (smp_shown){
            length,
            smp_text_round_up(text, smp_output(history), length,
                              smp_min_u64(outcome->text_end, smp_text_end(text, length))),
            true};
    }
    const smp_control control = smp_control_of(sampler);
    const size_t tokens = smp_control_held_from(&control);
    return (smp_shown){
        tokens,
        smp_text_complete_before(text, smp_output(history), tokens,
                                 smp_stop_search_held(&sampler->derived.tracker.stops, tokens)),
        false};
}

static size_t saturated_size(uint64_t size) {
    return (size_t)smp_min_u64(size, SIZE_MAX);
}

/* Copies text from `start` on, as far as `end` and as fits. */
size_t smp_copy_text(const sampler_state *sampler, uint64_t start, uint64_t end, char *buffer,
                     size_t capacity) {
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
    return sampler != NULL ? saturated_size(smp_shown_by(sampler).bytes) : 0;
}

size_t sampler_read_text(const sampler_state *sampler, size_t offset, char *buffer,
                         size_t capacity) {
    return smp_copy_text(sampler, offset, sampler_text_length(sampler), buffer, capacity);
}

size_t sampler_safe_tokens(const sampler_state *sampler) {
    if (sampler == NULL) {
        return 0;
    }
    const smp_shown shown = smp_shown_by(sampler);
    return shown.is_final
               ? shown.tokens
               : smp_text_tokens_within(&sampler->derived.tracker.text, shown.tokens, shown.bytes);
}

size_t sampler_text_offset(const sampler_state *sampler, size_t index) {
    if (sampler == NULL) {
        return 0;
    }
    const smp_shown shown = smp_shown_by(sampler);
    const smp_text *text = &sampler->derived.tracker.text;
    const uint64_t offset = smp_text_end(text, smp_min_size(index, shown.tokens));
    return saturated_size(
        offset < smp_text_end(text, shown.tokens) ? smp_min_u64(offset, shown.bytes) : shown.bytes);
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

size_t smp_safe_span_count(const sampler_state *sampler, smp_shown shown) {
    const smp_control control = smp_control_of(sampler);
    return smp_span_text_count(&control, shown);
}

smp_span_text smp_safe_span(const sampler_state *sampler, smp_shown shown, size_t index) {
    const smp_control control = smp_control_of(sampler);
    const smp_text *text = &sampler->derived.tracker.text;
    const size_t length = smp_output_length(control.history);
    smp_span_text span = smp_span_text_at(&control, shown, index);
    span.start = smp_text_round_up(text, smp_output(control.history), length, span.start);
    span.end = smp_text_round_up(text, smp_output(control.history), length, span.end);
    return span;
}

size_t sampler_span_count(const sampler_state *sampler) {
    return sampler != NULL ? smp_safe_span_count(sampler, smp_shown_by(sampler)) : 0;
}

static smp_span_text span_text_of(const sampler_state *sampler, size_t index) {
    return sampler != NULL ? smp_safe_span(sampler, smp_shown_by(sampler), index)
                           : (smp_span_text){SAMPLER_SPAN_ANSWER, 0, 0};
}

sampler_span sampler_span_at(const sampler_state *sampler, size_t index) {
    return span_text_of(sampler, index).span;
}

size_t sampler_read_span(const sampler_state *sampler, size_t index, size_t offset, char *buffer,
                         size_t capacity) {
    const smp_span_text span = span_text_of(sampler, index);
    return smp_copy_text(sampler, span.start + smp_min_u64(offset, span.end - span.start), span.end,
                         buffer, capacity);
}
