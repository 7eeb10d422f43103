/* A program that uses every call of the text detector, and nothing else. */
#include <libsampler/text_detector.h>

#include <string.h>

int main(int count, char **arguments) {
    sampler_text_detector *first = NULL;
    sampler_text_detector *detector = NULL;
    const char *text = arguments[count - 1];
    if (sampler_text_detector_create(NULL, &first, NULL) ||
        sampler_text_detector_begin_message(first, SAMPLER_ROLE_USER, NULL) ||
        sampler_text_detector_add_text(first, SAMPLER_SPAN_ANSWER, "Why?", 4, NULL) ||
        sampler_text_detector_clone(first, &detector, NULL)) {
        return 2;
    }
    for (int copy = 0; copy < 1000; copy++) {
        sampler_text_detector_feed(detector, SAMPLER_SPAN_ANSWER, text, strlen(text), NULL);
    }
    sampler_text_detector_finish(detector, true, NULL);
    const bool works =
        sampler_text_detector_stopped(detector) && sampler_text_detector_loop_count(detector) &&
        sampler_loop_kind_name(sampler_text_detector_loop_at(detector, 0)->kind) &&
        sampler_text_detector_score(detector) && sampler_text_detector_evidence(detector) &&
        sampler_text_detector_safe_length(detector) &&
        sampler_text_detector_take(detector, NULL, NULL) &&
        !sampler_text_detector_stuck_at(detector) && !sampler_text_detector_is_stuck(detector);
    sampler_text_detector_resume(detector);
    sampler_text_detector_reset(detector);
    sampler_text_detector_destroy(detector);
    sampler_text_detector_destroy(first);
    return !works;
}
