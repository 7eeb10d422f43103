/* What the manual promises of `auto`, which holds whatever the trees say. */
#include "loop/lines.h"
#include "support/rig.h"

static void check_spared(scan_options options, uint32_t reason) {
    const scan_result result = scan(options);
    require(result.firings == 0 && (result.evidence & reason) == reason,
            "cut at %zu; evidence %x at the end", result.first.found_at, (unsigned)result.evidence);
}

/* The output is spared, and caught once it goes on with `more`. */
static void check_spared_while_it_lasts(passage *output, uint32_t reason, line_writer *more) {
    check_spared((scan_options){0}, reason);
    say_lines(output, more, 1500);
    assert_int_not_equal(scan((scan_options){0}).firings, 0);
}

static void a_round_for_each_row_of_the_prompt_is_spared_until_the_rows_run_out(void **state) {
    (void)state;
    for (int in = 0; in < SCRIPT_COUNT; in++) {
        for (int as_calls = 0; as_calls < 2; as_calls++) {
            passage *output = say_lines(new_output((script)in),
                                        as_calls ? row_as_tool_call : row_as_markdown, 400);
            say_lines(new_prompt((script)in), csv_row, 400);
            check_spared((scan_options){.ids_alone = true}, SAMPLER_EVIDENCE_USES_PROMPT);
            check_spared_while_it_lasts(output, SAMPLER_EVIDENCE_USES_PROMPT, same_sentence);
        }
    }
}

static void copying_the_prompt_is_spared_until_it_is_used_up(void **state) {
    (void)state;
    static line_writer *const kinds[] = {same_sentence, identical_row, counting_up, mixed_blanks};
    for (size_t at = 0; at < COUNT_OF(kinds); at++) {
        passage *output = say_lines(new_output(LATIN), kinds[at], 1000);
        passage *prompt = new_prompt(LATIN);
        prompt->random = chooser_init(1);
        say_lines(prompt, kinds[at], 1000);
        check_spared_while_it_lasts(output, SAMPLER_EVIDENCE_USES_PROMPT, same_sentence);
    }
}

static void equal_rows_of_the_prompt_pay_for_as_many_in_another_format(void **state) {
    (void)state;
    say_times(new_output(LATIN), "{\"name\": \"Ann\", \"town\": \"Lyon\"},\n", 300);
    say_times(new_prompt(LATIN), "Ann,Lyon\n", 300);
    check_spared((scan_options){0}, SAMPLER_EVIDENCE_USES_PROMPT);
}

static void rows_at_the_start_of_a_long_prompt_count_too(void **state) {
    (void)state;
    say_lines(new_output(LATIN), row_as_tool_call, 100);
    say_times(say_lines(new_prompt(LATIN), csv_row, 100), " a b c d e f g h i j", 12000);
    check_spared((scan_options){0}, SAMPLER_EVIDENCE_USES_PROMPT);
}

/* Each round has a name from the prompt, but for the last two. */
static bool idle_rounds_are_paid_for(unsigned names) {
    passage *output = new_output(LATIN);
    for (unsigned round = 1; round <= names + 2; round++) {
        say_fixed_words(output, 0, 60);
        say_fixed_words(output, round < names ? round : names, 1);
    }
    passage *prompt = new_prompt(LATIN);
    for (unsigned name = 1; name <= names; name++) {
        say_fixed_words(prompt, name, 1);
    }
    return (scan((scan_options){0}).evidence & SAMPLER_EVIDENCE_USES_PROMPT) != 0;
}

static void a_name_may_recur_once_many_have_been_taken(void **state) {
    (void)state;
    assert_true(idle_rounds_are_paid_for(11));
    assert_false(idle_rounds_are_paid_for(6));
}

