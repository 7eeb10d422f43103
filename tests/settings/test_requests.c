/* Bodies and presets as clients send them, through the layers: what each key comes to mean. */
#include "checks.h"
#include "read_json.h"
#include "support/exercise.h"

typedef struct sent {
    const char *request;
    const char *name;    /* of a resolved setting; null if the request is refused */
    const char *value;   /* of that setting, or words of the error */
    const char *warning; /* words of the only one */
} sent;

static sampler_status compile_json(const char *model, const char *host, const char *request,
                                   const sampler_vocab *vocab, sampler_chain **chain,
                                   sampler_error *error) {
    const char *texts[] = {model, host, request};
    sampler_settings *read[] = {NULL, NULL, NULL};
    sampler_status status = SAMPLER_OK;
    for (size_t at = 0; at < COUNT_OF(read) && status == SAMPLER_OK; at++) {
        status = read_json(texts[at], &read[at], error);
    }
    const sampler_layers layers = {sizeof layers, NULL, read[0], read[1], read[2], NULL};
    status = status ? status : sampler_chain_compile_layers(&layers, vocab, chain, error);
    for (size_t at = 0; at < COUNT_OF(read); at++) {
        sampler_settings_destroy(read[at]);
    }
    return status;
}

static void assert_served(const char *model, const char *host, const sent *cases, size_t count) {
    static const char *const pieces[] = {"a", "b", "\n", "<think>", "</think>"};
    static const size_t lengths[] = {1, 1, 1, 7, 8};
    sampler_vocab_def def = sampler_vocab_def_init(100);
    def.pieces = pieces;
    def.piece_lengths = lengths;
    def.piece_count = COUNT_OF(pieces);
    sampler_vocab *vocab = NULL;
    assert_ok(sampler_vocab_create(&def, &vocab, &error));
    for (const sent *one = cases; one < cases + count; one++) {
        sampler_chain *chain = NULL;
        sampler_error error = {0};
        const bool served =
            compile_json(model, host, one->request, vocab, &chain, &error) == SAMPLER_OK;
        require(served ? one->name != NULL
                       : one->name == NULL && strstr(error.message, one->value) != NULL,
                "%s gave \"%s\"; wanted %s", one->request, error.message, one->value);
        if (served) {
            assert_value(sampler_chain_settings(chain), one->name, one->value);
            assert_warning(chain, one->warning);
        }
        sampler_chain_destroy(chain);
    }
    sampler_vocab_destroy(vocab);
}

