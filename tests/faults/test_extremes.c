/* Extreme but legal numbers give a valid distribution, also under flush-to-zero. */
#include "support/rig.h"
#include "support/rows.h"

#include <float.h>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

enum { WIDE = 1300, EXTREME_ROWS = 8 };

/* Returns false where the processor has no such mode that this test knows how to set. */
static bool flush_to_zero(bool on) {
#if defined(__x86_64__)
    _mm_setcsr(on ? _mm_getcsr() | 0x8040U : _mm_getcsr() & ~0x8040U);
    return true;
#elif defined(__aarch64__)
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)on << 24) : "memory");
    return true;
#else
    (void)on;
    return false;
#endif
}

static void fill_extreme_row(float *logits, size_t size, size_t kind, chooser *random) {
    static const float values[] = {FLT_MAX, -FLT_MAX, 0,     1e-45F, -1e-45F,
                                   1e-39F,  FLT_MIN,  1e30F, 1,      -INFINITY};
    fill_row(logits, size, kind == 7 ? ROW_SPREAD : ROW_UNIFORM, choose_bits(random));
    for (size_t id = 0; id < size && kind < 6; id++) {
        const size_t any = choose_below(random, COUNT_OF(values) - (id < 4));
        const size_t picks[] = {0, 1, any % 2, 2 + any % 5, any, any};
        logits[id] = kind == 5 && id % 7 ? logits[id] : values[picks[kind]];
    }
}

static void add_extreme_stage(sampler_chain *chain, chooser *random, bool is_last, bool tells) {
    static const char *const stages[][2] = {
        {"temperature", "temperature=1e-30"},
        {"temperature", "temperature=1e30"},
        {"temperature", "temperature=1e-320"},
        {"temperature", "temperature=1.7e308"},
        {"temperature", "temperature=1e-30 dynatemp_range=1e30 dynatemp_exponent=1e30"},
        {"temperature", "temperature=1e308 dynatemp_range=1e308 dynatemp_exponent=0"},
        {"temperature", "temperature=0 dynatemp_range=1e-300 dynatemp_exponent=1e-300"},
        {"bias", "logit_bias+=0:1.7e308 logit_bias+=0:1.7e308 logit_bias+=1:-1.7e308"},
        {"bias", "logit_bias+=0:-1.7e308 logit_bias+=0:-1.7e308 logit_bias+=2:1e-320"},
        {"penalties", "repetition_penalty=1e-320"},
        {"penalties", "repetition_penalty=1.7e308"},
        {"penalties", "frequency_penalty=1.7e308 presence_penalty=-1.7e308"},
        {"penalties", "repetition_penalty=1e-300 frequency_penalty=1.7e308"},
        {"penalties", "frequency_penalty=-1.7e308 penalty_window=9000000000000000000"},
        {"dry", "dry_multiplier=1.7e308 dry_base=1.7e308 dry_allowed_length=0"},
        {"dry", "dry_multiplier=1e-320 dry_base=1e300 dry_window=4294967297"},
        {"dry", "dry_allowed_length=9000000000000000000"},
        {"no_repeat_ngram", "no_repeat_ngram_size=9000000000000000000"},
        {"top_n_sigma", "top_n_sigma=1e-300"},
        {"top_n_sigma", "top_n_sigma=1.7e308"},
        {"top_h", "top_h=1e-300"},
        {"top_h", "top_h=1"},
        {"top_k", "top_k=9000000000000000000"},
        {"top_k", "top_k=1100"},
        {"top_k", "top_k=1 min_keep=9000000000000000000"},
        {"typical", "typical_p=0"},
        {"typical", "typical_p=0.9999999999999999"},
        {"top_p", "top_p=1e-320"},
        {"top_p", "top_p=0.9999999999999999"},
        {"min_p", "min_p=1e-320"},
        {"top_a", "top_a=1e-320"},
        {"epsilon", "epsilon_cutoff=1"},
        {"eta", "eta_cutoff=1e-320"},
        {"eta", "eta_cutoff=1"},
        {"xtc", "xtc_probability=1 xtc_threshold=0"},
        {"xtc", "xtc_probability=1 xtc_threshold=1"},
        {"mirostat", "mirostat=1 mirostat_tau=1.7e308 mirostat_eta=1.7e308"},
        {"mirostat", "mirostat=1 mirostat_tau=0 mirostat_eta=1e30"},
        {"mirostat", "mirostat=2 mirostat_tau=1.7e308 mirostat_eta=0"},
        {"mirostat", "mirostat=2 mirostat_tau=3 mirostat_eta=1.7e308"},
        {"adaptive_p", "adaptive_target=0 adaptive_decay=1"},
        {"adaptive_p", "adaptive_target=1 adaptive_decay=0"}};
    const size_t learners = 6; /* they end the list, and may only end a chain */
    const char *const *stage =
        stages[choose_below(random, COUNT_OF(stages) - (is_last ? 0 : learners))];
    if (tells) {
        print_error("  %s\n", stage[1]);
    } else {
        add_stage_from(chain, stage[0], stage[1]);
    }
}

