/* Speculation changes how many rows a call takes, and nothing about what comes out. */
#include "support/chi_squared.h"
#include "support/likeness.h"
#include "support/rig.h"
#include "support/rows.h"

enum { MOST_DRAFTED = 5 };

/* A model whose row depends on the token before. */
static sampler_row model_row(float *logits, size_t size, sampler_token before) {
    fill_row(logits, size, size > 100 ? ROW_MEDIUM : ROW_UNIFORM, (uint64_t)before);
    return sampler_row_f32(logits, size);
}

static sampler_token last_token(const sampler_state *sampler) {
    return sampler_history(sampler)[sampler_history_length(sampler) - 1];
}

static void speculate_toward(sampler_state *sampler, const sampler_state *plain, chooser *random) {
    const size_t start = sampler_history_length(sampler);
    const size_t count = choose_below(random, MOST_DRAFTED + 1);
    float logits[MOST_DRAFTED + 1][WORDS_SIZE];
    sampler_row rows[MOST_DRAFTED + 1] = {model_row(logits[0], WORDS_SIZE, last_token(sampler))};
    sampler_token drafted[MOST_DRAFTED] = {0};
    size_t right = 0;
    for (size_t i = 0; i < count; i++) {
        const bool known = start + i < sampler_history_length(plain);
        drafted[i] = known && !choose_one_in(random, 4)
                         ? sampler_history(plain)[start + i]
                         : (sampler_token)choose_below(random, WORDS_SIZE);
        right += right == i && known && drafted[i] == sampler_history(plain)[start + i];
        rows[i + 1] = model_row(logits[i + 1], WORDS_SIZE, drafted[i]);
    }
    const sampler_draft draft = sampler_draft_init(drafted, count, rows);
    sampler_token accepted[MOST_DRAFTED + 1];
    size_t taken = 0;
    assert_ok(sampler_speculate(sampler, &draft, accepted, &taken, &error));
    const size_t left = sampler_history_length(plain) - start;
    assert_int_equal(taken, right + 1 < left ? right + 1 : left);
    assert_memory_equal(accepted, sampler_history(plain) + start, taken * sizeof *accepted);
}

static void without_probabilities_it_is_plain_decoding_token_for_token(void **state) {
    (void)state;
    const char *const recipes[] = {
        "max_tokens=40 ignore_eos=1 repetition_penalty=1.5 dry_multiplier=1 top_p=0.9",
        "max_tokens=40 xtc_probability=0.5 stop+=ab min_tokens=9",
        "max_tokens=40 ignore_eos=1 mirostat=2 mirostat_tau=2 mirostat_eta=0.5",
        "max_tokens=40 min_tokens=30 adaptive_target=0.3",
        ("max_tokens=40 ignore_eos=1 reasoning_start=b reasoning_end=dd reasoning_budget=6 "
         "in_reasoning.top_k=2 max_consecutive_tokens=3 hide_loops=1"),
        "max_tokens=40 temperature=0 max_pattern_size=9 min_count=3"};
    for (size_t seed = 0; seed < scaled(300); seed++) {
        chooser random = chooser_init(seed);
        test_rig rig = rig_open_words(recipes[seed % COUNT_OF(recipes)]);
        assert_ok(sampler_reseed(rig.sampler, seed, &error));
        feed_prompt(rig.sampler, "0 1");
        sampler_state *plain = NULL;
        assert_ok(sampler_clone(rig.sampler, &plain, &error));
        while (!sampler_finish_reason(plain)) {
            float logits[WORDS_SIZE];
            const sampler_row row = model_row(logits, WORDS_SIZE, last_token(plain));
            assert_ok(sampler_accept(plain, draw(plain, &row), &error));
        }
        while (!sampler_finish_reason(rig.sampler)) {
            speculate_toward(rig.sampler, plain, &random);
        }
        assert_alike(rig.sampler, plain, WORDS_SIZE);
        sampler_destroy(plain);
        rig_close(&rig);
    }
}

/* Two tokens are drafted from `q` each time, and the first two that come out are counted. */
typedef struct experiment {
    test_rig rig;
    size_t size;
    float *logits, *q, *p;
    size_t counts[36];
    double expected[36];
    size_t first_accepted;
} experiment;

static sampler_token draw_from(const float *q, size_t size, chooser *random) {
    double left = choose_between(random, 0, 1);
    size_t last_possible = 0;
    for (size_t id = 0; id < size && left >= 0; id++) {
        last_possible = q[id] > 0 ? id : last_possible;
        left -= q[id];
    }
    return (sampler_token)last_possible;
}

