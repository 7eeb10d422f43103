/* The text detector. The input is a list of calls, each a byte and then its text. One detector gets
 * every chunk whole and another byte by byte, and they must agree. */
#include "support/test.h"

#include <libsampler/text_detector.h>

enum { MOST_COPIES = 40 };

static void feed_both(sampler_text_detector *const *pair, sampler_span span, const char *text,
                      size_t length) {
    const sampler_status status = sampler_text_detector_feed(pair[0], span, text, length, NULL);
    assert_true(status == SAMPLER_OK || status == SAMPLER_ERROR_FINISHED);
    for (size_t at = 0; at < length; at++) {
        assert_int_equal(sampler_text_detector_feed(pair[1], span, text + at, 1, NULL), status);
    }
}

static void call_one(sampler_text_detector **detector, unsigned call, unsigned choice,
                     const char *text, size_t length) {
    sampler_text_detector *original = *detector;
    if (call == 0) {
        assert_ok(
            sampler_text_detector_begin_message(original, (sampler_role)(choice % 4), &error));
    } else if (call == 1) {
        assert_ok(sampler_text_detector_add_text(original, (sampler_span)(choice % 3), text, length,
                                                 &error));
    } else if (call == 2) {
        assert_ok(sampler_text_detector_finish(original, choice % 2, &error));
    } else if (call == 3) {
        sampler_text_detector_resume(original);
    } else {
        assert_ok(sampler_text_detector_clone(original, detector, &error));
        sampler_text_detector_destroy(original);
    }
}

/* A digest of all that can be seen, which takes the safe text. */
static uint64_t look_at(sampler_text_detector *detector) {
    uint64_t digest =
        sampler_text_detector_safe_length(detector) + 31 * sampler_text_detector_stuck_at(detector);
    size_t length = 0;
    for (const char *piece = NULL;
         (piece = sampler_text_detector_take(detector, NULL, &length)) != NULL;) {
        assert_true(length > 0 && piece[length] == '\0');
        while (length > 0) {
            digest = digest * 31 + (uint8_t)piece[--length];
        }
    }
    for (size_t index = 0; index < sampler_text_detector_loop_count(detector); index++) {
        const sampler_loop *loop = sampler_text_detector_loop_at(detector, index);
        assert_true(loop->start <= loop->keep && loop->keep <= loop->found_at);
        assert_true((loop->period > 0) == (loop->kind == SAMPLER_LOOP_KIND_REPEAT));
        digest = digest * 31 + loop->found_at;
    }
    return digest * 31 + (uint64_t)sampler_text_detector_score(detector);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sampler_text_detector_def def = sampler_text_detector_def_init();
    def.action = (sampler_text_action)(size % 4);
    def.patience = (sampler_patience)(size % 3);
    def.options = SAMPLER_TEXT_FIND_STUCK;
    sampler_text_detector *pair[2];
    assert_ok(sampler_text_detector_create(&def, &pair[0], &error));
    assert_ok(sampler_text_detector_create(&def, &pair[1], &error));
    for (const uint8_t *end = data + size; end - data >= 2;) {
        const unsigned call = data[0] % 8;
        const unsigned choice = data[0] / 8;
        const size_t length =
            data[1] % 64 < end - data - 2 ? data[1] % 64 : (size_t)(end - data - 2);
        const char *text = (const char *)data + 2;
        if (call < 5) {
            call_one(&pair[0], call, choice, text, length);
            call_one(&pair[1], call, choice, text, length);
        }
        for (int copies = call < 5 ? 0 : call == 7 ? MOST_COPIES : 1; copies > 0; copies--) {
            feed_both(pair, (sampler_span)(choice % 3), text, length);
        }
        assert_int_equal(look_at(pair[0]), look_at(pair[1]));
        data += 2 + length;
    }
    sampler_text_detector_destroy(pair[0]);
    sampler_text_detector_destroy(pair[1]);
    return 0;
}
