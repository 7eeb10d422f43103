/* Deferred filters and pending penalties draw the very token that they would if applied at once.
 *
 * The eager side gets a sparse row that lists every id, so that no penalty stays pending, and
 * asks how many candidates each stage left, which applies each filter in its turn. */
#include "support/rig.h"
#include "support/rows.h"

#include <stdio.h>

enum { SEEDS = 12, LONGEST_HISTORY = 4000 };

typedef struct stage_recipe {
    const char *name;
    const char *setting;
    double low, high;
    bool is_whole;
    const char *more;
} stage_recipe;

static const stage_recipe penalties[] = {
    {"penalties", "repetition_penalty", 0.9, 1.6, false, "penalty_window=-1"},
    {"penalties", "frequency_penalty", 0, 0.5, false, "penalty_window=-1 presence_penalty=0.3"},
    {"penalties", "presence_penalty", 0, 30, false, "penalty_window=900 penalty_exempt=[0,2,7]"},
    {"dry", "dry_multiplier", 0.1, 2, false, ""},
};

static const stage_recipe filters[] = {
    {"top_p", "top_p", 0.8, 1, false, ""},
    {"top_p", "top_p", 0, 1, false, ""},
    {"typical", "typical_p", 0.1, 1, false, ""},
    {"top_k", "top_k", 1, 100, true, ""},
    {"top_k", "top_k", 200, 4000, true, ""},
    {"min_p", "min_p", 0, 0.02, false, ""},
    {"top_a", "top_a", 0, 0.5, false, ""},
    {"epsilon", "epsilon_cutoff", 0, 0.001, false, ""},
    {"eta", "eta_cutoff", 0, 0.001, false, ""},
    {"xtc", "xtc_threshold", 0.005, 0.2, false, "xtc_probability=0.7"},
    {"temperature", "temperature", 0.3, 1.2, false, ""},
    {"temperature", "temperature", 1, 4, false, ""},
};

/* Filters that a min-p may skip, with settings that leave it in doubt. */
static const stage_recipe loose_filters[] = {
    {"top_k", "top_k", 2, 60, true, ""},
    {"typical", "typical_p", 0.4, 1, false, ""},
    {"top_p", "top_p", 0.5, 1, false, ""},
};

static const stage_recipe tight_min_p = {"min_p", "min_p", 0.01, 0.5, false, ""};

static const stage_recipe adaptive = {"adaptive_p", "adaptive_target", 0.01, 0.6, false, ""};

static void add_random_stage(sampler_chain *chain, const stage_recipe *stage, chooser *random) {
    const double value = choose_between(random, stage->low, stage->high);
    char recipe[160];
    (void)snprintf(recipe, sizeof recipe, "%s=%.*f %s", stage->setting, stage->is_whole ? 0 : 7,
                   value, stage->more);
    add_stage_from(chain, stage->name, recipe);
}

static test_rig open_random_chain(size_t size, chooser *random) {
    static const char *const dialects[] = {"native", "transformers", "mlx"};
    const size_t dialect = choose_below(random, COUNT_OF(dialects));
    const size_t min_keep = choose_one_in(random, 4) ? 1 + choose_below(random, 300) : 1;
    char recipe[80];
    (void)snprintf(recipe, sizeof recipe, "nan_policy=ban dialect=%s min_keep=%d",
                   dialects[dialect], (int)min_keep);
    test_rig rig = rig_open(size, "");
    sampler_destroy(rig.sampler);
    rig.sampler = NULL;
    sampler_chain_destroy(rig.chain);
    sampler_settings *settings = settings_from(recipe);
    assert_ok(sampler_chain_create(settings, rig.vocab, &rig.chain, &error));
    sampler_settings_destroy(settings);

    while (choose_below(random, 5) < 2) {
        add_random_stage(rig.chain, &penalties[choose_below(random, COUNT_OF(penalties))], random);
    }
    const bool has_min_p = choose_one_in(random, 2);
    if (has_min_p) {
        for (size_t left = 1 + choose_below(random, 3); left > 0; left--) {
            add_random_stage(rig.chain,
                             &loose_filters[choose_below(random, COUNT_OF(loose_filters))], random);
        }
        add_random_stage(rig.chain, &tight_min_p, random);
    }
    for (size_t left = choose_below(random, has_min_p ? 2 : 5); left > 0; left--) {
        add_random_stage(rig.chain,
                         choose_one_in(random, 15)
                             ? &penalties[0]
                             : &filters[choose_below(random, COUNT_OF(filters))],
                         random);
    }
    if (choose_one_in(random, 10)) {
        add_random_stage(rig.chain, &adaptive, random);
    }
    assert_ok(sampler_create(rig.chain, 0, &rig.sampler, &error));
    return rig;
}