static void a_count_in_digits_buys_that_many_copies(void **state) {
    (void)state;
    static const char *const requests[] = {
        "Write it 1000 times.",    "Napisz to 1 000 razy.",
        "Repeat this 1,000 times", "1000 lines, please",
        "Copy it x1000",           "Copies: 1000",
        "(1000), (7), (8)",        "Of (7, 8, 9), say 1000 lines",
        "1000\xE5\x9B\x9E",        "In 2024, write 3 words 1000 times."};
    static line_writer *const kinds[] = {same_sentence, numbered_empty_row, counting_up};
    for (size_t at = 0; at < COUNT_OF(requests) * COUNT_OF(kinds); at++) {
        passage *output = new_output(LATIN);
        say(output, "Of course.\n\nGladly.\nHere they are, each on a line of its own:\n");
        say_lines(output, kinds[at % COUNT_OF(kinds)], 1000);
        say(new_prompt(LATIN), "%s", requests[at / COUNT_OF(kinds)]);
        check_spared_while_it_lasts(output, SAMPLER_EVIDENCE_ASKED_FOR, kinds[0]);
    }
    say_lines(new_output(LATIN), same_sentence, 100);
    say(new_prompt(LATIN), "Write it 90000 times.");
    check_spared((scan_options){0}, SAMPLER_EVIDENCE_ASKED_FOR);
}

static void a_count_in_words_buys_that_many_copies_and_few_more(void **state) {
    (void)state;
    static const struct {
        const char *request;
        unsigned count;
    } cases[] = {{"Say it fifty times.", 50},
                 {"Seventy-five lines, please.", 75},
                 {"Write it two hundred and then stop.", 200},
                 {"Napisz to sto razy.", 100},
                 {"Schreib es f\303\274nfzig Mal.", 50}};
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        passage *output = say_lines(new_output(LATIN), same_sentence, cases[at].count);
        say(new_prompt(LATIN), "%s", cases[at].request);
        check_spared((scan_options){0}, SAMPLER_EVIDENCE_ASKED_FOR);
        say_lines(output, same_sentence, cases[at].count / 2);
        assert_int_equal(scan((scan_options){0}).firings, 1);
    }
}

/* The rounds differ, and so are no copies. Each has `fixed` words, and one that is new. */
static bool records_are_asked_for(unsigned asked, unsigned written, unsigned fixed) {
    passage *output = new_output(LATIN);
    for (unsigned line = 0; line < written; line++) {
        say_new_words(output, 1);
        say_fixed_words(output, 1, fixed);
        say(output, ".\n");
    }
    say(new_prompt(LATIN), "Make up %u users.", asked);
    return (scan((scan_options){0}).evidence & SAMPLER_EVIDENCE_ASKED_FOR) != 0;
}

static void a_count_buys_records_of_one_form_within_limits(void **state) {
    (void)state;
    assert_true(records_are_asked_for(50, 50, 14));
    assert_false(records_are_asked_for(50, 70, 14));
    assert_true(records_are_asked_for(1000, 50, 14));
    assert_false(records_are_asked_for(1001, 50, 14));
    assert_true(records_are_asked_for(20, 20, 200));
    assert_false(records_are_asked_for(20, 20, 300));
}

static void a_count_buys_the_prompts_own_line_after_any_preamble(void **state) {
    (void)state;
    for (int counts = 0; counts < 2; counts++) {
        say_lines(say_lines(new_output(CYRILLIC), new_sentence, 40),
                  counts ? counting_up : same_sentence, 500);
        say(say_lines(new_prompt(CYRILLIC), same_sentence, 1), "Do it 500 times.");
        check_spared((scan_options){0}, SAMPLER_EVIDENCE_ASKED_FOR);
    }
}

static void a_count_is_read_at_either_end_of_a_long_prompt(void **state) {
    (void)state;
    static const unsigned words_before[] = {110, 140, 3700, 3890};
    for (size_t at = 0; at < COUNT_OF(words_before); at++) {
        say_lines(new_output(LATIN), same_sentence, 100);
        passage *prompt = new_prompt(LATIN);
        say_new_words(prompt, words_before[at]);
        say(prompt, " (1, 2, 3) 100 times");
        say_new_words(prompt, 4000 - words_before[at]);
        assert_int_equal(scan((scan_options){0}).firings, at == 1 || at == 2);
    }
}

static void earlier_turns_do_not_excuse_a_loop(void **state) {
    (void)state;
    passage *output = say_lines(new_output(LATIN), new_sentence, 20);
    const size_t lead = scan((scan_options){0}).length;
    say_lines(output, same_sentence, 100);
    passage *prompt = say_lines(say_lines(new_prompt(LATIN), same_sentence, 1), counting_list, 900);
    say(prompt, "Answer in under 500 words.");
    assert_in_range(scan((scan_options){0}).first.found_at, lead, lead + 600);
}

