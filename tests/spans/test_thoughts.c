/* Closing a thought: by its budget, by a loop, and at the host's call. */
#include "guard/chat.h"

#define BARE THINKS "reasoning_budget_message= "
#define LOOPS "max_pattern_size=20 min_count=4 "

static void a_spent_budget_forces_the_message_and_then_the_marker(void **state) {
    (void)state;
    test_rig rig = chat_open("reasoning_budget=2 reasoning_budget_message=Enough.");
    say(rig.sampler, "<think> hm");
    assert_int_equal(forced_token(rig.sampler), -1);
    say(rig.sampler, " hm");
    accept_forced(rig.sampler);
    assert_string_equal(safe_text(rig.sampler), "<think> hm hmEnough.\n</think>\n\n");
    assert_int_equal(sampler_output_length(rig.sampler), 8);
    assert_false(is_allowed(rig.sampler, "<think>"));
    say(rig.sampler, "<think>");
    assert_int_equal(forced_token(rig.sampler), chat_token("Enough"));
    chat_prompt(rig.sampler, "<|im_end|><think>");
    assert_int_equal(forced_token(rig.sampler), -1);
    rig_close(&rig);
}

static void only_the_native_dialect_has_a_default_message(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"reasoning_budget=0",
         "<think>\n\nI have thought enough, and will answer now.\n</think>\n\n"},
        {"reasoning_budget=0 reasoning_budget_message=", "<think>\n</think>\n\n"},
        {"reasoning_budget=0 dialect=vllm", "<think>\n</think>\n\n"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_rig rig = chat_open(cases[i][0]);
        assert_true(is_allowed(rig.sampler, "<think>"));
        say(rig.sampler, "<think>");
        accept_forced(rig.sampler);
        assert_string_equal(safe_text(rig.sampler), cases[i][1]);
        rig_close(&rig);
    }
}

static void a_soft_budget_waits_for_the_end_of_a_sentence_or_line(void **state) {
    (void)state;
    static const char *const ends[] = {".", "?", "\n", "\xE3\x80\x82"};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        test_rig rig = chat_open(BARE "reasoning_soft_budget=3");
        say(rig.sampler, "<think> hm.");
        assert_int_equal(forced_token(rig.sampler), -1);
        say(rig.sampler, " ok, 3.");
        assert_int_equal(forced_token(rig.sampler), -1);
        say(rig.sampler, "14 hm");
        say(rig.sampler, ends[i]);
        assert_int_equal(forced_token(rig.sampler), chat_token("</think>"));
        accept_forced(rig.sampler);
        assert_false(is_allowed(rig.sampler, "<think>"));
        rig_close(&rig);
    }
}

static void a_thought_leaves_the_answer_just_its_tokens(void **state) {
    (void)state;
    /* The default message does not fit in the last, and gives way. */
    static const struct {
        const char *recipe;
        size_t closed_at;
    } cases[] = {{"answer_tokens=9 max_tokens=90", 81},
                 {BARE "answer_tokens=9 max_tokens=12", 3},
                 {"answer_tokens=9 max_tokens=20", 4}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_rig rig = chat_open(cases[i].recipe);
        say(rig.sampler, "<think>");
        while (forced_token(rig.sampler) < 0) {
            say(rig.sampler, " hm");
        }
        accept_forced(rig.sampler);
        assert_int_equal(sampler_output_length(rig.sampler), cases[i].closed_at);
        assert_int_equal(sampler_open_span(rig.sampler), SAMPLER_SPAN_ANSWER);
        assert_false(is_allowed(rig.sampler, "<think>"));
        rig_close(&rig);
    }
}

static void a_turn_that_has_thought_cannot_end_without_an_answer_or_a_call(void **state) {
    (void)state;
    static const char *const answers[] = {" ok", "<tool_call>", "<tool_call>f</tool_call>"};
    for (size_t i = 0; i < COUNT_OF(answers); i++) {
        test_rig rig = chat_open("answer_tokens=9");
        assert_true(is_allowed(rig.sampler, "<|im_end|>"));
        say(rig.sampler, "<think> hm");
        assert_false(is_allowed(rig.sampler, "<|im_end|>"));
        say(rig.sampler, "</think>\n\n ");
        assert_false(is_allowed(rig.sampler, "<|im_end|>"));
        say(rig.sampler, answers[i]);
        assert_true(is_allowed(rig.sampler, "<|im_end|>"));
        rig_close(&rig);
    }
}

