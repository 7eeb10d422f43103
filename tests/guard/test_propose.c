/* sampler_propose: what it drafts, and what it never does. */
#include "guard/chat.h"
#include "support/likeness.h"

#include <stdio.h>

#define DRAFTS "draft_cost=0.01 "
#define PASSAGE " The cat sat on the mat ok Quercus bird"

/* The draft's text. Proposing must leave the sampler as it was. */
static const char *proposed(const test_rig *rig, double cost, size_t capacity) {
    static char text[CHAT_TEXT];
    sampler_token tokens[32];
    size_t count = 0;
    sampler_state *before = NULL;
    assert_ok(sampler_clone(rig->sampler, &before, &error));
    assert_ok(sampler_propose(rig->sampler, cost, tokens, capacity, &count, &error));
    assert_alike(rig->sampler, before, CHAT_SIZE);
    sampler_destroy(before);
    text[0] = '\0';
    for (size_t at = 0, used = 0; at < count; at++) {
        size_t length = 0;
        const char *piece = sampler_vocab_piece(rig->vocab, tokens[at], &length);
        used += (size_t)snprintf(text + used, sizeof text - used, "%.*s", (int)length, piece);
    }
    return text;
}

static test_rig open_copying(const char *recipe) {
    test_rig rig = chat_open(recipe);
    chat_prompt(rig.sampler, PASSAGE "<|im_end|>" PASSAGE "<|im_end|>\n");
    say(rig.sampler, " The cat sat");
    return rig;
}

static void a_copy_is_drafted_up_to_the_first_token_that_cannot_come(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", " on the mat ok Quercus bird"},
        {"repetition_penalty=2 dry_multiplier=1", " on the mat ok Quercus bird"},
        {"max_tokens=6", " on the"},
        {"logit_bias+=271:-inf", " on the"},
        {"bad_words_ids+=[271,265]", " on the mat"},
        {"no_repeat_ngram_size=6", " on the"},
        {"allowed_token_ids=[269]", " on"},
        {"stop_token_ids=[270]", " on"},
        {"banned_strings+=querCUS", " on the mat ok Querc"},
        {"banned_strings+=querCUS host_rewinds=1", " on the mat ok Querc"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char recipe[200];
        (void)snprintf(recipe, sizeof recipe, DRAFTS "%s", cases[i][0]);
        test_rig rig = open_copying(recipe);
        assert_string_equal(proposed(&rig, -1, 32), cases[i][1]);
        rig_close(&rig);
    }
}

static void the_capacity_and_a_measured_cost_shorten_it(void **state) {
    (void)state;
    test_rig rig = open_copying(DRAFTS);
    assert_string_equal(proposed(&rig, -1, 2), " on the");
    assert_string_equal(proposed(&rig, 2, 32), "");
    assert_ok(sampler_cut_output(rig.sampler, &error));
    assert_string_equal(proposed(&rig, -1, 32), "");
    rig_close(&rig);
}

static void forced_tokens_are_drafted_and_a_guess_stops_where_they_begin(void **state) {
    (void)state;
    test_rig rig = chat_open(DRAFTS THINKS "reasoning_budget=5 reasoning_budget_message=Enough.");
    chat_prompt(rig.sampler, PASSAGE PASSAGE "<think>");
    say(rig.sampler, " The cat sat");
    assert_string_equal(proposed(&rig, -1, 32), " on the");
    say(rig.sampler, " on the");
    assert_string_equal(proposed(&rig, -1, 3), "Enough.</think>");
    rig_close(&rig);
}

static void an_escape_s_loop_is_not_drafted(void **state) {
    (void)state;
    test_rig rig = chat_open(DRAFTS "max_pattern_size=9 min_count=4 loop_action=escape");
    say_until_loop(rig.sampler, " cat sat. The");
    assert_string_equal(proposed(&rig, -1, 32), "");
    say(rig.sampler, " cat sat.");
    assert_string_equal(proposed(&rig, -1, 32), "");
    rig_close(&rig);
}

static void drafts_that_are_off_give_nothing_and_refuse_a_cost(void **state) {
    (void)state;
    test_rig rig = open_copying("");
    assert_string_equal(proposed(&rig, -1, 32), "");
    sampler_token token = 0;
    size_t count = 0;
    assert_refused(sampler_propose(rig.sampler, 0.1, &token, 1, &count, &error),
                   SAMPLER_ERROR_SETTING, "draft_cost");
    assert_refused(sampler_propose(rig.sampler, (double)NAN, &token, 1, &count, &error),
                   SAMPLER_ERROR_ARGUMENT, "draft_cost");
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_is_drafted_up_to_the_first_token_that_cannot_come),
        cmocka_unit_test(the_capacity_and_a_measured_cost_shorten_it),
        cmocka_unit_test(forced_tokens_are_drafted_and_a_guess_stops_where_they_begin),
        cmocka_unit_test(an_escape_s_loop_is_not_drafted),
        cmocka_unit_test(drafts_that_are_off_give_nothing_and_refuse_a_cost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
