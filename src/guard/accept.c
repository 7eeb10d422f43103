/* A new output token, and whether it finishes the output. */
#include "guard/banned_strings.h"
#include "guard/loops.h"

/* `taken_off` is how many of the output's last bytes are no part of its text. */
static void finish_output(smp_guard *guard, sampler_finish finish, size_t taken_off) {
    smp_outcome *outcome = &guard->transcript.outcome;
    outcome->finish = finish;
    outcome->text_end = guard->text.ends == NULL
                            ? 0
                            : smp_text_offset_before(&guard->text, smp_guard_output(guard),
                                                     smp_guard_length(guard), taken_off);
}

void smp_guard_cut_output(smp_guard *guard) {
    const smp_event *pending = smp_guard_new_steering(guard);
    /* A banned string that the host has not taken back yet stays out of the text. */
    if (pending != NULL && pending->kind == SMP_EVENT_BANNED_STRING) {
        guard->transcript.outcome.finish = SAMPLER_FINISH_LENGTH;
        guard->transcript.outcome.text_end = smp_text_end(&guard->text, pending->cut);
    } else {
        finish_output(guard,
                      smp_loops_stop_held(guard) ? SAMPLER_FINISH_LOOP : SAMPLER_FINISH_LENGTH, 0);
    }
}

void smp_guard_accept(smp_guard *guard, sampler_token token) {
    const smp_stopping *rules = guard->rules;
    smp_history *history = &guard->transcript.history;
    const bool was_in_loop = smp_detectors_in_loop(&guard->detectors);
    const smp_banned *banned = guard->banned != NULL ? smp_strings_to_rewind(guard) : NULL;
    const size_t shown = banned != NULL ? smp_guard_held_from(guard) : 0;
    history->tokens[history->length++] = token;
    const size_t length = smp_output_length(history);
    const size_t stop_string = smp_guard_follow(guard);
    smp_text_show(&guard->text, smp_output(history), length - 1, length);
    if (banned != NULL && smp_strings_catch(guard, banned, shown)) {
        return; /* The token is to be taken back, so it finishes nothing. */
    }
    if (guard->transcript.log.count > 0) {
        smp_loops_follow_wait(guard);
    }

    if (smp_stopping_ends_on(rules, token)) {
        finish_output(guard, SAMPLER_FINISH_END_TOKEN,
                      smp_vocab_spelling(guard->vocab, token).length);
    } else if (stop_string != SMP_NO_STOP_STRING && length >= rules->stop_string_from) {
        finish_output(guard, SAMPLER_FINISH_STOP_STRING, stop_string);
    } else if (smp_stopping_is_full(rules, length, history->length)) {
        if (smp_loops_escape_at_limit(guard)) {
            return;
        }
        smp_guard_cut_output(guard);
    }
    if (smp_detectors_in_loop(&guard->detectors)) {
        if (smp_loops_act(guard, was_in_loop,
                          guard->transcript.outcome.finish != SAMPLER_FINISH_NONE)) {
            finish_output(guard, SAMPLER_FINISH_LOOP, 0);
        }
        SMP_ASSERT(smp_transcript_is_sound(&guard->transcript));
    }
}
