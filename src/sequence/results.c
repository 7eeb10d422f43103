/* What a caller reads off a sampler: its history, finish, loop and text. */
#include "base/utf8.h"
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

size_t sampler_escape_count(const sampler_state *sampler) {
    return sampler != NULL ? smp_events_in_turn(&sampler->record.log, &sampler->record.history) : 0;
}

const sampler_escape *sampler_escape_at(const sampler_state *sampler, size_t index) {
    const size_t count = sampler_escape_count(sampler);
    return index < count
               ? &sampler->record.log.events[sampler->record.log.count - count + index].escape
               : NULL;
}

size_t sampler_text_length(const sampler_state *sampler) {
    if (sampler == NULL) {
        return 0;
    }
    const smp_control control = smp_control_of(sampler);
    const uint64_t end = sampler->record.outcome.finish != SAMPLER_FINISH_NONE
                             ? sampler->record.outcome.text_end
                             : smp_control_held_from(&control);
    return (size_t)end == end ? (size_t)end : SIZE_MAX;
}

size_t sampler_read_text(const sampler_state *sampler, size_t offset, char *buffer,
                         size_t capacity) {
    const size_t length = sampler_text_length(sampler);
    if (buffer == NULL || offset >= length) {
        return 0;
    }
    const smp_history *history = &sampler->record.history;
    const size_t count = smp_min_size(length - offset, capacity);
    smp_text_copy(&sampler->derived.text, smp_output(history), smp_output_length(history), offset,
                  count, (uint8_t *)buffer);
    const bool is_cut_short = count < length - offset && capacity >= SMP_UTF8_MAX_LENGTH;
    return is_cut_short ? count - smp_utf8_partial_length((const uint8_t *)buffer, count) : count;
}