/* Also returns the chance that a drafted token is accepted. */
static double expect_pairs(experiment *x, const sampler_row *row) {
    float *second = must_allocate(x->size, sizeof *second);
    double overlap = 0;
    draw_with(x->rig.sampler, row, x->p, x->size);
    for (size_t first = 0; first < x->size; first++) {
        overlap += fminf(x->p[first], x->q[first]);
        assert_ok(sampler_accept(x->rig.sampler, (sampler_token)first, &error));
        draw_with(x->rig.sampler, row, second, x->size);
        for (size_t id = 0; id < x->size; id++) {
            x->expected[first % 6 * 6 + id % 6] += (double)x->p[first] * second[id];
        }
        assert_ok(sampler_rewind(x->rig.sampler, 1, &error));
    }
    free(second);
    return overlap;
}

static void count_pair(experiment *x, const sampler_row *row, uint64_t seed) {
    chooser random = chooser_init(seed);
    sampler_token drafted[2];
    drafted[0] = draw_from(x->q, x->size, &random);
    drafted[1] = draw_from(x->q, x->size, &random);
    const sampler_row rows[3] = {*row, *row, *row};
    const float *const probabilities[2] = {x->q, x->q};
    sampler_draft draft = sampler_draft_init(drafted, 2, rows);
    draft.probabilities = probabilities;
    sampler_token tokens[3];
    size_t count = 0;
    assert_ok(sampler_reset(x->rig.sampler, seed, &error));
    assert_ok(sampler_speculate(x->rig.sampler, &draft, tokens, &count, &error));
    x->first_accepted += count > 1;
    tokens[1] = count > 1 ? tokens[1] : draw(x->rig.sampler, row);
    x->counts[tokens[0] % 6 * 6 + tokens[1] % 6]++;
}

static void assert_distribution_unchanged(const char *recipe, size_t size, size_t trials) {
    experiment x = {.rig = rig_open(size, recipe), .size = size};
    x.logits = must_allocate(3 * size, sizeof(float));
    x.q = x.logits + size;
    x.p = x.q + size;
    test_rig drafter = rig_open(size, "temperature=2 logit_bias+=1:-inf");
    sampler_row row = model_row(x.logits, size, 5);
    draw_with(drafter.sampler, &row, x.q, size);
    row = model_row(x.logits, size, 3);
    const double overlap = expect_pairs(&x, &row);
    for (size_t seed = 0; seed < trials; seed++) {
        count_pair(&x, &row, seed);
    }
    assert_counts_follow(x.counts, x.expected, COUNT_OF(x.counts));
    const size_t verdicts[2] = {x.first_accepted, trials - x.first_accepted};
    const double chances[2] = {overlap, 1 - overlap};
    assert_counts_follow(verdicts, chances, 2);
    free(x.logits);
    rig_close(&drafter);
    rig_close(&x.rig);
}

static void with_probabilities_the_targets_distribution_is_unchanged(void **state) {
    (void)state;
    assert_distribution_unchanged("temperature=2", 6, scaled(40000));
    assert_distribution_unchanged("presence_penalty=1 top_k=4 temperature=3", 6, scaled(40000));
    assert_distribution_unchanged("temperature=1.5", 1200, scaled(8000));
}

static void draft_from_the_targets_own_distribution_is_always_accepted(void **state) {
    (void)state;
    const float logits[4] = {0};
    const float q[4] = {0.25F, 0.25F, 0.25F, 0.25F};
    const float *const probabilities[1] = {q};
    const sampler_row rows[2] = {sampler_row_f32(logits, 4), sampler_row_f32(logits, 4)};
    test_rig rig = rig_open(4, "");
    for (sampler_token i = 0; i < 100; i++) {
        const sampler_token drafted = i % 4;
        sampler_draft draft = sampler_draft_init(&drafted, 1, rows);
        draft.probabilities = probabilities;
        sampler_token tokens[2];
        size_t count = 0;
        assert_ok(sampler_speculate(rig.sampler, &draft, tokens, &count, &error));
        assert_true(count == 2 && tokens[0] == drafted);
    }
    rig_close(&rig);
}

