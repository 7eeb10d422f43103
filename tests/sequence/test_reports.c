/* Log-probabilities, sparse rows and batches. Their arithmetic is also checked on random chains
 * in tests/stages. */
#include "support/rig.h"
#include "support/rows.h"

static void raw_logprobs_ignore_the_mask_and_the_chain(void **state) {
    (void)state;
    const float logits[5] = {logf(0.1F), logf(0.4F), logf(0.3F), logf(0.2F), 99};
    const uint32_t mask = 0xD;
    sampler_row row = sampler_row_f32(logits, 5);
    row.mask = &mask;
    row.mask_words = 1;
    sampler_token ids[2][3];
    double values[2][3];
    sampler_logprobs raw = sampler_logprobs_init(3, ids[0], values[0]);
    sampler_logprobs final = sampler_logprobs_init(3, ids[1], values[1]);
    float p[5] = {9, 9, 9, 9, 9};
    sampler_details details = sampler_details_init();
    details.raw_logprobs = &raw;
    details.final_logprobs = &final;
    details.probabilities = p;
    details.probability_count = 5;
    test_rig rig = rig_open(4, "top_k=2");
    sampler_token token = 0;
    assert_ok(sampler_sample_details(rig.sampler, &row, &details, &token, &error));
    assert_true(raw.top_count == 3 && ids[0][0] == 1 && ids[0][1] == 2 && ids[0][2] == 3);
    assert_true(final.top_count == 2 && ids[1][0] == 2 && ids[1][1] == 3);
    assert_near(values[0][0], log(0.4), 1e-6);
    assert_near(values[1][0], log(0.6), 1e-6);
    assert_near(raw.token_logprob, logits[token], 1e-6);
    assert_near(final.token_logprob, logits[token] + log(2), 1e-6);
    assert_true(p[0] == 0 && p[1] == 0 && p[4] == 0);
    rig_close(&rig);
}

static void candidate_stays_one_however_small_its_probability(void **state) {
    (void)state;
    const float logits[2] = {-5000, 0};
    const sampler_row row = sampler_row_f32(logits, 2);
    sampler_token ids[2];
    double values[2];
    sampler_logprobs final = sampler_logprobs_init(2, ids, values);
    sampler_details details = sampler_details_init();
    details.final_logprobs = &final;
    test_rig rig = rig_open(2, "temperature=0.5");
    sampler_token token = 0;
    assert_ok(sampler_sample_details(rig.sampler, &row, &details, &token, &error));
    assert_int_equal(final.top_count, 2);
    assert_near(values[1], -10000, 1e-6);
    rig_close(&rig);
}

static void arrays_that_are_short_or_missing_are_refused(void **state) {
    (void)state;
    float logits[4] = {0};
    const sampler_row row = sampler_row_f32(logits, 4);
    size_t kept = 0;
    sampler_logprobs hollow = sampler_logprobs_init(2, NULL, NULL);
    sampler_logprobs unsized = {0};
    const size_t size = sizeof(sampler_details);
    const sampler_details cases[] = {
        {.struct_size = size, .probabilities = logits, .probability_count = 3},
        {.struct_size = size, .kept = &kept, .kept_count = 1},
        {.struct_size = size, .raw_logprobs = &hollow},
        {.struct_size = size, .final_logprobs = &hollow},
        {.struct_size = size, .final_logprobs = &unsized},
        {.struct_size = 0}};
    test_rig rig = rig_open(4, "top_k=2 top_p=0.5");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sampler_token token = 0;
        assert_refused(sampler_sample_details(rig.sampler, &row, &cases[i], &token, &error),
                       SAMPLER_ERROR_ARGUMENT, "");
    }
    rig_close(&rig);
}

