/* Markers, special tokens, and the text and the counts by span. */
#include "guard/chat.h"

static void the_text_is_whole_and_its_spans_have_no_markers(void **state) {
    (void)state;
    test_rig rig = chat_open(THINKS CALLS);
    say(rig.sampler, "<think> hm</~think>Hi</think><tool_call>1<think></tool_call><tool_call>2");
    assert_string_equal(safe_text(rig.sampler),
                        "<think> hm</think>Hi</think><tool_call>1<think></tool_call><tool_call>2");
    assert_string_equal(safe_spans(rig.sampler),
                        "reasoning: hm|answer:Hi</think>|tool_call:1<think>|tool_call:2|");
    assert_int_equal(sampler_open_span(rig.sampler), SAMPLER_SPAN_TOOL_CALL);
    assert_int_equal(sampler_span_tokens(rig.sampler, SAMPLER_SPAN_REASONING), 4);
    assert_int_equal(sampler_span_tokens(rig.sampler, SAMPLER_SPAN_TOOL_CALL), 4);
    assert_int_equal(sampler_span_tokens(rig.sampler, SAMPLER_SPAN_ANSWER), 6);
    rig_close(&rig);
}

static void a_partial_marker_is_held_until_it_is_settled(void **state) {
    (void)state;
    static const char *const recipes[] = {THINKS,
                                          "reasoning_start=<think> reasoning_end+=[262,263,62]"};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        test_rig rig = chat_open(recipes[i]);
        say(rig.sampler, "<think> hm</~think");
        assert_string_equal(safe_spans(rig.sampler), "reasoning: hm|");
        say(rig.sampler, "ing</");
        assert_string_equal(safe_spans(rig.sampler), "reasoning: hm</thinking|");
        assert_ok(sampler_cut_output(rig.sampler, &error));
        assert_string_equal(safe_spans(rig.sampler), "reasoning: hm</thinking</|");
        rig_close(&rig);
    }
}

static void the_prompt_leaves_a_span_open_unless_an_end_token_follows(void **state) {
    (void)state;
    test_rig rig = chat_open(THINKS);
    chat_prompt(rig.sampler, "What is <think>?<|im_end|>");
    assert_int_equal(sampler_open_span(rig.sampler), SAMPLER_SPAN_ANSWER);
    chat_prompt(rig.sampler, "<think>\n");
    say(rig.sampler, " hm</think> ok");
    assert_string_equal(safe_spans(rig.sampler), "reasoning: hm|answer: ok|");
    assert_ok(sampler_rewind(rig.sampler, 5, &error));
    assert_int_equal(sampler_open_span(rig.sampler), SAMPLER_SPAN_ANSWER);
    rig_close(&rig);
}

static void a_stop_string_counts_from_the_byte_where_a_thought_ends(void **state) {
    (void)state;
    test_rig rig = chat_open(THINKS "stop+=Q: stop+=.");
    say(rig.sampler, "<think>Q: hm.</think>Q: ok");
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_STOP_STRING);
    assert_string_equal(safe_text(rig.sampler), "<think>Q: hm.</think>");
    assert_string_equal(safe_spans(rig.sampler), "reasoning:Q: hm.|");
    rig_close(&rig);
    rig = chat_open(THINKS "stop+=Q: stop_in_reasoning=1");
    say(rig.sampler, "<think> hmQ: hm");
    assert_string_equal(safe_spans(rig.sampler), "reasoning: hm|");
    rig_close(&rig);
}

static void a_special_token_is_matched_and_is_not_text(void **state) {
    (void)state;
    test_rig rig = chat_open("stop+=\n<|im_start|>user");
    say(rig.sampler, "a<|im_start|>b\n<|im_start|>u");
    assert_string_equal(safe_text(rig.sampler), "ab");
    say(rig.sampler, "p\n<|im_start|>user");
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_STOP_STRING);
    assert_string_equal(safe_text(rig.sampler), "ab\nup");
    rig_close(&rig);
}

static void a_special_token_is_empty_to_a_snapshot(void **state) {
    (void)state;
    test_rig rig = rig_open_words("");
    const char *pieces[WORDS_SIZE];
    sampler_vocab_def def = words_def();
    memcpy(pieces, def.pieces, sizeof pieces);
    pieces[9] = "<|user|>";
    sampler_token special = 9;
    def.pieces = pieces;
    def.special_tokens = &special;
    def.special_token_count = 1;
    test_rig spelt = {NULL, NULL, NULL};
    size_t size = 0;
    uint8_t *snapshot = snapshot_of(rig.sampler, &size);
    assert_ok(sampler_vocab_create(&def, &spelt.vocab, &error));
    assert_ok(sampler_restore(spelt.vocab, snapshot, size, &spelt.chain, &spelt.sampler, &error));
    rig_close(&spelt);

    free(snapshot);
    rig_close(&rig);
}

