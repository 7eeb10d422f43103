/* A chain's loop detectors on their own: a guard whose rules only report, and only the first loop.
 */
#include "base/error.h"
#include "base/memory.h"
#include "chain/chain.h"
#include "guard/guard.h"

enum { DETECTOR_FIRST_CAPACITY = 128 };

struct sampler_detector {
    const sampler_chain *chain;
    smp_stopping rules;
    smp_guard guard;
};

/* Starts a guard with no tokens and room for `length`. It must be released even if this fails. */
static bool start_guard(const sampler_detector *detector, smp_guard *guard, size_t length) {
    const sampler_chain *chain = detector->chain;
    return smp_guard_init(guard, chain->vocab, &detector->rules, chain->markers) &&
           smp_guard_reserve(guard,
                             smp_min_size(length + DETECTOR_FIRST_CAPACITY, SAMPLER_MAX_HISTORY));
}

/* `original` may be null. */
static sampler_status make_detector(const sampler_chain *chain, const smp_guard *original,
                                    sampler_detector **detector, sampler_error *error) {
    sampler_detector *made = smp_allocate_zeroed(&chain->vocab->allocator, 1, sizeof *made);
    if (made == NULL) {
        return smp_out_of_memory(error, "the detector");
    }
    smp_add_owner(&chain->references);
    made->chain = chain;
    made->rules = (smp_stopping){
        .loops = chain->stopping->loops, .on_loop = SAMPLER_LOOP_REPORTED, .max_reports = 1};
    made->rules.loops.hides = false;
    made->rules.loops.reads_text = made->rules.loops.automatic;
    if (!start_guard(made, &made->guard,
                     original != NULL ? original->transcript.history.length : 0) ||
        (original != NULL && !smp_guard_copy(&made->guard, original))) {
        sampler_detector_destroy(made);
        return smp_out_of_memory(error, "the detector");
    }
    *detector = made;
    return SAMPLER_OK;
}

sampler_status sampler_detector_create(const sampler_chain *chain, sampler_detector **detector,
                                       sampler_error *error) {
    SMP_REQUIRE(detector, error);
    *detector = NULL;
    SMP_REQUIRE(chain, error);
    return make_detector(chain, NULL, detector, error);
}

sampler_status sampler_detector_clone(const sampler_detector *detector, sampler_detector **clone,
                                      sampler_error *error) {
    SMP_REQUIRE(clone, error);
    *clone = NULL;
    SMP_REQUIRE(detector, error);
    return make_detector(detector->chain, &detector->guard, clone, error);
}

void sampler_detector_destroy(sampler_detector *detector) {
    if (detector != NULL) {
        const sampler_chain *chain = detector->chain;
        smp_guard_release(&detector->guard);
        smp_release(&chain->vocab->allocator, detector);
        sampler_chain_destroy((sampler_chain *)chain);
    }
}

sampler_status sampler_detector_set_prompt(sampler_detector *detector, const sampler_token *tokens,
                                           size_t count, sampler_error *error) {
    SMP_REQUIRE(detector, error);
    if (count > 0) {
        SMP_REQUIRE(tokens, error);
    }
    size_t capacity = 0;
    SMP_TRY(smp_guard_plan_room(&detector->guard, 0, count, &capacity, error));
    SMP_TRY(smp_vocab_check_prompt(tokens, count, error));
    smp_guard made;
    if (!start_guard(detector, &made, count) ||
        (count > 0 && !smp_guard_add_prompt(&made, tokens, count))) {
        smp_guard_release(&made);
        return smp_out_of_memory(error, "the detector's prompt");
    }
    smp_guard_release(&detector->guard);
    detector->guard = made;
    return SAMPLER_OK;
}

/* Makes the output its first `kept` tokens, and then these. */
static sampler_status set_output(sampler_detector *detector, size_t kept,
                                 const sampler_token *tokens, size_t count, sampler_error *error) {
    smp_guard *guard = &detector->guard;
    const size_t length = guard->transcript.history.output_start + kept;
    size_t capacity = 0;
    SMP_TRY(smp_guard_plan_room(guard, length, count, &capacity, error));
    SMP_TRY(smp_vocab_check_ids(guard->vocab, tokens, count, "output token", error));
    if (capacity > guard->capacity && !smp_guard_reserve(guard, capacity)) {
        return smp_out_of_memory(error, "the detector's tokens");
    }
    if (kept < smp_guard_length(guard)) {
        smp_guard_rewind(guard, length);
    }
    for (size_t at = 0; at < count; at++) {
        smp_guard_accept(guard, tokens[at]);
    }
    return SAMPLER_OK;
}

sampler_status sampler_detector_accept(sampler_detector *detector, sampler_token token,
                                       sampler_error *error) {
    SMP_REQUIRE(detector, error);
    return set_output(detector, smp_guard_length(&detector->guard), &token, 1, error);
}

sampler_status sampler_detector_rewind(sampler_detector *detector, size_t count,
                                       sampler_error *error) {
    SMP_REQUIRE(detector, error);
    const size_t length = smp_guard_length(&detector->guard);
    if (count > length) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "cannot rewind %zu tokens: the detector has accepted %zu", count, length);
    }
    return set_output(detector, length - count, NULL, 0, error);
}

sampler_status sampler_detector_reset(sampler_detector *detector, sampler_error *error) {
    SMP_REQUIRE(detector, error);
    return set_output(detector, 0, NULL, 0, error);
}

sampler_status sampler_detector_scan(sampler_detector *detector, const sampler_token *tokens,
                                     size_t count, const sampler_loop **loop,
                                     sampler_error *error) {
    SMP_REQUIRE(loop, error);
    *loop = NULL;
    SMP_REQUIRE(detector, error);
    if (count > 0) {
        SMP_REQUIRE(tokens, error);
    }
    SMP_TRY(set_output(detector, 0, tokens, count, error));
    *loop = sampler_detector_report(detector);
    return SAMPLER_OK;
}

const sampler_loop *sampler_detector_report(const sampler_detector *detector) {
    return detector != NULL ? smp_guard_loop_at(&detector->guard, SMP_EVENTS_LOOPS, 0) : NULL;
}

int32_t sampler_detector_score(const sampler_detector *detector) {
    const smp_detect *text = detector != NULL ? detector->guard.detectors.text : NULL;
    return text != NULL ? smp_detect_score(text) : 0;
}

uint32_t sampler_detector_evidence(const sampler_detector *detector) {
    const smp_detect *text = detector != NULL ? detector->guard.detectors.text : NULL;
    return text != NULL ? smp_detect_evidence(text) : 0;
}