static void clients_names_and_wrappers_are_honoured(void **state) {
    (void)state;
    static const sent cases[] = {
        {"{'rep_pen': 1.2, 'repeat_penalty': 1.2}", "repetition_penalty", "1.2", NULL},
        {"{'rep_pen': 1.3, 'repeat_penalty': 1.2}", "repetition_penalty", "1.2", "rep_pen 1.3"},
        {"{'stop': ['a'], 'stopping_strings': ['b']}", "stop", "[\"a\"]", "stopping_strings"},
        {"{'inference_params': {'antiprompt': ['', 'a']}, 'load_params': {'seed': -1}}", "stop",
         "[\"a\"]", NULL},
        {"{'Top-K': 2, 'OPTIONS': {'TOP_K': 2}}", "top_k", "2", NULL},
        {"{'extra_body': {'n': 3}}", "n", "3", NULL},
        {"{'generationConfig': {'candidateCount': 3}}", "n", "3", NULL},
        {"{'stop': ['a', 7], 'stop_token_ids': [9]}", "stop_token_ids", "[7, 9]", NULL},
        {"{'stop': [7, 'a']}", "stop", "[\"a\"]", NULL},
        {"{'stop': 7}", "stop_token_ids", "[7]", NULL},
        {"{'stop_words': '', 'stop': 'a', 'end_id': -1}", "stop", "[\"a\"]", NULL},
        {"{'stopSequences': ['', 'a']}", "stop", "[\"a\"]", NULL},
        {"{'end_id': 3}", "eos_token_id", "[3]", NULL},
        {"{'banned_tokens': ['', 'ab'], 'bad_words': ['b']}", "banned_strings", "[\"ab\"]", NULL},
        {"{'maxConsecutiveTokens': -1, 'maxNgramRepeats': -1, 'ngramSize': -1}",
         "max_consecutive_tokens", "-1", NULL},
        {"{'dialect': 'openai', 'maxTokens': false}", "max_tokens", "-1", NULL},
        {"{'max_think_tokens': 7, 'reasoning_max_tokens': 7}", "reasoning_budget", "7", NULL},
        {"{'prediction': {'fields': [{'key': 'llm.prediction.reasoning.budgetTokens', 'value': "
         "{'checked': true, 'value': 7}}]}}",
         "reasoning_budget", "7", NULL},
        {"{'layers': [{'layerName': 'a', 'config': {'topK': 3}}, {'layerName': 'b', 'config': "
         "{'fields': [{'key': 'llm.prediction.topKSampling', 'value': 2}]}}]}",
         "top_k", "2", NULL},
        {"{'inferenceConfig': {'maxTokens': 9}}", "max_tokens", "9", NULL},
        {"{'config': {'thinkingConfig': {'thinkingBudget': 7, 'includeThoughts': false}}}",
         "reasoning_budget", "7", NULL},
        {"{'thinking': {'type': 'enabled', 'budget_tokens': 7}}", "reasoning_budget", "7", NULL},
        {"{'max_tokens': 9, 'reasoning': {'max_tokens': 7}}", "reasoning_budget", "7", NULL},
        {"{'vllm_xargs': {'ngram_size': 30, 'window_size': 90}}", "no_repeat_ngram_size", "30",
         NULL},
        {"{'operation': {'fields': [{'key': 'llm.prediction.llama.mirostatSampling', 'value': "
         "{'version': 2}}]}}",
         "mirostat", "2", NULL},
        {"{'dialect': 'llama.cpp', 'llm.prediction.minPSampling': {'checked': false, 'value': "
         "0.5}, 'tailFreeSampling': {'checked': false, 'value': 0.5}}",
         "min_p", "0", NULL},
        {"{'maxPredictedTokens': {'checked': true, 'value': 5}}", "max_tokens", "5", NULL},
        {"{'max_length': 80, 'max_context_length': 2048}", "max_tokens", "80", NULL},
        {"{'max_length': 80, 'max_new_tokens': 9}", "max_length", "", NULL},
        {"{'adaptive_target': 0, 'mirostat': 2}", "adaptive_target", "-1", NULL},
        {"{'adaptive_target': 0, 'samplers': ['adaptive_p']}", "adaptive_target", "0", NULL},
        {"{'in_tool_call': {'rep_pen': 1, 'logit_bias': {'1': 2}}, 'spans': 'off', "
         "'tool_call_start': 'a', 'tool_call_end': 'b'}",
         "in_tool_call", "{\"logit_bias\": [[1, 2]], \"repetition_penalty\": 1}", NULL},
    };
    assert_served("{}", "{}", cases, COUNT_OF(cases));
}

static void breakers_may_be_the_text_of_an_array(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {" [ \"\\n\" , \"\\\"\" ] ", "[\"\\n\", \"\\\"\"]"},
        {"\":\", \"\\u00e9\\uD83D\\ude00\"", "[\":\", \"\xC3\xA9\xF0\x9F\x98\x80\"]"},
        {"[]", "[]"},
        {"\"", "[\"\\\"\"]"},
        {"[INST]", "[\"[INST]\"]"},
        {"[\"\\ud83d\"]", "[\"[\\\"\\\\ud83d\\\"]\"]"},
        {"\"a\" b", "[\"\\\"a\\\" b\"]"},
        {" ", "[\" \"]"},
    };
    sampler_settings *settings = settings_from("");
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        assert_ok(
            sampler_settings_set_string(settings, "dry_sequence_breakers", cases[at][0], &error));
        assert_value(settings, "dry_sequence_breakers", cases[at][1]);
    }
    sampler_settings_destroy(settings);
}