static bool gives_valid_distribution(sampler_state *sampler, const float *logits, size_t size) {
    static float p[WIDE];
    const sampler_row row = sampler_row_f32(logits, size);
    sampler_token ids[3];
    double values[3];
    sampler_logprobs raw = sampler_logprobs_init(0, NULL, NULL);
    sampler_logprobs final = sampler_logprobs_init(3, ids, values);
    const sampler_details details = {sizeof details, &raw, &final, p, size, NULL, 0, NULL, 0};
    sampler_token token = 0;
    if (sampler_sample_details(sampler, &row, &details, &token, NULL) != SAMPLER_OK) {
        return false;
    }
    double sum = 0;
    bool valid = p[token] > 0 && raw.token_logprob <= 0 && final.top_count > 0 &&
                 fabs(exp(final.token_logprob) - p[token]) < 1e-5 &&
                 fabs(exp(values[0]) - p[ids[0]]) < 1e-5 &&
                 values[final.top_count - 1] <= values[0];
    for (size_t id = 0; id < size; id++) {
        valid &=
            p[id] >= 0 && p[id] <= p[ids[0]] * 1.00001 && (logits[id] > -INFINITY || p[id] == 0);
        sum += p[id];
    }
    assert_ok(sampler_accept(sampler, token, &error));
    return valid && fabs(sum - 1) < 1e-5;
}

static void check_extreme_chain(uint64_t seed) {
    static float logits[WIDE];
    const size_t size = seed % 4 == 0 ? WIDE : 4 + (size_t)seed % 70;
    const size_t stages = 1 + (size_t)seed % 5;
    chooser random = chooser_init(seed);
    chooser again = random;
    test_rig rig = rig_open(size, "");
    for (size_t i = 0; i < stages; i++) {
        add_extreme_stage(rig.chain, &random, i + 1 == stages, false);
    }
    rig_restart(&rig);
    feed_prompt(rig.sampler, "0 1 2 0 1 2 0 1 2 0 1");
    for (size_t kind = 0; kind < EXTREME_ROWS; kind++) {
        fill_extreme_row(logits, size, kind, &random);
        const bool valid = gives_valid_distribution(rig.sampler, logits, size);
        for (size_t i = 0; i < stages && !valid; i++) {
            add_extreme_stage(rig.chain, &again, i + 1 == stages, true);
        }
        require(valid, "seed %d, %d tokens, row of kind %d", (int)seed, (int)size, (int)kind);
    }
    rig_close(&rig);
}

static void extreme_settings_on_extreme_rows_give_a_distribution(void **state) {
    (void)state;
    for (size_t seed = 0; seed < scaled(2000); seed++) {
        check_extreme_chain(seed);
    }
}

