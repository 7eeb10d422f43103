#include "sequence/indexes.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"
#include "stages/custom.h"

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

sampler_status smp_indexes_create(smp_indexes *indexes, const smp_indexes *original,
                                  sampler_error *error) {
    const sampler_chain *chain = indexes->chain;
    indexes->slot_count = chain->slot_count;
    indexes->states = smp_allocate(&chain->vocab->allocator, chain->stage_count, sizeof(void *));
    if (indexes->states == NULL) {
        return smp_out_of_memory(error, "the sampler");
    }
    for (size_t at = 0; at < chain->stage_count; at++) {
        SMP_TRY(create_state(&chain->stages[at], original != NULL ? original->states[at] : NULL,
                             &indexes->states[at], error));
        indexes->state_count++;
    }
    return SAMPLER_OK;
}

void smp_indexes_release(smp_indexes *indexes) {
    const sampler_chain *chain = indexes->chain;
    for (size_t at = 0; at < indexes->state_count; at++) {
        release_state(&chain->stages[at], indexes->states[at]);
    }
    smp_release(&chain->vocab->allocator, indexes->states);
    smp_drafts_release(&indexes->drafts, &chain->vocab->allocator);
}

bool smp_indexes_reserve(smp_indexes *indexes, const smp_history *history, size_t capacity) {
    const sampler_chain *chain = indexes->chain;
    for (size_t at = 0; at < indexes->state_count; at++) {
        const smp_stage *stage = &chain->stages[at];
        if (stage->kind->reserve != NULL &&
            !stage->kind->reserve(stage, indexes->states[at], history, capacity)) {
            return false;
        }
    }
    return !smp_settings_has(chain->resolved[0], SMP_SET_DRAFT_COST) ||
           smp_drafts_reserve(&indexes->drafts, &chain->vocab->allocator, history, capacity);
}

void smp_indexes_sync(smp_indexes *indexes, const smp_history *history) {
    for (size_t at = 0; at < indexes->state_count; at++) {
        const smp_stage *stage = &indexes->chain->stages[at];
        if (stage->kind->sync != NULL) {
            stage->kind->sync(stage, indexes->states[at], history);
        }
    }
    if (indexes->drafts.capacity > 0) {
        smp_drafts_sync(&indexes->drafts, history);
    }
}

void smp_indexes_grow(smp_indexes *indexes, const smp_history *history, size_t from) {
    smp_indexes_sync(indexes, history);
    for (size_t at = 0; at < indexes->state_count; at++) {
        const sampler_stage_def *def = smp_custom_def(&indexes->chain->stages[at]);
        if (def == NULL || def->accept == NULL) {
            continue;
        }
        const size_t output = smp_max_size(from, history->output_start);
        if (from < output) {
            def->accept(def->context, indexes->states[at], history->tokens + from, output - from,
                        true);
        }
        if (output < history->length) {
            def->accept(def->context, indexes->states[at], history->tokens + output,
                        history->length - output, false);
        }
    }
}

void smp_indexes_rewind(smp_indexes *indexes, const smp_history *history) {
    smp_indexes_sync(indexes, history);
    for (size_t at = 0; at < indexes->state_count; at++) {
        const sampler_stage_def *def = smp_custom_def(&indexes->chain->stages[at]);
        if (def != NULL && def->rewind != NULL) {
            def->rewind(def->context, indexes->states[at], history->length);
        }
    }
}
