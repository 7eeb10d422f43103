/* A host that applies the list of edits gets the chain's own distribution. */
#include "guard/chat.h"
#include "support/ledger.h"
#include "support/likeness.h"
#include "support/random.h"
#include "support/rows.h"

static const sampler_edits *edits_of(sampler_state *sampler) {
    const sampler_edits *edits = NULL;
    assert_ok(sampler_get_edits(sampler, &edits, &error));
    return edits;
}

static void apply_as_a_host(const sampler_edits *edits, const float *logits, float *edited) {
    for (size_t id = 0; id < CHAT_SIZE; id++) {
        edited[id] = edits->mode == SAMPLER_EDIT_LISTED ? logits[id] : -INFINITY;
    }
    for (size_t i = 0; i < edits->count; i++) {
        const float sum = logits[edits->ids[i]] + edits->before[i];
        const float scaled_sum = sum > 0 ? sum / edits->repetition[i] : sum * edits->repetition[i];
        edited[edits->ids[i]] =
            edits->mode == SAMPLER_EDIT_FORCE ? 0 : scaled_sum + edits->after[i];
    }
}

static void check_against_the_chain(sampler_state *sampler, sampler_state *softmax, uint64_t seed) {
    float logits[CHAT_SIZE], edited[CHAT_SIZE], wanted[CHAT_SIZE], got[CHAT_SIZE];
    fill_row(logits, CHAT_SIZE, ROW_UNIFORM, seed);
    apply_as_a_host(edits_of(sampler), logits, edited);
    const sampler_row rows[] = {sampler_row_f32(logits, CHAT_SIZE),
                                sampler_row_f32(edited, CHAT_SIZE)};
    draw_with(sampler, &rows[0], wanted, CHAT_SIZE);
    draw_with(softmax, &rows[1], got, CHAT_SIZE);
    for (size_t id = 0; id < CHAT_SIZE; id++) {
        assert_near(got[id], wanted[id], 1e-5 * (double)wanted[id] + 1e-30);
    }
}

static void edited_rows_have_the_chains_distribution(void **state) {
    (void)state;
    static const char *const recipes[] = {
        "repetition_penalty=1.3 frequency_penalty=0.2 presence_penalty=-0.4 penalty_window=-1 "
        "penalty_exempt=[98] logit_bias+=97:-3 logit_bias+=99:-inf dry_multiplier=0.8",
        "order=dry,penalties dry_multiplier=1 dry_allowed_length=1 repetition_penalty=0.7 "
        "presence_penalty=1 presence_window=3",
        "order=penalties,penalties repetition_penalty=1.2 no_repeat_ngram_size=2 "
        "bad_words_ids+=[97,98] min_tokens=9 logit_bias+=256:5",
        "allowed_token_ids=[97,98,99,100,101,256] repetition_penalty=2 max_tokens=30 "
        "forced_eos_token_id=256",
        "max_pattern_size=4 min_count=3 loop_action=escape max_escapes=99 frequency_penalty=0.1",
        "reasoning_budget=6 reasoning_budget_message=Enough. in_reasoning.presence_penalty=2",
        "logit_bias+=5:inf logit_bias+=6:inf logit_bias+=7:9"};
    static const sampler_token common[] = {'a', 'b', 'c', 258};
    for (size_t seed = 0; seed < COUNT_OF(recipes) + scaled(35); seed++) {
        chooser random = chooser_init(seed);
        test_rig softmax = chat_open("");
        test_rig rig = chat_open(recipes[seed % COUNT_OF(recipes)]);
        chat_prompt(rig.sampler, "a quick brown fox jumps over the lazy dog, THE QUICK BROWN FOX "
                                 "JUMPS OVER A LAZY DOG 0123456789 times!?");
        for (size_t steps = 0; steps < 40 && !sampler_finish_reason(rig.sampler); steps++) {
            check_against_the_chain(rig.sampler, softmax.sampler, steps);
            assert_ok(
                sampler_accept(rig.sampler, common[choose_below(&random, 2 + seed % 3)], &error));
        }
        rig_close(&rig);
        rig_close(&softmax);
    }
}

static void filters_are_left_out_and_an_escapes_ban_is_finite(void **state) {
    (void)state;
    test_rig rig = chat_open(
        "top_k=1 temperature=0.5 max_consecutive_tokens=3 loop_action=escape ignore_eos=1");
    assert_int_equal(edits_of(rig.sampler)->count, 0);
    say(rig.sampler, "aaa");
    const sampler_edits *edits = edits_of(rig.sampler);
    assert_true(edits->count == 1 && edits->ids[0] == 'a' && edits->before[0] == -10000 &&
                edits->after[0] == 0);
    rig_close(&rig);
}

