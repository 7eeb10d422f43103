/* A chain's loop detectors as an object of their own. */
#include "loop/detector.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"

#include <string.h>

enum { DETECTOR_FIRST_CAPACITY = 128 };

struct sampler_detector {
    const sampler_vocab *vocab;
    smp_loop_config config;
    smp_detectors *detectors;

    sampler_token *tokens; /* the prompt, then the output */
    size_t capacity;
    size_t prompt_length;
    size_t length; /* of the output */
    bool has_loop;
    sampler_loop first;
};

static smp_loop_view detector_view(const sampler_detector *detector) {
    return (smp_loop_view){.prompt = detector->tokens,
                           .prompt_length = detector->prompt_length,
                           .output = detector->tokens + detector->prompt_length,
                           .length = detector->length};
}

static sampler_status detector_reserve(sampler_detector *detector, size_t total,
                                       sampler_error *error) {
    if (total <= detector->capacity) {
        return SAMPLER_OK;
    }
    const size_t capacity =
        smp_max_size(total, smp_max_size(2 * detector->capacity, DETECTOR_FIRST_CAPACITY));
    const smp_loop_view view =
        detector->tokens != NULL ? detector_view(detector) : (smp_loop_view){0};
    if (!smp_detectors_reserve(detector->detectors, &view, capacity) ||
        !smp_grow(&detector->vocab->allocator, &detector->tokens, &detector->capacity,
                  detector->prompt_length + detector->length, capacity, sizeof *detector->tokens)) {
        return smp_out_of_memory(error, "the detector's tokens");
    }
    detector->capacity = capacity;
    return SAMPLER_OK;
}

static uint64_t bytes_between(const sampler_vocab *vocab, const sampler_token *output, size_t from,
                              size_t to) {
    uint64_t bytes = 0;
    for (size_t at = from; at < to; at++) {
        bytes += smp_vocab_piece(vocab, output[at]).length;
    }
    return bytes;
}

static void note_first_loop(sampler_detector *detector, const smp_loop_view *view) {
    sampler_loop *first = &detector->first;
    const sampler_loop *loop = first;
    const sampler_vocab *vocab = detector->vocab;
    detector->has_loop = true;
    *first = smp_detectors_describe(detector->detectors, view);
    first->start_byte = bytes_between(vocab, view->output, 0, loop->start);
    first->keep_byte =
        first->start_byte + bytes_between(vocab, view->output, loop->start, loop->keep);
    first->found_byte =
        first->keep_byte + bytes_between(vocab, view->output, loop->keep, loop->found_at);
}

static void detector_take(sampler_detector *detector, const sampler_token *tokens, size_t count) {
    for (size_t at = 0; at < count; at++) {
        detector->tokens[detector->prompt_length + detector->length++] = tokens[at];
        const smp_loop_view view = detector_view(detector);
        if (smp_detectors_push(detector->detectors, &view) && !detector->has_loop) {
            note_first_loop(detector, &view);
        }
    }
}

static void detector_rewind_to(sampler_detector *detector, size_t length) {
    if (length < detector->length) {
        detector->length = length;
        detector->has_loop &= detector->first.found_at <= length;
        const smp_loop_view view = detector_view(detector);
        smp_detectors_rewind(detector->detectors, &view);
    }
}

sampler_status smp_detector_create(const sampler_vocab *vocab, const smp_loop_config *config,
                                   size_t length, sampler_detector **detector,
                                   sampler_error *error) {
    sampler_detector *made = smp_allocate_zeroed(&vocab->allocator, 1, sizeof *made);
    if (made == NULL) {
        return smp_out_of_memory(error, "the detector");
    }
    made->vocab = smp_vocab_share(vocab);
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
    const smp_loop_view view = detector_view(detector);
    SMP_TRY(smp_detector_create(detector->vocab, &detector->config,
                                view.prompt_length + view.length + 1, clone, error));
    memcpy((*clone)->tokens, view.prompt, view.prompt_length * sizeof *view.prompt);
    (*clone)->prompt_length = view.prompt_length;
    detector_take(*clone, view.output, view.length);
    return SAMPLER_OK;
}

void sampler_detector_destroy(sampler_detector *detector) {
    if (detector != NULL) {
        const sampler_vocab *vocab = detector->vocab;
        const sampler_allocator *allocator = &vocab->allocator;
        smp_detectors_destroy(detector->detectors);
        smp_release(allocator, detector->tokens);
        smp_release(allocator, detector);
        smp_vocab_let_go(vocab);
    }
}

/* Checks tokens that are to follow `held` others, and makes room for them. */
static sampler_status detector_admit(sampler_detector *detector, size_t held,
                                     const sampler_token *tokens, size_t count, const char *what,
                                     sampler_error *error) {
    if (count > 0) {
        SMP_REQUIRE(tokens, error);
    }
    if (count > SAMPLER_MAX_HISTORY - held) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "%zu tokens after %zu are past the limit of %d",
                        count, held, SAMPLER_MAX_HISTORY);
    }
    SMP_TRY(smp_vocab_check_ids(detector->vocab, tokens, count, what, error));
    return detector_reserve(detector, held + count, error);
}

sampler_status sampler_detector_set_prompt(sampler_detector *detector, const sampler_token *tokens,
                                           size_t count, sampler_error *error) {
    SMP_REQUIRE(detector, error);
    SMP_TRY(detector_admit(detector, 0, tokens, count, "prompt token", error));
    detector_rewind_to(detector, 0);
    if (count > 0) {
        memcpy(detector->tokens, tokens, count * sizeof *tokens);
    }
    detector->prompt_length = count;
    return SAMPLER_OK;
}

sampler_status sampler_detector_accept(sampler_detector *detector, sampler_token token,
                                       sampler_error *error) {
    SMP_REQUIRE(detector, error);
    SMP_TRY(detector_admit(detector, detector->prompt_length + detector->length, &token, 1,
                           "output token", error));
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
    return detector != NULL && detector->has_loop ? &detector->first : NULL;
}

int32_t sampler_detector_score(const sampler_detector *detector) {
    return detector != NULL ? smp_detectors_score(detector->detectors) : 0;
}

uint32_t sampler_detector_evidence(const sampler_detector *detector) {
    return detector != NULL ? smp_detectors_evidence(detector->detectors) : 0;
}

sampler_status sampler_detector_scan(sampler_detector *detector, const sampler_token *tokens,
                                     size_t count, const sampler_loop **loop,
                                     sampler_error *error) {
    SMP_REQUIRE(loop, error);
    *loop = NULL;
    SMP_REQUIRE(detector, error);
    SMP_TRY(
        detector_admit(detector, detector->prompt_length, tokens, count, "output token", error));
    detector_rewind_to(detector, 0);
    detector_take(detector, tokens, count);
    *loop = sampler_detector_report(detector);
    return SAMPLER_OK;
}
