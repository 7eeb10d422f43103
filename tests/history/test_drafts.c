/* The index behind sampler_propose: what it guesses, and that only the tokens decide that. */
#include "history/drafts.h"
#include "support/ledger.h"
#include "support/random.h"
#include "support/rig.h"

enum { VOCAB_SIZE = 1000, LONGEST = 600, DRAFT = 24 };

typedef struct drafter {
    memory_ledger ledger;
    sampler_token tokens[LONGEST];
    smp_history history;
    smp_drafts drafts;
    sampler_token draft[DRAFT];
} drafter;

static void drafter_open(drafter *self, const char *ids) {
    *self = (drafter){.history = {self->tokens, 0, 0}};
    ledger_init(&self->ledger);
    self->history.length = parse_ids(ids, self->tokens, LONGEST);
    assert_true(
        smp_drafts_reserve(&self->drafts, &self->ledger.allocator, &self->history, LONGEST));
}

static void drafter_close(drafter *self) {
    smp_drafts_release(&self->drafts, &self->ledger.allocator);
    assert_int_equal(self->ledger.live_blocks, 0);
}

static size_t propose(drafter *self, double cost, size_t forced, size_t capacity) {
    return smp_drafts_propose(&self->drafts, &self->history, VOCAB_SIZE, cost, self->draft, forced,
                              capacity);
}

static void assert_drafts(const char *history, const char *forced, double cost, size_t capacity,
                          const char *wanted) {
    drafter self;
    drafter_open(&self, history);
    sampler_token ids[DRAFT];
    const size_t count = parse_ids(wanted, ids, DRAFT);
    assert_int_equal(propose(&self, cost, parse_ids(forced, self.draft, DRAFT), capacity), count);
    assert_memory_equal(self.draft, ids, count * sizeof *ids);
    drafter_close(&self);
}

static void copy_is_continued_up_to_the_capacity(void **state) {
    (void)state;
    assert_drafts("1 2 3 4 5 6 7 8 9 10 1 2 3 4 5", "", 0.05, 3, "6 7 8");
    assert_drafts("1 2 3 4 5 6 7 8 9 10 1 2 3 4 5", "", 0.05, 0, "");
    assert_drafts("1 2 1 2 1 2 1 2", "", 0.05, 7, "1 2 1 2 1 2 1");
}

static void copy_is_continued_past_a_changed_token(void **state) {
    (void)state;
    assert_drafts("1 2 3 4 5 6 7 8 9 10 1 2 3 4 5 6 99", "", 0.05, 1, "8");
}

static void longer_match_outvotes_a_later_one(void **state) {
    (void)state;
    assert_drafts("1 2 3 4 50 9 4 60 1 2 3 4", "", 0.05, 1, "50");
}

static void nothing_is_guessed_without_a_match_even_for_free(void **state) {
    (void)state;
    assert_drafts("", "", 0, DRAFT, "");
    assert_drafts("7", "", 0, DRAFT, "");
    assert_drafts("1 2 3 4 5", "", 0, DRAFT, "");
}

static void weak_match_is_drafted_only_if_drafts_are_cheap(void **state) {
    (void)state;
    assert_drafts("1 2 3 4 5 2", "", 0.02, 1, "3");
    assert_drafts("1 2 3 4 5 2", "", 0.25, 1, "");
    assert_drafts("1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1", "", 1, DRAFT, "");
}

static void guesses_follow_the_forced_tokens(void **state) {
    (void)state;
    assert_drafts("1 2 3 4 5 6 7 8", "1 2 3 4", 0.05, 5, "1 2 3 4 5");
    assert_drafts("", "1 2", 0.05, DRAFT, "1 2");
}

static void draft_stops_before_an_id_past_the_vocabulary(void **state) {
    (void)state;
    assert_drafts("1 2 3 4 5 1000 6 1 2 3 4", "", 0, DRAFT, "5");
    assert_drafts("2147483647 2 3 2147483647 2", "", 0, DRAFT, "3");
}

static void append_noise_or_a_copy(drafter *self, chooser *random, size_t symbols) {
    smp_history *history = &self->history;
    const size_t distance = choose_one_in(random, 2) ? choose_below(random, history->length) : 0;
    for (size_t left = choose_below(random, 40); left > 0 && history->length < LONGEST; left--) {
        self->tokens[history->length] = distance > 0 ? self->tokens[history->length - distance]
                                                     : (sampler_token)choose_below(random, symbols);
        history->length++;
    }
}

