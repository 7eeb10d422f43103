/* Banned strings under `host_rewinds`, against a plain search of the text. */
#include "guard/chat.h"
#include "support/ledger.h"
#include "support/likeness.h"
#include "support/random.h"

#include <stdio.h>

#define REWINDS "host_rewinds=1 banned_strings+=cat-sat-on "

static void a_string_is_held_taken_back_and_banned_at_its_first_token(void **state) {
    (void)state;
    test_rig rig = chat_open(REWINDS);
    say(rig.sampler, " The cat-sat-o");
    assert_string_equal(safe_text(rig.sampler), " The");
    assert_true(is_allowed(rig.sampler, "n"));
    say(rig.sampler, "N");
    assert_string_equal(safe_text(rig.sampler), " The");
    assert_int_equal(rewind_loop(rig.sampler), 8);
    assert_false(is_allowed(rig.sampler, " cat"));
    say(rig.sampler, " mat");
    assert_true(is_allowed(rig.sampler, " cat"));
    say(rig.sampler, " cat-sa!");
    assert_string_equal(safe_text(rig.sampler), " The mat cat-sa!");
    assert_int_equal(sampler_loop_count(rig.sampler), 0);
    say(rig.sampler, " cat-sat-on");
    assert_ok(sampler_cut_output(rig.sampler, &error));
    assert_string_equal(safe_text(rig.sampler), " The mat cat-sa!");
    rig_close(&rig);
}

static void a_first_token_that_comes_anyway_moves_the_ban_on(void **state) {
    (void)state;
    test_rig rig = chat_open(REWINDS);
    say(rig.sampler, " cat-sat-on");
    assert_int_equal(rewind_loop(rig.sampler), 8);
    say(rig.sampler, " cat-sat-on");
    assert_int_equal(rewind_loop(rig.sampler), 7);
    assert_false(is_allowed(rig.sampler, "-"));
    assert_ok(sampler_reset(rig.sampler, 1, &error));
    assert_true(is_allowed(rig.sampler, " cat"));
    rig_close(&rig);
}

static void a_string_finishes_nothing_and_past_the_limit_its_last_token_is_banned(void **state) {
    (void)state;
    test_rig rig = chat_open(REWINDS "max_tokens=8");
    for (size_t count = 8; count >= 7; count--) {
        say(rig.sampler, " cat-sat-on");
        assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_NONE);
        assert_int_equal(rewind_loop(rig.sampler), count);
    }
    say(rig.sampler, "-sat-o");
    assert_false(is_allowed(rig.sampler, "n"));
    assert_string_equal(safe_text(rig.sampler), " cat-sat-o");
    rig_close(&rig);
}

static void only_a_thought_is_held_if_only_it_has_strings(void **state) {
    (void)state;
    test_rig rig = chat_open(THINKS "host_rewinds=1 in_reasoning.banned_strings+=ab");
    say(rig.sampler, "aba<think>a");
    assert_string_equal(safe_spans(rig.sampler), "answer:aba|");
    say(rig.sampler, "b");
    assert_int_equal(rewind_loop(rig.sampler), 2);
    rig_close(&rig);
}

static const char *const PIECES[] = {"a",  "b",   "c",  "A", "ab", "bc",
                                     "ca", "abc", "Bb", "",  "x",  "y"};
enum { SIZE = COUNT_OF(PIECES), MOST_TOKENS = 80, MOST_BYTES = 3 * MOST_TOKENS + 1, STRINGS = 3 };

/* A model that likes its last two tokens' favourites, so that it repeats itself. */
static sampler_row model_row(const sampler_token *tokens, size_t length, float logits[SIZE]) {
    chooser random = chooser_init(
        length < 2 ? length : (uint64_t)(tokens[length - 1] * SIZE + tokens[length - 2]));
    for (size_t id = 0; id < SIZE; id++) {
        logits[id] = id + 2 < SIZE ? (float)choose_below(&random, 9) : -4;
    }
    return sampler_row_f32(logits, SIZE);
}

