/* Bad input gets a status and a message that names the cause, and changes nothing. */
#include "support/likeness.h"
#include "support/rig.h"

#define assert_bad_argument(call, words) assert_refused(call, SAMPLER_ERROR_ARGUMENT, words)

static const float zeros[WORDS_SIZE];

/* Each test gets a sampler in mid-sequence, which must afterwards be like an untouched twin. */
static test_rig open_midway(void) {
    test_rig rig = rig_open_words("presence_penalty=1 dry_multiplier=1 logit_bias+=14:-inf "
                                  "stop+=STOP mirostat=2");
    feed_prompt(rig.sampler, "0 1 2");
    feed_output(rig.sampler, "0 1 6");
    return rig;
}

static int set_up(void **state) {
    test_rig *rig = must_allocate(1, sizeof *rig);
    *rig = open_midway();
    *state = rig;
    return 0;
}

static int check_untouched(void **state) {
    test_rig *rig = *state;
    test_rig twin = open_midway();
    assert_alike(rig->sampler, twin.sampler, WORDS_SIZE);
    rig_close(&twin);
    rig_close(rig);
    free(rig);
    return 0;
}

static void assert_row_refused(void **state, sampler_row row, sampler_status status,
                               const char *words) {
    sampler_token token = 0;
    assert_refused(sampler_sample(((test_rig *)*state)->sampler, &row, &token, &error), status,
                   words);
}

static void nan_is_an_error_that_names_the_id(void **state) {
    float logits[WORDS_SIZE] = {[2] = INFINITY, [13] = NAN};
    assert_row_refused(state, sampler_row_f32(logits, WORDS_SIZE), SAMPLER_ERROR_NAN, "13");
    const uint16_t halves[WORDS_SIZE] = {[11] = 0xFC01};
    assert_row_refused(state, sampler_row_init(halves, SAMPLER_F16, WORDS_SIZE), SAMPLER_ERROR_NAN,
                       "11");
    const uint16_t brains[WORDS_SIZE] = {[12] = 0x7F81};
    assert_row_refused(state, sampler_row_init(brains, SAMPLER_BF16, WORDS_SIZE), SAMPLER_ERROR_NAN,
                       "12");
    const sampler_token ids[2] = {3, 10};
    sampler_row sparse = sampler_row_f32(logits + 12, 2);
    sparse.ids = ids;
    assert_row_refused(state, sparse, SAMPLER_ERROR_NAN, "10");
}

static void bad_scale_or_zero_point_is_refused_by_name(void **state) {
    const int8_t logits[WORDS_SIZE] = {0};
    const float scales[] = {0, -0.5F, INFINITY, NAN};
    for (size_t at = 0; at < COUNT_OF(scales); at++) {
        assert_row_refused(state,
                           sampler_row_quantized(logits, SAMPLER_I8, WORDS_SIZE, scales[at], 0),
                           SAMPLER_ERROR_ARGUMENT, "scale");
    }
    assert_row_refused(state, sampler_row_quantized(logits, SAMPLER_U8, WORDS_SIZE, 1, INT32_MAX),
                       SAMPLER_ERROR_ARGUMENT, "zero_point is 2147483647");
}

static void nan_is_found_anywhere_in_a_wide_row(void **state) {
    (void)state;
    enum { SIZE = 1100 };
    test_rig rig = rig_open(SIZE, "temperature=0");
    float logits[SIZE] = {9};
    const sampler_row row = sampler_row_f32(logits, SIZE);
    for (size_t id = 1; id < SIZE; id++) {
        sampler_token token = 0;
        logits[id] = id % 2 ? NAN : -NAN;
        assert_refused(sampler_sample(rig.sampler, &row, &token, &error), SAMPLER_ERROR_NAN, "NaN");
        logits[id] = 0;
    }
    rig_close(&rig);
}