static void nothing_is_dropped_in_silence_and_an_idle_value_is_quiet(void **state) {
    (void)state;
    static const sent cases[] = {
        {"{'reasoning_effort': 'low'}", "top_k", "", "reasoning_effort"},
        {"{'chat_template_kwargs': {'enable_thinking': false}}", "top_k", "", "enable_thinking"},
        {"{'thinking': {'type': 'disabled'}}", "top_k", "", "thinking.type"},
        {"{'options': {'params': {'phraseRepPen': 'light'}}}", "top_k", "", "phraseRepPen"},
        {"{'house_style': {'inner': {'top_k': 5}}}", "top_k", "", "inner.top_k"},
        {"{'metadata': {'top_k': 5}, 'chat_template': 'x', 'top_logprobs': 2}", "top_k", "", NULL},
        {"{'dynatemp': false, 'max_temp': 2, 'rep_pen_slope': 0, 'ban_eos_token': false}", "top_k",
         "", NULL},
        {"{'max_temp': 2}", "top_k", "", "dynatemp_range"},
        {"{'stop_sequences': [[1, 2], 'a']}", "stop", "[\"a\"]", "[1, 2]"},
        {"{'load': {'fields': [{'key': 'llm.load.seed', 'value': 4}]}}", "seed", "",
         "llm.load.seed"},
        {"{'phrase_rep_pen': 'off', 'include_reasoning': true}", "top_k", "", NULL},
        {"{'order': [5, 0]}", "order", "", "by name"},
        {"{'logit_bias': [{'text': 'a', 'value': 1}]}", "logit_bias", "[]", "tokenizer"},
        {"{'rep_pen': 1.1, 'rep_pen_range': 0}", "penalty_window", "0", "rep_pen_range is 0"},
        {"{'rep_pen': 1, 'rep_pen_range': 0}", "penalty_window", "0", NULL},
        {"{'dry_multiplier': 1, 'dry_sequence_breakers': ':,*'}", "top_k", "", "one string"},
        {"{'banned_tokens': 'a\\nb'}", "top_k", "", "one string"},
        {"{'banned_strings': ['a', '']}", NULL, "empty", NULL},
        {"{'samplers': 'ffff'}", "top_k", "", "tfs_z"},
        {"{'eta_cutoff': 3}", NULL, "1e-4", NULL},
        {"{'in_reasoning': {'top_q': 1}, 'spans': 'auto'}", "top_k", "", "in_reasoning.top_q"},
    };
    assert_served("{}", "{}", cases, COUNT_OF(cases));
}