static void sparse_row_of_the_best_tokens_draws_what_the_dense_row_does(void **state) {
    (void)state;
    enum { SIZE = 3000 };
    static float dense[SIZE];
    static float values[SIZE];
    static sampler_token ids[SIZE];
    test_rig rig = rig_open(SIZE, "top_k=40 top_p=0.98 temperature=1.5");
    for (size_t step = 0; step < 50; step++) {
        fill_row(dense, SIZE, ROW_FLAT, step);
        sampler_row sparse = sampler_row_f32(values, 0);
        sparse.ids = ids;
        for (sampler_token id = SIZE - 1; id >= 0; id--) {
            ids[sparse.length] = id;
            values[sparse.length] = dense[id];
            sparse.length += dense[id] > (step % 2 ? 14.0F : 11.0F);
        }
        const sampler_row row = sampler_row_f32(dense, SIZE);
        assert_int_equal(draw(rig.sampler, &sparse), draw(rig.sampler, &row));
        feed_output(rig.sampler, "0");
    }
    rig_close(&rig);
}

enum { ROWS = 4, WIDTH = 1500, STRIDE = WIDTH + 7, WORDS = 48 };

typedef struct bench {
    test_rig rig;
    sampler_chain *chains[ROWS];
    sampler_state *samplers[ROWS];
    float matrix[ROWS][STRIDE];
    uint32_t masks[ROWS][WORDS];
    sampler_row first_row;
    sampler_batch batch;
} bench;

static int open_bench(void **state) {
    const char *const recipes[ROWS] = {"", "top_k=5", "presence_penalty=2 typical_p=0.9",
                                       "mirostat=2"};
    bench *b = must_allocate(1, sizeof *b);
    b->rig = rig_open(WIDTH, "");
    for (size_t i = 0; i < ROWS; i++) {
        b->chains[i] = chain_from(b->rig.vocab, recipes[i]);
        assert_ok(sampler_create(b->chains[i], i, &b->samplers[i], &error));
        fill_row(b->matrix[i], STRIDE, ROW_UNIFORM, i);
        memset(b->masks[i], 0x11 << i, sizeof b->masks[i]);
    }
    b->first_row = sampler_row_f32(b->matrix[0], STRIDE);
    b->batch = sampler_batch_init(b->samplers, ROWS, &b->first_row, sizeof b->matrix[0]);
    assert_ok(sampler_workspace_create(b->rig.vocab, &b->batch.workspace, &error));
    *state = b;
    return 0;
}

static int close_bench(void **state) {
    bench *b = *state;
    for (size_t i = 0; i < ROWS; i++) {
        sampler_destroy(b->samplers[i]);
        sampler_chain_destroy(b->chains[i]);
    }
    sampler_workspace_destroy(b->batch.workspace);
    rig_close(&b->rig);
    free(b);
    return 0;
}

static void batch_draws_what_single_calls_do(void **state) {
    bench *b = *state;
    for (size_t step = 0; step < 12; step++) {
        b->first_row.mask = step % 3 ? b->masks[0] : NULL;
        b->first_row.mask_words = step % 3 ? WORDS : 0;
        b->batch.mask_stride = step % 3 == 2 ? sizeof b->masks[0] : 0;
        sampler_batch batch = b->batch;
        batch.workspace = step % 2 ? batch.workspace : NULL;
        sampler_token tokens[ROWS];
        assert_ok(sampler_sample_batch(&batch, tokens, NULL, &error));
        for (size_t i = 0; i < ROWS; i++) {
            sampler_row row = b->first_row;
            row.logits = b->matrix[i];
            row.mask = step % 3 == 2 ? b->masks[i] : row.mask;
            assert_int_equal(tokens[i], draw(b->samplers[i], &row));
            assert_ok(sampler_accept(b->samplers[i], tokens[i], &error));
        }
    }
}