/* Token 0 is drafted at twice its probability, and the residual is 1 : 3 on tokens 2 and 3. */
static void rejection_draws_from_the_residual_however_thin_it_is(void **state) {
    (void)state;
    const float logits[4] = {logf(0.02F), logf(0.38F), logf(0.3F), logf(0.3F)};
    const float q[4] = {0.04F, 0.38F, 0.295F, 0.285F};
    const float *const probabilities[1] = {q};
    const sampler_row rows[2] = {sampler_row_f32(logits, 4), sampler_row_f32(logits, 4)};
    const sampler_token drafted = 0;
    const sampler_draft draft = {sizeof draft, &drafted, 1, rows, probabilities};
    test_rig rig = rig_open(4, "");
    size_t counts[4] = {0};
    for (size_t i = 0; i < scaled(6000); i++) {
        sampler_token tokens[2];
        size_t count = 0;
        assert_ok(sampler_speculate(rig.sampler, &draft, tokens, &count, &error));
        counts[tokens[0]]++;
    }
    const double expected[4] = {0.5, 0, 0.125, 0.375};
    assert_counts_follow(counts, expected, 4);
    rig_close(&rig);
}

static void rows_of_a_later_release_are_read_at_their_own_size(void **state) {
    (void)state;
    const float logits[2][3] = {{0, 50, 0}, {0, 0, 50}};
    struct {
        sampler_row row;
        size_t later_field;
    } rows[2] = {{sampler_row_f32(logits[0], 3), 0}, {sampler_row_f32(logits[1], 3), 0}};
    rows[0].row.struct_size = rows[1].row.struct_size = sizeof rows[0];
    const sampler_token drafted = 1;
    const sampler_draft draft = sampler_draft_init(&drafted, 1, &rows[0].row);
    test_rig rig = rig_open(3, "");
    sampler_token tokens[2];
    size_t count = 0;
    assert_ok(sampler_speculate(rig.sampler, &draft, tokens, &count, &error));
    assert_true(count == 2 && tokens[1] == 2);
    rig_close(&rig);
}

static void failure_midway_takes_back_what_was_accepted(void **state) {
    (void)state;
    const float good[4] = {0, 50, 0, 0};
    const float bad[4] = {0, 0, NAN, 0};
    const sampler_row rows[3] = {sampler_row_f32(good, 4), sampler_row_f32(good, 4),
                                 sampler_row_f32(bad, 4)};
    sampler_token drafted[2] = {1, 1};
    sampler_draft draft = sampler_draft_init(drafted, 2, rows);
    test_rig rig = rig_open(4, "presence_penalty=1 adaptive_target=0.6 adaptive_decay=0.5");
    test_rig twin = rig_open(4, "presence_penalty=1 adaptive_target=0.6 adaptive_decay=0.5");
    const sampler_token pending = draw(rig.sampler, &rows[0]); /* still to be learned from */
    draw(twin.sampler, &rows[0]);
    sampler_token tokens[3];
    size_t count = 0;
    const float q[4] = {0, 1e-6F, 1, 0};
    const float not_q[4] = {0, NAN, 0, 0};
    const float *probabilities[2] = {q, q};
    draft.probabilities = probabilities;
    assert_refused(sampler_speculate(rig.sampler, &draft, tokens, &count, &error),
                   SAMPLER_ERROR_NAN, "2");
    probabilities[1] = not_q;
    assert_int_not_equal(sampler_speculate(rig.sampler, &draft, tokens, &count, NULL), SAMPLER_OK);
    probabilities[1] = NULL;
    assert_refused(sampler_speculate(rig.sampler, &draft, tokens, &count, &error),
                   SAMPLER_ERROR_ARGUMENT, "null");
    draft.probabilities = NULL;
    drafted[1] = 4;
    assert_refused(sampler_speculate(rig.sampler, &draft, tokens, &count, &error),
                   SAMPLER_ERROR_TOKEN, "4");
    assert_ok(sampler_accept(rig.sampler, pending, &error));
    assert_ok(sampler_accept(twin.sampler, pending, &error));
    assert_alike(rig.sampler, twin.sampler, 4);
    rig_close(&rig);
    rig_close(&twin);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_probabilities_it_is_plain_decoding_token_for_token),
        cmocka_unit_test(with_probabilities_the_targets_distribution_is_unchanged),
        cmocka_unit_test(draft_from_the_targets_own_distribution_is_always_accepted),
        cmocka_unit_test(rejection_draws_from_the_residual_however_thin_it_is),
        cmocka_unit_test(rows_of_a_later_release_are_read_at_their_own_size),
        cmocka_unit_test(failure_midway_takes_back_what_was_accepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
