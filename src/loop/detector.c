/* A chain's loop detectors as an object of their own. */
#include "loop/detector.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"

enum { DETECTOR_FIRST_CAPACITY = 128 };

struct sampler_detector {
    const sampler_vocab *vocab;
    smp_loop_config config;
    smp_detectors *detectors;

    /* Only the first loop is reported, so tokens after it are counted and not kept. */
    sampler_token *tokens;
    size_t capacity;
    size_t length;
    bool has_loop;
    sampler_loop loop;
};

static size_t detector_kept(const sampler_detector *detector) {
    return detector->has_loop ? detector->loop.found_at : detector->length;
}

static sampler_status detector_reserve(sampler_detector *detector, size_t length,
                                       sampler_error *error) {
    if (length <= detector->capacity) {
        return SAMPLER_OK;
    }
    const size_t capacity =
        smp_max_size(length, smp_max_size(2 * detector->capacity, DETECTOR_FIRST_CAPACITY));
    if (!smp_detectors_reserve(
            detector->detectors,
            &(smp_loop_view){.output = detector->tokens, .length = detector_kept(detector)},
            capacity) ||
        !smp_grow(&detector->vocab->allocator, &detector->tokens, &detector->capacity,
                  detector_kept(detector), capacity, sizeof *detector->tokens)) {
        return smp_out_of_memory(error, "the detector's tokens");
    }
    detector->capacity = capacity;
    return SAMPLER_OK;
}

static void detector_take(sampler_detector *detector, const sampler_token *tokens, size_t count) {
    const size_t length = detector->length + count;
    for (size_t at = 0; at < count && !detector->has_loop; at++) {
        detector->tokens[detector->length++] = tokens[at];
        if (smp_detectors_push(detector->detectors, &(smp_loop_view){.output = detector->tokens,
                                                                     .length = detector->length})) {
            detector->has_loop = true;
            detector->loop = smp_detectors_describe(detector->detectors,
                                                    &(smp_loop_view){.output = detector->tokens,
                                                                     .length = detector->length})
                                 .loop;
        }
    }
    detector->length = length;
}

static void detector_rewind_to(sampler_detector *detector, size_t length) {
    if (length < detector_kept(detector)) {
        smp_detectors_rewind(detector->detectors,
                             &(smp_loop_view){.output = detector->tokens, .length = length});
        detector->has_loop = false;
    }
    detector->length = length;
}

sampler_status smp_detector_create(const sampler_vocab *vocab, const smp_loop_config *config,
                                   size_t length, sampler_detector **detector,
                                   sampler_error *error) {
    sampler_detector *made = smp_allocate_zeroed(&vocab->allocator, 1, sizeof *made);
    if (made == NULL) {
        return smp_out_of_memory(error, "the detector");
    }
    made->vocab = vocab;
    made->config = *config;
    made->detectors = smp_detectors_create(config, vocab);
    if (made->detectors == NULL || detector_reserve(made, length, NULL) != SAMPLER_OK) {
        sampler_detector_destroy(made);
        return smp_out_of_memory(error, "the detector");
    }
    *detector = made;
    return SAMPLER_OK;
}

sampler_status sampler_detector_clone(const sampler_detector *detector, sampler_detector **clone,
                                      sampler_error *error) {
    SMP_REQUIRE(clone, error);
    *clone = NULL;
    SMP_REQUIRE(detector, error);
    const size_t kept = detector_kept(detector);
    SMP_TRY(smp_detector_create(detector->vocab, &detector->config, kept + 1, clone, error));
    detector_take(*clone, detector->tokens, kept);
    (*clone)->length = detector->length;
    return SAMPLER_OK;
}

void sampler_detector_destroy(sampler_detector *detector) {
    if (detector != NULL) {
        const sampler_allocator *allocator = &detector->vocab->allocator;
        smp_detectors_destroy(detector->detectors);
        smp_release(allocator, detector->tokens);
        smp_release(allocator, detector);
    }
}

static sampler_status check_detector_limit(size_t length, sampler_error *error) {
    if (length > SAMPLER_MAX_HISTORY) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT,
                        "an output of %zu tokens is past the limit of %d", length,
                        SAMPLER_MAX_HISTORY);
    }
    return SAMPLER_OK;
}

sampler_status sampler_detector_accept(sampler_detector *detector, sampler_token token,
                                       sampler_error *error) {
    SMP_REQUIRE(detector, error);
    SMP_TRY(check_detector_limit(detector->length + 1, error));
    SMP_TRY(smp_vocab_check_ids(detector->vocab, &token, 1, "output token", error));
    SMP_TRY(detector_reserve(detector, detector->has_loop ? 0 : detector->length + 1, error));
    detector_take(detector, &token, 1);
    return SAMPLER_OK;
}

sampler_status sampler_detector_rewind(sampler_detector *detector, size_t count,
                                       sampler_error *error) {
    SMP_REQUIRE(detector, error);
    if (count > detector->length) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "cannot rewind %zu tokens: the detector has accepted %zu", count,
                        detector->length);
    }
    detector_rewind_to(detector, detector->length - count);
    return SAMPLER_OK;
}

sampler_status sampler_detector_reset(sampler_detector *detector, sampler_error *error) {
    SMP_REQUIRE(detector, error);
    detector_rewind_to(detector, 0);
    return SAMPLER_OK;
}

const sampler_loop *sampler_detector_report(const sampler_detector *detector) {
    return detector != NULL && detector->has_loop ? &detector->loop : NULL;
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
    SMP_TRY(check_detector_limit(count, error));
    SMP_TRY(smp_vocab_check_ids(detector->vocab, tokens, count, "output token", error));
    SMP_TRY(detector_reserve(detector, count, error));
    detector_rewind_to(detector, 0);
    detector_take(detector, tokens, count);
    *loop = sampler_detector_report(detector);
    return SAMPLER_OK;
}
