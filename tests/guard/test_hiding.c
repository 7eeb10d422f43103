/* `hide_loops`: what a reader sees of a loop, and of text that only looked like one. */
#include "guard/chat.h"
#include "support/random.h"

#include <stdio.h>

#define HIDES "hide_loops=1 max_pattern_size=40 min_count=8 "

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)) != NULL; text += strlen(part)) {
        count++;
    }
    return count;
}

static void a_stopped_loop_ends_at_its_best_boundary_within_three_copies(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"Hi.", " The cat sat.", "Hi. The cat sat. The cat sat."},
        {"Hi", " on the mat. The cat sat",
         "Hi on the mat. The cat sat on the mat. The cat sat on the mat."},
        {"", "a. b\nc. d", "a. b\nc. da. b\nc. da. b\n"},
        {"", "Pi is 3.14 ok. ", "Pi is 3.14 ok. Pi is 3.14 ok. "},
        {"[", " \"bird\",", "[ \"bird\", \"bird\","},
        {"", "us Querc", "us Quercus Quercus"},
        {"", "\xE7\x8C\xAB\xE3\x80\x82\xE7\x8A\xAC",
         "\xE7\x8C\xAB\xE3\x80\x82\xE7\x8A\xAC\xE7\x8C\xAB\xE3\x80\x82\xE7\x8A\xAC\xE7\x8C\xAB\xE3"
         "\x80\x82"},
        {"\xE2", "\x82\xAC\xE2", "\xE2\x82\xAC\xE2\x82\xAC"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_rig rig = chat_open(HIDES);
        say(rig.sampler, cases[i][0]);
        say_until_loop(rig.sampler, cases[i][1]);
        assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_LOOP);
        assert_string_equal(safe_text(rig.sampler), cases[i][2]);
        rig_close(&rig);
    }
}

static void any_exact_loop_shows_three_copies_or_twelve_tokens_at_most(void **state) {
    (void)state;
    static const char *const parts[] = {"a", "b", ".", "\n", " hm", ",", " The", "1", "2", "}"};
    for (size_t seed = 0; seed < scaled(600); seed++) {
        chooser random = chooser_init(seed);
        test_rig rig = chat_open(seed % 8 ? HIDES : "hide_loops=1 loop_detection=auto");
        char unit[200] = "";
        const size_t variety = 2 + choose_below(&random, COUNT_OF(parts) - 1);
        for (size_t left = 1 + choose_below(&random, 30), used = 0; left > 0; left--) {
            used +=
                (size_t)snprintf(unit + used, sizeof unit - used, "%s~",
                                 parts[(seed + choose_below(&random, variety)) % COUNT_OF(parts)]);
        }
        say_until_loop(rig.sampler, unit);
        const sampler_loop *loop = sampler_loop_report(rig.sampler);
        const size_t most = loop->start + (loop->period > 4 ? 3 * loop->period : 12);
        require(sampler_text_offset(rig.sampler, most) == sampler_text_length(rig.sampler),
                "seed %zu shows too much", seed);
        require(!sampler_token_is_hidden(rig.sampler, loop->keep - 1),
                "seed %zu hides the first copy", seed);
        rig_close(&rig);
    }
}

static void a_numbered_list_is_hidden_though_its_numbers_rise(void **state) {
    (void)state;
    test_rig rig = chat_open("hide_loops=1 loop_detection=auto");
    say(rig.sampler, "1. The cat\n");
    for (int number = 2; number < 5000 && !sampler_finish_reason(rig.sampler); number++) {
        char line[32];
        (void)snprintf(line, sizeof line, "%d. Quercus\n", number);
        say(rig.sampler, line);
    }
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_LOOP);
    const char *text = safe_text(rig.sampler);
    assert_in_range(occurrences(text, "Quercus"), 1, 3);
    assert_int_equal(text[strlen(text) - 1], '\n');
    rig_close(&rig);
}

static void held_text_is_released_when_the_suspicion_passes_or_the_output_ends(void **state) {
    (void)state;
    static const char *const endings[] = {" ok", "<|im_end|>", " The cat", "Q:"};
    static const char *const added[] = {" ok", "", " The cat", ""};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        test_rig rig = chat_open(HIDES "max_tokens=22 stop+=Q:");
        say(rig.sampler, " The cat sat. The cat sat. The cat sat. The cat sat. The cat sat.");
        assert_string_equal(safe_text(rig.sampler), " The cat sat. The cat sat.");
        assert_int_equal(sampler_safe_tokens(rig.sampler), 8);
        say(rig.sampler, endings[i]);
        assert_int_equal(sampler_text_length(rig.sampler), 5 * 13 + strlen(added[i]));
        assert_int_equal(sampler_safe_tokens(rig.sampler), sampler_output_length(rig.sampler));
        rig_close(&rig);
    }
}

static void a_clock_and_a_loop_with_slips_stay_held_and_a_table_of_data_does_not(void **state) {
    (void)state;
    test_rig rig = chat_open("hide_loops=1 loop_detection=auto loop_patience=long");
    for (int kind = 0; kind < 3; kind++) {
        assert_ok(sampler_reset(rig.sampler, 1, &error));
        for (int row = 0; row < 12; row++) {
            char lines[3][64];
            (void)snprintf(lines[0], sizeof lines[0], "%d:%02d ok\n", row / 4, row % 4 * 15);
            (void)snprintf(lines[1], sizeof lines[1], "%s",
                           row % 4 == 3 ? " hm ok" : " hm hm hm hm hm hm hm hm");
            (void)snprintf(lines[2], sizeof lines[2], " cat %d mat %d\n", row * 7 % 10,
                           row * 3 % 10);
            say(rig.sampler, lines[kind]);
        }
        const size_t held = sampler_output_length(rig.sampler) - sampler_safe_tokens(rig.sampler);
        require(kind < 2 ? held > 50 : held < 16, "kind %d has %zu tokens held", kind, held);
    }
    rig_close(&rig);
}

