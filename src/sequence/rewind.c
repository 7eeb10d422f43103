/* Taking tokens back: some, a loop's repeats, or all. */
#include "base/error.h"
#include "sequence/safe_text.h"

void smp_rewind_to(sampler_state *sampler, size_t length) {
    smp_record *record = &sampler->record;
    smp_history *history = &record->history;
    const smp_history before = *history;
    if (length == before.length) {
        return;
    }
    while (record->turn_count > 0 && length <= record->turns[record->turn_count - 1].output_end) {
        const smp_turn *turn = &record->turns[--record->turn_count];
        history->output_start = turn->output_start;
        history->length = turn->output_end;
        record->earlier_output -= smp_output_length(history);
        record->outcome = turn->outcome;
    }
    if (length < history->length) {
        record->outcome.finish = SAMPLER_FINISH_NONE;
        record->outcome.text_end = 0;
    }
    history->length = length;
    history->output_start = smp_min_size(history->output_start, length);
    if (record->outcome.has_loop && record->outcome.loop.found_at > smp_output_length(history)) {
        record->outcome = (smp_outcome){.handed_over = record->outcome.handed_over};
    }
    record->pending = SMP_NO_UPDATE;
    smp_derived_rewind(&sampler->derived, &before, history, &record->log);
    if (record->outcome.handed_over > 0) {
        record->outcome.handed_over = smp_min_u64(
            record->outcome.handed_over, smp_safe_spans_end(sampler, smp_shown_by(sampler)));
    }
}

sampler_status sampler_rewind(sampler_state *sampler, size_t count, sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    const size_t length = sampler->record.history.length;
    if (count > length) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "cannot rewind %zu tokens: the history has %zu", count, length);
    }
    smp_rewind_to(sampler, length - count);
    return SAMPLER_OK;
}

sampler_status sampler_rewind_loop(sampler_state *sampler, size_t *count, sampler_error *error) {
    SMP_REQUIRE(count, error);
    *count = 0;
    SMP_TRY(smp_check_sampler(sampler, error));
    smp_record *record = &sampler->record;
    const smp_control control = smp_control_of(sampler);
    smp_event *event = smp_control_new_steering(&control);
    if (event != NULL && event->cut < record->history.length &&
        record->outcome.finish == SAMPLER_FINISH_NONE) {
        *count = record->history.length - event->cut;
        smp_control_move_back(event, &record->history);
        smp_rewind_to(sampler, event->cut);
    }
    return SAMPLER_OK;
}

sampler_status sampler_reset(sampler_state *sampler, uint64_t seed, sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    smp_rewind_to(sampler, 0);
    smp_record *record = &sampler->record;
    record->seed = smp_chain_seed(smp_chain_of(sampler), seed);
    record->outcome = (smp_outcome){0};
    record->pending = SMP_NO_UPDATE;
    return SAMPLER_OK;
}