static void draft_after_rewinds_is_that_of_a_new_and_tight_index(void **state) {
    (void)state;
    size_t drafted = 0;
    for (uint64_t seed = 0; seed < scaled(60); seed++) {
        chooser random = chooser_init(seed);
        const size_t symbols = (size_t)2 << choose_below(&random, 9);
        drafter self;
        drafter_open(&self, "");
        const size_t allocations = self.ledger.calls;
        for (size_t round = 0; round < 60; round++) {
            if (choose_one_in(&random, 3)) {
                self.history.length -=
                    choose_below(&random, self.history.length / 4 + 2) % (self.history.length + 1);
            } else {
                append_noise_or_a_copy(&self, &random, symbols);
            }
            smp_drafts_sync(&self.drafts, &self.history);
            const double cost = choose_between(&random, 0, 0.5);
            const size_t count = propose(&self, cost, 0, DRAFT);
            drafted += count;

            memory_ledger ledger;
            ledger_init(&ledger);
            smp_drafts fresh = {0};
            sampler_token wanted[DRAFT];
            assert_true(
                smp_drafts_reserve(&fresh, &ledger.allocator, &self.history, self.history.length));
            assert_true(ledger.live_bytes <= 24 * self.history.length);
            assert_int_equal(
                smp_drafts_propose(&fresh, &self.history, VOCAB_SIZE, cost, wanted, 0, DRAFT),
                count);
            assert_memory_equal(self.draft, wanted, count * sizeof *wanted);
            smp_drafts_release(&fresh, &ledger.allocator);
        }
        assert_int_equal(self.ledger.calls, allocations);
        drafter_close(&self);
    }
    assert_true(drafted > 0);
}

static void drafts_on_noise_cost_little(void **state) {
    (void)state;
    const double cost = 0.25;
    for (size_t symbols = 2; symbols < 200; symbols += 1 + symbols / 2) {
        chooser random = chooser_init(symbols);
        drafter self;
        drafter_open(&self, "");
        for (size_t at = 0; at < LONGEST; at++) {
            self.tokens[at] = (sampler_token)choose_below(&random, symbols);
        }
        double spent = 0;
        while (self.history.length < LONGEST - DRAFT) {
            const size_t count = propose(&self, cost, 0, DRAFT);
            spent += 1 + cost * (double)count;
            for (size_t at = 0; at < count && self.draft[at] == self.tokens[self.history.length];
                 at++) {
                self.history.length++;
            }
            self.history.length++;
            smp_drafts_sync(&self.drafts, &self.history);
        }
        const double gain = (double)self.history.length / spent;
        require(gain >= 0.97, "%d symbols give %.3f tokens for each pass", (int)symbols, gain);
        drafter_close(&self);
    }
}

static void failed_growth_keeps_the_index(void **state) {
    (void)state;
    for (size_t failing = 1; failing <= 3; failing++) {
        drafter self;
        drafter_open(&self, "1 2 3 4 5 1 2 3 4");
        self.ledger.failing_call = self.ledger.calls + failing;
        assert_false(
            smp_drafts_reserve(&self.drafts, &self.ledger.allocator, &self.history, LONGEST + 1));
        assert_int_equal(propose(&self, 0.05, 0, 1), 1);
        assert_int_equal(self.draft[0], 5);
        drafter_close(&self);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copy_is_continued_up_to_the_capacity),
        cmocka_unit_test(copy_is_continued_past_a_changed_token),
        cmocka_unit_test(longer_match_outvotes_a_later_one),
        cmocka_unit_test(nothing_is_guessed_without_a_match_even_for_free),
        cmocka_unit_test(weak_match_is_drafted_only_if_drafts_are_cheap),
        cmocka_unit_test(guesses_follow_the_forced_tokens),
        cmocka_unit_test(draft_stops_before_an_id_past_the_vocabulary),
        cmocka_unit_test(draft_after_rewinds_is_that_of_a_new_and_tight_index),
        cmocka_unit_test(drafts_on_noise_cost_little),
        cmocka_unit_test(failed_growth_keeps_the_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
