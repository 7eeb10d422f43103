/* When an output finishes, why, and what text it leaves. The vocabulary is that of words_def. */
#include "support/rig.h"

typedef struct ending {
    const char *name, *recipe, *prompt, *output;
    sampler_finish finish; /* after the last token, and not before */
    const char *text;
} ending;

#define NONE SAMPLER_FINISH_NONE
#define END SAMPLER_FINISH_END_TOKEN
#define STRING SAMPLER_FINISH_STOP_STRING
#define LENGTH SAMPLER_FINISH_LENGTH
#define LOOP SAMPLER_FINISH_LOOP
#define PAIRS "max_pattern_size=2 min_count=3 "

// clang-format off
static ending endings[] = {
{"end_token_finishes_and_adds_no_text", "", "", "0 15", END, "a"},
{"end_token_in_the_prompt_does_not", "", "15", "0", NONE, "a"},
{"stop_token_finishes_and_adds_no_text", "stop_token_ids=[2]", "", "0 2", END, "a"},
{"eos_token_id_adds_an_end_token", "eos_token_id=[2]", "", "0 2", END, "a"},
{"ignore_eos_spares_only_end_tokens", "ignore_eos=1 stop_token_ids=[2]", "", "15 2", END, NULL},
{"max_tokens_counts_the_output", "max_tokens=2", "0 0 0", "1 2", LENGTH, "bc"},
{"stop_string_is_found_across_tokens", "stop+=STOP", "", "0 6 9 7", STRING, "a"},
{"stop_string_is_found_inside_a_token", "stop+=STOP", "", "1 8", STRING, "ba"},
{"stop_string_does_not_begin_in_the_prompt", "stop+=STOP", "6", "7", NONE, "OP"},
{"text_ends_before_the_stop_that_ends_first", "stop+=T stop+=aSTOP", "", "1 8", STRING, "baS"},
{"partial_stop_string_is_held_back", "stop+=STOP", "", "0 6", NONE, "a"},
{"harmless_text_is_released", "stop+=STOP", "", "0 6 1", NONE, "aSTb"},
{"finish_releases_held_text", "stop+=STOP", "", "0 6 15", END, "aST"},
{"partial_character_is_held_back", "", "", "0 10 11", NONE, "a"},
{"whole_character_is_released", "", "", "0 10 11 12", NONE, "a\xE2\x82\xAC"},
{"end_token_comes_before_length", "max_tokens=1", "", "15", END, ""},
{"stop_string_comes_before_length", "max_tokens=2 stop+=b", "", "0 1", STRING, "a"},
{"length_comes_before_loop", PAIRS "max_tokens=3", "", "0 0 0", LENGTH, "aaa"},
{"detection_is_off_by_default", "", "", "0 0 0 0 0 0 0 0", NONE, "aaaaaaaa"},
{"loop_finishes_on_its_last_copy", PAIRS, "", "2 0 1 0 1 0 1", LOOP, "cababab"},
{"prompt_is_no_part_of_a_loop", PAIRS, "0 0 0", "0 0", NONE, "aa"},
{"reported_loop_does_not_finish", PAIRS "loop_action=report", "", "0 0 0 0", NONE, "aaaa"},
{"loop_waits_for_min_tokens", PAIRS "min_tokens=5", "", "0 0 0 0 0", LOOP, "aaaaa"},
{"stop_string_waits_for_min_tokens", "stop+=b min_tokens=3", "", "1 0 1", STRING, "ba"},
};
// clang-format on

static void ends_as_wanted(void **state) {
    const ending *e = *state;
    test_rig rig = rig_open_words(e->recipe);
    feed_prompt(rig.sampler, e->prompt);
    feed_output(rig.sampler, e->output);
    assert_int_equal(sampler_finish_reason(rig.sampler), e->finish);
    if (e->text) {
        assert_text(rig.sampler, e->text);
    }
    rig_close(&rig);
}

static void finished_output_takes_no_more_until_a_rewind_or_a_turn(void **state) {
    (void)state;
    const float logits[WORDS_SIZE] = {0};
    const sampler_row row = sampler_row_f32(logits, WORDS_SIZE);
    sampler_token token = 0;
    test_rig rig = rig_open_words("stop+=STOP");
    feed_output(rig.sampler, "0 6 7");
    assert_refused(sampler_accept(rig.sampler, 0, &error), SAMPLER_ERROR_FINISHED, "finished");
    assert_refused(sampler_sample(rig.sampler, &row, &token, &error), SAMPLER_ERROR_FINISHED,
                   "finished");
    assert_ok(sampler_rewind(rig.sampler, 1, &error));
    assert_text(rig.sampler, "a");
    feed_output(rig.sampler, "6");
    assert_text(rig.sampler, "aST");
    feed_prompt(rig.sampler, "1");
    assert_int_equal(sampler_output_length(rig.sampler), 0);
    feed_output(rig.sampler, "7");
    assert_int_equal(sampler_finish_reason(rig.sampler), NONE);
    assert_text(rig.sampler, "OP");
    rig_close(&rig);
}

