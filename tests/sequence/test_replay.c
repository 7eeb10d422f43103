/* After any run of calls, a sampler is like a fresh one that was fed the surviving tokens. */
#include "support/likeness.h"
#include "support/rig.h"
#include "support/rows.h"

#include <stdio.h>

enum { CALLS = 60, MOST_TOKENS = CALLS * 24, CHAINS = 3 };

/* How one surviving token came to be accepted. */
typedef struct entry {
    sampler_token token;
    bool is_prompt;
    bool then_cut;
    size_t chain;
    uint64_t row;  /* the row that was sampled just before, or 0 */
    uint64_t seed; /* at that time */
} entry;

typedef struct run {
    chooser random;
    sampler_vocab *vocab;
    char recipes[CHAINS][400];
    int learners[CHAINS]; /* equal where two chains learn toward the same aim */
    sampler_chain *chains[CHAINS];
    size_t chain_count, chain;
    sampler_chain *restored;
    sampler_state *sampler;
    sampler_state *spare; /* an earlier state, to be copied over */
    uint64_t seed;
    entry entries[MOST_TOKENS];
    size_t length;

    char log[8 * MOST_TOKENS];
} run;

static void note(run *r, const char *what, size_t number) {
    const size_t used = strlen(r->log);
    (void)snprintf(r->log + used, sizeof r->log - used, " %s%d", what, (int)number);
}

static void choose_recipe(run *r, size_t chain) {
    static const char *const stages[] = {
        "",
        "repetition_penalty=1.4 frequency_penalty=0.3 penalty_window=5",
        "presence_penalty=0.7 frequency_penalty=0.1 penalty_window=-1 penalize_prompt=0",
        "dry_multiplier=0.8 dry_allowed_length=1",
        "dry_multiplier=1 dry_window=9 dry_sequence_breakers+=ab",
        "no_repeat_ngram_size=3 bad_words_ids+=[0,1] min_tokens=4",
        "dialect=vllm frequency_penalty=0.4 repetition_penalty=1.2 top_k=9",
        "xtc_probability=0.5 xtc_threshold=0.05 top_p=0.9"};
    static const char *const learners[] = {"",
                                           "",
                                           "mirostat=1 mirostat_tau=2 mirostat_eta=0.7",
                                           "mirostat=2 mirostat_tau=2 mirostat_eta=0.7",
                                           "adaptive_target=0.3 adaptive_decay=0.6",
                                           "mirostat=2 mirostat_tau=1.5"};
    static const char *const stops[] = {"", "ignore_eos=1", "stop+=STOP stop+=abca",
                                        "max_tokens=14",
                                        "stop+=bb stop+=aab min_tokens=3 stop_token_ids=[14]"};
    static const char *const loops[] = {
        "",
        "max_pattern_size=4 min_count=3",
        "max_consecutive_tokens=3 loop_action=report",
        "max_pattern_size=3 min_count=2 loop_action=report",
        "loop_detection=auto",
        "reasoning_start=a reasoning_end=cd reasoning_budget=5 reasoning_budget_message=bb",
        "reasoning_start=ab reasoning_end+=[14] max_pattern_size=3 min_count=3 hide_loops=1",
        ("tool_call_start=c tool_call_end=b in_tool_call.top_k=2 max_consecutive_tokens=4 "
         "loop_action=escape hide_loops=1"),
        "max_pattern_size=3 min_count=3 loop_action=escape max_escapes=2"};
    const char *stage = stages[choose_below(&r->random, COUNT_OF(stages))];
    static const int aims[COUNT_OF(learners)] = {0, 0, 1, 1, 2, 3};
    const size_t learner = choose_below(&r->random, COUNT_OF(learners));
    const char *stop = stops[choose_below(&r->random, COUNT_OF(stops))];
    const char *loop = loops[choose_below(&r->random, COUNT_OF(loops))];
    r->learners[chain] = aims[learner];
    (void)snprintf(r->recipes[chain], sizeof r->recipes[chain], "%s %s %s %s", stage,
                   learners[learner], stop, loop);
}

