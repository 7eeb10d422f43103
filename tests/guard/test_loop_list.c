/* A turn's list of loops, and the name that a cut has on each wire. */
#include "guard/chat.h"
#include "support/ledger.h"

static void report_keeps_every_loop_once_with_its_bytes(void **state) {
    (void)state;
    test_rig rig = chat_open("max_pattern_size=9 min_count=3 loop_action=report");
    say(rig.sampler, "Hi hm hm hm hm hm, The cat The cat The cat The!");
    assert_int_equal(sampler_loop_count(rig.sampler), 2);
    const sampler_loop *second = sampler_loop_at(rig.sampler, 1);
    assert_true(second->start == 8 && second->period == 2 && second->count == 3);
    assert_true(second->start_byte == 18 && second->keep_byte == 26 && second->found_byte == 42);
    assert_null(sampler_loop_at(rig.sampler, 2));
    assert_ok(sampler_rewind(rig.sampler, 3, &error));
    assert_int_equal(sampler_loop_count(rig.sampler), 1);
    chat_prompt(rig.sampler, "?");
    assert_int_equal(sampler_loop_count(rig.sampler), 0);
    rig_close(&rig);
}

static void the_list_has_a_limit_and_reserved_steps_do_not_allocate(void **state) {
    (void)state;
    memory_ledger ledger;
    ledger_init(&ledger);
    test_rig rig =
        chat_open_with(NULL, "max_consecutive_tokens=2 loop_action=report", &ledger.allocator);
    assert_ok(sampler_reserve(rig.sampler, 4 * SAMPLER_MAX_LOOPS, &error));
    const size_t calls = ledger.calls;
    for (size_t pairs = 0; pairs < SAMPLER_MAX_LOOPS; pairs++) {
        say(rig.sampler, "aabb");
    }
    assert_int_equal(sampler_loop_count(rig.sampler), SAMPLER_MAX_LOOPS);
    assert_int_equal(ledger.calls, calls);
    rig_close(&rig);
}

static void a_strict_client_is_told_that_a_loop_was_cut(void **state) {
    (void)state;
    assert_string_equal(sampler_finish_name(SAMPLER_FINISH_LOOP, SAMPLER_WIRE_OPENAI_STRICT),
                        "length");
    assert_string_equal(sampler_finish_name(SAMPLER_FINISH_STOP_STRING, SAMPLER_WIRE_OPENAI_STRICT),
                        "stop");
    assert_string_equal(sampler_finish_name(SAMPLER_FINISH_LOOP, SAMPLER_WIRE_OPENAI), "length");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(report_keeps_every_loop_once_with_its_bytes),
        cmocka_unit_test(the_list_has_a_limit_and_reserved_steps_do_not_allocate),
        cmocka_unit_test(a_strict_client_is_told_that_a_loop_was_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
