/* v2.snapshot is in format version 2, and must go on as below on every platform and in every later
 * release. Neither the file nor the values may change.
 *
 * Its first turn has an escape that hid repeats, and a thought that the host closed. In its second,
 * a loop is closing a thought, whose message has yet to begin. */
#include "guard/chat.h"

#include <stdio.h>

static const char *path;

static void it_has_the_same_events_and_goes_on_alike(void **state) {
    (void)state;
    static uint8_t bytes[4096];
    FILE *file = fopen(path, "rb");
    require(file != NULL, "cannot open %s", path);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    (void)fclose(file);
    assert_int_equal(bytes[8], 2);
    test_rig home = chat_open("");
    test_rig rig = {NULL, NULL, NULL};
    assert_ok(sampler_restore(home.vocab, bytes, size, &rig.chain, &rig.sampler, &error));

    assert_int_equal(sampler_loop_at(rig.sampler, 0)->found_byte, 60);
    accept_forced(rig.sampler);
    say(rig.sampler, " ok<tool_call>");
    assert_string_equal(safe_spans(rig.sampler),
                        "reasoning: hm on the mat. hm on the mat.Enough.|answer: ok|");
    assert_int_equal(forced_token(rig.sampler), 0);

    assert_ok(sampler_rewind(rig.sampler, sampler_output_length(rig.sampler) + 1, &error));
    assert_int_equal(sampler_escape_count(rig.sampler), 1);
    assert_string_equal(safe_text(rig.sampler),
                        " sat. The cat sat. The cat sat. ok<think> hmEnough.</think>");
    assert_ok(sampler_rewind(rig.sampler, 3, &error));
    assert_int_equal(forced_token(rig.sampler), chat_token("Enough"));
    rig_close(&rig);
    rig_close(&home);
}

int main(int argc, char **argv) {
    path = argc > 1 ? argv[1] : "tests/guard/v2.snapshot";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_has_the_same_events_and_goes_on_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
