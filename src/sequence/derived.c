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

static smp_signs push_output(smp_derived *derived, const smp_history *history, size_t length) {
    const smp_loop_view view = smp_loop_view_of(history, length);
    const smp_signs signs = {smp_text_push(&derived->text, view.output, length),
                             derived->detectors != NULL &&
                                 smp_detectors_push(derived->detectors, &view)};
    return signs;
}

static void replay_output(smp_derived *derived, const smp_history *history) {
    for (size_t length = 1; length <= smp_output_length(history); length++) {
        push_output(derived, history, length);
    }
}

static void rewind_detectors(smp_derived *derived, const smp_history *before, size_t length) {
    if (derived->detectors != NULL && length < smp_output_length(before)) {
        const smp_loop_view view = smp_loop_view_of(before, length);
        smp_detectors_rewind(derived->detectors, &view);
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

static sampler_status make_derived(smp_derived *derived, const smp_history *history,
                                   size_t capacity, const smp_derived *original,
                                   sampler_error *error) {
    const sampler_chain *chain = derived->chain;
    derived->states = smp_allocate(&chain->vocab->allocator, chain->stage_count, sizeof(void *));
    if (derived->states == NULL) {
        return smp_out_of_memory(error, "the sampler");
    }
    for (size_t at = 0; at < chain->stage_count; at++) {
        SMP_TRY(create_state(&chain->stages[at], original != NULL ? original->states[at] : NULL,
                             &derived->states[at], error));
        derived->state_count++;
    }
    if (smp_loop_config_is_on(&chain->stopping->loops)) {
        derived->detectors = smp_detectors_create(&chain->stopping->loops, chain->vocab);
        if (derived->detectors == NULL) {
            return smp_out_of_memory(error, "the loop detectors");
        }
    }
    return smp_derived_reserve(derived, history, capacity)
               ? SAMPLER_OK
               : smp_out_of_memory(error, "the history's indexes");
}

sampler_status smp_derived_create(smp_derived *derived, const sampler_chain *chain,
                                  const smp_history *history, size_t capacity,
                                  const smp_derived *original, sampler_error *error) {
    *derived = (smp_derived){.chain = chain, .slot_count = chain->slot_count};
    derived->text = (smp_text){chain->vocab, &chain->stopping->stop_strings, NULL, 0};
    const sampler_status status = make_derived(derived, history, capacity, original, error);
    if (status != SAMPLER_OK) {
        smp_derived_release(derived);
        return status;
    }
    sync_stages(derived, history);
    replay_output(derived, history);
    if (original == NULL) {
        tell_custom_stages(derived, history->tokens, history->output_start, true);
        tell_custom_stages(derived, smp_output(history), smp_output_length(history), false);
    }
    return SAMPLER_OK;
}

void smp_derived_release(smp_derived *derived) {
    const sampler_chain *chain = derived->chain;
    for (size_t at = 0; at < derived->state_count; at++) {
        release_state(&chain->stages[at], derived->states[at]);
    }
    if (derived->detectors != NULL) {
        smp_detectors_destroy(derived->detectors);
    }
    smp_release(&chain->vocab->allocator, derived->states);
    smp_release(&chain->vocab->allocator, derived->text.marks);
}

bool smp_derived_reserve(smp_derived *derived, const smp_history *history, size_t capacity) {
    for (size_t at = 0; at < derived->state_count; at++) {
        const smp_stage *stage = &derived->chain->stages[at];
        if (stage->kind->reserve != NULL &&
            !stage->kind->reserve(stage, derived->states[at], history, capacity)) {
            return false;
        }
    }
    const smp_loop_view view = smp_loop_view_of(history, smp_output_length(history));
    return smp_text_reserve(&derived->text, smp_output_length(history), capacity) &&
           (derived->detectors == NULL ||
            smp_detectors_reserve(derived->detectors, &view, capacity));
}

smp_signs smp_derived_take_output(smp_derived *derived, const smp_history *history) {
    sync_stages(derived, history);
    tell_custom_stages(derived, history->tokens + history->length - 1, 1, false);
    return push_output(derived, history, smp_output_length(history));
}

void smp_derived_take_prompt(smp_derived *derived, const smp_history *before,
                             const smp_history *history) {
    rewind_detectors(derived, before, 0);
    sync_stages(derived, history);
    tell_custom_stages(derived, history->tokens + before->length, history->length - before->length,
                       true);
}

void smp_derived_rewind(smp_derived *derived, const smp_history *before,
                        const smp_history *history) {
    if (history->output_start == before->output_start) {
        rewind_detectors(derived, before, smp_output_length(history));
    } else {
        rewind_detectors(derived, before, 0);
        replay_output(derived, history);
    }
    sync_stages(derived, history);
    for (size_t at = 0; at < derived->state_count; at++) {
        const sampler_stage_def *def = smp_custom_def(&derived->chain->stages[at]);
        if (def != NULL && def->rewind != NULL) {
            def->rewind(def->context, derived->states[at], history->length);
        }
    }
}