/* One pass of the model, over a draft if there is one. Returns the draft's length. */
static size_t pass(sampler_state *sampler, size_t draft_capacity) {
    sampler_token tokens[MOST_TOKENS + 8];
    float logits[8][SIZE];
    sampler_row rows[8];
    const size_t length = sampler_history_length(sampler);
    size_t drafted = 0;
    size_t count = 0;
    memcpy(tokens, sampler_history(sampler), length * sizeof *tokens);
    assert_ok(sampler_propose(sampler, -1, tokens + length, draft_capacity, &drafted, &error));
    for (size_t at = 0; at <= drafted; at++) {
        rows[at] = model_row(tokens, length + at, logits[at]);
    }
    const sampler_draft draft = sampler_draft_init(tokens + length, drafted, rows);
    sampler_token accepted[8];
    assert_ok(sampler_speculate(sampler, &draft, accepted, &count, &error));
    return drafted;
}

typedef struct totals {
    size_t rewound;
    size_t drafted;
} totals;

static void generate(sampler_state *sampler, size_t draft_capacity, char *sent, totals *total) {
    while (!sampler_finish_reason(sampler)) {
        const sampler_step *step = NULL;
        total->drafted += pass(sampler, draft_capacity);
        assert_ok(sampler_take_text(sampler, &step, &error));
        for (size_t at = 0; at < step->delta_count; at++) {
            (void)snprintf(sent + strlen(sent), MOST_BYTES - strlen(sent), "%s",
                           step->deltas[at].text);
        }
        total->rewound += rewind_loop(sampler);
    }
    assert_string_equal(sent, safe_text(sampler));
}

static void no_string_is_ever_shown_and_drafts_change_nothing(void **state) {
    (void)state;
    totals total = {0, 0};
    for (size_t seed = 0; seed < scaled(400); seed++) {
        chooser random = chooser_init(seed);
        char strings[STRINGS][8] = {""};
        for (size_t index = 0; index < STRINGS; index++) {
            for (size_t at = 2 + choose_below(&random, 4); at-- > 0;) {
                strings[index][at] = "abc"[choose_below(&random, 3)];
            }
        }
        char recipe[200];
        (void)snprintf(recipe, sizeof recipe,
                       "host_rewinds=1 draft_cost=0.02 max_tokens=%d seed=%d banned_strings+=%s "
                       "banned_strings+=%s banned_strings+=%s",
                       MOST_TOKENS, (int)seed, strings[0], strings[1], strings[2]);
        memory_ledger ledger;
        ledger_init(&ledger);
        sampler_vocab_def def = sampler_vocab_def_init(SIZE);
        def.pieces = PIECES;
        def.piece_count = SIZE;
        def.allocator = &ledger.allocator;
        test_rig rig = rig_open_def(&def, recipe);
        sampler_state *drafting = NULL;
        assert_ok(sampler_reserve(rig.sampler, MOST_TOKENS, &error));
        assert_ok(sampler_clone(rig.sampler, &drafting, &error));
        const size_t calls = ledger.calls;
        char sent[2][MOST_BYTES] = {"", ""};
        generate(rig.sampler, 0, sent[0], &total);
        generate(drafting, 7, sent[1], &total);
        assert_alike(rig.sampler, drafting, SIZE);

        assert_ok(sampler_rewind(drafting, 1 + choose_below(&random, MOST_TOKENS), &error));
        assert_ok(sampler_reseed(drafting, seed + 1, &error));
        sent[1][sampler_text_length(drafting)] = '\0';
        generate(drafting, 3, sent[1], &total);
        assert_int_equal(ledger.calls, calls);
        for (size_t text = 0; text < 2; text++) {
            for (char *at = sent[text]; *at != '\0'; at++) {
                *at |= 0x20;
            }
            for (size_t index = 0; index < STRINGS; index++) {
                require(strstr(sent[text], strings[index]) == NULL, "%s\n%s", recipe, sent[text]);
            }
        }
        sampler_destroy(drafting);
        rig_close(&rig);
    }
    assert_true(total.rewound > 100 && total.drafted > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_string_is_held_taken_back_and_banned_at_its_first_token),
        cmocka_unit_test(a_first_token_that_comes_anyway_moves_the_ban_on),
        cmocka_unit_test(a_string_finishes_nothing_and_past_the_limit_its_last_token_is_banned),
        cmocka_unit_test(only_a_thought_is_held_if_only_it_has_strings),
        cmocka_unit_test(no_string_is_ever_shown_and_drafts_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