static void what_an_engine_serves_is_served_only_in_its_dialect(void **state) {
    (void)state;
    static const sent llama_cpp[] = {
        {"{'n_predict': 2, 'max_tokens': 5}", "max_tokens", "2", NULL},
        {"{'max_tokens': 5, 'n_predict': 2}", "max_tokens", "2", NULL},
        {"{'maxTokens': 5, 'nPredict': 2, 'max_completion_tokens': 3}", "max_tokens", "2", NULL},
        {"{'min_p': 1.5}", "min_p", "1", "min_p"},
        {"{'top_p': -1}", "top_p", "0", "top_p"},
        {"{'in_reasoning': {'typical_p': -1}}", "in_reasoning.typical_p", "0", "typical_p"},
        {"{'eta_cutoff': 3}", "eta_cutoff", "0", "1e-4"},
        {"{'stop': ['', 'a']}", "stop", "[\"a\"]", NULL},
        {"{'dry_base': 0}", "dry_base", "1.75", NULL},
        {"{'dry_base': 0, 'dry_multiplier': 1}", "dry_base", "1.75", "dry_base"},
        {"{'temperature': -1}", "temperature", "0", "temperature"},
        {"{'logit_bias': {'Hi': 1, '2': 1}}", "logit_bias", "[[2, 1]]", "Hi"},
        {"{'logit_bias': [[500, 1], [2, 1]]}", "logit_bias", "[[2, 1]]", "500"},
        {"{'samplers': ['topk', 'smooth', 'topp', 'minp', 'temp']}", "top_k", "40", "smooth"},
    };
    assert_served("{}", "{'dialect': 'llama.cpp'}", llama_cpp, COUNT_OF(llama_cpp));
    for (size_t at = 0; at < COUNT_OF(llama_cpp); at++) {
        const sent refused = {llama_cpp[at].request, NULL, "", NULL};
        assert_served("{}", "{}", &refused, 1);
    }
    static const sent others[] = {
        {"{'dialect': 'llama.cpp', 'logit_bias': [['2', 1]]}", "logit_bias", "[]", "in quotes"},
        {"{'max_tokens': 0}", "max_tokens", "0", NULL},
        {"{'dialect': 'llama.cpp', 'n_predict': 0}", "max_tokens", "1", "n_predict 0"},
        {"{'dialect': 'vllm', 'max_tokens': 0}", NULL, "max_tokens 0", NULL},
        {"{'dialect': 'openai', 'max_completion_tokens': 0}", NULL, "max_completion_tokens", NULL},
        {"{'dialect': 'mlx', 'max_tokens': 0}", NULL, "max_tokens 0", NULL},
        {"{'dialect': 'transformers', 'max_new_tokens': 0}", NULL, "max_new_tokens 0", NULL},
        {"{'dialect': 'openai', 'top_p': 0}", "top_p", "0", NULL},
        {"{'dialect': 'llama.cpp', 'top_p': 2}", "top_p", "1", NULL},
        {"{'dialect': 'llama.cpp', 'dry_multiplier': -1}", NULL, "dry_multiplier", NULL},
        {"{'dialect': 'openai', 'max_tokens': 5, 'max_completion_tokens': 2}", "max_tokens", "2",
         NULL},
        {"{'dialect': 'vllm', 'max_tokens': 5, 'n_predict': 2}", NULL, "disagree", NULL},
        {"{'dialect': 'transformers', 'eos_token_id': -1}", "eos_token_id", "[]", NULL},
        {"{'dialect': 'transformers', 'do_sample': true, 'eta_cutoff': 3}", "eta_cutoff", "0",
         "1e-4"},
        {"{'dialect': 'transformers', 'sequence_bias': [[[1, 2], 1], [[2], 2], [[1, 2], 3]]}",
         "sequence_bias", "[[[1, 2], 0], [[2], 2], [[1, 2], 3]]", NULL},
    };
    assert_served("{}", "{}", others, COUNT_OF(others));
}

static void models_file_is_read_as_each_engine_reads_it(void **state) {
    (void)state;
    static const sent cases[] = {
        {"{}", "temperature", "0", NULL},
        {"{}", "max_length", "", NULL},
        {"{}", "n", "", NULL},
        {"{'dialect': 'openai'}", "max_length", "", NULL},
        {"{'dialect': 'transformers'}", "max_length", "20", NULL},
        {"{'max_length': 30}", "max_length", "30", NULL},
        {"{'stop': [3]}", "stop_token_ids", "[3, 4]", NULL},
        {"{'dialect': 'vllm'}", "temperature", "", NULL},
        {"{'dialect': 'llama.cpp'}", "temperature", "0.8", NULL},
        {"{}", "eos_token_id", "[2]", NULL},
        {"{'eos_token_id': 500}", NULL, "500", NULL},
    };
    assert_served("{'do_sample': false, 'eos_token_id': [2, 500], 'max_length': 20, "
                  "'stop_token_ids': 4, 'num_return_sequences': 4}",
                  "{}", cases, COUNT_OF(cases));
}

