/* The detector as an object of its own, and the counts at which the configured rules fire. */
#include "support/ledger.h"
#include "support/rig.h"

static sampler_loop scan_ids(const char *recipe, const char *ids) {
    test_rig rig = rig_open(10, recipe);
    sampler_token tokens[64];
    const size_t count = parse_ids(ids, tokens, COUNT_OF(tokens));
    sampler_detector *detector = NULL;
    const sampler_loop *found = NULL;
    assert_ok(sampler_detector_create(rig.chain, &detector, &error));
    assert_ok(sampler_detector_scan(detector, tokens, count, &found, &error));
    const sampler_loop loop = found != NULL ? *found : (sampler_loop){0};
    sampler_detector_destroy(detector);
    rig_close(&rig);
    return loop;
}

static void each_rule_fires_at_its_count_and_names_itself(void **state) {
    (void)state;
    static const struct {
        const char *recipe;
        const char *ids;
        size_t found_at;
        int rule;
    } cases[] = {
        {"", "1 1 1 1 1 1 1 1 1 1", 0, 0},
        {"max_pattern_size=2 min_count=3", "9 4 5 4 5 4 5 4", 7, SAMPLER_LOOP_PATTERN},
        {"max_pattern_size=2 min_count=2", "1 2 3 1 2 3 1 2 3", 0, 0},
        {"max_pattern_size=2 min_count=2147483647", "1 1 1 1 1 1", 0, 0},
        {"max_consecutive_tokens=3", "1 1 2 2 2 2", 5, SAMPLER_LOOP_CONSECUTIVE},
        {"max_consecutive_tokens=1", "1 2 2", 3, SAMPLER_LOOP_CONSECUTIVE},
        {"ngram_size=3 max_ngram_repeats=2", "1 1 1 1 1", 4, SAMPLER_LOOP_NGRAM},
        {"ngram_size=1 max_ngram_repeats=2", "1 1 1 1 1", 0, 0},
        {"ngram_size=3 max_ngram_repeats=2 max_consecutive_tokens=9", "1 2 3 1 2 3", 6,
         SAMPLER_LOOP_NGRAM},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        const sampler_loop loop = scan_ids(cases[at].recipe, cases[at].ids);
        require(loop.found_at == cases[at].found_at && (int)loop.rule == cases[at].rule,
                "\"%s\" gave rule %d at %zu", cases[at].recipe, (int)loop.rule, loop.found_at);
    }
}

static void accept_copies(sampler_detector *detector, sampler_token token, size_t count) {
    for (size_t at = 0; at < count; at++) {
        assert_ok(sampler_detector_accept(detector, token, &error));
    }
}

static void the_first_report_lasts_until_it_is_rewound_also_in_a_clone(void **state) {
    (void)state;
    test_rig rig = rig_open(10, "max_consecutive_tokens=200");
    sampler_detector *detectors[2] = {NULL, NULL};
    assert_ok(sampler_detector_create(rig.chain, &detectors[0], &error));
    accept_copies(detectors[0], 1, 200);
    accept_copies(detectors[0], 2, 300);
    assert_ok(sampler_detector_clone(detectors[0], &detectors[1], &error));
    for (size_t at = 0; at < 2; at++) {
        assert_ok(sampler_detector_rewind(detectors[at], 300, &error));
        assert_int_equal(sampler_detector_report(detectors[at])->found_at, 200);
        assert_ok(sampler_detector_rewind(detectors[at], 1, &error));
        accept_copies(detectors[at], 2, 199);
        assert_null(sampler_detector_report(detectors[at]));
        accept_copies(detectors[at], 2, 1);
        assert_int_equal(sampler_detector_report(detectors[at])->start, 199);
        assert_ok(sampler_detector_reset(detectors[at], &error));
        assert_null(sampler_detector_report(detectors[at]));
        sampler_detector_destroy(detectors[at]);
    }
    rig_close(&rig);
}

