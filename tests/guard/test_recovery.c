/* What follows an escape's first bans, and the escapes from a paraphrase and at the length limit.
 */
#include "guard/chat.h"
#include "support/likeness.h"
#include "support/random.h"

#include <stdio.h>
#include <stdlib.h>

#define EXACT "max_pattern_size=40 min_count=4 loop_action=escape "
#define AUTO "loop_detection=auto loop_action=escape "
#define SENTENCE " The cat sat on the mat."

/* One sentence of made-up words, in 4 tokens each. */
static void say_new_words(sampler_state *sampler, size_t count) {
    chooser random = chooser_init(sampler_output_length(sampler));
    for (; count > 0; count--) {
        char word[] = " x~yz";
        word[1] = (char)('A' + choose_below(&random, 19));
        word[3] = (char)('a' + choose_below(&random, 8));
        word[4] = (char)('a' + choose_below(&random, 8));
        say(sampler, word);
    }
    say(sampler, ".");
}

/* An output whose escape began 81 tokens ago. */
static test_rig open_past_first_bans(const char *recipe, const char *opening, bool rewinds) {
    test_rig rig = chat_open(recipe);
    say(rig.sampler, opening);
    const char *rest = say_until_loop(rig.sampler, SENTENCE);
    assert_true(!rewinds || rewind_loop(rig.sampler) > 0);
    say(rig.sampler, rewinds ? "" : rest);
    say_new_words(rig.sampler, 20);
    return rig;
}

static void prose_recovers_for_512_tokens_after_a_rewind(void **state) {
    (void)state;
    test_rig rig = open_past_first_bans(EXACT, "Hi.", true);
    assert_true(!is_allowed(rig.sampler, " The") && end_odds(rig.sampler) > 50);
    say(rig.sampler, " ok cat sat");
    assert_true(is_allowed(rig.sampler, " on") && end_odds(rig.sampler) == 1);
    say(rig.sampler, " on");
    assert_false(is_allowed(rig.sampler, " the"));

    say_new_words(rig.sampler, 100);
    assert_true(!is_allowed(rig.sampler, " ok") && end_odds(rig.sampler) > 50);
    say_new_words(rig.sampler, 7);
    assert_true(is_allowed(rig.sampler, " ok") && end_odds(rig.sampler) == 1);
    assert_int_equal(sampler_escape_count(rig.sampler), 1);
    rig_close(&rig);
}

static void nothing_outlasts_the_first_bans_without_a_rewind(void **state) {
    (void)state;
    test_rig rig = open_past_first_bans(EXACT, "Hi.", false);
    assert_true(is_allowed(rig.sampler, " The") && end_odds(rig.sampler) == 1);
    rig_close(&rig);
}

static void code_tables_and_calls_may_repeat_their_phrases(void **state) {
    (void)state;
    static const char *const rests[] = {"\n```\n", " x = 1.", "\n| a | b |\n", "<tool_call>Go."};
    for (size_t at = 0; at < COUNT_OF(rests); at++) {
        test_rig rig = open_past_first_bans(EXACT CALLS, "Hi.", true);
        say(rig.sampler, rests[at]);
        assert_true(is_allowed(rig.sampler, " The") && end_odds(rig.sampler) == 1);
        rig_close(&rig);
    }
}

static void a_label_may_open_line_after_line_but_not_a_numbered_item(void **state) {
    (void)state;
    test_rig rig = open_past_first_bans(EXACT, "Hi.", true);
    say(rig.sampler, "\nname: a\nbird b\n");
    assert_true(is_allowed(rig.sampler, "name") && !is_allowed(rig.sampler, "bird"));
    say(rig.sampler, "1. mat: c\n2.");
    assert_false(is_allowed(rig.sampler, " mat"));
    rig_close(&rig);
}

static void the_answer_may_repeat_its_thought(void **state) {
    (void)state;
    test_rig rig = open_past_first_bans(EXACT THINKS, "<think>Hm. ok.</think>Hi. hm.", true);
    assert_true(is_allowed(rig.sampler, " ok") && !is_allowed(rig.sampler, " hm"));
    rig_close(&rig);
}

/* Rewords one plan until one more loop has been found. */
static void reword_until_loop(sampler_state *sampler) {
    static const char *const parts[][4] = {
        {" Let me", " Now I will", " Next I should", " I am going to"},
        {" just", " first", " really", ""},
        {" open", " check", " look at", " go through"},
        {" the config", " that file", " our handler", " the log"},
        {" again.", " now.", " to be sure.", "."}};
    chooser random = chooser_init(3);
    const size_t before = sampler_loop_count(sampler);
    for (size_t part = 0; part < 5000; part++) {
        for (const char *at = parts[part % 5][choose_below(&random, 4)]; *at != '\0'; at++) {
            assert_ok(sampler_accept(sampler, *at, &error));
            if (sampler_loop_count(sampler) > before) {
                return;
            }
        }
    }
    fail_msg("no loop was found");
}