static void of_two_tokens_that_are_spelt_alike_the_special_one_is_the_marker(void **state) {
    (void)state;
    const char *pieces[] = {"<think>", "</think>", "<think>", "a"};
    const sampler_token special[] = {0, 1};
    sampler_vocab_def def = sampler_vocab_def_init(COUNT_OF(pieces));
    def.pieces = pieces;
    def.piece_count = COUNT_OF(pieces);
    def.special_tokens = special;
    def.special_token_count = COUNT_OF(special);
    test_rig rig = rig_open_def(&def, "spans=auto");
    feed_output(rig.sampler, "2 0 3 1");
    assert_string_equal(safe_spans(rig.sampler), "answer:<think>|reasoning:a|");
    rig_close(&rig);
}

static void a_setting_that_lacks_its_markers_warns_by_its_own_name(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"thinking_token_budget=9", "thinking_token_budget"},
        {"reasoning_soft_budget=9", "reasoning_soft_budget"},
        {"answer_tokens=9", "answer_tokens"},
        {"in_reasoning.top_k=1", "in_reasoning"},
        {"in_tool_call.top_k=1", "in_tool_call"},
        {"spans=auto", "spans"},
        {"reasoning_end=a", "reasoning_end"},
        {"reasoning_start=a reasoning_end=z reasoning_budget=1", "reasoning_budget"},
        {"hide_loops=1", "hide_loops"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_rig rig = rig_open_words(cases[i][0]);
        assert_int_equal(sampler_chain_warning_count(rig.chain), 1);
        assert_non_null(strstr(sampler_chain_warning(rig.chain, 0), cases[i][1]));
        rig_close(&rig);
    }
}

static void a_span_has_its_own_settings_while_it_is_open(void **state) {
    (void)state;
    test_rig rig = chat_open("no_repeat_ngram_size=1 in_tool_call.no_repeat_ngram_size=0");
    say(rig.sampler, "a<tool_call>");
    assert_true(is_allowed(rig.sampler, "a"));
    say(rig.sampler, "b</tool_call>");
    assert_false(is_allowed(rig.sampler, "a") || is_allowed(rig.sampler, "b"));
    assert_ok(sampler_rewind(rig.sampler, 1, &error));
    assert_true(is_allowed(rig.sampler, "b"));
    rig_close(&rig);
}

static void without_markers_all_is_one_answer(void **state) {
    (void)state;
    test_rig rig = chat_open("");
    say(rig.sampler, "<think> hm");
    assert_false(sampler_chain_has_markers(rig.chain));
    assert_string_equal(safe_spans(rig.sampler), "answer:<think> hm|");
    assert_int_equal(sampler_span_tokens(rig.sampler, SAMPLER_SPAN_ANSWER), 2);
    char text[4];
    assert_int_equal(sampler_read_span(rig.sampler, 0, 7, text, sizeof text), 3);
    assert_int_equal(sampler_read_span(rig.sampler, 0, SIZE_MAX, text, sizeof text), 0);
    assert_int_equal(sampler_read_span(rig.sampler, 1, 0, text, sizeof text), 0);
    assert_int_equal(sampler_span_count(NULL), 0);
    assert_null(sampler_span_name((sampler_span)3));
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_text_is_whole_and_its_spans_have_no_markers),
        cmocka_unit_test(a_partial_marker_is_held_until_it_is_settled),
        cmocka_unit_test(the_prompt_leaves_a_span_open_unless_an_end_token_follows),
        cmocka_unit_test(a_stop_string_counts_from_the_byte_where_a_thought_ends),
        cmocka_unit_test(a_special_token_is_matched_and_is_not_text),
        cmocka_unit_test(a_special_token_is_empty_to_a_snapshot),
        cmocka_unit_test(of_two_tokens_that_are_spelt_alike_the_special_one_is_the_marker),
        cmocka_unit_test(a_setting_that_lacks_its_markers_warns_by_its_own_name),
        cmocka_unit_test(a_span_has_its_own_settings_while_it_is_open),
        cmocka_unit_test(without_markers_all_is_one_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
