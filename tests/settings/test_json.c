/* Settings from and to JSON. The texts here have ' for ", to be easier to read. */
#include "checks.h"
#include "read_json.h"
#include "support/ledger.h"
#include "support/rig.h"

#include <jansson.h>
#include <sampler_json.h>

static void assert_json_warning(const char *text, const char *words) {
    sampler_vocab *vocab = plain_vocab();
    sampler_settings *settings = NULL;
    sampler_chain *chain = NULL;
    assert_ok(read_json(text, &settings, &error));
    assert_ok(sampler_chain_compile(settings, vocab, &chain, &error));
    assert_warning(chain, words);
    sampler_chain_destroy(chain);
    sampler_settings_destroy(settings);
    sampler_vocab_destroy(vocab);
}

static void each_form_in_use_gives_its_value(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"\xEF\xBB\xBF\r\n{\r\n\r\n 'top_k': 40.0\r\n}\r\n", "top_k", "40"},
        {"{'topK': '40', 'top_k': 40}", "top_k", "40"},
        {"{'top_k': null}", "top_k", ""},
        {"{'options': {'num_predict': -1, 'num_ctx': 8}}", "max_tokens", "-1"},
        {"{'extra_body': {'repetition_detection': {'min_count': 3}}}", "min_count", "3"},
        {"{'general.sampling.sequence': 'top_k;temp'}", "order", "[\"top_k\", \"temp\"]"},
        {"{'stop': 'a'}", "stop", "[\"a\"]"},
        {"{'stop': 'a\\u0000'}", "stop", "[\"a\\u0000\"]"},
        {"{'stop': ['NaN', '\\'1e400']}", "stop", "[\"NaN\", \"\\\"1e400\"]"},
        {"{'eos_token_id': 2}", "eos_token_id", "[2]"},
        {"{'eos_token_id': [3, '2', 1.0]}", "eos_token_id", "[1, 2, 3]"},
        {"{'logit_bias': {'7': -100, '8': '+0.5', '9': null}}", "logit_bias",
         "[[7, -100], [8, 0.5]]"},
        {"{'logit_bias': [[7, false], [8, -Infinity]]}", "logit_bias",
         "[[7, \"-inf\"], [8, \"-inf\"]]"},
        {"{'sequence_bias': [[[3], 2]], 'logit_bias': {'1': 1}}", "sequence_bias", "[[[3], 2]]"},
        {"{'dry_sequence_breakers': [':', [1, 2], 3]}", "dry_sequence_breakers",
         "[\":\", [1, 2], [3]]"},
        {"{'seed': 18446744073709551615}", "seed", "18446744073709551615"},
        {"{'seed': 9223372036854775807}", "seed", "9223372036854775807"},
        {"{'logit_bias': {' 07 ': '-1.25e2', '8': '-inf'}}", "logit_bias",
         "[[7, -125], [8, \"-inf\"]]"},
        {"{'ignore_eos': true}", "ignore_eos", "true"},
        {"{'loop_detection': false}", "loop_detection", "\"false\""},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        sampler_settings *settings = NULL;
        assert_ok(read_json(cases[at][0], &settings, &error));
        assert_value(settings, cases[at][1], cases[at][2]);
        sampler_settings_destroy(settings);
    }
}

static void anything_else_names_the_cause_and_the_place(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{\n'top_k': 4,\n}", "line 3, column 1"},
        {"{'top_k': 4, }", "trailing comma"},
        {"{'stop': ['a',\r\n]}", "trailing comma"},
        {"// mine\n{'top_k': 4}", "line 1, column 1: JSON has no comments"},
        {"{'top_k': 4/* few */}", "no comments"},
        {"{'top_k': 4} # few", "no comments"},
        {"{'a': '//,]', 'b' 1} // later", "expected"},
        {"", "invalid JSON"},
        {"\xFF\xFE{", "UTF-16"},
        {"[1]", "must be a JSON object; got [1]"},
        {"{'top_k': 2, 'top_k': 3}", "top_k"},
        {"{'top_k': 2, 'options': {'topK': 3}}", "top_k 2 and topK 3"},
        {"{'top_p': '0,9'}", "top_p takes a number from 0 to 1; got \"0,9\""},
        {"{'top_p': NaN}", "got NaN"},
        {"{'top_p': [0.9]}", "got [0.9]"},
        {"{'top_k': true}", "got true"},
        {"{'top_k': '4\\u00000'}", "top_k"},
        {"{'stop': false}", "stop takes strings or token ids; got false"},
        {"{'stop': ['a', [7, 8]]}", "a list of ids"},
        {"{'bad_words_ids': [1, 2]}", "lists of token ids"},
        {"{'eos_token_id': [1.5]}", "1.5 where a token id belongs"},
        {"{'logit_bias': [[1, true]]}", "got true"},
        {"{'logit_bias': [[1, '1e-']]}", "1e-"},
        {"{'logit_bias': [[1]]}", "got [1]"},
        {"{'repetition_detection': 4}", "takes an object; got 4"},
    };
    sampler_settings *settings = NULL;
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        assert_refused(read_json(cases[at][0], &settings, &error), SAMPLER_ERROR_SETTING,
                       cases[at][1]);
        assert_null(settings);
    }
    assert_refused(read_json("{'stop_token_ids': [4294967297]}", &settings, &error),
                   SAMPLER_ERROR_TOKEN, "4294967297");
}

