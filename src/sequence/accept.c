/* The history growing, turn by turn, and the check for a finish. */
#include "base/error.h"
#include "base/memory.h"
#include "sequence/sequence.h"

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
        !smp_reserve_events(record, smp_chain_of(sampler))) {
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
        SMP_TRY(smp_vocab_check_ids(smp_chain_of(sampler)->vocab, tokens, count, "prompt token",
                                    error));
    }

    /* The tokens may be the sampler's own, from sampler_history, and growing moves those. */
    const size_t own_offset =
        (size_t)((uintptr_t)tokens - (uintptr_t)history->tokens) / sizeof *tokens;
    const bool are_own = own_offset < sampler->capacity;
    SMP_TRY(smp_make_room(sampler, count, error));
    if (smp_output_length(history) > 0 || record->outcome.finish != SAMPLER_FINISH_NONE) {
        SMP_TRY(end_turn(sampler, error));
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

/* Returns whether the output must finish as a loop. */
static bool run_controls(sampler_state *sampler, bool in_loop) {
    smp_record *record = &sampler->record;
    const smp_control control = smp_control_of(sampler);
    const size_t event_count = record->log.count;
    const bool must_stop = smp_control_accept(&control, &record->log, in_loop);
    if (record->log.count > event_count && !record->outcome.has_loop) {
        record->outcome.has_loop = true;
        record->outcome.loop = record->log.events[event_count].escape.loop;
    }
    return must_stop;
}

static void judge(sampler_state *sampler, sampler_token token, smp_signs signs) {
    const smp_stopping *rules = smp_chain_of(sampler)->stopping;
    const smp_text *text = &sampler->derived.text;
    const smp_history *history = &sampler->record.history;
    smp_outcome *outcome = &sampler->record.outcome;
    const size_t length = smp_output_length(history);
    const bool may_stop = length >= rules->min_tokens;
    const bool only_reports = rules->loop_action == SMP_LOOP_ACTION_REPORT;

    if (signs.loop && !outcome->has_loop && (may_stop || only_reports)) {
        outcome->has_loop = true;
        const smp_loop_view view = smp_loop_view_of(history, length);
        outcome->loop = smp_detectors_describe(sampler->derived.detectors, &view).loop;
    }
    if (smp_stopping_ends_on(rules, token)) {
        finish_with(outcome, SAMPLER_FINISH_END_TOKEN, smp_text_end(text, length - 1));
    } else if (signs.stop_string != SMP_NO_STOP_STRING && may_stop) {
        finish_with(outcome, SAMPLER_FINISH_STOP_STRING, signs.stop_string);
    } else if (rules->max_tokens > 0 && length >= rules->max_tokens) {
        finish_with(outcome, SAMPLER_FINISH_LENGTH, smp_text_end(text, length));
    } else if (run_controls(sampler, signs.loop) && may_stop) {
        finish_with(outcome, SAMPLER_FINISH_LOOP, smp_text_end(text, length));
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
    judge(sampler, token, smp_derived_take_output(&sampler->derived, &record->history));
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
                    smp_text_end(&sampler->derived.text, sampler_output_length(sampler)));
    }
    return SAMPLER_OK;
}
