/* The draw follows the final distribution, and each use of chance has a stream of its own. */
#include "support/chi_squared.h"
#include "support/rig.h"
#include "support/rows.h"

typedef enum sweep { OVER_SEEDS, OVER_POSITIONS } sweep;

static void advance(sampler_state *sampler, sweep over, size_t draws) {
    assert_ok(over == OVER_SEEDS ? sampler_reseed(sampler, draws, &error)
                                 : sampler_accept(sampler, 0, &error));
}

static size_t enough(size_t usual) {
    return scaled(usual) > 1000 ? scaled(usual) : 1000;
}

/* Besides each token, this tests the place within a block of 64, and the shares of head and tail.
 */
static void assert_draws_follow(const char *recipe, size_t size, row_shape shape, sweep over,
                                size_t draws) {
    enum { BLOCK = 64, OCTAVES = 40 };
    test_rig rig = rig_open(size, recipe);
    float *logits = must_allocate(size, sizeof *logits);
    float *final = must_allocate(size, sizeof *final);
    size_t *counts = must_allocate(size, sizeof *counts);
    double *p = must_allocate(size, sizeof *p);
    fill_row(logits, size, shape, 7);
    const sampler_row row = sampler_row_f32(logits, size);
    feed_prompt(rig.sampler, "1 2 3");
    draw_with(rig.sampler, &row, final, size);
    for (size_t i = 0; i < draws; i++) {
        advance(rig.sampler, over, i);
        counts[draw(rig.sampler, &row)]++;
    }
    size_t place_counts[BLOCK] = {0};
    double place_p[BLOCK] = {0};
    size_t octave_counts[OCTAVES] = {0};
    double octave_p[OCTAVES] = {0};
    for (size_t id = 0; id < size; id++) {
        p[id] = final[id];
        const size_t octave = (size_t)fmin(-log2(p[id]), OCTAVES - 1);
        place_counts[id % BLOCK] += counts[id];
        place_p[id % BLOCK] += p[id];
        octave_counts[octave] += counts[id];
        octave_p[octave] += p[id];
    }
    assert_counts_follow(counts, p, size);
    assert_counts_follow(place_counts, place_p, BLOCK);
    if (shape != ROW_CONSTANT) {
        assert_counts_follow(octave_counts, octave_p, OCTAVES);
    }
    free(logits);
    free(final);
    free(counts);
    free(p);
    rig_close(&rig);
}

static void small_vocabulary_follows_the_distribution(void **state) {
    (void)state;
    for (sweep over = OVER_SEEDS; over <= OVER_POSITIONS; over++) {
        assert_draws_follow("", 5, ROW_UNIFORM, over, enough(40000));
        assert_draws_follow("temperature=1.5", 64, ROW_MEDIUM, over, enough(40000));
        assert_draws_follow("top_p=0.9 logit_bias+=70:3", 200, ROW_UNIFORM, over, enough(20000));
    }
}

static void wide_distribution_gives_its_tail_a_fair_share(void **state) {
    (void)state;
    for (sweep over = OVER_SEEDS; over <= OVER_POSITIONS; over++) {
        assert_draws_follow("", 4099, ROW_FLAT, over, enough(10000));
        assert_draws_follow("", 1500, ROW_CONSTANT, over, enough(10000));
        assert_draws_follow("top_k=2000 logit_bias+=2500:9", 3000, ROW_ASCENDING, over,
                            enough(3000));
    }
}

static void large_vocabulary_follows_the_distribution(void **state) {
    (void)state;
    const size_t draws = scaled(1500) > 150 ? scaled(1500) : 150;
    assert_draws_follow("", 151936, ROW_FLAT, OVER_SEEDS, draws);
    assert_draws_follow("top_k=40 top_p=0.95 temperature=0.8", 151936, ROW_FLAT, OVER_POSITIONS,
                        draws);
}

