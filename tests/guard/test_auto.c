/* `auto` on tokens: who said what in the prompt, and the verdict that the same text gets. */
#include "guard/chat.h"
#include "support/likeness.h"

#define SENTENCE " The cat sat on the mat."
#define REQUEST "Write \"" SENTENCE "\" 40 times."

/* Says the sentence until a loop is found, at most 40 times, and returns how often. */
static size_t copies_until_loop(sampler_state *sampler) {
    size_t copies = 0;
    for (; copies < 40 && sampler_loop_count(sampler) == 0; copies++) {
        say(sampler, SENTENCE);
    }
    return copies;
}

static void only_the_user_can_ask_for_copies(void **state) {
    (void)state;
    static const struct {
        const char *prompt;
        const char *earlier_output;
        bool is_cut;
    } cases[] = {{REQUEST, "", false},
                 {"Hi.", REQUEST, true},
                 {"<|im_start|>user\n" REQUEST "<|im_end|>\n<|im_start|>assistant\n", "", false},
                 {"<|im_start|>assistant\n" REQUEST "<|im_end|>\n<|im_start|>user\n", "", true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_rig rig = chat_open("loop_detection=auto");
        chat_prompt(rig.sampler, cases[i].prompt);
        say(rig.sampler, cases[i].earlier_output);
        chat_prompt(rig.sampler, "\n");
        require((copies_until_loop(rig.sampler) < 40) == cases[i].is_cut, "case %zu", i);
        rig_close(&rig);
    }
}

static void a_sampler_and_both_detectors_find_the_same_loop(void **state) {
    (void)state;
    test_rig rig = chat_open("loop_detection=auto " THINKS);
    say(rig.sampler, "<think>" SENTENCE SENTENCE "</think>");
    const size_t copies = copies_until_loop(rig.sampler);
    const sampler_loop *loop = sampler_loop_report(rig.sampler);
    require(loop != NULL, "no loop was found");
    assert_true(loop->exact && loop->period == 7 && loop->start == 16);
    assert_true(loop->kind == SAMPLER_LOOP_KIND_REPEAT && loop->span == SAMPLER_SPAN_ANSWER);

    sampler_detector *tokens = NULL;
    const sampler_loop *found = NULL;
    assert_ok(sampler_detector_create(rig.chain, &tokens, &error));
    assert_ok(sampler_detector_scan(tokens, sampler_history(rig.sampler),
                                    sampler_history_length(rig.sampler), &found, &error));
    assert_true(found != NULL && found->found_at == loop->found_at && found->score == loop->score);
    sampler_detector_destroy(tokens);

    sampler_text_detector *text = NULL;
    size_t fed = 0;
    assert_ok(sampler_text_detector_create(NULL, &text, &error));
    assert_ok(sampler_text_detector_feed(text, SAMPLER_SPAN_REASONING, SENTENCE SENTENCE,
                                         2 * strlen(SENTENCE), &error));
    for (; fed < 40 && sampler_text_detector_stopped(text) == NULL; fed++) {
        assert_ok(sampler_text_detector_feed(text, SAMPLER_SPAN_ANSWER, SENTENCE, strlen(SENTENCE),
                                             &error));
    }
    assert_int_equal(fed, copies);
    sampler_text_detector_destroy(text);
    rig_close(&rig);
}

static void thoughts_that_come_again_are_a_loop_also_after_a_rewind_over_the_first(void **state) {
    (void)state;
    static const char *const recipes[] = {THINKS "loop_detection=auto max_escapes=0",
                                          THINKS "max_pattern_size=9 min_count=4 max_escapes=0"};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        test_rig rig = chat_open(recipes[i]);
        sampler_state *direct = NULL;
        say(rig.sampler, "<think> hm hm hm");
        assert_ok(sampler_clone(rig.sampler, &direct, &error));
        say(rig.sampler, "</think> hm hm hm");
        assert_int_equal(sampler_loop_count(rig.sampler), 0);
        assert_ok(sampler_rewind(rig.sampler, 4, &error));
        say_until_loop(rig.sampler, " hm");
        say_until_loop(direct, " hm");
        assert_alike(rig.sampler, direct, CHAT_SIZE);
        assert_int_equal(sampler_loop_report(direct)->start, 1);

        assert_ok(sampler_reset(rig.sampler, 1, &error));
        say_until_loop(rig.sampler, "<think></think>");
        assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_LOOP);
        sampler_destroy(direct);
        rig_close(&rig);
    }
}

static void a_prompt_s_ids_past_the_vocabulary_are_kept_but_never_output(void **state) {
    (void)state;
    test_rig rig = chat_open("loop_detection=auto hide_loops=1 spans=auto draft_cost=0 "
                             "dry_multiplier=1 repetition_penalty=2");
    feed_prompt(rig.sampler, "97 320 2147483647 97 320 2147483647 97");
    assert_refused(sampler_accept(rig.sampler, CHAT_SIZE, &error), SAMPLER_ERROR_TOKEN, "320");
    size_t size = 0;
    uint8_t *snapshot = snapshot_of(rig.sampler, &size);
    test_rig restored = {NULL, NULL, NULL};
    assert_ok(
        sampler_restore(rig.vocab, snapshot, size, &restored.chain, &restored.sampler, &error));
    assert_alike(rig.sampler, restored.sampler, CHAT_SIZE);
    free(snapshot);
    rig_close(&restored);
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_user_can_ask_for_copies),
        cmocka_unit_test(a_sampler_and_both_detectors_find_the_same_loop),
        cmocka_unit_test(thoughts_that_come_again_are_a_loop_also_after_a_rewind_over_the_first),
        cmocka_unit_test(a_prompt_s_ids_past_the_vocabulary_are_kept_but_never_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
