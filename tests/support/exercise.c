#include "support/exercise.h"

#include "support/likeness.h"
#include "support/rig.h"
#include "support/rows.h"

static void check_message(const char *message) {
    size_t awaited = 0;
    for (const unsigned char *byte = (const unsigned char *)message; *byte; byte++) {
        require(*byte >= 0x20 && *byte != 0x7F && *byte < 0xF5 &&
                    (*byte >> 6 == 2) == (awaited > 0),
                "not plain text: %s", message);
        awaited =
            awaited ? awaited - 1 : (size_t)(*byte >= 0xC0) + (*byte >= 0xE0) + (*byte >= 0xF0);
    }
    require(message[0] != '\0' && awaited == 0, "empty or cut short: %s", message);
}

void check_error(sampler_status status, const sampler_error *error) {
    if (status != SAMPLER_OK) {
        assert_int_equal(status, error->status);
        check_message(error->message);
    }
}

static void take_step(sampler_state *sampler, size_t step) {
    float logits[WORDS_SIZE];
    float p[WORDS_SIZE];
    fill_row(logits, WORDS_SIZE, (row_shape)(step % ROW_SHAPES), step);
    const sampler_row row = sampler_row_f32(logits, WORDS_SIZE);
    const sampler_details details = {sizeof details, NULL, NULL, p, WORDS_SIZE, NULL, 0, NULL, 0};
    sampler_token token = 0;
    sampler_error failure;
    const sampler_status status = sampler_sample_details(sampler, &row, &details, &token, &failure);
    require(status == SAMPLER_OK || status == SAMPLER_ERROR_NO_CANDIDATES, "%s", failure.message);
    if (status == SAMPLER_OK) {
        double sum = 0;
        for (size_t id = 0; id < WORDS_SIZE; id++) {
            sum += p[id];
        }
        assert_near(sum, 1, 1e-5);
        assert_true(p[token] > 0);
    }
    assert_ok(
        sampler_accept(sampler, step < 4 && !status ? token : (sampler_token)step % 2, &error));
}

static void check_round_trip(const sampler_vocab *vocab, sampler_state *sampler) {
    size_t size = 0;
    uint8_t *bytes = snapshot_of(sampler, &size);
    test_rig copy = {NULL, NULL, NULL};
    assert_ok(sampler_restore(vocab, bytes, size, &copy.chain, &copy.sampler, &error));
    assert_alike(sampler, copy.sampler, WORDS_SIZE);
    rig_close(&copy);
    free(bytes);
}

static void exercise_sampler(const sampler_vocab *vocab, sampler_state *sampler) {
    check_round_trip(vocab, sampler);
    for (size_t step = 0; step < 14; step++) {
        if (sampler_finish_reason(sampler)) {
            feed_prompt(sampler, "2");
        }
        take_step(sampler, step);
        size_t trimmed = 0;
        if (step % 3 == 0) {
            assert_ok(sampler_rewind_loop(sampler, &trimmed, &error));
        }
    }
    check_round_trip(vocab, sampler);
    while (sampler_history_length(sampler) > 0) {
        char text[64];
        assert_ok(sampler_rewind(sampler, 1 + sampler_history_length(sampler) / 16, &error));
        assert_true(sampler_read_text(sampler, 0, text, sizeof text) <=
                    sampler_text_length(sampler));
    }
}

static void exercise_chain(const sampler_chain *chain) {
    char text[100];
    const size_t length = sampler_chain_explain(chain, text, sizeof text);
    assert_int_equal(strlen(text), length < sizeof text ? length : sizeof text - 1);
    for (size_t i = 0; i < sampler_chain_warning_count(chain); i++) {
        check_message(sampler_chain_warning(chain, i));
    }
}

static bool finish_exercise(test_rig *rig, sampler_status status, const sampler_error *failure) {
    check_error(status, failure);
    if (status == SAMPLER_OK) {
        exercise_chain(rig->chain);
        exercise_sampler(rig->vocab, rig->sampler);
    }
    rig_close(rig);
    return status == SAMPLER_OK;
}

static test_rig open_vocab(void) {
    test_rig rig = {NULL, NULL, NULL};
    const sampler_vocab_def def = words_def();
    assert_ok(sampler_vocab_create(&def, &rig.vocab, &error));
    return rig;
}

bool exercise_layers(const sampler_layers *layers) {
    test_rig rig = open_vocab();
    sampler_error failure;
    const sampler_status status =
        sampler_chain_compile_layers(layers, rig.vocab, &rig.chain, &failure);
    if (status == SAMPLER_OK) {
        rig_restart(&rig);
        feed_prompt(rig.sampler, "0 1 2 0 1");
    }
    return finish_exercise(&rig, status, &failure);
}

bool exercise_snapshot(const uint8_t *bytes, size_t size) {
    test_rig rig = open_vocab();
    sampler_error failure;
    const sampler_status status =
        sampler_restore(rig.vocab, bytes, size, &rig.chain, &rig.sampler, &failure);
    require(status == SAMPLER_OK || status == SAMPLER_ERROR_SNAPSHOT, "%s", failure.message);
    return finish_exercise(&rig, status, &failure);
}
