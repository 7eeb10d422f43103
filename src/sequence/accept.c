/* The history growing, turn by turn, and the host's own ways of ending a thought or an output. */
#include "base/error.h"
#include "sequence/sequence.h"
#include "spans/thought.h"

sampler_status smp_check_running(const sampler_state *sampler, sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    if (smp_has_finished(sampler)) {
        return SMP_FAIL(
            error, SAMPLER_ERROR_FINISHED,
            "the output has finished (%s); rewind, reset or give more prompt to go on",
            sampler_finish_name(sampler->guard.transcript.outcome.finish, SAMPLER_WIRE_NATIVE));
    }
    return SAMPLER_OK;
}

sampler_status sampler_accept_prompt(sampler_state *sampler, const sampler_token *tokens,
                                     size_t count, sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    if (count == 0) {
        return SAMPLER_OK;
    }
    SMP_REQUIRE(tokens, error);
    const smp_history *history = smp_history_of(sampler);
    const smp_stopping *rules = sampler->guard.rules;
    const size_t from = history->length;
    if (count <= SAMPLER_MAX_HISTORY - from) {
        SMP_TRY(smp_vocab_check_prompt(tokens, count, error));
        if (rules->refuses_full_prompt && from + count >= rules->max_length) {
            return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                            "the prompt has %zu tokens, and max_length %zu leaves no room for an "
                            "output; set max_new_tokens",
                            from + count, rules->max_length);
        }
    }

    /* The tokens may be the sampler's own, from sampler_history, and growing moves those. */
    const size_t own_offset =
        (size_t)((uintptr_t)tokens - (uintptr_t)history->tokens) / sizeof *tokens;
    const bool are_own = own_offset < sampler->guard.capacity;
    SMP_TRY(smp_make_room(sampler, count, error));
    if (!smp_guard_add_prompt(&sampler->guard, are_own ? history->tokens + own_offset : tokens,
                              count)) {
        return smp_out_of_memory(error, "the prompt");
    }
    for (size_t at = from; sampler->learned != NULL && at < history->length; at++) {
        sampler->learned[at + 1] = sampler->learned[at];
    }
    sampler->pending = SMP_NO_UPDATE;
    smp_indexes_grow(&sampler->indexes, history, from);
    return SAMPLER_OK;
}

void smp_accept(sampler_state *sampler, sampler_token token) {
    const size_t position = smp_history_of(sampler)->length;
    if (sampler->learned != NULL) {
        sampler->learned[position + 1] =
            token == sampler->pending.token ? sampler->pending.value : sampler->learned[position];
    }
    sampler->pending = SMP_NO_UPDATE;
    smp_guard_accept(&sampler->guard, token);
    smp_indexes_grow(&sampler->indexes, smp_history_of(sampler), position);
}

sampler_status sampler_accept(sampler_state *sampler, sampler_token token, sampler_error *error) {
    SMP_TRY(smp_check_running(sampler, error));
    SMP_TRY(smp_vocab_check_ids(sampler->guard.vocab, &token, 1, "output token", error));
    SMP_TRY(smp_make_room(sampler, 1, error));
    smp_accept(sampler, token);
    return SAMPLER_OK;
}

sampler_status sampler_cut_output(sampler_state *sampler, sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    if (!smp_has_finished(sampler)) {
        smp_guard_cut_output(&sampler->guard);
    }
    return SAMPLER_OK;
}

sampler_status sampler_close_thought(sampler_state *sampler, sampler_error *error) {
    SMP_TRY(smp_check_running(sampler, error));
    smp_guard *guard = &sampler->guard;
    if (smp_spans_open(&guard->spans) != SAMPLER_SPAN_REASONING ||
        smp_thought_is_due(&guard->spans, smp_history_of(sampler),
                           smp_guard_close_requested(guard, smp_guard_length(guard)))) {
        return SAMPLER_OK;
    }
    if (!smp_thought_can_close(&guard->spans)) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "the thought cannot be closed: reasoning_end has no first marker that the "
                        "vocabulary can spell");
    }
    if (!smp_guard_reserve(guard, guard->capacity)) {
        return smp_out_of_memory(error, "closing a thought");
    }
    smp_guard_log(guard, SMP_EVENT_HOST_CLOSE);
    sampler->pending = SMP_NO_UPDATE;
    return SAMPLER_OK;
}
