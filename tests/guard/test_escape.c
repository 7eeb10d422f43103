/* `loop_action: escape`, against a model whose logits have collapsed onto a loop. */
#include "support/ledger.h"
#include "support/likeness.h"
#include "support/random.h"
#include "support/rig.h"

enum { SIZE = 2000, END = SIZE - 1 };

#define ESCAPING "max_pattern_size=8 min_count=4 loop_action=escape "
#define GREEDY ESCAPING "temperature=0 "

static test_rig open_with_end(const char *recipe, const sampler_allocator *allocator) {
    static const sampler_token end = END;
    sampler_vocab_def def = sampler_vocab_def_init(SIZE);
    def.end_tokens = &end;
    def.end_token_count = 1;
    def.allocator = allocator;
    return rig_open_def(&def, recipe);
}

/* It goes round 0, 1, 2 with all its mass. Its second choice is 10, from which it counts upward. */
static sampler_row model_row(const sampler_state *sampler) {
    static float logits[SIZE];
    const size_t length = sampler_history_length(sampler);
    const sampler_token last = length > 0 ? sampler_history(sampler)[length - 1] : 2;
    for (size_t id = 0; id < SIZE; id++) {
        logits[id] = id == 10 ? 100.0F : id == 20 ? 50.0F : 0;
    }
    logits[last < 3 ? (last + 1) % 3 : (last + 1) % SIZE] = 1e30F;
    return sampler_row_f32(logits, SIZE);
}

static sampler_token step(sampler_state *sampler, const uint32_t *mask) {
    sampler_row row = model_row(sampler);
    row.mask = mask;
    row.mask_words = mask != NULL ? 1 : 0;
    const sampler_token token = draw(sampler, &row);
    assert_ok(sampler_accept(sampler, token, &error));
    return token;
}

static void run_to_escape(sampler_state *sampler, size_t count) {
    for (size_t steps = 0; sampler_escape_count(sampler) < count; steps++) {
        require(steps < 1000, "escape %zu never came", count);
        step(sampler, NULL);
    }
}

static void nothing_changes_until_a_loop_is_confirmed(void **state) {
    (void)state;
    const float logits[] = {2, 1.5F, 0, -1};
    const sampler_row row = sampler_row_f32(logits, 4);
    for (uint64_t seed = 0; seed < 20; seed++) {
        test_rig rigs[] = {rig_open(4, "top_p=0.95"), rig_open(4, ESCAPING "top_p=0.95")};
        assert_ok(sampler_reseed(rigs[0].sampler, seed, &error));
        assert_ok(sampler_reseed(rigs[1].sampler, seed, &error));
        while (sampler_escape_count(rigs[1].sampler) == 0) {
            float probabilities[2][4];
            const sampler_token token = draw_with(rigs[0].sampler, &row, probabilities[0], 4);
            assert_int_equal(draw_with(rigs[1].sampler, &row, probabilities[1], 4), token);
            assert_memory_equal(probabilities[0], probabilities[1], sizeof probabilities[0]);
            assert_ok(sampler_accept(rigs[0].sampler, token, &error));
            assert_ok(sampler_accept(rigs[1].sampler, token, &error));
        }
        rig_close(&rigs[0]);
        rig_close(&rigs[1]);
    }
}

static void a_collapsed_row_is_left_and_new_text_is_not_touched(void **state) {
    (void)state;
    test_rig rig = open_with_end(GREEDY, NULL);
    run_to_escape(rig.sampler, 1);
    const sampler_loop *escape = sampler_escape_at(rig.sampler, 0);
    assert_true(escape->period == 3 && escape->found_at == 12 && escape->resumed_at == 12);
    assert_null(sampler_escape_at(rig.sampler, 1));
    assert_int_equal(sampler_loop_report(rig.sampler)->found_at, 12);
    for (sampler_token wanted = 10; wanted < SIZE; wanted++) {
        assert_int_equal(step(rig.sampler, NULL), wanted);
    }
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_END_TOKEN);
    assert_int_equal(sampler_escape_count(rig.sampler), 1);
    rig_close(&rig);
}

static void the_bans_lift_once_the_output_is_new(void **state) {
    (void)state;
    test_rig rig = open_with_end(GREEDY, NULL);
    run_to_escape(rig.sampler, 1);
    for (size_t steps = 0; steps < 1000; steps++) {
        step(rig.sampler, NULL);
    }
    feed_output(rig.sampler, "0 1 2");
    assert_int_equal(step(rig.sampler, NULL), 0);
    rig_close(&rig);
}