static void whole_bodies_and_model_cards_pass_without_a_warning(void **state) {
    (void)state;
    assert_json_warning("{'model': 'm', 'messages': [{'role': 'user', 'top_k': 'x'}], 'stream': "
                        "true, 'n': 1, 'user': 'u', "
                        "'logprobs': true, 'top_logprobs': 5, 'store': false, 'tools': [], "
                        "'response_format': {'type': 'text'}, 'best_of': 1, "
                        "'max_completion_tokens': 9, 'stop': null, 'include_stop_str_in_output': "
                        "false, 'n_keep': 0, 'n_probs': 0}",
                        NULL);
    assert_json_warning(
        "{'_from_model_config': true, 'bos_token_id': 1, 'pad_token_id': 0, 'eos_token_id': [2, "
        "3], 'num_beams': 1, "
        "'length_penalty': 1.0, 'max_new_tokens': 9, 'begin_suppress_tokens': "
        "[], 'use_cache': true, "
        "'transformers_version': '5.0.0', 'do_sample': true, 'tfs_z': '1', 'penalize_nl': true}",
        NULL);
}

static void sampling_key_without_effect_is_reported(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{'tfs_z': 0.9}", "tfs_z 0.9"},
        {"{'numBeams': 4}", "numBeams 4"},
        {"{'penalize_nl': false}", "penalty_exempt"},
        {"{'p_less': true}", "p_less"},
        {"{'skipSpecialTokens': false}", "skipSpecialTokens"},
        {"{'mine': {'fields': [{'key': 'llm.prediction.topKSampling', 'value': 2}]}}", "topK"},
        {"{'temprature': 0.5}", "the nearest is temperature"},
        {"{'Top-PP': 0.5}", "the nearest is top_p"},
        {"{'sede': 1}", "the nearest is seed"},
        {"{'options': {'repeat_penality': 1.1}}", "repeat_penality"},
        {"{'repetition_detecton': {'min_count': 3}}", "repetition_detecton"},
        {"{'repetition_detection': {'window': 3}}", "window 3"},
        {"{'novel_penalty': 2}", "novel_penalty"},
        {"{'dry_range': 2}", "dry_range"},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        assert_json_warning(cases[at][0], cases[at][1]);
    }
}

static const char WRITTEN[] =
    "{\"dialect\": \"mlx\", \"seed\": 18446744073709551614, \"logit_bias\": [[1, \"-inf\"]], "
    "\"bad_words_ids\": [[1, 2]], \"top_p\": 0.1, \"stop\": [\"\\n\xC3\xA9\"], \"ignore_eos\": "
    "true}";

static void written_json_reads_back_the_same(void **state) {
    (void)state;
    char text[sizeof WRITTEN];
    size_t length = 0;
    sampler_settings *settings = settings_from("");
    assert_ok(sampler_settings_to_json(settings, text, sizeof text, &length, &error));
    assert_string_equal(text, "{}");
    sampler_settings_destroy(settings);

    assert_ok(read_json(WRITTEN, &settings, &error));
    assert_ok(sampler_settings_to_json(settings, NULL, 0, &length, &error));
    assert_int_equal(length, strlen(WRITTEN));
    assert_refused(sampler_settings_to_json(settings, text, length, &length, &error),
                   SAMPLER_ERROR_ARGUMENT, "buffer");
    assert_ok(sampler_settings_to_json(settings, text, sizeof text, &length, &error));
    assert_string_equal(text, WRITTEN);
    assert_ok(sampler_settings_add_string(settings, "stop", "\\x", 2, &error));
    assert_ok(sampler_settings_to_json(settings, NULL, 0, &length, &error));
    assert_ok(sampler_settings_add_string(settings, "stop", "\xFF", 1, &error));
    assert_refused(sampler_settings_to_json(settings, NULL, 0, &length, &error),
                   SAMPLER_ERROR_SETTING, "not UTF-8");
    sampler_settings_destroy(settings);
}