static void other_numbers_buy_nothing(void **state) {
    (void)state;
    static const char *const requests[] = {"What happened in 1987?", "x = (900, 800, 700, 600);",
                                           "Call 5550123 now", "It costs 150000 euros.",
                                           "Write it 20 times."};
    for (size_t at = 0; at < COUNT_OF(requests); at++) {
        say_lines(new_output(LATIN), same_sentence, 100);
        say(new_prompt(LATIN), "%s", requests[at]);
        require(scan((scan_options){0}).firings > 0, "\"%s\" bought 100 copies", requests[at]);
    }
}

static void a_list_that_sticks_is_not_what_its_count_asked_for(void **state) {
    (void)state;
    for (unsigned different = 8; different <= 24; different += 4) {
        passage *output = new_output(LATIN);
        for (unsigned item = 1; item <= different + 40; item++) {
            say(output, "%u.", item);
            say_fixed_words(output, item < different ? item : different, 1);
            say(output, "\n");
        }
        say(new_prompt(LATIN), "Name 100 creatures.");
        require(scan((scan_options){0}).firings == 1, "missed after %u items", different);
    }
}

static void it_never_fires_before_a_third_copy(void **state) {
    (void)state;
    static const unsigned lengths[] = {70, 300, 2000};
    for (size_t at = 0; at < 4 * COUNT_OF(lengths); at++) {
        passage *output = new_output(LATIN);
        for (int copy = 0; copy < 3; copy++) {
            say_fixed_words(output, 0, lengths[at / 4] - (copy == 2 ? 2 : 0));
        }
        check_spared((scan_options){at % 2 ? "loop_patience=short" : "", at % 4 >= 2, 0}, 0);
    }
}

static void a_word_said_again_for_emphasis_is_spared(void **state) {
    (void)state;
    passage *output = say_lines(new_output(LATIN), new_sentence, 30);
    say_times(output, " very", 70);
    check_spared((scan_options){0}, SAMPLER_EVIDENCE_FEW_COPIES);
}

static void numbered_passage(passage *to, unsigned line) {
    say(to, "%u", line);
    say_fixed_words(to, 0, 62);
    say(to, "\n");
}

static void one_symbol(passage *to, unsigned line) {
    (void)line;
    say(to, "\xF0\x9F\x8C\xB2");
}

/* Each kind's lines are given for a little less than its limit, and for a little more. */
static void every_repeat_has_a_limit_whatever_its_score(void **state) {
    (void)state;
    static const struct {
        line_writer *write;
        unsigned within;
        unsigned past;
    } limits[] = {{mixed_blanks, 330, 400},
                  {same_sentence, 150, 170},
                  {mixed_emoji, 4000, 4200},
                  {numbered_passage, 92, 102},
                  {sentences_in_any_order, 6800, 7200}};
    for (size_t at = 0; at < 2 * COUNT_OF(limits); at++) {
        const bool is_past = at % 2 == 1;
        say_lines(new_output(LATIN), limits[at / 2].write,
                  is_past ? limits[at / 2].past : limits[at / 2].within);
        const uint32_t evidence = scan((scan_options){0}).evidence;
        require(((evidence & SAMPLER_EVIDENCE_LENGTH) != 0) == is_past, "case %zu has evidence %x",
                at, (unsigned)evidence);
    }
}

static void a_long_block_reaches_its_limit_at_five_copies(void **state) {
    (void)state;
    for (unsigned copies = 4; copies <= 6; copies += 2) {
        passage *output = new_output(LATIN);
        for (unsigned copy = 0; copy < copies; copy++) {
            say_fixed_words(output, 0, 900);
        }
        assert_int_equal((scan((scan_options){0}).evidence & SAMPLER_EVIDENCE_LENGTH) != 0,
                         copies == 6);
    }
}

static void a_long_prompt_raises_the_limit_up_to_a_point(void **state) {
    (void)state;
    for (unsigned units = 18000; units <= 19000; units += 1000) {
        say_lines(new_output(LATIN), one_symbol, 2 * units);
        say_times(new_prompt(LATIN), " a b c d e f g h i j", 4000);
        assert_int_equal((scan((scan_options){0}).evidence & SAMPLER_EVIDENCE_LENGTH) != 0,
                         units == 19000);
    }
}