static void rewinding_a_loop_keeps_one_copy_and_each_way_that_failed(void **state) {
    (void)state;
    test_rig rig = open_with_end(GREEDY, NULL);
    assert_int_equal(rewind_loop(rig.sampler), 0);
    run_to_escape(rig.sampler, 1);
    assert_int_equal(rewind_loop(rig.sampler), 9);
    assert_int_equal(rewind_loop(rig.sampler), 0);
    assert_int_equal(sampler_escape_at(rig.sampler, 0)->resumed_at, 3);
    assert_ptr_equal(sampler_loop_report(rig.sampler), sampler_escape_at(rig.sampler, 0));
    assert_int_equal(step(rig.sampler, NULL), 10);

    assert_ok(sampler_rewind(rig.sampler, 1, &error));
    feed_output(rig.sampler, "0 1 2 0 1 2 0 1 2");
    assert_int_equal(rewind_loop(rig.sampler), 9);
    assert_int_equal(sampler_escape_count(rig.sampler), 2);
    assert_ok(sampler_rewind(rig.sampler, 1, &error));
    assert_int_equal(sampler_escape_count(rig.sampler), 0);
    assert_int_equal(step(rig.sampler, NULL), 2);
    assert_int_equal(step(rig.sampler, NULL), 0);
    rig_close(&rig);
}

static void a_token_banned_by_the_mask_or_a_bias_is_never_the_way_out(void **state) {
    (void)state;
    test_rig rig = open_with_end(GREEDY "logit_bias+=10:-inf", NULL);
    run_to_escape(rig.sampler, 1);
    assert_int_equal(step(rig.sampler, NULL), 20);
    assert_ok(sampler_rewind(rig.sampler, 1, &error));
    const uint32_t mask = 1U << 0 | 1U << 7 | 1U << 10;
    assert_int_equal(step(rig.sampler, &mask), 7);
    rig_close(&rig);
}

static void it_stops_when_the_grammar_leaves_only_the_loop(void **state) {
    (void)state;
    static const char *const recipes[] = {GREEDY "max_escapes=2",
                                          "loop_action=escape max_escapes=2"};
    for (size_t variant = 0; variant < 4; variant++) {
        test_rig rig = open_with_end(recipes[variant % 2], NULL);
        for (size_t steps = 0; sampler_finish_reason(rig.sampler) == SAMPLER_FINISH_NONE; steps++) {
            assert_true(steps < 2000);
            const uint32_t mask = 1U << sampler_output_length(rig.sampler) % 3;
            step(rig.sampler, &mask);
            if (variant >= 2) {
                rewind_loop(rig.sampler);
            }
        }
        assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_LOOP);
        assert_int_equal(sampler_escape_count(rig.sampler), 2);
        assert_int_equal(sampler_loop_report(rig.sampler)->keep, 3);
        rig_close(&rig);
    }
}

static void each_turn_has_its_own_escapes_and_none_allocates(void **state) {
    (void)state;
    memory_ledger ledger;
    ledger_init(&ledger);
    test_rig rig = open_with_end(GREEDY "max_escapes=1", &ledger.allocator);
    assert_ok(sampler_reserve(rig.sampler, 100, &error));
    for (size_t turn = 0; turn < 3; turn++) {
        feed_prompt(rig.sampler, "2");
        assert_int_equal(sampler_escape_count(rig.sampler), 0);
        const size_t calls = ledger.calls;
        run_to_escape(rig.sampler, 1);
        assert_int_equal(rewind_loop(rig.sampler), 9);
        assert_int_equal(step(rig.sampler, NULL), 10);
        assert_int_equal(ledger.calls, calls);
    }
    assert_ok(sampler_rewind(rig.sampler, 6, &error));
    assert_int_equal(step(rig.sampler, NULL), 10);
    assert_ok(sampler_reset(rig.sampler, 1, &error));
    assert_int_equal(sampler_escape_count(rig.sampler), 0);
    rig_close(&rig);
}

static void a_chain_that_does_not_escape_bans_nothing(void **state) {
    (void)state;
    test_rig rig = open_with_end(GREEDY, NULL);
    sampler_chain *plain = chain_from(rig.vocab, "temperature=0");
    run_to_escape(rig.sampler, 1);
    assert_ok(sampler_set_chain(rig.sampler, plain, &error));
    assert_int_equal(step(rig.sampler, NULL), 0);
    assert_ok(sampler_set_chain(rig.sampler, rig.chain, &error));
    assert_int_equal(step(rig.sampler, NULL), 10);
    sampler_chain_destroy(plain);
    rig_close(&rig);
}