static sampler_status parse_repeated(const char *opening, const char *closing, size_t count,
                                     sampler_error *error) {
    char *text = must_allocate(count, strlen(opening) + strlen(closing));
    size_t length = 0;
    for (size_t at = 0; at < 2 * count; at++) {
        for (const char *part = at < count ? opening : closing; *part != '\0'; part++) {
            text[length++] = *part;
        }
    }
    json_t *json = NULL;
    const sampler_status status = sampler_json_parse(text, length, &json, error);
    json_decref(json);
    free(text);
    return status;
}

static void json_past_a_limit_is_refused(void **state) {
    (void)state;
    assert_ok(parse_repeated("[", "]", SAMPLER_MAX_JSON_DEPTH, &error));
    assert_refused(parse_repeated("[", "]", SAMPLER_MAX_JSON_DEPTH + 1, &error),
                   SAMPLER_ERROR_LIMIT, "depth");
    assert_refused(parse_repeated("{}", "", SAMPLER_MAX_JSON_CONTAINERS + 1, &error),
                   SAMPLER_ERROR_LIMIT, "objects");
    assert_refused(parse_repeated("0,", "", SAMPLER_MAX_JSON_VALUES + 1, &error),
                   SAMPLER_ERROR_LIMIT, "values");
    sampler_settings *settings = NULL;
    assert_refused(
        sampler_settings_from_json("{}", SAMPLER_MAX_JSON_BYTES + 1, NULL, &settings, &error),
        SAMPLER_ERROR_LIMIT, "bytes");

    json_t *object = json_object();
    for (int count = 0; count <= SAMPLER_MAX_TREE_KEYS; count++) {
        char key[16];
        (void)snprintf(key, sizeof key, "%d", count);
        json_object_set_new(object, key, json_null());
    }
    assert_refused(sampler_settings_from_jansson(object, NULL, &settings, &error),
                   SAMPLER_ERROR_LIMIT, "keys");
    json_decref(object);
}

static memory_ledger jansson_ledger;

static void *allocate_for_jansson(size_t size) {
    return jansson_ledger.allocator.allocate(&jansson_ledger, size);
}

static void release_for_jansson(void *memory) {
    jansson_ledger.allocator.release(&jansson_ledger, memory);
}

static void each_failed_allocation_is_reported_and_leaks_nothing(void **state) {
    (void)state;
    json_t *object = json_loads(
        "{\"logit_bias\": {\"1\": \"2\"}, \"top_k\": 3, \"topK\": 3, \"eos_token_id\": [1, \"2\"], "
        "\"stop\": [\"a\"], \"tfs_z\": 0.5}",
        0, NULL);
    sampler_error error;
    sampler_status status = SAMPLER_ERROR_MEMORY;
    json_set_alloc_funcs(allocate_for_jansson, release_for_jansson);
    size_t failing = 0;
    while (status == SAMPLER_ERROR_MEMORY) {
        ledger_init(&jansson_ledger);
        jansson_ledger.failing_call = ++failing;
        sampler_settings *settings = NULL;
        status =
            sampler_settings_from_jansson(object, &jansson_ledger.allocator, &settings, &error);
        sampler_settings_destroy(settings);
        assert_int_equal(jansson_ledger.live_blocks, 0);
    }
    json_set_alloc_funcs(malloc, free);
    json_decref(object);
    require(status == SAMPLER_OK, "allocation %zu: %s", failing, error.message);
    assert_true(failing > 5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_form_in_use_gives_its_value),
        cmocka_unit_test(anything_else_names_the_cause_and_the_place),
        cmocka_unit_test(whole_bodies_and_model_cards_pass_without_a_warning),
        cmocka_unit_test(sampling_key_without_effect_is_reported),
        cmocka_unit_test(written_json_reads_back_the_same),
        cmocka_unit_test(json_past_a_limit_is_refused),
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