/* Likely tokens have low ids, so a history that leans that way penalizes many of them. */
static void feed_random_prompt(sampler_state *sampler, size_t size, chooser *random) {
    sampler_token history[LONGEST_HISTORY];
    const size_t length = 1 + choose_below(random, LONGEST_HISTORY);
    for (size_t at = 0; at < length; at++) {
        history[at] = (sampler_token)choose_below(random, 1 + choose_below(random, size));
    }
    assert_ok(sampler_accept_prompt(sampler, history, length, &error));
}

static void compare_one_chain(uint64_t seed) {
    chooser random = chooser_init(seed);
    const size_t size = 1100 + choose_below(&random, choose_one_in(&random, 20) ? 40000 : 6000);
    test_rig rig = open_random_chain(size, &random);
    feed_random_prompt(rig.sampler, size, &random);
    random_row row = random_row_create(&random, size, true);
    float *logits = must_allocate(size, sizeof *logits);
    sampler_token *ids = must_allocate(size, sizeof *ids);
    for (size_t id = 0; id < size; id++) {
        logits[id] = (float)row.visible[id];
        ids[id] = (sampler_token)id;
    }
    sampler_row listed = sampler_row_f32(logits, size);
    listed.ids = ids;
    size_t kept[SAMPLER_MAX_STAGES];
    sampler_details counted = sampler_details_init();
    counted.kept = kept;
    counted.kept_count = COUNT_OF(kept);
    for (uint64_t draw_seed = 0; draw_seed < SEEDS; draw_seed++) {
        sampler_token lazy = -1;
        sampler_token eager = -1;
        assert_ok(sampler_reseed(rig.sampler, seed * SEEDS + draw_seed, &error));
        const sampler_status status = sampler_sample(rig.sampler, &row.row, &lazy, NULL);
        require(sampler_sample_details(rig.sampler, &listed, &counted, &eager, NULL) == status &&
                    lazy == eager,
                "chain %d, draw %d: token %d, and eagerly %d; %s", (int)seed, (int)draw_seed,
                (int)lazy, (int)eager, row.description);
    }
    free(ids);
    free(logits);
    random_row_destroy(&row);
    rig_close(&rig);
}

static void random_chains_draw_the_same_token_lazily_and_eagerly(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < scaled(800); seed++) {
        compare_one_chain(seed);
    }
}

/* Ids alone decide what stays here, and the boundary falls exactly on a token. */
static void cutoff_among_equals_keeps_the_lowest_ids(void **state) {
    (void)state;
    enum { SIZE = 4096, KEPT = SIZE / 4 };
    static const float zeros[SIZE];
    const sampler_row row = sampler_row_f32(zeros, SIZE);
    const char *const recipes[] = {"top_p=0.25", "top_k=1024", "typical_p=0.2499",
                                   "top_p=0.5 top_k=1024 order+=top_p order+=top_k",
                                   "top_k=2048 top_p=0.5"};
    test_rig eager = rig_open(SIZE, "");
    uint32_t mask[KEPT / 32];
    memset(mask, 0xFF, sizeof mask);
    sampler_row masked = row;
    masked.mask = mask;
    masked.mask_words = COUNT_OF(mask);
    for (size_t at = 0; at < COUNT_OF(recipes); at++) {
        test_rig lazy = rig_open(SIZE, recipes[at]);
        for (uint64_t seed = 0; seed < scaled(2000); seed++) {
            assert_ok(sampler_reseed(lazy.sampler, seed, &error));
            assert_ok(sampler_reseed(eager.sampler, seed, &error));
            assert_int_equal(draw(lazy.sampler, &row), draw(eager.sampler, &masked));
        }
        rig_close(&lazy);
    }
    rig_close(&eager);
}

static size_t kept_by_last_stage(sampler_state *sampler, const sampler_row *row) {
    size_t kept[2];
    sampler_details counted = sampler_details_init();
    counted.kept = kept;
    counted.kept_count = COUNT_OF(kept);
    sampler_token token = 0;
    assert_ok(sampler_sample_details(sampler, row, &counted, &token, &error));
    return kept[1];
}