static void speculation_ends_where_an_escape_begins(void **state) {
    (void)state;
    test_rig rig = open_with_end("max_consecutive_tokens=3 loop_action=escape temperature=0", NULL);
    const sampler_row row = model_row(rig.sampler);
    const sampler_row rows[] = {row, row, row, row, row, row};
    const sampler_token drafted[5] = {0};
    const sampler_draft draft = sampler_draft_init(drafted, 5, rows);
    sampler_token tokens[6];
    size_t count = 0;
    assert_ok(sampler_speculate(rig.sampler, &draft, tokens, &count, &error));
    assert_int_equal(count, 3);
    assert_int_equal(rewind_loop(rig.sampler), 2);
    assert_ok(sampler_speculate(rig.sampler, &draft, tokens, &count, &error));
    assert_true(count == 1 && tokens[0] == 10);
    rig_close(&rig);
}

static void escape_brings_auto_unless_detection_was_turned_off(void **state) {
    (void)state;
    test_rig rig = open_with_end("loop_action=escape temperature=0", NULL);
    run_to_escape(rig.sampler, 1);
    assert_int_equal(sampler_escape_at(rig.sampler, 0)->rule, SAMPLER_LOOP_AUTO);
    assert_int_equal(sampler_chain_warning_count(rig.chain), 0);
    rig_close(&rig);
    rig = open_with_end("loop_action=escape loop_detection=off", NULL);
    assert_non_null(strstr(sampler_chain_warning(rig.chain, 0), "no effect"));
    rig_close(&rig);
}

static void check_detour_and_copies(const test_rig *rig, chooser *random) {
    sampler_state *clone = NULL;
    sampler_state *restored = NULL;
    sampler_chain *chain = NULL;
    size_t size = 0;
    uint8_t *snapshot = snapshot_of(rig->sampler, &size);
    assert_ok(sampler_clone(rig->sampler, &clone, &error));
    assert_ok(sampler_restore(rig->vocab, snapshot, size, &chain, &restored, &error));
    size_t detour = 0;
    for (; detour < 9 && !sampler_finish_reason(rig->sampler); detour++) {
        assert_ok(sampler_accept(rig->sampler, (sampler_token)choose_below(random, 2), &error));
    }
    assert_ok(sampler_rewind(rig->sampler, detour, &error));
    assert_alike(rig->sampler, clone, WORDS_SIZE);
    assert_alike(rig->sampler, restored, WORDS_SIZE);
    sampler_destroy(clone);
    sampler_destroy(restored);
    sampler_chain_destroy(chain);
    free(snapshot);
}

static void escapes_are_exact_under_rewind_clone_and_snapshot(void **state) {
    (void)state;
    size_t rewound = 0;
    for (size_t seed = 0; seed < 2 + scaled(20); seed++) {
        chooser random = chooser_init(seed);
        test_rig rig = rig_open_words("max_pattern_size=3 min_count=3 loop_action=escape");
        for (size_t steps = 0; steps < 100; steps++) {
            if (sampler_finish_reason(rig.sampler) || choose_one_in(&random, 40)) {
                feed_prompt(rig.sampler, "3");
            }
            assert_ok(sampler_accept(rig.sampler, (sampler_token)choose_below(&random, 2), &error));
            rewound += choose_one_in(&random, 2) ? rewind_loop(rig.sampler) : 0;
            check_detour_and_copies(&rig, &random);
        }
        rig_close(&rig);
    }
    assert_true(rewound > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_changes_until_a_loop_is_confirmed),
        cmocka_unit_test(a_collapsed_row_is_left_and_new_text_is_not_touched),
        cmocka_unit_test(the_bans_lift_once_the_output_is_new),
        cmocka_unit_test(rewinding_a_loop_keeps_one_copy_and_each_way_that_failed),
        cmocka_unit_test(a_token_banned_by_the_mask_or_a_bias_is_never_the_way_out),
        cmocka_unit_test(it_stops_when_the_grammar_leaves_only_the_loop),
        cmocka_unit_test(each_turn_has_its_own_escapes_and_none_allocates),
        cmocka_unit_test(a_chain_that_does_not_escape_bans_nothing),
        cmocka_unit_test(speculation_ends_where_an_escape_begins),
        cmocka_unit_test(escape_brings_auto_unless_detection_was_turned_off),
        cmocka_unit_test(escapes_are_exact_under_rewind_clone_and_snapshot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