/* Seed s at position n + 1 must not be seed s + 1 at position n, nor lean on its neighbours. */
static void neighbouring_seeds_and_positions_are_independent(void **state) {
    (void)state;
    const float logits[3] = {0};
    const sampler_row row = sampler_row_f32(logits, 3);
    test_rig rig = rig_open(3, "");
    size_t counts[81] = {0};
    double p[81];
    for (size_t i = 0; i < COUNT_OF(p); i++) {
        p[i] = 1.0 / 81;
    }
    for (size_t i = 0; i < enough(10000); i++) {
        size_t outcome = 0;
        for (size_t seed = 2 * i; seed < 2 * i + 2; seed++) {
            assert_ok(sampler_reset(rig.sampler, seed, &error));
            outcome = 3 * outcome + (size_t)draw(rig.sampler, &row);
            feed_output(rig.sampler, "0");
            outcome = 3 * outcome + (size_t)draw(rig.sampler, &row);
        }
        counts[outcome]++;
    }
    assert_counts_follow(counts, p, 81);
    rig_close(&rig);
}

/* Outcomes are (first coin, second coin, token). Token 0 goes on the first coin that fires. */
static void xtc_coins_fire_at_their_rates_apart_from_the_draw(void **state) {
    (void)state;
    const double weights[5] = {1000, 100, 10, 10, 1};
    float logits[5];
    double p[4 * 5] = {0};
    for (size_t id = 0; id < 5; id++) {
        logits[id] = (float)log(weights[id]);
        p[id] = 0.7 * 0.4 * weights[id] / 1121;
        p[5 + id] = id >= 3 ? 0.7 * 0.6 * weights[id] / 11 : 0;
        p[10 + id] = id >= 1 ? 0.3 * 0.4 * weights[id] / 121 : 0;
        p[15 + id] = id == 4 ? 0.3 * 0.6 : 0;
    }
    const sampler_row row = sampler_row_f32(logits, 5);
    for (sweep over = OVER_SEEDS; over <= OVER_POSITIONS; over++) {
        test_rig rig = rig_open(5, "");
        add_stage_from(rig.chain, "xtc", "xtc_probability=0.3 xtc_threshold=0.085");
        add_stage_from(rig.chain, "xtc", "xtc_probability=0.6 xtc_threshold=0.005");
        rig_restart(&rig);
        size_t kept[2] = {0};
        sampler_details details = sampler_details_init();
        details.kept = kept;
        details.kept_count = 2;
        size_t counts[4 * 5] = {0};
        for (size_t i = 0; i < enough(30000); i++) {
            sampler_token token = 0;
            advance(rig.sampler, over, i);
            assert_ok(sampler_sample_details(rig.sampler, &row, &details, &token, &error));
            counts[(kept[0] < 5 ? 10 : 0) + (kept[1] < kept[0] ? 5 : 0) + token]++;
        }
        assert_counts_follow(counts, p, COUNT_OF(p));
        rig_close(&rig);
    }
}

static void identical_xtc_stages_have_coins_of_their_own(void **state) {
    (void)state;
    const float logits[4] = {4, 2, 1, -0.4F};
    const sampler_row row = sampler_row_f32(logits, 4);
    test_rig rig = rig_open(4, "order=xtc,xtc xtc_probability=0.5");
    size_t kept[2] = {0};
    const sampler_details details = {.struct_size = sizeof details, .kept = kept, .kept_count = 2};
    size_t counts[4] = {0};
    const double p[4] = {0.25, 0.25, 0.25, 0.25};
    for (size_t i = 0; i < 1000; i++) {
        sampler_token token = 0;
        advance(rig.sampler, OVER_SEEDS, i);
        assert_ok(sampler_sample_details(rig.sampler, &row, &details, &token, &error));
        counts[2 * (kept[0] < 4) + (kept[1] < kept[0])]++;
    }
    assert_counts_follow(counts, p, 4);
    rig_close(&rig);
}

static size_t count_differing_draws(sampler_state *a, sampler_state *b, size_t size) {
    float *logits = must_allocate(size, sizeof *logits);
    const sampler_row row = sampler_row_f32(logits, size);
    size_t differing = 0;
    for (size_t i = 0; i < 40; i++) {
        fill_row(logits, size, ROW_UNIFORM, i);
        differing += draw(a, &row) != draw(b, &row);
        feed_output(a, "0");
        feed_output(b, "0");
    }
    free(logits);
    return differing;
}