static void row_with_no_candidate_is_an_error(void **state) {
    float banned[WORDS_SIZE];
    for (size_t id = 0; id < WORDS_SIZE; id++) {
        banned[id] = -INFINITY;
    }
    assert_row_refused(state, sampler_row_f32(banned, WORDS_SIZE), SAMPLER_ERROR_NO_CANDIDATES, "");
    const uint32_t masks[] = {0, 0xFFFF0000U, 1U << 14};
    sampler_row row = sampler_row_f32(zeros, WORDS_SIZE);
    for (size_t i = 0; i < COUNT_OF(masks); i++) {
        row.mask = &masks[i];
        row.mask_words = 1;
        assert_row_refused(state, row, SAMPLER_ERROR_NO_CANDIDATES, "");
    }
    row.mask_words = 0;
    assert_row_refused(state, row, SAMPLER_ERROR_NO_CANDIDATES, "");
}

static void malformed_row_is_refused(void **state) {
    assert_row_refused(state, sampler_row_f32(zeros, 15), SAMPLER_ERROR_ARGUMENT, "15");
    assert_row_refused(state, sampler_row_f32(NULL, WORDS_SIZE), SAMPLER_ERROR_ARGUMENT, "logits");
    assert_row_refused(state, sampler_row_init(zeros, (sampler_dtype)7, WORDS_SIZE),
                       SAMPLER_ERROR_ARGUMENT, "dtype");
    sampler_row row = sampler_row_f32(zeros, WORDS_SIZE);
    row.struct_size = 0;
    assert_row_refused(state, row, SAMPLER_ERROR_ARGUMENT, "struct_size");
}

static void sparse_row_needs_distinct_ids_in_range(void **state) {
    sampler_token ids[3] = {12, 3, 12};
    sampler_row row = sampler_row_f32(zeros, 3);
    row.ids = ids;
    assert_row_refused(state, row, SAMPLER_ERROR_ARGUMENT, "12");
    ids[2] = -4;
    assert_row_refused(state, row, SAMPLER_ERROR_TOKEN, "-4");
    row.length = 0;
    assert_row_refused(state, row, SAMPLER_ERROR_NO_CANDIDATES, "");
}

static void id_out_of_range_is_named(void **state) {
    sampler_state *sampler = ((test_rig *)*state)->sampler;
    const sampler_token prompt[3] = {1, 2, -16};
    assert_refused(sampler_accept(sampler, 16, &error), SAMPLER_ERROR_TOKEN, "16");
    assert_refused(sampler_accept(sampler, -1, &error), SAMPLER_ERROR_TOKEN, "-1");
    assert_refused(sampler_accept_prompt(sampler, prompt, 3, &error), SAMPLER_ERROR_TOKEN, "-16");
    assert_int_equal(sampler_accept(sampler, INT32_MIN, NULL), SAMPLER_ERROR_TOKEN);
    assert_bad_argument(sampler_rewind(sampler, 7, &error), "7");
}

static void bad_setting_is_named(void **state) {
    static const char *const cases[][2] = {{"top_p=1.5", "top_p"},
                                           {"min_p=-0.1", "-0.1"},
                                           {"temperature=-1", "temperature"},
                                           {"temperature=inf", "temperature"},
                                           {"repetition_penalty=0", "repetition_penalty"},
                                           {"dry_base=0.5", "dry_base"},
                                           {"frequency_penalty=nan", "frequency_penalty"},
                                           {"top_q=1", "top_q"},
                                           {"logit_bias+=16:1", "16"},
                                           {"penalty_exempt=[16] presence_penalty=1", "16"},
                                           {"bad_words_ids+=[1,16]", "16"},
                                           {"stop_token_ids=[16]", "16"},
                                           {"xtc_probability=1 xtc_protected=[16]", "16"},
                                           {"dry_multiplier=1 dry_sequence_breakers+=[16]", "16"},
                                           {"order+=top_q", "top_q"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sampler_settings *settings = settings_from("");
        sampler_chain *chain = NULL;
        sampler_error error = {SAMPLER_OK, {0}, ""};
        if (recipe_apply(settings, cases[i][0], &error) == SAMPLER_OK) {
            sampler_chain_compile(settings, ((test_rig *)*state)->vocab, &chain, &error);
        }
        require(chain == NULL && strstr(error.message, cases[i][1]), "%s gave \"%s\"", cases[i][0],
                error.message);
        sampler_settings_destroy(settings);
    }
}

static void strings_need_the_vocabularys_bytes(void **state) {
    (void)state;
    const char *const recipes[] = {"stop+=a", "dry_multiplier=1 dry_sequence_breakers+=a"};
    test_rig bare = rig_open(4, "dry_multiplier=1");
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        sampler_settings *settings = settings_from(recipes[i]);
        sampler_chain *chain = NULL;
        assert_refused(sampler_chain_compile(settings, bare.vocab, &chain, &error),
                       SAMPLER_ERROR_SETTING, "bytes");
        sampler_settings_destroy(settings);
    }
    feed_output(bare.sampler, "1");
    assert_text(bare.sampler, "");
    rig_close(&bare);
}

