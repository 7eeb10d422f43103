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
                "seed %zu shows too much of %s: %s", seed, unit, safe_text(rig.sampler));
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

static void a_loop_with_slips_stays_held_and_a_table_of_data_does_not(void **state) {
    (void)state;
    test_rig rig = chat_open("hide_loops=1 loop_detection=auto loop_patience=long");
    for (int is_table = 0; is_table < 2; is_table++) {
        assert_ok(sampler_reset(rig.sampler, 1, &error));
        for (int row = 0; row < 12; row++) {
            char line[64];
            (void)snprintf(line, sizeof line, " cat %d mat %d\n", row * 7 % 10, row * 3 % 10);
            say(rig.sampler, is_table       ? line
                             : row % 4 == 3 ? " hm ok"
                                            : " hm hm hm hm hm hm hm hm");
        }
        const size_t held = sampler_output_length(rig.sampler) - sampler_safe_tokens(rig.sampler);
        require(is_table ? held < 16 : held > 16, "case %d has %zu tokens held", is_table, held);
    }
    rig_close(&rig);
}

static void copies_that_are_held_at_a_limit_stay_hidden_unless_they_were_asked_for(void **state) {
    (void)state;
    static const char *const recipes[] = {
        "hide_loops=1 loop_detection=auto loop_patience=long max_tokens=48",
        "hide_loops=1 max_pattern_size=9 min_count=50 max_tokens=48"};
    for (size_t variant = 0; variant < 8; variant++) {
        const bool is_asked_for = variant & 2;
        test_rig rig = chat_open(recipes[variant & 1]);
        chat_prompt(rig.sampler, is_asked_for ? "Write \" The cat sat.\" 100 times." : "Hi.");
        for (size_t copies = variant & 4 ? 11 : 12; copies > 0; copies--) {
            say(rig.sampler, " The cat sat.");
        }
        assert_ok(sampler_cut_output(rig.sampler, &error));
        assert_int_equal(sampler_finish_reason(rig.sampler),
                         is_asked_for ? SAMPLER_FINISH_LENGTH : SAMPLER_FINISH_LOOP);
        const size_t shown = occurrences(safe_text(rig.sampler), " The cat sat.");
        require(is_asked_for ? shown >= 11 : shown <= 3, "variant %zu shows %zu copies", variant,
                shown);
        assert_true(is_asked_for ||
                    sampler_loop_report(rig.sampler)->action == SAMPLER_LOOP_STOPPED);
        rig_close(&rig);
    }
}

static void a_model_that_leaves_the_loop_keeps_its_whole_sentence(void **state) {
    (void)state;
    test_rig rig = chat_open(HIDES "loop_action=escape");
    say_until_loop(rig.sampler, " sat. The cat");
    say(rig.sampler, " on the mat.");
    assert_string_equal(safe_text(rig.sampler),
                        " sat. The cat sat. The cat sat. The cat on the mat.");
    assert_ok(sampler_rewind(rig.sampler, 4, &error));
    say(rig.sampler, " sat. ok");
    assert_string_equal(safe_text(rig.sampler), " sat. The cat sat. The cat sat. ok");
    rig_close(&rig);
}

/* Loops, with or without numbers, that the model leaves at any point for words that it has not
 * said, and may come back to. Each capital letter begins such a word. A letter alone would not do,
 * since `auto` takes it for a list's counter. */
static void whatever_is_hidden_is_a_repeat(void **state) {
    (void)state;
    static const char *const parts[] = {" cat", " sat", " on", " the", " mat",
                                        ".",    ",",    "\n",  " hm"};
    static const char *const recipes[] = {
        HIDES "loop_action=escape", HIDES THINKS,
        "hide_loops=1 loop_detection=auto loop_action=escape",
        ("hide_loops=1 loop_detection=auto loop_patience=short " THINKS)};
    size_t hidden = 0;
    /* With the first seed, `auto` fires inside a new word that follows a run of marks. */
    for (size_t seed = 4698; seed < 4698 + scaled(400); seed++) {
        chooser random = chooser_init(seed);
        test_rig rig = chat_open(recipes[seed % COUNT_OF(recipes)]);
        const char *unit[12];
        const size_t period = 3 + choose_below(&random, COUNT_OF(unit) - 2);
        for (size_t at = 0; at < period; at++) {
            unit[at] = parts[choose_below(&random, at == 0 ? 5 : COUNT_OF(parts))];
        }
        say(rig.sampler, "<think>");
        const char *letters = "KQBXFMAZHRDWJCPNGV";
        for (size_t at = 0; at < 700 && *letters != '\0' && !sampler_finish_reason(rig.sampler);
             at++) {
            char number[24];
            (void)snprintf(number, sizeof number, "\n%d.", (int)(at / period));
            say(rig.sampler, seed % 8 >= 6 && at % period == 0 ? number : unit[at % period]);
            if (sampler_loop_count(rig.sampler) > 0 && choose_one_in(&random, period)) {
                say(rig.sampler, (const char[]){' ', *letters++, 'o', 'w', '\0'});
            }
        }
        for (size_t at = 0; at < sampler_output_length(rig.sampler); at++) {
            const sampler_token token = sampler_history(rig.sampler)[at];
            const bool is_hidden = sampler_token_is_hidden(rig.sampler, at);
            require(!is_hidden || token < 'A' || token > 'Z', "seed %zu hides %c", seed, token);
            hidden += is_hidden;
        }
        rig_close(&rig);
    }
    assert_true(hidden > 1000);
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
    test_rig rig = chat_open("hide_loops=1 loop_detection=auto max_pattern_size=9 min_count=6");
    say(rig.sampler, "1,2\n1,2\n1,2\n1,2\n1,2\n");
    assert_true(sampler_safe_tokens(rig.sampler) <= 12);
    say_until_loop(rig.sampler, "7,9\n");
    assert_int_equal(occurrences(safe_text(rig.sampler), "1,2\n"), 5);
    assert_in_range(occurrences(safe_text(rig.sampler), "7,9\n"), 1, 3);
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
        cmocka_unit_test(a_loop_with_slips_stays_held_and_a_table_of_data_does_not),
        cmocka_unit_test(copies_that_are_held_at_a_limit_stay_hidden_unless_they_were_asked_for),
        cmocka_unit_test(a_model_that_leaves_the_loop_keeps_its_whole_sentence),
        cmocka_unit_test(whatever_is_hidden_is_a_repeat),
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
