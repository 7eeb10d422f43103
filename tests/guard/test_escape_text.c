/* Where an escape begins in text, what it may ban there, and what it may rewind. */
#include "guard/chat.h"
#include "support/random.h"

#include <stdio.h>

#define ESCAPES "max_pattern_size=40 min_count=4 loop_action=escape "

static void it_waits_for_the_end_of_the_sentence(void **state) {
    (void)state;
    test_rig rig = chat_open(ESCAPES);
    say_until_loop(rig.sampler, " cat sat. The");
    assert_int_equal(sampler_escape_count(rig.sampler), 1);
    static const char *const rest[] = {" cat", " sat", "."};
    for (size_t i = 0; i < COUNT_OF(rest); i++) {
        assert_true(is_allowed(rig.sampler, rest[i]) && end_odds(rig.sampler) == 1);
        say(rig.sampler, rest[i]);
    }
    assert_true(!is_allowed(rig.sampler, " The") && end_odds(rig.sampler) > 50);
    say(rig.sampler, " ok The cat");
    assert_true(!is_allowed(rig.sampler, " sat") && end_odds(rig.sampler) == 1);
    assert_int_equal(sampler_escape_count(rig.sampler), 1);
    rig_close(&rig);
}

static void it_never_bans_inside_a_word(void **state) {
    (void)state;
    test_rig rig = chat_open(ESCAPES);
    say_until_loop(rig.sampler, "us Querc");
    assert_true(is_allowed(rig.sampler, "us"));
    say(rig.sampler, "us");
    assert_false(is_allowed(rig.sampler, " Querc"));
    say(rig.sampler, " Querc");
    assert_true(is_allowed(rig.sampler, "us"));
    rig_close(&rig);
}

static void in_json_it_bans_the_value_and_spares_keys_and_punctuation(void **state) {
    (void)state;
    test_rig rig = chat_open(ESCAPES);
    say_until_loop(rig.sampler, "{\"name\": \"bird\"},");
    static const char *const frame[] = {"{", "\"", "name", "\":", " \""};
    for (size_t i = 0; i < COUNT_OF(frame); i++) {
        assert_true(is_allowed(rig.sampler, frame[i]) && end_odds(rig.sampler) == 1);
        say(rig.sampler, frame[i]);
    }
    assert_false(is_allowed(rig.sampler, "bird"));
    say(rig.sampler, "bird");
    assert_true(is_allowed(rig.sampler, "\""));
    rig_close(&rig);
}

static void a_list_keeps_its_numbers_and_loses_its_repeated_item(void **state) {
    (void)state;
    test_rig rig = chat_open(ESCAPES);
    say_until_loop(rig.sampler, "1. Quercus\n");
    assert_true(is_allowed(rig.sampler, "1"));
    say(rig.sampler, "2.");
    assert_false(is_allowed(rig.sampler, " Querc"));
    rig_close(&rig);
}

static void rewinding_keeps_one_copy_and_ends_at_a_sentence(void **state) {
    (void)state;
    test_rig rig = chat_open(ESCAPES);
    say(rig.sampler, "Hi");
    say_until_loop(rig.sampler, ". The cat sat");
    size_t count = 0;
    assert_ok(sampler_rewind_loop(rig.sampler, &count, &error));
    assert_string_equal(safe_text(rig.sampler), "Hi. The cat sat.");
    assert_false(is_allowed(rig.sampler, " The"));
    rig_close(&rig);
}

static void a_turn_rewinds_little_more_than_its_max_tokens(void **state) {
    (void)state;
    static const struct {
        const char *recipe;
        size_t bound;
    } cases[] = {{"max_tokens=100", 100}, {"", 8192}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char recipe[200];
        (void)snprintf(recipe, sizeof recipe,
                       "max_consecutive_tokens=21 loop_action=escape max_escapes=1000 %s",
                       cases[i].recipe);
        test_rig rig = chat_open(recipe);
        size_t rewound = 0;
        while (!sampler_finish_reason(rig.sampler)) {
            size_t count = 0;
            say(rig.sampler, "a");
            assert_ok(sampler_rewind_loop(rig.sampler, &count, &error));
            rewound += count;
        }
        assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_LOOP);
        assert_int_equal(rewound, (cases[i].bound / 20 + 1) * 20);
        rig_close(&rig);
    }
}

static void new_words_of_many_tokens_each_are_no_failed_escape(void **state) {
    (void)state;
    test_rig rig = chat_open("loop_detection=auto loop_action=escape max_escapes=1");
    say_until_loop(rig.sampler, " The cat sat on the mat.");
    chooser random = chooser_init(1);
    for (size_t words = 0; words < 60; words++) {
        char word[] = " abcdefghi";
        for (size_t at = 1; word[at] != '\0'; at++) {
            word[at] = (char)('a' + choose_below(&random, 26));
        }
        say(rig.sampler, words % 8 ? word : ".");
    }
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_NONE);
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_waits_for_the_end_of_the_sentence),
        cmocka_unit_test(it_never_bans_inside_a_word),
        cmocka_unit_test(in_json_it_bans_the_value_and_spares_keys_and_punctuation),
        cmocka_unit_test(a_list_keeps_its_numbers_and_loses_its_repeated_item),
        cmocka_unit_test(rewinding_keeps_one_copy_and_ends_at_a_sentence),
        cmocka_unit_test(new_words_of_many_tokens_each_are_no_failed_escape),
        cmocka_unit_test(a_turn_rewinds_little_more_than_its_max_tokens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