static void check_snapshot(const test_rig *rig) {
    test_rig restored = {NULL, NULL, NULL};
    size_t size = 0;
    uint8_t *snapshot = snapshot_of(rig->sampler, &size);
    assert_ok(
        sampler_restore(rig->vocab, snapshot, size, &restored.chain, &restored.sampler, &error));
    assert_alike(rig->sampler, restored.sampler, CHAT_SIZE);
    rig_close(&restored);
    free(snapshot);
}

static void a_paraphrase_is_escaped_and_none_of_it_is_hidden(void **state) {
    (void)state;
    for (unsigned variant = 0; variant < 4; variant++) {
        const bool hides = variant % 2;
        test_rig rig = chat_open(hides ? AUTO "hide_loops=1" : AUTO);
        reword_until_loop(rig.sampler);
        assert_int_equal(sampler_escape_count(rig.sampler), 1);
        assert_int_equal(sampler_escape_at(rig.sampler, 0)->kind, SAMPLER_LOOP_KIND_PARAPHRASE);
        check_snapshot(&rig);
        const size_t shown = sampler_safe_tokens(rig.sampler);
        const size_t rewound = variant < 2 ? rewind_loop(rig.sampler) : 0;
        assert_true(hides ? sampler_output_length(rig.sampler) >= shown
                          : variant >= 2 || rewound > 100);
        check_snapshot(&rig);

        say(rig.sampler, ".");
        say_new_words(rig.sampler, 40);
        assert_true(end_odds(rig.sampler) > 50);
        say(rig.sampler, "<|im_end|>");
        assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_END_TOKEN);
        assert_int_equal(strlen(safe_text(rig.sampler)), sampler_output_length(rig.sampler) - 1);
        rig_close(&rig);
    }
}

static void a_paraphrase_that_goes_on_is_stopped_in_the_end(void **state) {
    (void)state;
    test_rig rig = chat_open(AUTO "max_escapes=2");
    for (size_t loops = 0; loops < 3; loops++) {
        reword_until_loop(rig.sampler);
    }
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_LOOP);
    rig_close(&rig);
}

/* Six copies are too few for `auto` to fire, and fill the output. */
static test_rig open_full(const char *settings, const char *prompt) {
    char recipe[200];
    (void)snprintf(recipe, sizeof recipe, "loop_detection=auto max_tokens=42 %s", settings);
    test_rig rig = chat_open(recipe);
    chat_prompt(rig.sampler, prompt);
    for (size_t copies = 0; copies < 6; copies++) {
        assert_int_equal(sampler_loop_count(rig.sampler), 0);
        say(rig.sampler, SENTENCE);
    }
    assert_int_equal(sampler_output_length(rig.sampler), 42);
    return rig;
}

static void a_loop_at_the_limit_is_rewound_to_make_room(void **state) {
    (void)state;
    for (size_t hides = 0; hides < 2; hides++) {
        test_rig rig = open_full(hides ? "loop_action=escape host_rewinds=1 hide_loops=1"
                                       : "loop_action=escape host_rewinds=1",
                                 "Why?");
        assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_NONE);
        check_snapshot(&rig);
        assert_int_equal(rewind_loop(rig.sampler), hides ? 28 : 35);
        assert_false(is_allowed(rig.sampler, " The"));
        say(rig.sampler, " ok.<|im_end|>");
        assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_END_TOKEN);
        assert_string_equal(safe_text(rig.sampler),
                            hides ? SENTENCE SENTENCE " ok." : SENTENCE " ok.");
        rig_close(&rig);
    }
}

static void the_limit_holds_if_nothing_may_be_rewound(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"loop_action=escape", "Why?"},
        {"loop_action=stop host_rewinds=1", "Why?"},
        {"loop_action=escape host_rewinds=1 max_escapes=0", "Why?"},
        {"loop_action=escape host_rewinds=1", "Write it 50 times."}};
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        test_rig rig = open_full(cases[at][0], cases[at][1]);
        assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_LENGTH);
        assert_int_equal(rewind_loop(rig.sampler), 0);
        rig_close(&rig);
    }
}

static void a_host_that_fails_to_rewind_gets_one_more_token(void **state) {
    (void)state;
    test_rig rig = open_full("loop_action=escape host_rewinds=1", "Why?");
    say(rig.sampler, SENTENCE);
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_LENGTH);
    assert_int_equal(sampler_output_length(rig.sampler), 43);
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(prose_recovers_for_512_tokens_after_a_rewind),
        cmocka_unit_test(nothing_outlasts_the_first_bans_without_a_rewind),
        cmocka_unit_test(code_tables_and_calls_may_repeat_their_phrases),
        cmocka_unit_test(a_label_may_open_line_after_line_but_not_a_numbered_item),
        cmocka_unit_test(the_answer_may_repeat_its_thought),
        cmocka_unit_test(a_paraphrase_is_escaped_and_none_of_it_is_hidden),
        cmocka_unit_test(a_paraphrase_that_goes_on_is_stopped_in_the_end),
        cmocka_unit_test(a_loop_at_the_limit_is_rewound_to_make_room),
        cmocka_unit_test(the_limit_holds_if_nothing_may_be_rewound),
        cmocka_unit_test(a_host_that_fails_to_rewind_gets_one_more_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
