#include "sequence/derived.h"

#include "base/error.h"
#include "base/memory.h"
#include "stages/custom.h"

static void sync_stages(smp_derived *derived, const smp_history *history) {
    for (size_t at = 0; at < derived->state_count; at++) {
        const smp_stage *stage = &derived->chain->stages[at];
        if (stage->kind->sync != NULL) {
            stage->kind->sync(stage, derived->states[at], history);
        }
    }
}

static void tell_custom_stages(smp_derived *derived, const sampler_token *tokens, size_t count,
                               bool is_prompt) {
    for (size_t at = 0; count > 0 && at < derived->state_count; at++) {
        const sampler_stage_def *def = smp_custom_def(&derived->chain->stages[at]);
        if (def != NULL && def->accept != NULL) {
            def->accept(def->context, derived->states[at], tokens, count, is_prompt);
        }
    }
}

static sampler_status create_state(const smp_stage *stage, const void *original, void **state,
                                   sampler_error *error) {
    const sampler_stage_def *def = smp_custom_def(stage);
    *state = NULL;
    if (def != NULL && def->create_state != NULL &&
        !def->create_state(def->context, original, state)) {
        return SMP_FAIL(error, SAMPLER_ERROR_CUSTOM_STAGE,
                        "the stage \"%.200s\" failed to create its state", def->name);
    }
    if (stage->kind->state_size > 0) {
        *state = smp_allocate_zeroed(&stage->vocab->allocator, 1, stage->kind->state_size);
        if (*state == NULL) {
            return smp_out_of_memory(error, "a stage's state");
        }
    }
    return SAMPLER_OK;
}

static void release_state(const smp_stage *stage, void *state) {
    const sampler_stage_def *def = smp_custom_def(stage);
    if (def != NULL && def->create_state != NULL && def->destroy_state != NULL) {
        def->destroy_state(def->context, state);
    }
    if (stage->kind->state_size > 0) {
        stage->kind->release_state(stage, state);
        smp_release(&stage->vocab->allocator, state);
    }
}

static bool reserve_stages(smp_derived *derived, const smp_history *history, size_t capacity) {
    for (size_t at = 0; at < derived->state_count; at++) {
        const smp_stage *stage = &derived->chain->stages[at];
        if (stage->kind->reserve != NULL &&
            !stage->kind->reserve(stage, derived->states[at], history, capacity)) {
            return false;
        }
    }
    return true;
}

static sampler_status make_derived(smp_derived *derived, const smp_history *history,
                                   size_t capacity, const smp_derived *original,
                                   sampler_error *error) {
    const sampler_chain *chain = derived->chain;
    derived->states = smp_allocate(&chain->vocab->allocator, chain->stage_count, sizeof(void *));
    if (!smp_tracker_init(&derived->tracker, chain->vocab, chain->stopping, chain->markers) ||
        derived->states == NULL) {
        return smp_out_of_memory(error, "the sampler");
    }
    for (size_t at = 0; at < chain->stage_count; at++) {
        SMP_TRY(create_state(&chain->stages[at], original != NULL ? original->states[at] : NULL,
                             &derived->states[at], error));
        derived->state_count++;
    }
    const smp_history empty = {history->tokens, 0, 0};
    return reserve_stages(derived, history, capacity) &&
                   smp_tracker_reserve(&derived->tracker, &empty, capacity)
               ? SAMPLER_OK
               : smp_out_of_memory(error, "the history's indexes");
}

sampler_status smp_derived_create(smp_derived *derived, const sampler_chain *chain,
                                  const smp_history *history, const smp_event_log *log,
                                  size_t capacity, const smp_derived *original,
                                  sampler_error *error) {
    *derived = (smp_derived){.chain = chain, .slot_count = chain->slot_count};
    const sampler_status status = make_derived(derived, history, capacity, original, error);
    if (status != SAMPLER_OK) {
        smp_derived_release(derived);
        return status;
    }
    smp_derived_catch_up(derived, &(smp_history){history->tokens, 0, 0}, history, log);
    if (original == NULL) {
        tell_custom_stages(derived, history->tokens, history->output_start, true);
        tell_custom_stages(derived, smp_output(history), smp_output_length(history), false);
    }
    return SAMPLER_OK;
}

void smp_derived_catch_up(smp_derived *derived, const smp_history *before,
                          const smp_history *history, const smp_event_log *log) {
    sync_stages(derived, history);
    if (before->length < history->output_start) {
        const smp_history prompt = {history->tokens, history->output_start, history->output_start};
        smp_tracker_take_prompt(&derived->tracker, before, &prompt);
    }
    smp_tracker_replay(&derived->tracker, history, log,
                       smp_max_size(before->length, history->output_start));
}

void smp_derived_release(smp_derived *derived) {
    const sampler_chain *chain = derived->chain;
    for (size_t at = 0; at < derived->state_count; at++) {
        release_state(&chain->stages[at], derived->states[at]);
    }
    smp_tracker_release(&derived->tracker);
    smp_release(&chain->vocab->allocator, derived->states);
}

bool smp_derived_reserve(smp_derived *derived, const smp_history *history, size_t capacity) {
    return reserve_stages(derived, history, capacity) &&
           smp_tracker_reserve(&derived->tracker, history, capacity);
}

smp_signs smp_derived_take_output(smp_derived *derived, const smp_history *history,
                                  const smp_event_log *log) {
    sync_stages(derived, history);
    tell_custom_stages(derived, history->tokens + history->length - 1, 1, false);
    return smp_tracker_take_output(&derived->tracker, history, log);
}

void smp_derived_take_prompt(smp_derived *derived, const smp_history *before,
                             const smp_history *history) {
    smp_tracker_take_prompt(&derived->tracker, before, history);
    sync_stages(derived, history);
    tell_custom_stages(derived, history->tokens + before->length, history->length - before->length,
                       true);
}

void smp_derived_rewind(smp_derived *derived, const smp_history *before, const smp_history *history,
                        smp_event_log *log) {
    const size_t shown_from = smp_events_rewind(log, history->length);
    smp_tracker_rewind(&derived->tracker, before, history, log, shown_from);
    sync_stages(derived, history);
    for (size_t at = 0; at < derived->state_count; at++) {
        const sampler_stage_def *def = smp_custom_def(&derived->chain->stages[at]);
        if (def != NULL && def->rewind != NULL) {
            def->rewind(def->context, derived->states[at], history->length);
        }
    }
}
