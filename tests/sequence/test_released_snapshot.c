/* released.snapshot was written on x86-64 by release 0.1.0, and must go on as it did there on every
 * platform and in every later release. Neither the file nor the values below may change.
 *
 * It has the vocabulary of words_def, settings of every type, a stage added by name, a turn with
 * two escapes that a stop string finished, and a draw that Mirostat has yet to learn from. */
#include "support/rig.h"
#include "support/rows.h"

#include <stdio.h>

static const char *path;

static test_rig open_fixture(void) {
    static uint8_t bytes[4096];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "cannot open %s", path);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    (void)fclose(file);
    test_rig rig = {NULL, NULL, NULL};
    const sampler_vocab_def def = words_def();
    assert_ok(sampler_vocab_create(&def, &rig.vocab, &error));
    assert_ok(sampler_restore(rig.vocab, bytes, size, &rig.chain, &rig.sampler, &error));
    return rig;
}

static void take_step(sampler_state *sampler, size_t step) {
    float logits[WORDS_SIZE];
    float even[WORDS_SIZE];
    fill_row(logits, WORDS_SIZE, ROW_UNIFORM, step);
    for (size_t id = 0; id < WORDS_SIZE; id++) {
        even[id] = 1.0F / WORDS_SIZE;
    }
    const sampler_row rows[2] = {sampler_row_f32(logits, WORDS_SIZE),
                                 sampler_row_f32(logits, WORDS_SIZE)};
    const sampler_token drafted = (sampler_token)(step % WORDS_SIZE);
    const float *const probabilities[1] = {even};
    const sampler_draft draft = {sizeof draft, &drafted, step % 2, rows, probabilities};
    sampler_token tokens[2];
    size_t count = 0;
    assert_ok(sampler_speculate(sampler, &draft, tokens, &count, &error));
}

static void it_goes_on_with_the_same_tokens(void **state) {
    (void)state;
    test_rig rig = open_fixture();
    const size_t start = sampler_history_length(rig.sampler);
    feed_output(rig.sampler, "14");
    for (size_t step = 0; !sampler_finish_reason(rig.sampler); step++) {
        take_step(rig.sampler, step);
    }
    char digits[200] = "";
    for (size_t i = start; i < sampler_history_length(rig.sampler); i++) {
        digits[i - start] = "0123456789abcdef"[sampler_history(rig.sampler)[i]];
    }
    assert_string_equal(
        digits, "e31f9c5a23193665cb3d22333010dcdd2e5fb00f001952b2bea416e1dd3ae55905a433dd2d3");
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_LENGTH);
    rig_close(&rig);
}

static void it_has_the_same_text_escapes_and_earlier_turn(void **state) {
    (void)state;
    test_rig rig = open_fixture();

    assert_text(rig.sampler, "éx:yéab");
    assert_ok(sampler_rewind(rig.sampler, sampler_output_length(rig.sampler) + 2, &error));
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_STOP_STRING);
    assert_text(rig.sampler, "abdcccc");
    assert_int_equal(sampler_escape_count(rig.sampler), 2);
    rig_close(&rig);
}

int main(int argc, char **argv) {
    path = argc > 1 ? argv[1] : "tests/sequence/released.snapshot";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_goes_on_with_the_same_tokens),
        cmocka_unit_test(it_has_the_same_text_escapes_and_earlier_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