static void ceilings_refuse_a_request_and_bound_what_is_unlimited(void **state) {
    (void)state;
    static const sent cases[] = {
        {"{'n_predict': 51}", NULL, "n_predict 51 is past", NULL},
        {"{'n_predict': 50}", "max_tokens", "50", NULL},
        {"{'n_predict': -1}", "max_tokens", "50", NULL},
        {"{}", "max_tokens", "50", NULL},
        {"{'max_length': 20}", "max_length", "20", NULL},
        {"{}", "top_k", "30", NULL},
        {"{'presence_window': -1}", "presence_window", "10", NULL},
        {"{'frequency_window': 11}", NULL, "frequency_window", NULL},
        {"{'in_tool_call': {'top_k': 31}}", NULL, "in_tool_call.top_k", NULL},
        {"{'loop_detection': '1,9,2'}", NULL, "loop_detection", NULL},
        {"{'stop': ['a', 'b']}", NULL, "on its length", NULL},
        {"{'samplers': 'kkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkkk'}", NULL, "samplers", NULL},
        {"{'samplers': 'yyy'}", NULL, "named again", NULL},
        {"{'samplers': 'edskyyxpmt'}", "top_k", "30", NULL},
        {"{'xtc_probability': 1, 'xtc_threshold': 0}", NULL, "xtc_threshold", NULL},
        {"{'xtc_probability': 0, 'xtc_threshold': 0}", "xtc_threshold", "0", NULL},
        {"{'min_keep': 5000}", NULL, "min_keep", NULL},
        {"{'ceilings': {'top_k': 99}}", NULL, "only the operator", NULL},
    };
    assert_served("{'top_k': 64}",
                  "{'ceilings.stop': 1, 'ceilings': 'server', 'options': {'ceilings': "
                  "{'max_tokens': 50, 'top_k': 30, 'penalty_window': 10, 'max_pattern_size': 8}}}",
                  cases, COUNT_OF(cases));
    static const char *const slips[] = {
        "{'ceilings': {'max_tokenz': 5}}", "{'ceilings': {'max_tokens': 0}}",
        "{'ceilings': {'stop': ['a']}}",   "{'ceilings': {'ignore_eos': 0}}",
        "{'ceilings': {'top_p': 2}}",      "{'ceilings': 'sever'}"};
    for (size_t at = 0; at < COUNT_OF(slips); at++) {
        assert_served("{}", slips[at], &(sent){"{}", NULL, "ceilings", NULL}, 1);
    }
}

static void ceilings_hold_unasked_for_a_request_alone(void **state) {
    (void)state;
    static const sent wide = {"{'min_keep': 5000}", "min_keep", "5000", NULL};
    static const sent refused = {"{'min_keep': 5000}", NULL, "min_keep 5000 is past", NULL};
    assert_served("{}", "{}", &refused, 1);
    assert_served("{}", "{'ceilings': {'top_k': 9}}", &refused, 1);
    assert_served("{}", "{'ceilings': {'preset': 'none', 'min_keep': 9}}", &refused, 1);
    assert_served("{}", "{'ceilings': 'none'}", &wide, 1);
    assert_served("{}", "{'ceilings': {'min_keep': 5000}}", &wide, 1);
    assert_served("{}", wide.request, &(sent){"{}", wide.name, wide.value, NULL}, 1);
    test_rig own = rig_open(8, "min_keep=5000");
    assert_value(sampler_chain_settings(own.chain), wide.name, wide.value);
    rig_close(&own);
}