static void temperature_at_its_extremes_is_greedy_or_even(void **state) {
    (void)state;
    const float logits[3] = {1, 1.0000001F, -80};
    const sampler_row row = sampler_row_f32(logits, 3);
    float p[3];
    test_rig cold = rig_open(3, "temperature=1e-30");
    draw_with(cold.sampler, &row, p, 3);
    assert_true(p[1] == 1);
    test_rig hot = rig_open(3, "temperature=1e30");
    draw_with(hot.sampler, &row, p, 3);
    assert_near(p[2], 1.0 / 3, 1e-6);
    rig_close(&cold);
    rig_close(&hot);
}

static void temperature_can_bring_the_ends_of_float_together(void **state) {
    (void)state;
    static float logits[WIDE];
    static float p[WIDE];
    for (size_t size = 2; size <= WIDE; size += WIDE - 2) {
        for (size_t id = 0; id < size; id++) {
            logits[id] = id % 2 ? FLT_MAX : -FLT_MAX;
        }
        const sampler_row row = sampler_row_f32(logits, size);
        test_rig rig = rig_open(size, "temperature=3.4028234664e38");
        draw_with(rig.sampler, &row, p, size);
        assert_near(p[0] / p[1], exp(-2), 1e-5);
        rig_close(&rig);
    }
}

static void dry_on_a_match_of_100000_neither_bans_nor_revives(void **state) {
    (void)state;
    enum { LENGTH = 100001 };
    test_rig rig = rig_open(3, "dry_multiplier=1 dry_base=1e6");
    sampler_token *tokens = must_allocate(LENGTH, sizeof *tokens);
    assert_ok(sampler_accept_prompt(rig.sampler, tokens, LENGTH, &error));
    const float logits[3] = {FLT_MAX, -1e38F, -INFINITY};
    sampler_row row = sampler_row_f32(logits, 3);
    assert_int_equal(draw(rig.sampler, &row), 1);
    const uint32_t mask = 5;
    row.mask = &mask;
    row.mask_words = 1;
    assert_int_equal(draw(rig.sampler, &row), 0);
    free(tokens);
    rig_close(&rig);
}

static void flush_to_zero_changes_no_token_and_spoils_no_distribution(void **state) {
    (void)state;
    const char *const recipes[] = {"", "top_p=0.999 temperature=3", "typical_p=0.9",
                                   "top_k=50 mirostat=1"};
    for (size_t seed = 0; seed < scaled(200); seed++) {
        chooser random = chooser_init(seed);
        test_rig rig = rig_open(WIDE, recipes[seed % COUNT_OF(recipes)]);
        random_row row = random_row_create(&random, WIDE, false);
        sampler_token tokens[2] = {-1, -1};
        for (size_t flushes = 0; flushes < 2; flushes++) {
            flush_to_zero(flushes);
            sampler_sample(rig.sampler, &row.row, &tokens[flushes], NULL);
        }
        static float logits[WIDE];
        fill_extreme_row(logits, WIDE, seed / COUNT_OF(recipes) % EXTREME_ROWS, &random);
        const bool valid = gives_valid_distribution(rig.sampler, logits, WIDE);
        flush_to_zero(false);
        assert_true(valid);
        assert_int_equal(tokens[0], tokens[1]);
        random_row_destroy(&row);
        rig_close(&rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extreme_settings_on_extreme_rows_give_a_distribution),
        cmocka_unit_test(temperature_at_its_extremes_is_greedy_or_even),
        cmocka_unit_test(temperature_can_bring_the_ends_of_float_together),
        cmocka_unit_test(dry_on_a_match_of_100000_neither_bans_nor_revives),
        cmocka_unit_test(flush_to_zero_changes_no_token_and_spoils_no_distribution),
    };
    return run_first_tests(tests, COUNT_OF(tests) - (flush_to_zero(false) ? 0 : 1));
}