static void bad_vocabulary_is_refused(void **state) {
    (void)state;
    sampler_vocab *vocab = NULL;
    sampler_vocab_def def = sampler_vocab_def_init(0);
    assert_bad_argument(sampler_vocab_create(&def, &vocab, &error), "");
    assert_bad_argument(sampler_vocab_create(NULL, &vocab, &error), "null");
    def = words_def();
    assert_bad_argument(sampler_vocab_create(&def, NULL, &error), "null");
    def.size = def.piece_count = WORDS_END;
    assert_refused(sampler_vocab_create(&def, &vocab, &error), SAMPLER_ERROR_TOKEN, "15");
    def = words_def();
    def.end_tokens = NULL;
    assert_bad_argument(sampler_vocab_create(&def, &vocab, &error), "null");
    def = words_def();
    def.struct_size = 0;
    assert_bad_argument(sampler_vocab_create(&def, &vocab, &error), "struct_size");
    def = words_def();
    const sampler_allocator hollow = sampler_allocator_init(NULL, NULL, NULL);
    def.allocator = &hollow;
    assert_bad_argument(sampler_vocab_create(&def, &vocab, &error), "alloc");
    assert_null(vocab);
}

static void bad_stage_is_refused(void **state) {
    sampler_chain *chain = ((test_rig *)*state)->chain;
    sampler_stage_def def = sampler_stage_def_init("mine", NULL, NULL);
    assert_refused(sampler_chain_add_stage(chain, "top_q", NULL, &error), SAMPLER_ERROR_SETTING,
                   "top_q");
    assert_bad_argument(sampler_chain_add_stage(chain, NULL, NULL, &error), "null");
    assert_bad_argument(sampler_chain_add_stage(NULL, "dry", NULL, &error), "null");
    assert_bad_argument(sampler_chain_add_custom_stage(chain, 0, &def, &error), "apply");
    assert_bad_argument(sampler_chain_add_custom_stage(chain, 0, NULL, &error), "null");
    assert_bad_argument(sampler_chain_add_custom_stage(NULL, 0, &def, &error), "null");
}

static void objects_of_another_vocabulary_are_refused(void **state) {
    sampler_state *sampler = ((test_rig *)*state)->sampler;
    test_rig other = rig_open(4, "");
    sampler_workspace *workspace = NULL;
    assert_ok(sampler_workspace_create(other.vocab, &workspace, &error));
    assert_bad_argument(sampler_set_chain(sampler, other.chain, &error), "vocabulary");
    assert_bad_argument(sampler_use_workspace(sampler, workspace, &error), "vocabulary");
    sampler_workspace_destroy(workspace);
    rig_close(&other);
}