static void the_prompt_outlasts_a_reset_and_a_clone_until_it_is_replaced(void **state) {
    (void)state;
    enum { LENGTH = 3000 };
    test_rig rig = rig_open(10, "loop_detection=auto");
    sampler_token *zeros = must_allocate(LENGTH, sizeof *zeros);
    sampler_detector *detector = NULL;
    sampler_detector *clone = NULL;
    assert_ok(sampler_detector_create(rig.chain, &detector, &error));
    assert_ok(sampler_detector_set_prompt(detector, zeros, LENGTH, &error));
    accept_copies(detector, 0, LENGTH);
    assert_ok(sampler_detector_reset(detector, &error));
    accept_copies(detector, 0, LENGTH / 2);
    assert_ok(sampler_detector_clone(detector, &clone, &error));
    accept_copies(clone, 0, LENGTH / 2);
    assert_null(sampler_detector_report(clone));
    assert_true(sampler_detector_evidence(clone) & SAMPLER_EVIDENCE_USES_PROMPT);

    assert_ok(sampler_detector_set_prompt(clone, NULL, 0, &error));
    assert_int_equal(sampler_detector_evidence(clone), 0);
    assert_int_equal(sampler_detector_score(clone), 0);
    accept_copies(clone, 0, LENGTH);
    assert_non_null(sampler_detector_report(clone));
    sampler_detector_destroy(clone);
    sampler_detector_destroy(detector);
    free(zeros);
    rig_close(&rig);
}

static void a_bad_call_is_refused_and_changes_nothing(void **state) {
    (void)state;
    test_rig rig = rig_open(10, "max_consecutive_tokens=3");
    sampler_detector *detector = NULL;
    const sampler_loop *loop = NULL;
    const sampler_token bad[] = {1, -1};
    assert_refused(sampler_detector_create(NULL, &detector, &error), SAMPLER_ERROR_ARGUMENT,
                   "chain");
    assert_ok(sampler_detector_create(rig.chain, &detector, &error));
    accept_copies(detector, 1, 2);
    assert_refused(sampler_detector_accept(detector, 10, &error), SAMPLER_ERROR_TOKEN, "10");
    assert_refused(sampler_detector_rewind(detector, 3, &error), SAMPLER_ERROR_ARGUMENT,
                   "3 tokens");
    assert_refused(sampler_detector_scan(detector, bad, 2, &loop, &error), SAMPLER_ERROR_TOKEN,
                   "-1");
    assert_refused(sampler_detector_scan(detector, bad, SAMPLER_MAX_HISTORY + 1, &loop, &error),
                   SAMPLER_ERROR_LIMIT, "limit");
    assert_refused(sampler_detector_set_prompt(detector, bad, 2, &error), SAMPLER_ERROR_TOKEN,
                   "prompt token -1");
    assert_refused(sampler_detector_set_prompt(detector, NULL, 1, &error), SAMPLER_ERROR_ARGUMENT,
                   "tokens");
    accept_copies(detector, 1, 1);
    assert_int_equal(sampler_detector_report(detector)->found_at, 3);
    sampler_detector_destroy(detector);
    rig_close(&rig);
}

static void a_token_refused_for_memory_can_be_given_again(void **state) {
    (void)state;
    size_t wanted = 0;
    for (size_t failing = 0, failures = 1; failures > 0; failing++) {
        memory_ledger ledger;
        ledger_init(&ledger);
        sampler_vocab_def def = sampler_vocab_def_init(100);
        def.allocator = &ledger.allocator;
        test_rig rig = rig_open_def(&def, "loop_detection=auto max_pattern_size=99 min_count=9");
        ledger.failing_call = failing > 0 ? ledger.calls + failing : 0;
        failures = failing == 0;
        sampler_detector *detector = NULL;
        while (sampler_detector_create(rig.chain, &detector, NULL) == SAMPLER_ERROR_MEMORY) {
            failures++;
        }
        for (sampler_token at = 0; at < 2500; at++) {
            while (sampler_detector_accept(detector, at % 90, NULL) == SAMPLER_ERROR_MEMORY) {
                failures++;
            }
        }
        assert_non_null(sampler_detector_report(detector));
        wanted = failing == 0 ? sampler_detector_report(detector)->found_at : wanted;
        assert_int_equal(sampler_detector_report(detector)->found_at, wanted);
        sampler_detector_destroy(detector);
        rig_close(&rig);
        assert_int_equal(ledger.live_blocks, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_fires_at_its_count_and_names_itself),
        cmocka_unit_test(the_first_report_lasts_until_it_is_rewound_also_in_a_clone),
        cmocka_unit_test(the_prompt_outlasts_a_reset_and_a_clone_until_it_is_replaced),
        cmocka_unit_test(a_bad_call_is_refused_and_changes_nothing),
        cmocka_unit_test(a_token_refused_for_memory_can_be_given_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