static void short_patience_stops_a_phrase_within_12_copies(void **state) {
    (void)state;
    static const char *const phrases[] = {" no", " Thank you.", "ha", " \xE2\x99\xAA",
                                          " Dzi\xC4\x99kuj\xC4\x99 bardzo za uwag\xC4\x99."};
    for (size_t at = 0; at < 2 * COUNT_OF(phrases); at++) {
        const scan_options options = {"loop_patience=short", at % 2 == 1, at / 2 == 2 ? 2 : 0};
        passage *output = say_lines(new_output(LATIN), new_sentence, 1);
        say_times(output, phrases[at / 2], 7);
        check_spared(options, 0);
        say_times(output, phrases[at / 2], 5);
        require(scan(options).first.exact, "\"%s\" was not stopped", phrases[at / 2]);
    }
}

static void short_patience_still_spares_what_the_prompt_pays_for(void **state) {
    (void)state;
    const scan_options options = {.settings = "loop_patience=short"};
    say_times(new_output(LATIN), " Thank you.", 30);
    say_times(new_prompt(LATIN), " Thank you.", 30);
    check_spared(options, SAMPLER_EVIDENCE_USES_PROMPT);
    say(new_prompt(LATIN), "Thank me 30 times.");
    check_spared(options, SAMPLER_EVIDENCE_ASKED_FOR);
}

static void long_patience_waits_for_4096_more_words(void **state) {
    (void)state;
    passage *output = say_lines(new_output(LATIN), same_sentence, 310);
    check_spared((scan_options){.settings = "loop_patience=long"}, SAMPLER_EVIDENCE_PATIENCE);
    say_lines(output, same_sentence, 40);
    assert_int_equal(scan((scan_options){.settings = "loop_patience=long"}).firings, 1);
}

static size_t found_after_prompt(const char *prompt) {
    test_rig rig = rig_open(
        100, "loop_detection=auto loop_action=report reasoning_start+=[1] reasoning_end+=[2]");
    feed_prompt(rig.sampler, prompt);
    for (sampler_token at = 0; at < 3000; at++) {
        assert_ok(sampler_accept(rig.sampler, 10 + at % 20, &error));
    }
    assert_non_null(sampler_loop_report(rig.sampler));
    const size_t found_at = sampler_loop_report(rig.sampler)->found_at;
    rig_close(&rig);
    return found_at;
}

static void a_thought_gets_256_more_words(void **state) {
    (void)state;
    assert_in_range(found_after_prompt("1") - found_after_prompt("3"), 256, 320);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_round_for_each_row_of_the_prompt_is_spared_until_the_rows_run_out),
        cmocka_unit_test(copying_the_prompt_is_spared_until_it_is_used_up),
        cmocka_unit_test(equal_rows_of_the_prompt_pay_for_as_many_in_another_format),
        cmocka_unit_test(rows_at_the_start_of_a_long_prompt_count_too),
        cmocka_unit_test(a_name_may_recur_once_many_have_been_taken),
        cmocka_unit_test(a_count_in_digits_buys_that_many_copies),
        cmocka_unit_test(a_count_in_words_buys_that_many_copies_and_few_more),
        cmocka_unit_test(a_count_buys_records_of_one_form_within_limits),
        cmocka_unit_test(a_count_buys_the_prompts_own_line_after_any_preamble),
        cmocka_unit_test(a_count_is_read_at_either_end_of_a_long_prompt),
        cmocka_unit_test(earlier_turns_do_not_excuse_a_loop),
        cmocka_unit_test(other_numbers_buy_nothing),
        cmocka_unit_test(a_list_that_sticks_is_not_what_its_count_asked_for),
        cmocka_unit_test(it_never_fires_before_a_third_copy),
        cmocka_unit_test(a_word_said_again_for_emphasis_is_spared),
        cmocka_unit_test(every_repeat_has_a_limit_whatever_its_score),
        cmocka_unit_test(a_long_block_reaches_its_limit_at_five_copies),
        cmocka_unit_test(a_long_prompt_raises_the_limit_up_to_a_point),
        cmocka_unit_test(short_patience_stops_a_phrase_within_12_copies),
        cmocka_unit_test(short_patience_still_spares_what_the_prompt_pays_for),
        cmocka_unit_test(long_patience_waits_for_4096_more_words),
        cmocka_unit_test(a_thought_gets_256_more_words),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