static void report_hides_nothing(void **state) {
    (void)state;
    test_rig rig = chat_open(HIDES "loop_action=report");
    say_until_loop(rig.sampler, " hm.");
    assert_int_equal(occurrences(safe_text(rig.sampler), " hm."), 8);
    rig_close(&rig);
}

static void an_escape_gives_the_same_text_whether_or_not_the_engine_rewinds(void **state) {
    (void)state;
    for (size_t rewinds = 0; rewinds < 2; rewinds++) {
        test_rig rig = chat_open(HIDES "loop_action=escape");
        say_until_loop(rig.sampler, " sat. The cat");
        size_t count = 0;
        if (rewinds) {
            assert_ok(sampler_rewind_loop(rig.sampler, &count, &error));
            assert_int_equal(count, 22);
        } else {
            say(rig.sampler, " sat.");
            assert_true(!sampler_token_is_hidden(rig.sampler, 9) &&
                        sampler_token_is_hidden(rig.sampler, 10) &&
                        sampler_token_is_hidden(rig.sampler, 33));
        }
        assert_false(is_allowed(rig.sampler, " The"));
        say(rig.sampler, " ok");
        assert_string_equal(safe_text(rig.sampler), " sat. The cat sat. The cat sat. ok");
        const size_t last = sampler_output_length(rig.sampler) - 1;
        assert_int_equal(sampler_text_offset(rig.sampler, last), 31);
        assert_false(sampler_token_is_hidden(rig.sampler, last));
        rig_close(&rig);
    }
}

static void hiding_whole_periods_keeps_brackets_paired(void **state) {
    (void)state;
    test_rig rig = chat_open(HIDES "loop_action=escape");
    say_until_loop(rig.sampler, "1\n],\n[\n");
    say(rig.sampler, "2\n]");
    assert_string_equal(safe_text(rig.sampler), "1\n],\n[\n1\n],\n[\n2\n]");
    rig_close(&rig);
}

static void a_closed_thought_shows_no_repeats_and_then_the_answer(void **state) {
    (void)state;
    test_rig rig = chat_open(HIDES THINKS "reasoning_budget_message=Enough.");
    say(rig.sampler, "<think>");
    say_until_loop(rig.sampler, " sat. The cat");
    say(rig.sampler, " sat");
    accept_forced(rig.sampler);
    say(rig.sampler, " ok");
    assert_string_equal(safe_spans(rig.sampler),
                        "reasoning: sat. The cat sat. The cat sat.Enough.|answer: ok|");
    rig_close(&rig);
}

static void repeated_tool_calls_are_cut_between_calls(void **state) {
    (void)state;
    test_rig rig = chat_open(HIDES CALLS);
    say(rig.sampler, "<tool_call>a\n");
    say_until_loop(rig.sampler, "b\n</tool_call><tool_call>");
    assert_string_equal(safe_spans(rig.sampler), "tool_call:a\nb\n|tool_call:b\n|tool_call:b\n|");
    assert_int_equal(sampler_span_at(rig.sampler, 6), SAMPLER_SPAN_ANSWER);
    rig_close(&rig);
}

static void good_text_that_was_held_before_a_loop_is_not_lost(void **state) {
    (void)state;
    test_rig rig = chat_open("hide_loops=1 loop_detection=auto max_pattern_size=9 min_count=4");
    say(rig.sampler, "1,2\n2,4\n3,5\n4,7\n5,8\n6,9\n");
    assert_true(sampler_safe_tokens(rig.sampler) <= 12);
    say_until_loop(rig.sampler, "7,9\n");
    assert_string_equal(safe_text(rig.sampler), "1,2\n2,4\n3,5\n4,7\n5,8\n6,9\n7,9\n");
    rig_close(&rig);
}

static void a_host_without_bytes_is_told_which_tokens_to_show(void **state) {
    (void)state;
    test_rig rig = rig_open(10, "hide_loops=1 max_pattern_size=4 min_count=4");
    feed_output(rig.sampler, "9 1 2 1 2 1 2 1");
    assert_int_equal(sampler_safe_tokens(rig.sampler), 5);
    feed_output(rig.sampler, "2");
    assert_true(!sampler_token_is_hidden(rig.sampler, 4) &&
                sampler_token_is_hidden(rig.sampler, 5) &&
                !sampler_token_is_hidden(rig.sampler, 9));
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stopped_loop_ends_at_its_best_boundary_within_three_copies),
        cmocka_unit_test(any_exact_loop_shows_three_copies_or_twelve_tokens_at_most),
        cmocka_unit_test(a_numbered_list_is_hidden_though_its_numbers_rise),
        cmocka_unit_test(held_text_is_released_when_the_suspicion_passes_or_the_output_ends),
        cmocka_unit_test(a_clock_and_a_loop_with_slips_stay_held_and_a_table_of_data_does_not),
        cmocka_unit_test(report_hides_nothing),
        cmocka_unit_test(an_escape_gives_the_same_text_whether_or_not_the_engine_rewinds),
        cmocka_unit_test(hiding_whole_periods_keeps_brackets_paired),
        cmocka_unit_test(a_closed_thought_shows_no_repeats_and_then_the_answer),
        cmocka_unit_test(repeated_tool_calls_are_cut_between_calls),
        cmocka_unit_test(good_text_that_was_held_before_a_loop_is_not_lost),
        cmocka_unit_test(a_host_without_bytes_is_told_which_tokens_to_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
