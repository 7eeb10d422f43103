/* Structs and pointers that a caller has got wrong, and text that must stay text in a message. */
#include "support/exercise.h"
#include "support/rig.h"

#define assert_bad_argument(call, words) assert_refused(call, SAMPLER_ERROR_ARGUMENT, words)

static const float logits[4] = {0};

static void struct_of_a_later_release_works_unless_it_uses_a_new_field(void **state) {
    (void)state;
    test_rig rig = rig_open(4, "temperature=0");
    struct {
        sampler_row row;
        uint8_t later_fields[16];
    } later = {sampler_row_f32(logits, 4), {0}};
    later.row.struct_size = sizeof later;
    assert_int_equal(draw(rig.sampler, &later.row), 0);
    sampler_token token = 0;
    later.later_fields[15] = 1;
    assert_bad_argument(sampler_sample(rig.sampler, &later.row, &token, &error), "row");
    later.row.struct_size = SIZE_MAX;
    assert_bad_argument(sampler_sample(rig.sampler, &later.row, &token, &error), "struct_size");
    rig_close(&rig);
}

static void malformed_draft_is_refused(void **state) {
    (void)state;
    test_rig rig = rig_open(4, "");
    const sampler_token drafted[5] = {1};
    const sampler_row good = sampler_row_f32(logits, 4);
    const sampler_row rows[][2] = {
        {good, good},
        {good, sampler_row_f32(logits, 3)},
        {good, {sizeof good, logits, SAMPLER_F32, 4, NULL, 1, NULL, 0, 0}},
        {good, {sizeof good, logits, SAMPLER_F32, 5, NULL, 0, drafted, 0, 0}}};
    const float q[4] = {0, 2, 0, 0};
    const float *const probabilities[1] = {q};
    const sampler_draft drafts[] = {sampler_draft_init(drafted, 1, NULL),
                                    sampler_draft_init(NULL, 1, rows[0]),
                                    sampler_draft_init(drafted, 1, rows[1]),
                                    sampler_draft_init(drafted, 1, rows[2]),
                                    sampler_draft_init(drafted, 1, rows[3]),
                                    {sizeof(sampler_draft), drafted, 1, rows[0], probabilities}};
    for (size_t i = 0; i < COUNT_OF(drafts); i++) {
        sampler_token tokens[2];
        size_t count = 0;
        assert_bad_argument(sampler_speculate(rig.sampler, &drafts[i], tokens, &count, &error), "");
    }
    assert_int_equal(sampler_history_length(rig.sampler), 0);
    rig_close(&rig);
}

static void pieces_that_do_not_fit_their_counts_are_refused(void **state) {
    (void)state;
    const char *const holed[2] = {"a", NULL};
    const size_t lengths[2] = {1, 1};
    const size_t size = sizeof(sampler_vocab_def);
    const sampler_vocab_def defs[] = {{size, 2, holed, NULL, 0, NULL, 0, NULL, 0, NULL, 0},
                                      {size, 2, NULL, NULL, 2, NULL, 0, NULL, 0, NULL, 0},
                                      {size, 2, holed, NULL, 2, NULL, 0, NULL, 0, NULL, 0},
                                      {size, 2, holed, lengths, 2, NULL, 0, NULL, 0, NULL, 0}};
    for (size_t i = 0; i < COUNT_OF(defs); i++) {
        sampler_vocab *vocab = NULL;
        assert_bad_argument(sampler_vocab_create(&defs[i], &vocab, &error), "piece");
    }
}

static bool leave_alone(void *context, void *state, const sampler_stage_view *view) {
    (void)context, (void)state, (void)view;
    return true;
}

static void own_stage_needs_a_name_and_a_place_before_any_that_learns(void **state) {
    (void)state;
    test_rig rig = rig_open(4, "mirostat=2");
    sampler_stage_def def = sampler_stage_def_init("own", leave_alone, NULL);
    assert_bad_argument(sampler_chain_add_custom_stage(rig.chain, 2, &def, &error), "2");
    assert_refused(sampler_chain_add_custom_stage(rig.chain, 1, &def, &error),
                   SAMPLER_ERROR_SETTING, "last");
    assert_refused(sampler_chain_add_stage(rig.chain, "top_k", NULL, &error), SAMPLER_ERROR_SETTING,
                   "last");
    def.name = NULL;
    assert_bad_argument(sampler_chain_add_custom_stage(rig.chain, 0, &def, &error), "name");
    assert_int_equal(sampler_chain_stage_count(rig.chain), 1);
    rig_close(&rig);
}