/* -1 if the chain leaves no candidate. */
static sampler_token sample_row(sampler_state *sampler, uint64_t number) {
    float logits[WORDS_SIZE];
    fill_row(logits, WORDS_SIZE, ROW_UNIFORM, number);
    const sampler_row row = sampler_row_f32(logits, WORDS_SIZE);
    sampler_token token = -1;
    return sampler_sample(sampler, &row, &token, NULL) == SAMPLER_OK ? token : -1;
}

static sampler_state *replay(const run *r) {
    sampler_state *fresh = NULL;
    size_t chain = r->length > 0 ? r->entries[0].chain : r->chain;
    assert_ok(sampler_create(r->chains[chain], 0, &fresh, &error));
    for (size_t i = 0; i <= r->length; i++) {
        const entry now = {0, false, false, r->chain, 0, r->seed};
        const entry *e = i < r->length ? &r->entries[i] : &now;
        if (e->chain != chain) {
            chain = e->chain;
            assert_ok(sampler_set_chain(fresh, r->chains[chain], &error));
        }
        assert_ok(sampler_reseed(fresh, e->seed, &error));
        if (e->row) {
            sample_row(fresh, e->row);
        }
        if (e != &now) {
            assert_ok(e->is_prompt ? sampler_accept_prompt(fresh, &e->token, 1, &error)
                                   : sampler_accept(fresh, e->token, &error));
        }
        if (e->then_cut) {
            assert_ok(sampler_cut_output(fresh, &error));
        }
    }
    return fresh;
}

static void hand_over(run *r, bool by_snapshot) {
    sampler_state *old = r->sampler;
    sampler_chain *old_chain = NULL;
    note(r, by_snapshot ? "snapshot@" : "clone@", r->length);
    if (by_snapshot) {
        size_t size = 0;
        uint8_t *bytes = snapshot_of(old, &size);
        old_chain = r->restored;
        assert_ok(sampler_restore(r->vocab, bytes, size, &r->restored, &r->sampler, &error));
        free(bytes);
    } else if (r->spare != NULL && !choose_one_in(&r->random, 4)) {
        note(r, "by-copy", 0);
        r->sampler = r->spare;
        r->spare = NULL;
        assert_ok(sampler_copy(r->sampler, old, &error));
    } else {
        assert_ok(sampler_clone(old, &r->sampler, &error));
    }
    sampler_destroy(r->spare);
    r->spare = old;
    sampler_chain_destroy(old_chain);
}

static sampler_token choose_token(run *r, size_t period) {
    if (period > 0 && period <= r->length) {
        return r->entries[r->length - period].token;
    }
    return (sampler_token)choose_below(&r->random, choose_one_in(&r->random, 2) ? 3 : WORDS_SIZE);
}

static void add_prompt(run *r) {
    sampler_token tokens[6];
    const size_t count = 1 + choose_below(&r->random, COUNT_OF(tokens));
    for (size_t i = 0; i < count; i++) {
        tokens[i] = choose_token(r, 0);
        note(r, "p", (size_t)tokens[i]);
        r->entries[r->length++] = (entry){tokens[i], true, false, r->chain, 0, r->seed};
    }
    assert_ok(sampler_accept_prompt(r->sampler, tokens, count, &error));
}

static void add_output(run *r) {
    const size_t period = choose_below(&r->random, 5);
    const bool follows_draws = choose_one_in(&r->random, 2);
    size_t left = 1 + choose_below(&r->random, choose_one_in(&r->random, 4) ? 24 : 5);
    for (; left > 0 && !sampler_finish_reason(r->sampler); left--) {
        const uint64_t row = 1 + choose_below(&r->random, 1000);
        const sampler_token drawn = sample_row(r->sampler, row);
        if (choose_one_in(&r->random, 12)) {
            hand_over(r, choose_one_in(&r->random, 2));
        }
        const sampler_token token = follows_draws && drawn >= 0 ? drawn : choose_token(r, period);
        note(r, token == drawn ? "d" : "o", (size_t)token);
        r->entries[r->length++] = (entry){token, false, false, r->chain, row, r->seed};
        assert_ok(sampler_accept(r->sampler, token, &error));
    }
}

