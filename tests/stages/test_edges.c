/* Edges that need a longer row than test_rules.c has, and that random chains seldom land on. */
#include "support/likeness.h"
#include "support/rig.h"
#include "support/rows.h"

#include <float.h>
#include <stdio.h>

enum { SIZE = 6000 };

static float logits[SIZE];

static size_t count_kept(const char *recipe, size_t size) {
    test_rig rig = rig_open(size, recipe);
    const sampler_row row = sampler_row_f32(logits, size);
    size_t kept = 0;
    const sampler_details details = {.struct_size = sizeof details, .kept = &kept, .kept_count = 1};
    sampler_token token = 0;
    assert_ok(sampler_sample_details(rig.sampler, &row, &details, &token, &error));
    rig_close(&rig);
    return kept;
}

/* With an exponent of 2 and mu = 10, it keeps floor(sqrt(1024 / (1 - 1 / V))). */
static void mirostat_1_fits_the_best_hundred_tokens(void **state) {
    (void)state;
    for (size_t rank = 0; rank < 101; rank++) {
        logits[rank] = rank < 100 ? (float)(-2 * log((double)rank + 1)) : -1000;
    }
    assert_int_equal(count_kept("mirostat=1", 101), 32);
    logits[99] = -1000;
    assert_in_range(count_kept("mirostat=1", 101), 1, 5);
}

static void top_h_looks_at_the_best_hundred_tokens(void **state) {
    (void)state;
    fill_row(logits, SIZE, ROW_UNIFORM, 1);
    assert_int_equal(count_kept("top_h=1", SIZE), 100);
}

static void top_k_is_exact_however_its_ties_fall_into_blocks(void **state) {
    (void)state;
    fill_row(logits, SIZE, ROW_CONSTANT, 1);
    assert_int_equal(count_kept("top_k=63", SIZE), 63);
    assert_int_equal(count_kept("top_k=64", SIZE), 64);
    assert_int_equal(count_kept("top_k=65", SIZE), 65);
}

static void min_keep_holds_when_a_cut_falls_one_short(void **state) {
    (void)state;
    const char *const cuts[] = {"top_p=0.5", "top_p=0.002", "typical_p=0.5", "min_p=0.1"};
    fill_row(logits, SIZE, ROW_UNIFORM, 1);
    for (size_t i = 0; i < 2 * COUNT_OF(cuts); i++) {
        const size_t size = i % 2 ? SIZE : 50;
        const size_t wanted = count_kept(cuts[i / 2], size) + 1;
        char recipe[64];
        (void)snprintf(recipe, sizeof recipe, "%s min_keep=%d", cuts[i / 2], (int)wanted);
        assert_int_equal(count_kept(recipe, size), wanted);
    }
}

static void tiny_setting_is_not_off(void **state) {
    (void)state;
    const char *const recipes[] = {"min_p=1e-200",          "top_a=1e-200",
                                   "epsilon_cutoff=1e-200", "eta_cutoff=1e-200",
                                   "top_n_sigma=1e-200",    "top_h=1e-200"};
    logits[0] = 0;
    logits[1] = -500;
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        assert_int_equal(count_kept(recipes[i], 2), 1);
    }
}

static void penalties_saturate_at_the_ends_of_float(void **state) {
    (void)state;
    const float ends[2] = {0, -FLT_MAX};
    const sampler_row row = sampler_row_f32(ends, 2);
    test_rig rig = rig_open(2, "presence_penalty=1e300");
    feed_prompt(rig.sampler, "0");
    float p[2];
    draw_with(rig.sampler, &row, p, 2);
    assert_true(p[0] == 0.5F && p[1] == 0.5F);
    rig_close(&rig);
}

static void stage_added_with_its_off_value_does_nothing(void **state) {
    (void)state;
    const char *const stages[][2] = {{"bias", ""},
                                     {"bad_words", ""},
                                     {"no_repeat_ngram", ""},
                                     {"min_tokens", ""},
                                     {"penalties", ""},
                                     {"dry", "dry_multiplier=0"},
                                     {"dry", "dry_window=0"},
                                     {"top_n_sigma", ""},
                                     {"top_h", ""},
                                     {"top_k", ""},
                                     {"typical", ""},
                                     {"top_p", ""},
                                     {"min_p", ""},
                                     {"top_a", ""},
                                     {"epsilon", ""},
                                     {"eta", ""},
                                     {"xtc", "xtc_probability=0"},
                                     {"temperature", ""},
                                     {"mirostat", "mirostat=0"},
                                     {"adaptive_p", "adaptive_target=-1"}};
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        test_rig plain = rig_open(200, "");
        test_rig idle = rig_open(200, "");
        add_stage_from(idle.chain, stages[i][0], stages[i][1]);
        rig_restart(&idle);
        feed_output(plain.sampler, "1 1 1 1");
        feed_output(idle.sampler, "1 1 1 1");
        assert_alike(plain.sampler, idle.sampler, 200);
        rig_close(&plain);
        rig_close(&idle);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mirostat_1_fits_the_best_hundred_tokens),
        cmocka_unit_test(top_h_looks_at_the_best_hundred_tokens),
        cmocka_unit_test(top_k_is_exact_however_its_ties_fall_into_blocks),
        cmocka_unit_test(min_keep_holds_when_a_cut_falls_one_short),
        cmocka_unit_test(tiny_setting_is_not_off),
        cmocka_unit_test(penalties_saturate_at_the_ends_of_float),
        cmocka_unit_test(stage_added_with_its_off_value_does_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