static void null_pointers_are_refused_by_settings_and_detectors(void **state) {
    (void)state;
    test_rig rig = rig_open(4, "loop_detection=on");
    sampler_settings *settings = settings_from("");
    sampler_detector *detector = NULL;
    sampler_detector *other = NULL;
    sampler_chain *chain = NULL;
    const sampler_layers layers = sampler_layers_init();
    const sampler_loop *loop = NULL;
    const sampler_token id = 0;
    size_t count = 0;
    assert_ok(sampler_detector_create(rig.chain, &detector, &error));
    const sampler_status statuses[] = {
        sampler_detector_create(rig.chain, NULL, NULL),
        sampler_detector_clone(NULL, &other, NULL),
        sampler_detector_clone(detector, NULL, NULL),
        sampler_detector_accept(NULL, 0, NULL),
        sampler_detector_rewind(NULL, 0, NULL),
        sampler_detector_reset(NULL, NULL),
        sampler_detector_scan(NULL, &id, 1, &loop, NULL),
        sampler_detector_scan(detector, NULL, 1, &loop, NULL),
        sampler_detector_scan(detector, &id, 1, NULL, NULL),
        sampler_rewind_loop(NULL, &count, NULL),
        sampler_rewind_loop(rig.sampler, NULL, NULL),
        sampler_settings_create(NULL, NULL, NULL),
        sampler_settings_set_number(NULL, "top_p", 1, NULL),
        sampler_settings_set_number(settings, NULL, 1, NULL),
        sampler_settings_set_integer(NULL, "top_k", 1, NULL),
        sampler_settings_set_string(settings, "top_k", NULL, NULL),
        sampler_settings_set_ids(settings, "stop_token_ids", NULL, 1, NULL),
        sampler_settings_add_string(settings, "stop", NULL, 1, NULL),
        sampler_settings_add_string(NULL, "stop", "a", 1, NULL),
        sampler_settings_add_ids(settings, "bad_words_ids", NULL, 1, NULL),
        sampler_settings_add_ids(NULL, "bad_words_ids", &id, 1, NULL),
        sampler_settings_add_bias(NULL, 0, 1, NULL),
        sampler_settings_set_empty(NULL, "stop", NULL),
        sampler_settings_unset(NULL, "stop", NULL),
        sampler_settings_merge(NULL, settings, NULL),
        sampler_settings_add_warning(NULL, "a", NULL),
        sampler_settings_add_warning(settings, NULL, NULL),
        sampler_chain_compile_layers(NULL, rig.vocab, &chain, NULL),
        sampler_chain_compile_layers(&layers, rig.vocab, NULL, NULL)};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        require(statuses[i] == SAMPLER_ERROR_ARGUMENT, "call %d gave %d", (int)i, (int)statuses[i]);
    }
    assert_true(!sampler_detector_report(NULL) && !sampler_chain_isa(NULL) &&
                !sampler_chain_settings(NULL) && !sampler_escape_at(NULL, 0) &&
                sampler_escape_count(NULL) == 0);
    sampler_detector_destroy(detector);
    sampler_settings_destroy(settings);
    rig_close(&rig);
}

static void message_stays_plain_text_whatever_it_quotes(void **state) {
    (void)state;
    const char *const parts[] = {
        "\x1B[2J",      "\xC2\x9B",     "\xC2\xA0",         "\x7F", "\xFF", "\xE2\x82",
        "\xE0\xA0\x80", "\xED\xA0\x80", "\xF0\x9F\x99\x82", "%s%n"};
    sampler_settings *settings = settings_from("");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        char name[1000] = "x";
        for (size_t length = 1; length + 5 < sizeof name; length = strlen(name)) {
            memcpy(name + length, parts[i], strlen(parts[i]) + 1);
            sampler_error error;
            assert_int_equal(
                sampler_settings_set_string(settings, length % 3 ? name : "top_p", name, &error),
                SAMPLER_ERROR_SETTING);
            check_error(SAMPLER_ERROR_SETTING, &error);
            assert_null(strstr(error.message, "\xC2\x9B"));
        }
    }
    sampler_settings_destroy(settings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(struct_of_a_later_release_works_unless_it_uses_a_new_field),
        cmocka_unit_test(malformed_draft_is_refused),
        cmocka_unit_test(pieces_that_do_not_fit_their_counts_are_refused),
        cmocka_unit_test(own_stage_needs_a_name_and_a_place_before_any_that_learns),
        cmocka_unit_test(null_pointers_are_refused_by_settings_and_detectors),
        cmocka_unit_test(message_stays_plain_text_whatever_it_quotes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