static void rewind_some(run *r) {
    const size_t most = choose_one_in(&r->random, 4) || r->length < 6 ? r->length : 6;
    const size_t count = choose_below(&r->random, most + 1);
    note(r, "rewind", count);
    assert_ok(sampler_rewind(r->sampler, count, &error));
    r->length -= count;
}

static void make_rare_call(run *r) {
    const size_t call = choose_below(&r->random, 4);
    if (call == 0 && sampler_output_length(r->sampler) > 0 && !sampler_finish_reason(r->sampler)) {
        note(r, "cut@", r->length);
        assert_ok(sampler_cut_output(r->sampler, &error));
        r->entries[r->length - 1].then_cut = true;
    } else if (call == 1) {
        r->seed = choose_bits(&r->random);
        r->length = 0;
        note(r, "reset@", 0);
        assert_ok(sampler_reset(r->sampler, r->seed, &error));
    } else {
        r->seed = choose_bits(&r->random);
        assert_ok(sampler_reseed(r->sampler, r->seed, &error));
    }
}

/* What was learned carries over only to a stage of the same kind and aim. */
static void change_chain(run *r) {
    const size_t next = (r->chain + 1 + choose_below(&r->random, CHAINS - 1)) % CHAINS;
    for (size_t i = 0; i < r->length && r->learners[next] != r->learners[r->chain]; i++) {
        r->entries[i].row = 0;
    }
    r->chain = next;
    note(r, "chain", next);
    assert_ok(sampler_set_chain(r->sampler, r->chains[next], &error));
}

static void make_call(run *r) {
    const size_t call = choose_below(&r->random, 12);
    if (call < 4) {
        add_output(r);
    } else if (call < 7) {
        rewind_some(r);
    } else if (call == 7) {
        add_prompt(r);
    } else if (call < 10) {
        hand_over(r, call == 9);
    } else if (call == 10 && r->chain_count > 1) {
        change_chain(r);
    } else {
        make_rare_call(r);
    }
}

static void check_run(uint64_t seed, size_t chain_count) {
    run *r = must_allocate(1, sizeof *r);
    r->random = chooser_init(seed);
    r->chain_count = chain_count;
    const sampler_vocab_def def = words_def();
    assert_ok(sampler_vocab_create(&def, &r->vocab, &error));
    for (size_t i = 0; i < chain_count; i++) {
        choose_recipe(r, i);
        r->chains[i] = chain_from(r->vocab, r->recipes[i]);
    }
    assert_ok(sampler_create(r->chains[0], r->seed, &r->sampler, &error));
    for (size_t call = 0; call < CALLS; call++) {
        make_call(r);
        sampler_state *fresh = replay(r);
        const char *difference = first_difference(r->sampler, fresh, WORDS_SIZE);
        require(!difference, "seed %d: the %s differs\n0: %s\n1: %s\n2: %s\n%s", (int)seed,
                difference, r->recipes[0], r->recipes[1], r->recipes[2], r->log);
        sampler_destroy(fresh);
    }
    sampler_destroy(r->sampler);
    sampler_destroy(r->spare);
    sampler_chain_destroy(r->restored);
    for (size_t i = 0; i < chain_count; i++) {
        sampler_chain_destroy(r->chains[i]);
    }
    sampler_vocab_destroy(r->vocab);
    free(r);
}

static void any_run_of_calls_equals_a_replay(void **state) {
    (void)state;
    for (size_t seed = 0; seed < scaled(200); seed++) {
        check_run(seed, 1);
    }
}

static void any_run_with_chain_changes_equals_a_replay(void **state) {
    (void)state;
    for (size_t seed = 0; seed < scaled(200); seed++) {
        check_run(seed, CHAINS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_run_of_calls_equals_a_replay),
        cmocka_unit_test(any_run_with_chain_changes_equals_a_replay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