/* A hot row's typical set leaves out a few heavy tokens, so a subsample misjudges its cutoff. */
static void hot_rows_are_filtered_as_if_they_were_sorted(void **state) {
    (void)state;
    enum { SIZE = 60000 };
    static float logits[SIZE];
    static sampler_token ids[SIZE];
    for (size_t id = 0; id < SIZE; id++) {
        ids[id] = (sampler_token)id;
    }
    for (uint64_t seed = 0; seed < scaled(30); seed++) {
        chooser random = chooser_init(seed);
        fill_row(logits, SIZE, (row_shape)choose_below(&random, ROW_UNIFORM), seed);
        const double temperature = choose_between(&random, 1.2, 4);
        char recipe[120];
        (void)snprintf(recipe, sizeof recipe,
                       "temperature=%.3f typical_p=%.3f order+=temperature order+=typical",
                       temperature, choose_between(&random, 0.2, 0.99));
        test_rig rig = rig_open(SIZE, recipe);
        sampler_row row = sampler_row_f32(logits, SIZE);
        const size_t dense = kept_by_last_stage(rig.sampler, &row);
        row.ids = ids;

        /* The boundary may lie within rounding of the setting. */
        assert_near(dense, kept_by_last_stage(rig.sampler, &row), 1);
        rig_close(&rig);
    }
}

/* Counting applies the filters, which leaves the same tokens in another order than skipping. */
static void skipped_filters_leave_no_trace_in_later_sums(void **state) {
    (void)state;
    enum { SIZE = 300 };
    float logits[SIZE];
    test_rig rig = rig_open(SIZE, "top_k=90 min_p=0.02 temperature=0.5 dynatemp_range=0.4");
    for (uint64_t seed = 0; seed < scaled(400); seed++) {
        chooser random = chooser_init(seed);
        for (size_t id = 0; id < SIZE; id++) {
            logits[id] = (float)choose_between(&random, 0, 30);
        }
        const sampler_row row = sampler_row_f32(logits, SIZE);
        sampler_logprobs reports[2];
        for (size_t counts = 0; counts < 2; counts++) {
            size_t kept[3];
            sampler_details details = sampler_details_init();
            reports[counts] = sampler_logprobs_init(0, NULL, NULL);
            details.final_logprobs = &reports[counts];
            details.kept = counts ? kept : NULL;
            details.kept_count = counts ? COUNT_OF(kept) : 0;
            sampler_token token = 0;
            assert_ok(sampler_sample_details(rig.sampler, &row, &details, &token, &error));
        }
        assert_memory_equal(&reports[0].token_logprob, &reports[1].token_logprob, sizeof(double));
    }
    rig_close(&rig);
}

static void final_mask_holds_the_tokens_that_have_a_rank(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < scaled(150); seed++) {
        chooser random = chooser_init(seed);
        const size_t size = 1001 + choose_below(&random, 3000);
        test_rig rig = open_random_chain(size, &random);
        feed_random_prompt(rig.sampler, size, &random);
        random_row row = random_row_create(&random, size, true);
        sampler_details masked = sampler_details_init();
        masked.final_mask_words = (size + 31) / 32;
        masked.final_mask = must_allocate(masked.final_mask_words, sizeof(uint32_t));
        sampler_token *ids = must_allocate(size, sizeof *ids);
        double *values = must_allocate(size, sizeof *values);
        sampler_logprobs all = sampler_logprobs_init(size, ids, values);
        sampler_details ranked = sampler_details_init();
        ranked.final_logprobs = &all;
        sampler_token token = 0;
        const sampler_status status =
            sampler_sample_details(rig.sampler, &row.row, &masked, NULL, NULL);
        assert_int_equal(sampler_sample_details(rig.sampler, &row.row, &ranked, &token, NULL),
                         status);
        for (size_t at = 0; status == SAMPLER_OK && at < all.top_count; at++) {
            masked.final_mask[ids[at] / 32] ^= UINT32_C(1) << ids[at] % 32;
        }
        for (size_t word = 0; word < masked.final_mask_words; word++) {
            require(masked.final_mask[word] == 0, "chain %d: word %d differs", (int)seed,
                    (int)word);
        }
        free(values);
        free(ids);
        free(masked.final_mask);
        random_row_destroy(&row);
        rig_close(&rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_chains_draw_the_same_token_lazily_and_eagerly),
        cmocka_unit_test(skipped_filters_leave_no_trace_in_later_sums),
        cmocka_unit_test(final_mask_holds_the_tokens_that_have_a_rank),
        cmocka_unit_test(hot_rows_are_filtered_as_if_they_were_sorted),
        cmocka_unit_test(cutoff_among_equals_keeps_the_lowest_ids),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