static void ceilings_shorten_the_windows_of_a_costly_chain_alone(void **state) {
    (void)state;
    static const sent cases[] = {
        {"{'repetition_penalty': 1.1, 'presence_penalty': 1, 'top_p': 0.9}", "penalty_window", "-1",
         NULL},
        {"{'repetition_penalty': 1.1, 'top_k': 20, 'top_p': 0.9, 'mirostat': 2}", "penalty_window",
         "-1", NULL},
        {"{'dry_multiplier': 1, 'min_p': 0.02, 'xtc_probability': 0.5}", "dry_window", "", NULL},
        {"{'dry_multiplier': 1, 'dry_allowed_length': 0, 'dry_window': 131072}", "dry_window",
         "65536", NULL},
        {"{'repetition_penalty': 0.9, 'typical_p': 0.9}", "penalty_window", "16384", NULL},
        {"{'repetition_penalty': 0.9, 'typical_p': 0.9, 'penalty_window': 99}", "penalty_window",
         "99", NULL},
    };
    assert_served("{}", "{'dialect': 'openai'}", cases, COUNT_OF(cases));
    const sent lifted = {cases[4].request, "penalty_window", "-1", NULL};
    assert_served("{}", "{'dialect': 'openai', 'ceilings': 'none'}", &lifted, 1);
}

static void default_dialect_gives_way_to_any_layer(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"", "\"openai\""}, {"dialect=native", "\"native\""}};
    sampler_vocab *vocab = plain_vocab();
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        sampler_settings *model = settings_from(cases[at][0]);
        const sampler_layers layers = {sizeof layers, NULL, model, NULL, NULL, "openai"};
        sampler_chain *chain = NULL;
        assert_ok(sampler_chain_compile_layers(&layers, vocab, &chain, &error));
        assert_value(sampler_chain_settings(chain), "dialect", cases[at][1]);
        sampler_chain_destroy(chain);
        sampler_settings_destroy(model);
    }
    sampler_vocab_destroy(vocab);
}

static bool is_served_and_saved(const char *dialect, const char *span, const char *name,
                                int value) {
    char text[200];
    (void)snprintf(text, sizeof text, "{'dialect': '%s', '%s': {'%s': %d}}", dialect, span, name,
                   value);
    sampler_settings *request = NULL;
    if (read_json(text, &request, NULL) != SAMPLER_OK) {
        return false;
    }
    sampler_layers layers = sampler_layers_init();
    layers.request_settings = request;
    const bool is_served = exercise_layers(&layers);
    sampler_settings_destroy(request);
    return is_served;
}

static void save_wherever_it_is_served(const char *name, int value) {
    static const char *const dialects[] = {"llama.cpp", "transformers", "mlx", "vllm"};
    static const char *const places[] = {"options", "in_reasoning", "in_tool_call"};
    for (size_t dialect = 0; dialect < COUNT_OF(dialects); dialect++) {
        for (size_t place = 0; place < COUNT_OF(places); place++) {
            is_served_and_saved(dialects[dialect], places[place], name, value);
        }
    }
}

static void a_number_out_of_range_that_is_served_survives_a_snapshot(void **state) {
    (void)state;
    assert_true(is_served_and_saved("llama.cpp", "in_tool_call", "dry_base", 0));
    const sampler_setting_info *info = NULL;
    for (size_t index = 0; (info = sampler_setting_at(index)) != NULL; index++) {
        /* A max_length of 2 would refuse the prompt. */
        if (info->type <= SAMPLER_SETTING_INTEGER && strcmp(info->name, "max_length") != 0) {
            save_wherever_it_is_served(info->name, -2);
            save_wherever_it_is_served(info->name, 0);
            save_wherever_it_is_served(info->name, 2);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_number_out_of_range_that_is_served_survives_a_snapshot),
        cmocka_unit_test(clients_names_and_wrappers_are_honoured),
        cmocka_unit_test(breakers_may_be_the_text_of_an_array),
        cmocka_unit_test(nothing_is_dropped_in_silence_and_an_idle_value_is_quiet),
        cmocka_unit_test(what_an_engine_serves_is_served_only_in_its_dialect),
        cmocka_unit_test(models_file_is_read_as_each_engine_reads_it),
        cmocka_unit_test(ceilings_hold_unasked_for_a_request_alone),
        cmocka_unit_test(ceilings_shorten_the_windows_of_a_costly_chain_alone),
        cmocka_unit_test(default_dialect_gives_way_to_any_layer),
        cmocka_unit_test(ceilings_refuse_a_request_and_bound_what_is_unlimited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