static void null_pointers_are_refused(void **state) {
    const test_rig *rig = *state;
    sampler_state *sampler = rig->sampler;
    test_rig made = {NULL, NULL, NULL};
    sampler_workspace *workspace = NULL;
    const sampler_row row = sampler_row_f32(zeros, WORDS_SIZE);
    const sampler_draft draft = sampler_draft_init(NULL, 0, &row);
    sampler_token token = 0;
    size_t size = 0;
    sampler_error e;
    const sampler_status statuses[] = {
        sampler_chain_compile(NULL, NULL, &made.chain, &e),
        sampler_chain_compile(NULL, rig->vocab, NULL, &e),
        sampler_chain_create(NULL, NULL, &made.chain, &e),
        sampler_chain_create(NULL, rig->vocab, NULL, &e),
        sampler_create(NULL, 0, &made.sampler, &e),
        sampler_create(rig->chain, 0, NULL, &e),
        sampler_reserve(NULL, 1, &e),
        sampler_workspace_create(NULL, &workspace, &e),
        sampler_workspace_create(rig->vocab, NULL, &e),
        sampler_use_workspace(NULL, NULL, &e),
        sampler_accept_prompt(NULL, &token, 1, &e),
        sampler_accept_prompt(sampler, NULL, 1, &e),
        sampler_accept(NULL, 0, &e),
        sampler_rewind(NULL, 0, &e),
        sampler_reset(NULL, 0, &e),
        sampler_clone(NULL, &made.sampler, &e),
        sampler_clone(sampler, NULL, &e),
        sampler_reseed(NULL, 0, &e),
        sampler_set_chain(NULL, rig->chain, &e),
        sampler_set_chain(sampler, NULL, &e),
        sampler_cut_output(NULL, &e),
        sampler_snapshot(NULL, NULL, 0, &size, &e),
        sampler_snapshot(sampler, NULL, 0, NULL, &e),
        sampler_restore(NULL, zeros, 64, &made.chain, &made.sampler, &e),
        sampler_restore(rig->vocab, NULL, 64, &made.chain, &made.sampler, &e),
        sampler_restore(rig->vocab, zeros, 64, NULL, &made.sampler, &e),
        sampler_restore(rig->vocab, zeros, 64, &made.chain, NULL, &e),
        sampler_sample(NULL, &row, &token, &e),
        sampler_sample(sampler, NULL, &token, &e),
        sampler_sample(sampler, &row, NULL, &e),
        sampler_sample_batch(NULL, &token, NULL, &e),
        sampler_speculate(NULL, &draft, &token, &size, &e),
        sampler_speculate(sampler, NULL, &token, &size, &e),
        sampler_speculate(sampler, &draft, NULL, &size, &e),
        sampler_speculate(sampler, &draft, &token, NULL, &e)};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        require(statuses[i] == SAMPLER_ERROR_ARGUMENT, "call %d gave %d", (int)i, (int)statuses[i]);
    }
    assert_true(made.chain == NULL && made.sampler == NULL && workspace == NULL);
    rig_close(&made);
    sampler_workspace_destroy(NULL);
}

static void null_objects_read_as_empty(void **state) {
    char text[8] = "";
    assert_int_equal(sampler_vocab_size(NULL) + sampler_chain_stage_count(NULL) +
                         sampler_chain_warning_count(NULL) + sampler_history_length(NULL) +
                         sampler_output_length(NULL) + sampler_text_length(NULL) +
                         sampler_read_text(NULL, 0, text, sizeof text),
                     0);
    assert_int_equal(sampler_read_text(((test_rig *)*state)->sampler, 0, NULL, 0), 0);
    assert_int_equal(sampler_finish_reason(NULL), SAMPLER_FINISH_NONE);
    assert_true(!sampler_history(NULL) && !sampler_loop_report(NULL) &&
                !sampler_chain_stage_name(NULL, 0) && !sampler_chain_warning(NULL, 0));
}

#define LEAVES_NO_TRACE(test) cmocka_unit_test_setup_teardown(test, set_up, check_untouched)

int main(void) {
    const struct CMUnitTest tests[] = {
        LEAVES_NO_TRACE(nan_is_an_error_that_names_the_id),
        LEAVES_NO_TRACE(bad_scale_or_zero_point_is_refused_by_name),
        cmocka_unit_test(nan_is_found_anywhere_in_a_wide_row),
        LEAVES_NO_TRACE(row_with_no_candidate_is_an_error),
        LEAVES_NO_TRACE(malformed_row_is_refused),
        LEAVES_NO_TRACE(sparse_row_needs_distinct_ids_in_range),
        LEAVES_NO_TRACE(id_out_of_range_is_named),
        LEAVES_NO_TRACE(bad_setting_is_named),
        cmocka_unit_test(strings_need_the_vocabularys_bytes),
        cmocka_unit_test(bad_vocabulary_is_refused),
        LEAVES_NO_TRACE(bad_stage_is_refused),
        LEAVES_NO_TRACE(objects_of_another_vocabulary_are_refused),
        LEAVES_NO_TRACE(null_pointers_are_refused),
        LEAVES_NO_TRACE(null_objects_read_as_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