static void bad_row_fails_alone(void **state) {
    bench *b = *state;
    sampler_token before[ROWS];
    sampler_token tokens[ROWS];
    sampler_error errors[ROWS];
    memset(errors, 0xFF, sizeof errors);
    assert_ok(sampler_sample_batch(&b->batch, before, NULL, &error));
    b->matrix[1][1234] = NAN;
    assert_ok(sampler_cut_output(b->samplers[2], &error));
    assert_refused(sampler_sample_batch(&b->batch, tokens, errors, &error), SAMPLER_ERROR_NAN,
                   "1234");
    assert_true(tokens[0] == before[0] && tokens[1] == -1 && tokens[2] == -1 &&
                tokens[3] == before[3]);
    assert_true(errors[0].status == SAMPLER_OK && errors[3].status == SAMPLER_OK);
    assert_true(errors[1].status == SAMPLER_ERROR_NAN &&
                errors[2].status == SAMPLER_ERROR_FINISHED);
}

static void malformed_batch_is_refused(void **state) {
    bench *b = *state;
    sampler_token tokens[ROWS] = {0};
    sampler_row sparse = sampler_row_f32(b->matrix[0], 1);
    sparse.ids = tokens;
    const sampler_row hollow = sampler_row_f32(NULL, WIDTH);
    sampler_row masked = b->first_row;
    masked.mask = b->masks[0];
    masked.mask_words = WORDS;
    sampler_state *const missing[1] = {NULL};
    const sampler_batch cases[] = {
        sampler_batch_init(NULL, ROWS, &b->first_row, 0),
        sampler_batch_init(b->samplers, ROWS, NULL, 0),
        sampler_batch_init(b->samplers, ROWS, &sparse, 0),
        sampler_batch_init(missing, 1, &b->first_row, 0),
        sampler_batch_init(b->samplers, ROWS, &b->first_row, STRIDE),
        sampler_batch_init(b->samplers, ROWS, &hollow, 0),
        {sizeof(sampler_batch), b->samplers, ROWS, &masked, 0, 4, NULL, false, NULL},
        {sizeof(sampler_batch), b->samplers, ROWS, &masked, 0, 4 * WORDS + 1, NULL, false, NULL},
        {.struct_size = 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(sampler_sample_batch(&cases[i], tokens, NULL, &error),
                       SAMPLER_ERROR_ARGUMENT, "");
    }
    assert_refused(sampler_sample_batch(&b->batch, NULL, NULL, &error), SAMPLER_ERROR_ARGUMENT,
                   "null");
    b->batch.count = 0;
    assert_ok(sampler_sample_batch(&b->batch, tokens, NULL, &error));
}

static void the_final_mask_has_the_candidates_and_needs_no_draw(void **state) {
    (void)state;
    test_rig rig = rig_open(40, "top_k=2");
    float logits[40] = {[3] = 2, [35] = 1};
    const sampler_row row = sampler_row_f32(logits, 40);
    uint32_t mask[3] = {1, 1, 1};
    sampler_details details = sampler_details_init();
    assert_refused(sampler_sample_details(rig.sampler, &row, &details, NULL, &error),
                   SAMPLER_ERROR_ARGUMENT, "token");
    details.final_mask = mask;
    details.final_mask_words = 1;
    assert_refused(sampler_sample_details(rig.sampler, &row, &details, NULL, &error),
                   SAMPLER_ERROR_ARGUMENT, "final_mask_words");
    details.final_mask_words = 3;
    assert_ok(sampler_sample_details(rig.sampler, &row, &details, NULL, &error));
    assert_true(mask[0] == 1U << 3 && mask[1] == 1U << 3 && mask[2] == 0);
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_final_mask_has_the_candidates_and_needs_no_draw),
        cmocka_unit_test(raw_logprobs_ignore_the_mask_and_the_chain),
        cmocka_unit_test(candidate_stays_one_however_small_its_probability),
        cmocka_unit_test(arrays_that_are_short_or_missing_are_refused),
        cmocka_unit_test(sparse_row_of_the_best_tokens_draws_what_the_dense_row_does),
        cmocka_unit_test_setup_teardown(batch_draws_what_single_calls_do, open_bench, close_bench),
        cmocka_unit_test_setup_teardown(bad_row_fails_alone, open_bench, close_bench),
        cmocka_unit_test_setup_teardown(malformed_batch_is_refused, open_bench, close_bench),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
