#include "stages/trial/trial.h"

#include "stages/trial/verdict.h"

enum { MOST_TABLES = 5, MOST_HISTORY = 4096 };

typedef struct trial {
    scenario scenario;
    chooser *random;
    size_t tables;
    sampler_chain *chains[MOST_TABLES];
    sampler_state *samplers[MOST_TABLES];

    /* By the history's length, so that a rewind is only a change of length. */
    int32_t history[MOST_HISTORY];
    size_t output_lengths[MOST_HISTORY + 1];
    double learned[MOST_HISTORY + 1];
} trial;

static void set_length(trial *t, size_t length) {
    t->scenario.sequence.length = length;
    t->scenario.sequence.output_length = t->output_lengths[length];
    t->scenario.sequence.learned = t->learned[length];
}

static void append(trial *t, sampler_token token, bool is_prompt, double learned) {
    const size_t length = t->scenario.sequence.length;
    require(length < MOST_HISTORY, "the trial has too many steps");
    t->history[length] = token;
    t->output_lengths[length + 1] = is_prompt ? 0 : t->output_lengths[length] + 1;
    t->learned[length + 1] = learned;
    set_length(t, length + 1);
    for (size_t i = 0; i < t->tables; i++) {
        assert_ok(is_prompt ? sampler_accept_prompt(t->samplers[i], &token, 1, &error)
                            : sampler_accept(t->samplers[i], token, &error));
    }
}

/* Fresh tokens, mixed with copies of earlier stretches that may overlap themselves. */
static void append_run(trial *t, size_t count, bool is_prompt) {
    const size_t odds_of_change = choose_one_in(t->random, 3) ? 100 : 5;
    size_t distance = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t length = t->scenario.sequence.length;
        if (distance == 0 || choose_one_in(t->random, odds_of_change)) {
            const size_t reach = choose_one_in(t->random, 2) && length > 3 ? 3 : length;
            distance = choose_one_in(t->random, 2) ? choose_below(t->random, reach + 1) : 0;
        }
        append(t,
               distance ? t->history[length - distance] : scenario_token(&t->scenario, t->random),
               is_prompt, t->learned[length]);
    }
}

static void hand_over(trial *t, size_t table, bool by_snapshot) {
    sampler_state *old = t->samplers[table];
    sampler_chain *old_chain = NULL;
    if (by_snapshot) {
        size_t size = 0;
        uint8_t *bytes = snapshot_of(old, &size);
        old_chain = t->chains[table];
        assert_ok(sampler_restore(t->scenario.vocab, bytes, size, &t->chains[table],
                                  &t->samplers[table], &error));
        free(bytes);
    } else {
        assert_ok(sampler_clone(old, &t->samplers[table], &error));
    }
    sampler_destroy(old);
    sampler_chain_destroy(old_chain);
}

static void make_random_call(trial *t) {
    const size_t length = t->scenario.sequence.length;
    const size_t call = choose_below(t->random, 12);
    if (call < 2 && length > 0) {
        const size_t count = 1 + choose_below(t->random, call == 0 && length > 3 ? 3 : length);
        for (size_t i = 0; i < t->tables; i++) {
            assert_ok(sampler_rewind(t->samplers[i], count, &error));
        }
        set_length(t, length - count);
    } else if (call == 2 || call == 3) {
        hand_over(t, choose_below(t->random, 60) % t->tables, call == 3);
    } else if (call == 4 || call == 5) {
        append_run(t, 1 + choose_below(t->random, 20), call == 4);
    }
}

static void observe(const trial *t, size_t table, const sampler_row *row, size_t listed,
                    bool counts_stages, outcome *got) {
    memset(got, 0, sizeof *got);
    sampler_details details = sampler_details_init();
    details.probability_count = t->scenario.sequence.vocab_size;
    details.probabilities = got->probabilities =
        must_allocate(details.probability_count, sizeof(float));
    memset(got->probabilities, 0xFF, details.probability_count * sizeof(float));
    details.kept = counts_stages ? got->kept : NULL;
    details.kept_count = counts_stages ? MOST_STAGES : 0;
    got->raw.report = sampler_logprobs_init(listed, got->raw.ids, got->raw.logprobs);
    got->final.report = sampler_logprobs_init(listed, got->final.ids, got->final.logprobs);
    details.raw_logprobs = &got->raw.report;
    details.final_logprobs = &got->final.report;
    got->status = sampler_sample_details(t->samplers[table], row, &details, &got->token, NULL);
}

static bool same_bits(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) == 0;
}

/* Neither the kernel table nor what is asked for may change a bit of the answer. */
static const char *disagreement(const trial *t, size_t table, const sampler_row *row,
                                const outcome *first) {
    sampler_token token = -1;
    if (sampler_sample(t->samplers[table], row, &token, NULL) != first->status) {
        return "a plain draw gives another status";
    }
    if (first->status != SAMPLER_OK) {
        return NULL;
    }
    outcome got;
    observe(t, table, row, first->final.report.top_capacity, false, &got);
    const bool same = same_bits(got.probabilities, first->probabilities,
                                t->scenario.sequence.vocab_size * sizeof(float)) &&
                      same_bits(&got.raw, &first->raw, offsetof(listing, report)) &&
                      same_bits(&got.final, &first->final, offsetof(listing, report));
    free(got.probabilities);
    if (token != first->token || got.token != first->token) {
        return "another call draws another token";
    }
    return same ? NULL : "another call gives other bits";
}