static void the_bans_and_the_close_are_among_the_edits(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"<think>", "<|im_end|>"},
                                           {" hm</think> ok", "<think>"}};
    test_rig rig = chat_open(BARE "answer_tokens=9 reasoning_soft_budget=2");
    const sampler_edits *edits = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        say(rig.sampler, cases[i][0]);
        assert_ok(sampler_get_edits(rig.sampler, &edits, &error));
        assert_int_equal(edits->count, 1);
        assert_int_equal(edits->ids[0], chat_token(cases[i][1]));
    }
    say(rig.sampler, "<think> hm.");
    assert_ok(sampler_get_edits(rig.sampler, &edits, &error));
    assert_int_equal(edits->mode, SAMPLER_EDIT_FORCE);
    rig_close(&rig);
}

static void a_marker_that_has_begun_is_finished_without_the_message(void **state) {
    (void)state;
    test_rig rig = chat_open(THINKS "reasoning_budget=2 reasoning_budget_message=Enough");
    say(rig.sampler, "<think> hm<");
    accept_forced(rig.sampler);
    assert_string_equal(safe_text(rig.sampler), "<think> hm</think>");
    rig_close(&rig);
}

static void closing_waits_for_a_whole_character_but_not_for_ever(void **state) {
    (void)state;
    test_rig rig = chat_open(BARE "reasoning_budget=1");
    say(rig.sampler, "<think>\xE2\x82");
    assert_int_equal(forced_token(rig.sampler), -1);
    say(rig.sampler, "\xAC");
    assert_int_equal(forced_token(rig.sampler), chat_token("</think>"));
    say(rig.sampler, "\xE2\xE2\xE2\xE2\xE2\xE2");
    assert_int_equal(forced_token(rig.sampler), chat_token("</think>"));
    rig_close(&rig);
}

static void a_message_stays_text_and_must_be_spellable(void **state) {
    (void)state;
    test_rig rig = chat_open(THINKS "reasoning_budget=0 reasoning_budget_message=<|im_end|>");
    say(rig.sampler, "<think>");
    accept_forced(rig.sampler);
    assert_string_equal(safe_spans(rig.sampler), "reasoning:<|im_end|>|");
    rig_close(&rig);

    rig = rig_open_words("");
    sampler_settings *settings =
        settings_from("reasoning_start=a reasoning_end=b reasoning_budget_message=cz");
    sampler_chain *chain = NULL;
    assert_refused(sampler_chain_compile(settings, rig.vocab, &chain, &error),
                   SAMPLER_ERROR_SETTING, "reasoning_budget_message \"cz\"");
    sampler_settings_destroy(settings);
    rig_close(&rig);
}

static void a_forced_token_overrides_the_row_the_mask_and_the_stages(void **state) {
    (void)state;
    test_rig rig = chat_open(BARE "reasoning_budget=0 logit_bias+=259:-inf mirostat=2");
    say(rig.sampler, "<think>");
    float logits[CHAT_SIZE];
    for (size_t id = 0; id < CHAT_SIZE; id++) {
        logits[id] = -INFINITY;
    }
    const uint32_t mask = 1;
    sampler_row row = sampler_row_f32(logits, CHAT_SIZE);
    row.mask = &mask;
    row.mask_words = 1;
    sampler_logprobs raw = sampler_logprobs_init(0, NULL, NULL);
    sampler_logprobs final = raw;
    sampler_details details = sampler_details_init();
    details.raw_logprobs = &raw;
    details.final_logprobs = &final;
    sampler_token token = -1;
    assert_ok(sampler_sample_details(rig.sampler, &row, &details, &token, &error));
    assert_int_equal(token, chat_token("</think>"));
    assert_true(final.token_logprob == 0 && raw.token_logprob == -INFINITY);
    logits[0] = NAN;
    assert_refused(sampler_sample(rig.sampler, &row, &token, &error), SAMPLER_ERROR_NAN, "NaN");
    rig_close(&rig);
}

static void the_host_closes_only_the_thought_that_is_open(void **state) {
    (void)state;
    test_rig rig = chat_open(BARE);
    assert_ok(sampler_close_thought(rig.sampler, &error));
    chat_prompt(rig.sampler, "<think>");
    assert_int_equal(forced_token(rig.sampler), -1);
    assert_ok(sampler_close_thought(rig.sampler, &error));
    assert_int_equal(forced_token(rig.sampler), chat_token("</think>"));
    say(rig.sampler, "</think><think> hm");
    assert_int_equal(forced_token(rig.sampler), -1);
    assert_ok(sampler_close_thought(rig.sampler, &error));
    assert_ok(sampler_rewind(rig.sampler, 1, &error));
    say(rig.sampler, " hm");
    assert_int_equal(forced_token(rig.sampler), -1);
    assert_int_equal(sampler_loop_count(rig.sampler), 0);
    rig_close(&rig);

    rig = chat_open("reasoning_start=<think>");
    say(rig.sampler, "<think>");
    assert_refused(sampler_close_thought(rig.sampler, &error), SAMPLER_ERROR_SETTING,
                   "reasoning_end");
    rig_close(&rig);
}

