#include "sequence/followers.h"

#include "base/error.h"
#include "base/memory.h"
#include "stages/custom.h"

static void follow_stages(smp_followers *followers, const smp_history *history) {
    for (size_t at = 0; at < followers->state_count; at++) {
        const smp_stage *stage = &followers->chain->stages[at];
        if (stage->kind->follow != NULL) {
            stage->kind->follow(stage, followers->states[at], history);
        }
    }
}

static void tell_custom_stages(smp_followers *followers, const sampler_token *tokens, size_t count,
                               bool is_prompt) {
    for (size_t at = 0; count > 0 && at < followers->state_count; at++) {
        const sampler_stage_def *def = smp_custom_def(&followers->chain->stages[at]);
        if (def != NULL && def->accept != NULL) {
            def->accept(def->context, followers->states[at], tokens, count, is_prompt);
        }
    }
}

static smp_signs push_output(smp_followers *followers, const sampler_token *output, size_t length) {
    const smp_signs signs = {smp_text_push(&followers->text, output, length),
                             followers->watch != NULL &&
                                 smp_watch_push(followers->watch, output, length)};
    return signs;
}

static void replay_output(smp_followers *followers, const smp_history *history) {
    for (size_t length = 1; length <= smp_output_length(history); length++) {
        push_output(followers, smp_output(history), length);
    }
}

static void rewind_watch(smp_followers *followers, const smp_history *before, size_t length) {
    if (followers->watch != NULL && length < smp_output_length(before)) {
        smp_watch_rewind(followers->watch, smp_output(before), length);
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

static sampler_status make_followers(smp_followers *followers, const smp_history *history,
                                     size_t capacity, const smp_followers *original,
                                     sampler_error *error) {
    const sampler_chain *chain = followers->chain;
    followers->states = smp_allocate(&chain->vocab->allocator, chain->stage_count, sizeof(void *));
    if (followers->states == NULL) {
        return smp_out_of_memory(error, "the sampler");
    }
    for (size_t at = 0; at < chain->stage_count; at++) {
        SMP_TRY(create_state(&chain->stages[at], original != NULL ? original->states[at] : NULL,
                             &followers->states[at], error));
        followers->state_count++;
    }
    if (smp_loop_config_is_on(&chain->stopping->loops)) {
        followers->watch = smp_watch_create(&chain->stopping->loops, chain->vocab);
        if (followers->watch == NULL) {
            return smp_out_of_memory(error, "the loop detectors");
        }
    }
    return smp_followers_reserve(followers, history, capacity)
               ? SAMPLER_OK
               : smp_out_of_memory(error, "the history's indexes");
}

sampler_status smp_followers_create(smp_followers *followers, const sampler_chain *chain,
                                    const smp_history *history, size_t capacity,
                                    const smp_followers *original, sampler_error *error) {
    *followers = (smp_followers){.chain = chain, .link_count = chain->link_count};
    followers->text = (smp_text){chain->vocab, &chain->stopping->stop_strings, NULL, 0};
    const sampler_status status = make_followers(followers, history, capacity, original, error);
    if (status != SAMPLER_OK) {
        smp_followers_release(followers);
        return status;
    }
    follow_stages(followers, history);
    replay_output(followers, history);
    if (original == NULL) {
        tell_custom_stages(followers, history->tokens, history->output_start, true);
        tell_custom_stages(followers, smp_output(history), smp_output_length(history), false);
    }
    return SAMPLER_OK;
}

void smp_followers_release(smp_followers *followers) {
    const sampler_chain *chain = followers->chain;
    for (size_t at = 0; at < followers->state_count; at++) {
        release_state(&chain->stages[at], followers->states[at]);
    }
    if (followers->watch != NULL) {
        smp_watch_destroy(followers->watch);
    }
    smp_release(&chain->vocab->allocator, followers->states);
    smp_release(&chain->vocab->allocator, followers->text.marks);
}

bool smp_followers_reserve(smp_followers *followers, const smp_history *history, size_t capacity) {
    for (size_t at = 0; at < followers->state_count; at++) {
        const smp_stage *stage = &followers->chain->stages[at];
        if (stage->kind->reserve != NULL &&
            !stage->kind->reserve(stage, followers->states[at], history, capacity)) {
            return false;
        }
    }
    return smp_text_reserve(&followers->text, smp_output_length(history), capacity) &&
           (followers->watch == NULL ||
            smp_watch_reserve(followers->watch, smp_output(history), capacity));
}

smp_signs smp_followers_take_output(smp_followers *followers, const smp_history *history) {
    follow_stages(followers, history);
    tell_custom_stages(followers, history->tokens + history->length - 1, 1, false);
    return push_output(followers, smp_output(history), smp_output_length(history));
}

void smp_followers_take_prompt(smp_followers *followers, const smp_history *before,
                               const smp_history *history) {
    rewind_watch(followers, before, 0);
    follow_stages(followers, history);
    tell_custom_stages(followers, history->tokens + before->length,
                       history->length - before->length, true);
}

void smp_followers_rewind(smp_followers *followers, const smp_history *before,
                          const smp_history *history) {
    if (history->output_start == before->output_start) {
        rewind_watch(followers, before, smp_output_length(history));
    } else {
        rewind_watch(followers, before, 0);
        replay_output(followers, history);
    }
    follow_stages(followers, history);
    for (size_t at = 0; at < followers->state_count; at++) {
        const sampler_stage_def *def = smp_custom_def(&followers->chain->stages[at]);
        if (def != NULL && def->rewind != NULL) {
            def->rewind(def->context, followers->states[at], history->length);
        }
    }
}