static void report(const trial *t, const random_row *row, size_t table, const char *complaint) {
    const ref_sequence *sequence = &t->scenario.sequence;
    print_error("on %s: %s\nrow: %s\n", sampler_chain_isa(t->chains[table]), complaint,
                row->description);
    scenario_print(&t->scenario);
    print_error("history of %d, output of %d, ending", (int)sequence->length,
                (int)sequence->output_length);
    for (size_t i = sequence->length > 24 ? sequence->length - 24 : 0; i < sequence->length; i++) {
        print_error(" %d", (int)t->history[i]);
    }
    print_error("\n");
}

static void accept_after_draw(trial *t, const ref_candidate *drawn) {
    const scenario *s = &t->scenario;
    const bool finishes = ref_contains(&s->sequence.end_tokens, drawn->id) ||
                          ref_contains(&s->sequence.stop_token_ids, drawn->id);
    const sampler_token token =
        finishes || choose_one_in(t->random, 4) ? scenario_token(s, t->random) : drawn->id;
    double learned = s->sequence.learned;
    if (token == drawn->id && s->stage_count > 0) {
        const size_t last = s->stage_count - 1;
        learned = ref_learn(s->kinds[last], &s->stages[last]->values, learned, drawn);
    }
    append(t, token, false, learned);
}

/* False once the two have parted ways. */
static bool step(trial *t, trial_tally *tally) {
    const scenario *s = &t->scenario;
    random_row row = random_row_create(t->random, s->sequence.vocab_size, s->nan_is_banned);
    const size_t listed = choose_below(t->random, choose_one_in(t->random, 3) ? MOST_LISTED : 21);
    outcome got;
    observe(t, 0, &row.row, listed, true, &got);
    const verdict v = judge(s, &row, &got);
    const bool agrees = v.complaint[0] == '\0';
    const char *complaint = agrees || v.close_call ? NULL : v.complaint;
    size_t table = 0;
    for (size_t i = 0; i < t->tables && complaint == NULL; i++) {
        table = i;
        complaint = disagreement(t, table, &row.row, &got);
    }
    if (complaint) {
        report(t, &row, table, complaint);
        tally->failed++;
    } else {
        ++*(agrees ? &tally->agreed : &tally->skipped);
    }
    if (agrees && got.status == SAMPLER_OK) {
        accept_after_draw(t, &v.drawn);
    }
    free(got.probabilities);
    random_row_destroy(&row);
    return agrees && !complaint;
}

static bool has_expected_stages(const scenario *s, const sampler_chain *chain) {
    bool same = sampler_chain_stage_count(chain) == s->stage_count;
    for (size_t i = 0; same && i < s->stage_count; i++) {
        same = strcmp(sampler_chain_stage_name(chain, i), stage_name(s->kinds[i])) == 0;
    }
    if (!same) {
        char text[900];
        sampler_chain_explain(chain, text, sizeof text);
        scenario_print(s);
        print_error("but the library built:\n%s\n", text);
    }
    return same;
}

static void begin(trial *t, size_t vocab_size) {
    static const char *const isas[MOST_TABLES] = {"scalar", "avx2", "avx512", "neon", "wasm"};
    scenario *s = &t->scenario;
    scenario_create(s, t->random, vocab_size);
    const uint64_t seed = choose_below(t->random, 1000000);
    for (size_t i = 0; i < MOST_TABLES; i++) {
        t->chains[t->tables] = scenario_chain(s, isas[i]);
        if (t->chains[t->tables]) {
            assert_ok(sampler_create(t->chains[t->tables], seed, &t->samplers[t->tables], &error));
            t->tables++;
        }
    }
    require(t->tables > 0, "not even the scalar table runs");
    if (s->stage_count > 0) {
        const size_t last = s->stage_count - 1;
        t->learned[0] = ref_learning_start(s->kinds[last], &s->stages[last]->values);
    }
    s->sequence.history = t->history;
    set_length(t, 0);
    append_run(t, choose_below(t->random, choose_one_in(t->random, 8) ? 1500 : 30), true);
    append_run(t, choose_below(t->random, choose_one_in(t->random, 8) ? 300 : 12), false);
}

void run_trial(chooser *random, size_t vocab_size, size_t steps, trial_tally *tally) {
    trial *t = must_allocate(1, sizeof *t);
    t->random = random;
    begin(t, vocab_size);
    if (has_expected_stages(&t->scenario, t->chains[0])) {
        for (size_t i = 0; i < steps && step(t, tally); i++) {
            make_random_call(t);
        }
    } else {
        tally->failed++;
    }
    for (size_t i = 0; i < t->tables; i++) {
        sampler_destroy(t->samplers[i]);
        sampler_chain_destroy(t->chains[i]);
    }
    scenario_destroy(&t->scenario);
    free(t);
}