static void stage_that_changes_nothing_changes_no_token(void **state) {
    (void)state;
    const char *const idle[] = {"top_k=5000",
                                "min_p=1e-9",
                                "logit_bias+=3:0",
                                "top_n_sigma=99",
                                "xtc_probability=0.5 xtc_threshold=0.9",
                                "epsilon_cutoff=1e-12",
                                "dry_multiplier=1 dry_allowed_length=99",
                                "top_p=0.1 min_keep=5000"};
    for (size_t i = 0; i < 2 * COUNT_OF(idle); i++) {
        const size_t size = i % 2 ? 3000 : 100;
        test_rig plain = rig_open(size, "");
        test_rig other = rig_open(size, idle[i / 2]);
        assert_int_equal(count_differing_draws(plain.sampler, other.sampler, size), 0);
        rig_close(&plain);
        rig_close(&other);
    }
}

static void idle_stage_does_not_move_the_xtc_coin(void **state) {
    (void)state;
    test_rig plain = rig_open(20, "xtc_probability=0.5 xtc_threshold=0.05");
    test_rig other = rig_open(20, "xtc_probability=0.5 xtc_threshold=0.05 top_k=500");
    assert_int_equal(count_differing_draws(plain.sampler, other.sampler, 20), 0);
    rig_close(&plain);
    rig_close(&other);
}

static void seed_setting_overrides_the_argument_and_reseed_overrides_both(void **state) {
    (void)state;
    test_rig plain = rig_open(100, "seed=-1");
    test_rig fixed = rig_open(100, "seed=77");
    assert_true(count_differing_draws(plain.sampler, fixed.sampler, 100) > 20);
    assert_ok(sampler_reset(plain.sampler, 77, &error));
    assert_ok(sampler_reset(fixed.sampler, 5, &error));
    assert_int_equal(count_differing_draws(plain.sampler, fixed.sampler, 100), 0);
    assert_ok(sampler_reseed(fixed.sampler, 77 + ((uint64_t)1 << 40), &error));
    assert_true(count_differing_draws(plain.sampler, fixed.sampler, 100) > 20);
    rig_close(&plain);
    rig_close(&fixed);
}

static void position_counts_the_output_of_every_turn_and_no_prompt(void **state) {
    (void)state;
    test_rig one_turn = rig_open(100, "");
    test_rig two_turns = rig_open(100, "");
    feed_output(one_turn.sampler, "1 2 3");
    feed_prompt(two_turns.sampler, "9 9");
    feed_output(two_turns.sampler, "4 5");
    feed_prompt(two_turns.sampler, "9");
    feed_output(two_turns.sampler, "6");
    assert_int_equal(count_differing_draws(one_turn.sampler, two_turns.sampler, 100), 0);
    rig_close(&one_turn);
    rig_close(&two_turns);
}

static void sampling_changes_neither_the_history_nor_the_row(void **state) {
    (void)state;
    float logits[300];
    float copy[300];
    fill_row(logits, 300, ROW_UNIFORM, 1);
    memcpy(copy, logits, sizeof copy);
    const sampler_row row = sampler_row_f32(logits, 300);
    test_rig rig = rig_open(300, "logit_bias+=4:-inf presence_penalty=1 temperature=2 mirostat=2");
    feed_prompt(rig.sampler, "1 2");
    const sampler_token token = draw(rig.sampler, &row);
    for (size_t i = 0; i < 10; i++) {
        assert_int_equal(draw(rig.sampler, &row), token);
    }
    assert_int_equal(sampler_history_length(rig.sampler), 2);
    assert_memory_equal(logits, copy, sizeof copy);
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_vocabulary_follows_the_distribution),
        cmocka_unit_test(wide_distribution_gives_its_tail_a_fair_share),
        cmocka_unit_test(large_vocabulary_follows_the_distribution),
        cmocka_unit_test(neighbouring_seeds_and_positions_are_independent),
        cmocka_unit_test(xtc_coins_fire_at_their_rates_apart_from_the_draw),
        cmocka_unit_test(identical_xtc_stages_have_coins_of_their_own),
        cmocka_unit_test(stage_that_changes_nothing_changes_no_token),
        cmocka_unit_test(idle_stage_does_not_move_the_xtc_coin),
        cmocka_unit_test(seed_setting_overrides_the_argument_and_reseed_overrides_both),
        cmocka_unit_test(position_counts_the_output_of_every_turn_and_no_prompt),
        cmocka_unit_test(sampling_changes_neither_the_history_nor_the_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