static void a_loop_closes_so_many_thoughts_and_then_finishes(void **state) {
    (void)state;
    test_rig rig = chat_open(BARE LOOPS "max_escapes=2");
    for (size_t closed = 0; closed < 2; closed++) {
        say(rig.sampler, "<think>");
        say_until_loop(rig.sampler, " hm ok");
        assert_int_equal(sampler_loop_at(rig.sampler, closed)->start, 1 + 10 * closed);
        assert_int_equal(forced_token(rig.sampler), chat_token("</think>"));
        accept_forced(rig.sampler);
    }
    say(rig.sampler, "<think>");
    say_until_loop(rig.sampler, " hm ok");
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_LOOP);
    assert_int_equal(sampler_escape_count(rig.sampler), 0);
    rig_close(&rig);
}

static void a_closing_can_rewind_but_not_out_of_its_thought(void **state) {
    (void)state;
    test_rig rig = chat_open(BARE LOOPS);
    say(rig.sampler, "<think>");
    say_until_loop(rig.sampler, " The cat sat.");
    size_t count = 0;
    assert_ok(sampler_rewind_loop(rig.sampler, &count, &error));
    assert_int_equal(count, 12);
    accept_forced(rig.sampler);
    assert_string_equal(safe_text(rig.sampler), "<think> The cat sat.</think>");
    rig_close(&rig);

    rig = chat_open(
        "reasoning_budget_message= reasoning_start=aaaa reasoning_end=z max_consecutive_tokens=6");
    say_until_loop(rig.sampler, "a");
    assert_ok(sampler_rewind_loop(rig.sampler, &count, &error));
    assert_int_equal(count, 2);
    assert_int_equal(forced_token(rig.sampler), 'z');
    rig_close(&rig);
}

static void detectors_and_bans_start_afresh_when_a_thought_ends(void **state) {
    (void)state;
    test_rig rig = chat_open(BARE LOOPS "loop_action=escape");
    say_until_loop(rig.sampler, " hm");
    assert_false(is_allowed(rig.sampler, " hm"));
    say(rig.sampler, "<think></think> hm hm hm");
    assert_true(is_allowed(rig.sampler, " hm"));
    assert_int_equal(sampler_loop_count(rig.sampler), 1);
    rig_close(&rig);
}

static void speculation_rejects_a_draft_that_runs_past_the_budget(void **state) {
    (void)state;
    test_rig rig = chat_open(BARE "reasoning_budget=2 temperature=0");
    say(rig.sampler, "<think>");
    const sampler_token hm = chat_token(" hm");
    float logits[CHAT_SIZE] = {0};
    float q[CHAT_SIZE] = {0};
    logits[hm] = q[hm] = 1;
    const sampler_row row = sampler_row_f32(logits, CHAT_SIZE);
    const sampler_row rows[] = {row, row, row, row};
    const sampler_token drafted[] = {hm, hm, hm};
    const float *const probabilities[] = {q, q, q};
    for (size_t variant = 0; variant < 2; variant++) {
        sampler_draft draft = sampler_draft_init(drafted, 3, rows);
        draft.probabilities = variant ? probabilities : NULL;
        sampler_token tokens[4];
        size_t count = 0;
        assert_ok(sampler_speculate(rig.sampler, &draft, tokens, &count, &error));
        assert_string_equal(safe_text(rig.sampler), "<think> hm hm</think>");
        assert_ok(sampler_rewind(rig.sampler, count, &error));
    }
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spent_budget_forces_the_message_and_then_the_marker),
        cmocka_unit_test(only_the_native_dialect_has_a_default_message),
        cmocka_unit_test(a_soft_budget_waits_for_the_end_of_a_sentence_or_line),
        cmocka_unit_test(a_thought_leaves_the_answer_just_its_tokens),
        cmocka_unit_test(a_turn_that_has_thought_cannot_end_without_an_answer_or_a_call),
        cmocka_unit_test(the_bans_and_the_close_are_among_the_edits),
        cmocka_unit_test(a_marker_that_has_begun_is_finished_without_the_message),
        cmocka_unit_test(closing_waits_for_a_whole_character_but_not_for_ever),
        cmocka_unit_test(a_message_stays_text_and_must_be_spellable),
        cmocka_unit_test(a_forced_token_overrides_the_row_the_mask_and_the_stages),
        cmocka_unit_test(the_host_closes_only_the_thought_that_is_open),
        cmocka_unit_test(a_loop_closes_so_many_thoughts_and_then_finishes),
        cmocka_unit_test(a_closing_can_rewind_but_not_out_of_its_thought),
        cmocka_unit_test(detectors_and_bans_start_afresh_when_a_thought_ends),
        cmocka_unit_test(speculation_rejects_a_draft_that_runs_past_the_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
