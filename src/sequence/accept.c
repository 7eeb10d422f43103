/* The history growing, turn by turn, and the check for a finish. */
#include "base/error.h"
#include "base/memory.h"
#include "sequence/sequence.h"
#include "spans/thought.h"

sampler_status smp_check_running(const sampler_state *sampler, sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    const sampler_finish finish = sampler->record.outcome.finish;
    if (finish != SAMPLER_FINISH_NONE) {
        return SMP_FAIL(error, SAMPLER_ERROR_FINISHED,
                        "the output has finished (%s); rewind, reset or give more prompt to go on",
                        sampler_finish_name(finish, SAMPLER_WIRE_NATIVE));
    }
    return SAMPLER_OK;
}

static sampler_status end_turn(sampler_state *sampler, sampler_error *error) {
    smp_record *record = &sampler->record;
    if (!smp_grow(smp_allocator_of(sampler), &record->turns, &sampler->turn_capacity,
                  record->turn_count, record->turn_count + 1, sizeof *record->turns) ||
        !smp_reserve_events(record, smp_chain_of(sampler), sampler->capacity)) {
        return smp_out_of_memory(error, "the next turn");
    }
    record->turns[record->turn_count++] =
        (smp_turn){record->history.output_start, record->history.length, record->outcome};
    record->earlier_output += smp_output_length(&record->history);
    record->outcome = (smp_outcome){0};
    return SAMPLER_OK;
}

sampler_status sampler_accept_prompt(sampler_state *sampler, const sampler_token *tokens,
                                     size_t count, sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    if (count == 0) {
        return SAMPLER_OK;
    }
    SMP_REQUIRE(tokens, error);
    smp_record *record = &sampler->record;
    smp_history *history = &record->history;
    if (count <= SAMPLER_MAX_HISTORY - history->length) {
        SMP_TRY(smp_vocab_check_prompt(tokens, count, error));
    }

    /* The tokens may be the sampler's own, from sampler_history, and growing moves those. */
    const size_t own_offset =
        (size_t)((uintptr_t)tokens - (uintptr_t)history->tokens) / sizeof *tokens;
    const bool are_own = own_offset < sampler->capacity;
    SMP_TRY(smp_make_room(sampler, count, error));
    if (smp_output_length(history) > 0 || record->outcome.finish != SAMPLER_FINISH_NONE) {
        SMP_TRY(end_turn(sampler, error));
    } else {
        /* A request to close a thought does not outlast the prompt that opened it. */
        record->log.count = smp_events_of_turn(&record->log, history);
    }
    const smp_history before = *history;
    memmove(history->tokens + before.length, are_own ? history->tokens + own_offset : tokens,
            count * sizeof *tokens);
    history->length += count;
    history->output_start = history->length;
    for (size_t at = before.length; record->learned != NULL && at < history->length; at++) {
        record->learned[at + 1] = record->learned[at];
    }
    record->pending = SMP_NO_UPDATE;
    smp_derived_take_prompt(&sampler->derived, &before, history);
    return SAMPLER_OK;
}

static void finish_with(smp_outcome *outcome, sampler_finish finish, uint64_t text_end) {
    outcome->finish = finish;
    outcome->text_end = text_end;
}

/* The first rule, other than a loop, by which this token finishes the output. */
static sampler_finish finish_by_rule(const smp_stopping *rules, sampler_token token,
                                     const smp_history *history, smp_signs signs) {
    const size_t length = smp_output_length(history);
    if (smp_stopping_ends_on(rules, token)) {
        return SAMPLER_FINISH_END_TOKEN;
    }
    if (signs.stop_string != UINT64_MAX && length >= rules->stop_string_from) {
        return SAMPLER_FINISH_STOP_STRING;
    }
    return smp_stopping_is_full(rules, length, history->length) ? SAMPLER_FINISH_LENGTH
                                                                : SAMPLER_FINISH_NONE;
}

static void judge(sampler_state *sampler, sampler_token token, smp_signs signs) {
    const smp_stopping *rules = smp_chain_of(sampler)->stopping;
    smp_tracker *tracker = &sampler->derived.tracker;
    smp_record *record = &sampler->record;
    smp_outcome *outcome = &record->outcome;
    const size_t length = smp_output_length(&record->history);
    sampler_finish finish = finish_by_rule(rules, token, &record->history, signs);

    const smp_verdict verdict = {signs.loop, finish != SAMPLER_FINISH_NONE,
                                 length >= rules->min_tokens};
    const size_t event_count = record->log.count;
    if (smp_control_accept(&record->history, &record->log, tracker, verdict)) {
        finish = SAMPLER_FINISH_LOOP;
    }
    if (signs.loop && !outcome->has_loop && (verdict.may_stop || record->log.count > event_count)) {
        outcome->has_loop = true;
        outcome->loop = smp_tracker_describe(tracker, &record->history);
    }
    if (finish != SAMPLER_FINISH_NONE) {
        const uint64_t end =
            smp_text_end(&tracker->text, length - (finish == SAMPLER_FINISH_END_TOKEN));
        finish_with(outcome, finish,
                    finish == SAMPLER_FINISH_STOP_STRING ? smp_min_u64(signs.stop_string, end)
                                                         : end);
    }
}

void smp_accept(sampler_state *sampler, sampler_token token) {
    smp_record *record = &sampler->record;
    const size_t position = record->history.length++;
    record->history.tokens[position] = token;
    if (record->learned != NULL) {
        record->learned[position + 1] =
            token == record->pending.token ? record->pending.value : record->learned[position];
    }
    record->pending = SMP_NO_UPDATE;
    judge(sampler, token,
          smp_derived_take_output(&sampler->derived, &record->history, &record->log));
}

sampler_status sampler_accept(sampler_state *sampler, sampler_token token, sampler_error *error) {
    SMP_TRY(smp_check_running(sampler, error));
    SMP_TRY(smp_vocab_check_ids(smp_chain_of(sampler)->vocab, &token, 1, "output token", error));
    SMP_TRY(smp_make_room(sampler, 1, error));
    smp_accept(sampler, token);
    return SAMPLER_OK;
}

sampler_status sampler_cut_output(sampler_state *sampler, sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    if (sampler->record.outcome.finish == SAMPLER_FINISH_NONE) {
        finish_with(&sampler->record.outcome, SAMPLER_FINISH_LENGTH,
                    smp_text_end(&sampler->derived.tracker.text, sampler_output_length(sampler)));
    }
    return SAMPLER_OK;
}

sampler_status sampler_close_thought(sampler_state *sampler, sampler_error *error) {
    SMP_TRY(smp_check_running(sampler, error));
    const smp_control control = smp_control_of(sampler);
    if (sampler_open_span(sampler) != SAMPLER_SPAN_REASONING || smp_thought_is_due(&control)) {
        return SAMPLER_OK;
    }
    if (!smp_thought_can_close(&control)) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "the thought cannot be closed: reasoning_end has no first marker that the "
                        "vocabulary can spell");
    }
    if (!smp_reserve_events(&sampler->record, smp_chain_of(sampler), sampler->capacity)) {
        return smp_out_of_memory(error, "closing a thought");
    }
    smp_events_add(&sampler->record.log, &sampler->record.history, SMP_EVENT_HOST_CLOSE);
    sampler->record.pending = SMP_NO_UPDATE;
    return SAMPLER_OK;
}