static void what_a_list_cannot_hold_is_refused(void **state) {
    (void)state;
    test_rig rig =
        chat_open("order=penalties,penalties repetition_penalty=2 presence_penalty=1 max_tokens=2");
    const sampler_edits *edits = NULL;
    say(rig.sampler, "a");
    assert_refused(sampler_get_edits(rig.sampler, &edits, &error), SAMPLER_ERROR_SETTING,
                   "two repetition penalties");
    say(rig.sampler, "a");
    assert_refused(sampler_get_edits(rig.sampler, &edits, &error), SAMPLER_ERROR_FINISHED,
                   "length");
    rig_close(&rig);
}

static void a_failed_allocation_changes_nothing_and_a_second_list_needs_none(void **state) {
    (void)state;
    memory_ledger ledger;
    ledger_init(&ledger);
    test_rig rig = chat_open_with(NULL, "presence_penalty=1 penalty_window=-1", &ledger.allocator);
    for (sampler_token token = 0; token < 200; token++) {
        assert_ok(sampler_accept(rig.sampler, token, &error));
    }
    const sampler_edits *edits = NULL;
    size_t failures = 0;
    for (; edits == NULL; failures++) {
        ledger.failing_call = ledger.calls + 1 + failures % 4;
        const sampler_status status = sampler_get_edits(rig.sampler, &edits, NULL);
        assert_int_equal(status, edits != NULL ? SAMPLER_OK : SAMPLER_ERROR_MEMORY);
    }
    const size_t calls = ledger.calls;
    assert_true(failures > 4 && edits_of(rig.sampler)->count == 200 && ledger.calls == calls);
    rig_close(&rig);
    assert_int_equal(ledger.live_bytes, 0);
}

static void syncing_equals_accepting_the_list_afresh(void **state) {
    (void)state;
    for (size_t seed = 0; seed < 2 + scaled(40); seed++) {
        chooser random = chooser_init(seed);
        test_rig rig = chat_open("frequency_penalty=0.3 max_consecutive_tokens=6 hide_loops=1");
        chat_prompt(rig.sampler, "Hi");
        sampler_token tokens[300];
        size_t length = 0;
        for (size_t round = 0; round < 20; round++) {
            length -= choose_below(&random, 1 + (length < 6 ? length : 6));
            const size_t known = sampler_output_length(rig.sampler);
            const size_t start = choose_below(&random, 1 + (known < length ? known : length));
            for (size_t left = choose_below(&random, 14); left > 0; left--) {
                tokens[length++] = 'a' + (sampler_token)choose_below(&random, 2);
            }
            assert_ok(sampler_sync(rig.sampler, start, tokens + start, length - start, &error));

            sampler_state *fresh = NULL;
            assert_ok(sampler_create(rig.chain, RIG_SEED, &fresh, &error));
            chat_prompt(fresh, "Hi");
            for (size_t at = 0; at < length && !sampler_finish_reason(fresh); at++) {
                assert_ok(sampler_accept(fresh, tokens[at], &error));
            }
            assert_alike(rig.sampler, fresh, CHAT_SIZE);
            sampler_destroy(fresh);
        }
        rig_close(&rig);
    }
}

static void a_bad_sync_changes_nothing(void **state) {
    (void)state;
    test_rig rig = chat_open("");
    say(rig.sampler, "abc");
    const sampler_token tokens[] = {'x', CHAT_SIZE};
    assert_refused(sampler_sync(rig.sampler, 0, tokens, 2, &error), SAMPLER_ERROR_TOKEN, "320");
    assert_refused(sampler_sync(rig.sampler, 4, tokens, 1, &error), SAMPLER_ERROR_ARGUMENT,
                   "index 4");
    assert_refused(sampler_sync(rig.sampler, 0, tokens, SIZE_MAX, &error), SAMPLER_ERROR_LIMIT,
                   "limit");
    assert_refused(sampler_sync(rig.sampler, 1, sampler_history(rig.sampler), 2, &error),
                   SAMPLER_ERROR_ARGUMENT, "own tokens");
    assert_string_equal(safe_text(rig.sampler), "abc");
    assert_ok(sampler_sync(rig.sampler, 1, NULL, 0, &error));
    assert_string_equal(safe_text(rig.sampler), "a");
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edited_rows_have_the_chains_distribution),
        cmocka_unit_test(filters_are_left_out_and_an_escapes_ban_is_finite),
        cmocka_unit_test(what_a_list_cannot_hold_is_refused),
        cmocka_unit_test(a_failed_allocation_changes_nothing_and_a_second_list_needs_none),
        cmocka_unit_test(syncing_equals_accepting_the_list_afresh),
        cmocka_unit_test(a_bad_sync_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
