/* The log-probabilities and ranks of named tokens, and reports for the rows of a batch. */
#include "support/rig.h"
#include "support/rows.h"

static sampler_logprobs scoring(const sampler_token *ids, size_t count, double *logprobs,
                                size_t *ranks) {
    sampler_logprobs report = sampler_logprobs_init(0, NULL, NULL);
    report.scored_ids = ids;
    report.scored_count = count;
    report.scored_logprobs = logprobs;
    report.scored_ranks = ranks;
    return report;
}

static void assert_scored(const double *logits, size_t size, const sampler_logprobs *report) {
    double max = -INFINITY;
    double total = 0;
    for (size_t id = 0; id < size; id++) {
        max = fmax(max, logits[id]);
    }
    for (size_t id = 0; id < size; id++) {
        total += exp(logits[id] - max);
    }
    for (size_t at = 0; at < report->scored_count; at++) {
        const size_t token = (size_t)report->scored_ids[at];
        size_t rank = 1;
        for (size_t id = 0; id < size; id++) {
            rank += logits[id] > logits[token] || (logits[id] == logits[token] && id < token);
        }
        if (logits[token] == -INFINITY) {
            assert_true(report->scored_logprobs[at] == -INFINITY && report->scored_ranks[at] == 0);
        } else {
            assert_near(report->scored_logprobs[at], logits[token] - max - log(total), 1e-6);
            assert_int_equal(report->scored_ranks[at], rank);
        }
    }
}

static void scores_are_those_of_the_unmasked_row(void **state) {
    (void)state;
    enum { MOST = 1200 };
    static sampler_token ids[MOST];
    static double logprobs[MOST];
    static size_t ranks[MOST];
    for (uint64_t seed = 0; seed < scaled(80); seed++) {
        chooser random = chooser_init(seed);
        const size_t size = 1 + choose_below(&random, 4000);
        test_rig rig = rig_open(size, "nan_policy=ban top_k=1 temperature=0.5");
        random_row row = random_row_create(&random, size, true);
        bool has_infinity = false;
        for (size_t id = 0; id < size; id++) {
            has_infinity |= row.raw[id] == INFINITY;
        }
        for (size_t id = 0; id < size; id++) {
            row.raw[id] = has_infinity         ? (row.raw[id] == INFINITY ? 0 : -INFINITY)
                          : isnan(row.raw[id]) ? -INFINITY
                                               : row.raw[id];
        }
        const size_t count = seed % 10 == 0 ? MOST : 20;
        for (size_t at = 0; at < count; at++) {
            ids[at] = (sampler_token)choose_below(&random, size);
        }
        sampler_logprobs report = scoring(ids, count, logprobs, ranks);
        assert_ok(sampler_score(rig.sampler, &row.row, &report, &error));
        assert_scored(row.raw, size, &report);
        random_row_destroy(&row);
        rig_close(&rig);
    }
}

static void final_scores_follow_the_chain(void **state) {
    (void)state;
    test_rig rig = rig_open(4, "top_k=3 temperature=0.5 logit_bias+=0:3");
    const float logits[] = {0, 2, 2, 1};
    const double final[] = {6, 4, 4, -INFINITY};
    const sampler_token ids[] = {3, 2, 0, 2};
    double logprobs[4];
    size_t ranks[4];
    sampler_logprobs report = scoring(ids, 4, logprobs, ranks);
    sampler_details details = sampler_details_init();
    details.final_logprobs = &report;
    const sampler_row row = sampler_row_f32(logits, 4);
    sampler_token token = 0;
    assert_ok(sampler_sample_details(rig.sampler, &row, &details, &token, &error));
    assert_scored(final, 4, &report);
    rig_close(&rig);
}

static void finished_sampler_scores_and_bad_requests_are_refused(void **state) {
    (void)state;
    test_rig rig = rig_open(2, "max_tokens=1");
    feed_output(rig.sampler, "1");
    float logits[] = {0, 0};
    const sampler_row row = sampler_row_f32(logits, 2);
    sampler_token id = 1;
    double logprob = 0;
    sampler_logprobs report = scoring(&id, 1, &logprob, NULL);
    assert_ok(sampler_score(rig.sampler, &row, &report, &error));
    assert_near(logprob, log(0.5), 1e-12);
    logits[0] = NAN;
    assert_refused(sampler_score(rig.sampler, &row, &report, &error), SAMPLER_ERROR_NAN, "token 0");
    id = 2;
    assert_refused(sampler_score(rig.sampler, &row, &report, &error), SAMPLER_ERROR_TOKEN,
                   "scored token");
    report.scored_logprobs = NULL;
    assert_refused(sampler_score(rig.sampler, &row, &report, &error), SAMPLER_ERROR_ARGUMENT,
                   "scored_logprobs");
    rig_close(&rig);
}

static void batch_reports_on_each_row_and_may_pass_over_finished_ones(void **state) {
    (void)state;
    enum { ROWS = 3 };
    test_rig rigs[ROWS];
    sampler_state *samplers[ROWS];
    for (size_t at = 0; at < ROWS; at++) {
        rigs[at] = rig_open(2, "max_tokens=1 temperature=0");
        samplers[at] = rigs[at].sampler;
    }
    feed_output(samplers[1], "0");
    const float logits[ROWS][2] = {{1, 0}, {0, 0}, {0, 2}};
    const sampler_row row = sampler_row_f32(logits[0], 2);
    sampler_logprobs raw = sampler_logprobs_init(0, NULL, NULL);
    sampler_details details = sampler_details_init();
    details.raw_logprobs = &raw;
    const sampler_details *const wanted[ROWS] = {NULL, &details, &details};
    sampler_batch batch = sampler_batch_init(samplers, ROWS, &row, sizeof logits[0]);
    batch.details = wanted;
    sampler_token tokens[ROWS];
    sampler_error row_errors[ROWS];
    assert_refused(sampler_sample_batch(&batch, tokens, NULL, &error), SAMPLER_ERROR_FINISHED,
                   "row 1");
    batch.skip_finished = true;
    assert_ok(sampler_sample_batch(&batch, tokens, row_errors, &error));
    assert_true(tokens[0] == 0 && tokens[1] == -1 && tokens[2] == 1);
    assert_int_equal(row_errors[1].status, SAMPLER_OK);
    assert_near(raw.token_logprob, -log(1 + exp(-2)), 1e-12);
    for (size_t at = 0; at < ROWS; at++) {
        rig_close(&rigs[at]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scores_are_those_of_the_unmasked_row),
        cmocka_unit_test(final_scores_follow_the_chain),
        cmocka_unit_test(finished_sampler_scores_and_bad_requests_are_refused),
        cmocka_unit_test(batch_reports_on_each_row_and_may_pass_over_finished_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