static void next_turn_clears_the_loop_and_rewinding_it_brings_the_loop_back(void **state) {
    (void)state;
    test_rig rig = rig_open_words(PAIRS);
    feed_output(rig.sampler, "2 0 1 0 1 0 1");
    feed_prompt(rig.sampler, "0 1");
    assert_null(sampler_loop_report(rig.sampler));
    feed_output(rig.sampler, "0 1");
    assert_int_equal(sampler_finish_reason(rig.sampler), NONE);
    assert_ok(sampler_rewind(rig.sampler, 4, &error));
    assert_int_equal(sampler_finish_reason(rig.sampler), LOOP);
    const sampler_loop *loop = sampler_loop_report(rig.sampler);
    assert_true(loop && loop->start == 1 && loop->period == 2 && loop->count == 3 &&
                loop->keep == 3);
    rig_close(&rig);
}

static void cutting_releases_held_text_and_keeps_an_earlier_finish(void **state) {
    (void)state;
    test_rig rig = rig_open_words("stop+=STOP");
    feed_output(rig.sampler, "0 6");
    assert_ok(sampler_cut_output(rig.sampler, &error));
    assert_int_equal(sampler_finish_reason(rig.sampler), LENGTH);
    assert_text(rig.sampler, "aST");
    assert_ok(sampler_rewind(rig.sampler, 1, &error));
    feed_output(rig.sampler, "15");
    assert_ok(sampler_cut_output(rig.sampler, &error));
    assert_int_equal(sampler_finish_reason(rig.sampler), END);
    rig_close(&rig);
}

static void new_chain_sees_the_history_but_judges_only_new_tokens(void **state) {
    (void)state;
    test_rig rig = rig_open_words("");
    sampler_chain *strict = chain_from(rig.vocab, "presence_penalty=1 stop+=b max_tokens=2");
    feed_output(rig.sampler, "0 1 0");
    assert_ok(sampler_set_chain(rig.sampler, strict, &error));
    assert_int_equal(sampler_finish_reason(rig.sampler), NONE);
    float logits[WORDS_SIZE] = {0};
    float p[WORDS_SIZE];
    const sampler_row row = sampler_row_f32(logits, WORDS_SIZE);
    draw_with(rig.sampler, &row, p, WORDS_SIZE);
    assert_near(p[1] / p[2], exp(-1), 1e-6);
    feed_output(rig.sampler, "2");
    assert_int_equal(sampler_finish_reason(rig.sampler), LENGTH);
    assert_ok(sampler_set_chain(rig.sampler, rig.chain, &error));
    assert_int_equal(sampler_finish_reason(rig.sampler), LENGTH);
    assert_text(rig.sampler, "abac");
    sampler_chain_destroy(strict);
    rig_close(&rig);
}

static void a_prompt_that_reaches_max_length_is_refused_as_transformers_does(void **state) {
    (void)state;
    static const sampler_token prompt[] = {1, 2};
    test_rig rig = rig_open_words("dialect=transformers max_length=4");
    feed_prompt(rig.sampler, "1 2");
    assert_refused(sampler_accept_prompt(rig.sampler, prompt, 2, &error), SAMPLER_ERROR_SETTING,
                   "max_length");
    feed_output(rig.sampler, "1 2");
    assert_int_equal(sampler_finish_reason(rig.sampler), LENGTH);
    rig_close(&rig);
}

static void each_finish_has_its_name_on_each_wire(void **state) {
    (void)state;
    static const char *const names[3][4] = {{"end_token", "stop_string", "length", "loop"},
                                            {"stop", "stop", "length", "repetition"},
                                            {"stop", "stop", "length", "length"}};
    for (sampler_wire wire = SAMPLER_WIRE_NATIVE; wire <= SAMPLER_WIRE_OPENAI; wire++) {
        assert_null(sampler_finish_name(NONE, wire));
        assert_null(sampler_finish_name((sampler_finish)5, wire));
        for (sampler_finish finish = END; finish <= LOOP; finish++) {
            assert_string_equal(sampler_finish_name(finish, wire), names[wire][finish - 1]);
        }
    }
}

int main(void) {
    const struct CMUnitTest named[] = {
        cmocka_unit_test(finished_output_takes_no_more_until_a_rewind_or_a_turn),
        cmocka_unit_test(next_turn_clears_the_loop_and_rewinding_it_brings_the_loop_back),
        cmocka_unit_test(cutting_releases_held_text_and_keeps_an_earlier_finish),
        cmocka_unit_test(new_chain_sees_the_history_but_judges_only_new_tokens),
        cmocka_unit_test(a_prompt_that_reaches_max_length_is_refused_as_transformers_does),
        cmocka_unit_test(each_finish_has_its_name_on_each_wire),
    };
    struct CMUnitTest tests[COUNT_OF(endings) + COUNT_OF(named)];
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        tests[i] = (struct CMUnitTest){endings[i].name, ends_as_wanted, NULL, NULL, &endings[i]};
    }
    memcpy(tests + COUNT_OF(endings), named, sizeof named);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
