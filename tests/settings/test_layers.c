/* How layers resolve: values, loop detectors, and what explain says of them. */
#include "checks.h"

typedef struct stack {
    const char *family, *model, *host, *request; /* recipes; `host` is the operator's */
} stack;

static sampler_status compile_stack(stack given, const sampler_vocab *vocab, sampler_chain **chain,
                                    sampler_error *error) {
    sampler_settings *model = settings_from(given.model);
    sampler_settings *host = settings_from(given.host);
    sampler_settings *request = settings_from(given.request);
    const sampler_layers layers = {sizeof layers, given.family, model, host, request, NULL};
    const sampler_status status = sampler_chain_compile_layers(&layers, vocab, chain, error);
    sampler_settings_destroy(model);
    sampler_settings_destroy(host);
    sampler_settings_destroy(request);
    return status;
}

typedef struct resolution {
    stack given;
    const char *name, *value, *warning;
} resolution;

static void assert_resolutions(const resolution *cases, size_t count) {
    sampler_vocab *vocab = plain_vocab();
    for (size_t at = 0; at < count; at++) {
        sampler_chain *chain = NULL;
        sampler_chain *again = NULL;
        assert_ok(compile_stack(cases[at].given, vocab, &chain, &error));
        assert_value(sampler_chain_settings(chain), cases[at].name, cases[at].value);
        assert_warning(chain, cases[at].warning);
        /* Resolved settings resolve to themselves. */
        assert_ok(sampler_chain_compile(sampler_chain_settings(chain), vocab, &again, &error));
        assert_value(sampler_chain_settings(again), cases[at].name, cases[at].value);
        assert_int_equal(sampler_chain_stage_count(again), sampler_chain_stage_count(chain));
        sampler_chain_destroy(again);
        sampler_chain_destroy(chain);
    }
    sampler_vocab_destroy(vocab);
}

static void higher_layer_wins_and_absent_is_not_zero(void **state) {
    (void)state;
    static const resolution cases[] = {
        {{NULL, "top_k=2", "top_k=3", ""}, "top_k", "3", NULL},
        {{NULL, "top_k=2", "top_k=3", "top_k=0"}, "top_k", "0", NULL},
        {{NULL, "top_k=2", "", "dialect=llama.cpp"}, "top_k", "2", NULL},
        {{NULL, "dialect=transformers", "dialect=llama.cpp", ""}, "top_k", "40", NULL},
        {{NULL, "seed=5", "", "seed=-1"}, "seed", "5", NULL},
        {{NULL, "stop_token_ids=[1]", "", "stop_token_ids=[]"}, "stop_token_ids", "[]", NULL},
        {{NULL, "suppress_tokens=[4]", "", "logit_bias+=1:2"},
         "logit_bias",
         "[[1, 2], [4, \"-inf\"]]",
         NULL},
    };
    assert_resolutions(cases, COUNT_OF(cases));
}

static void dialect_reads_values_as_its_engine_does(void **state) {
    (void)state;
    static const resolution cases[] = {
        {{NULL, "", "", "dialect=vllm temp=0.001"}, "temperature", "0.01", "temp 0.001"},
        {{NULL, "", "", "dialect=vllm temp=0.01"}, "temperature", "0.01", NULL},
        {{NULL, "", "", "dialect=vllm"}, "penalty_window", "-1", NULL},
        {{NULL, "", "", "dialect=mlx top_p=0"}, "top_p", "1", NULL},
        {{NULL, "", "", "dialect=mlx repetition_penalty=0"}, "repetition_penalty", "1", NULL},
        {{NULL, "", "", "dialect=mlx repetitionContextSize=3"}, "presence_window", "20", NULL},
        {{NULL, "", "", "repetition_context_size=3"}, "penalty_window", "3", NULL},
        {{NULL, "repetition_context_size=3", "", "penalty_window=5"}, "penalty_window", "5", NULL},
        {{NULL, "", "", "repetition_context_size=3 repeat_last_n=5"},
         "penalty_window",
         "3",
         "repeat_last_n 5"},
        {{NULL, "", "", "dialect=mlx penalty_window=3"}, "presence_window", "", NULL},
        {{NULL, "", "", "dialect=transformers min_length=9 min_new_tokens=0"},
         "min_length",
         "",
         NULL},
        {{NULL, "", "", "dialect=transformers eta_cutoff=1"}, "eta_cutoff", "0", NULL},
        {{NULL, "", "", "dialect=llama.cpp seed=4294967295"}, "seed", "", NULL},
        {{NULL, "", "", "dialect=llama.cpp min_keep=0"}, "min_keep", "1", NULL},
        {{NULL, "", "", "dialect=llama.cpp mirostat=2 dynatemp_range=1"},
         "dynatemp_range",
         "",
         "dynatemp_range 1"},
    };
    assert_resolutions(cases, COUNT_OF(cases));
}

static void do_sample_false_is_greedy_unless_a_higher_layer_asks_for_heat(void **state) {
    (void)state;
    static const resolution cases[] = {
        {{NULL, "do_sample=false", "", ""}, "temperature", "0", NULL},
        {{NULL, "do_sample=false", "", "temperature=0.7"}, "temperature", "0.7", NULL},
        {{NULL, "temperature=0.7 top_k=9", "", "do_sample=false"}, "temperature", "0", NULL},
        {{NULL, "", "", "do_sample=false temperature=0.7"}, "temperature", "0", "temperature 0.7"},
        {{NULL, "", "", "dialect=transformers temperature=0.7"}, "temperature", "0", "do_sample"},
        {{NULL, "", "", "dialect=transformers top_p=0.7"}, "temperature", "0", "top_p 0.7"},
    };
    assert_resolutions(cases, COUNT_OF(cases));
}

static void detectors_combine_across_layers(void **state) {
    (void)state;
    static const resolution cases[] = {
        {{"Gemma4_Text", "", "", ""}, "loop_detection", "\"auto\"", NULL},
        {{"gemma4", "", "", "min_count=9"}, "loop_detection", "", NULL},
        {{"gemma4", "", "", "max_pattern_size=9"}, "min_count", "4", NULL},
        {{"gemma4", "", "", "min_pattern_size=2"}, "max_pattern_size", "20", NULL},
        {{"gemma4", "", "loop_detection=on", ""}, "loop_detection", "", NULL},
        {{"gemma4", "", "loop_detection=auto", "min_count=3 max_pattern_size=9"},
         "loop_detection",
         "\"auto\"",
         NULL},
        {{"gemma4", "", "min_layout_run=9", "max_pattern_size=9"}, "min_layout_run", "9", NULL},
        {{NULL, "", "loop_detection=auto", "loop_patience=long"},
         "loop_patience",
         "\"long\"",
         NULL},
        {{NULL, "", "", "loop_patience=long"}, "loop_patience", "\"long\"", "has no effect"},
        {{"gemma3", "", "", ""}, "max_pattern_size", "", NULL},
        {{"gemma4", "", "", "min_count=9"}, "max_pattern_size", "20", NULL},
        {{"gemma4", "", "max_pattern_size=0", "max_pattern_size=5"}, "min_count", "4", NULL},
        {{"gemma4", "", "loop_detection=AUTO", ""}, "max_pattern_size", "0", NULL},
        {{"gemma4", "", "loop_detection=AUTO", ""}, "loop_detection", "\"auto\"", NULL},
        {{NULL, "", "loop_detection=auto", "max_pattern_size=0"}, "loop_detection", "", NULL},
        {{NULL, "", "", "loop_detection=auto max_pattern_size=0"},
         "loop_detection",
         "\"auto\"",
         NULL},
        {{NULL, "max_consecutive_tokens=5", "", "max_pattern_size=0"},
         "max_consecutive_tokens",
         "",
         NULL},
        {{NULL, "ngram_size=5 max_ngram_repeats=3", "loop_detection=on", ""},
         "ngram_size",
         "",
         NULL},
        {{NULL, "", "loop_detection=2:8:7", ""}, "min_pattern_size", "2", NULL},
        {{NULL, "", "loop_detection=1,8,6 min_count=3", ""}, "min_count", "3", NULL},
    };
    assert_resolutions(cases, COUNT_OF(cases));
}

static void detector_that_is_clamped_or_half_set_warns(void **state) {
    (void)state;
    static const resolution cases[] = {
        {{NULL, "", "", "maxPatternSize=4097 min_count=2"},
         "max_pattern_size",
         "4096",
         "maxPatternSize 4097"},
        {{NULL, "", "", "max_pattern_size=4096 min_count=2"}, "max_pattern_size", "4096", NULL},
        {{NULL, "", "", "min_pattern_size=5000 max_pattern_size=0"},
         "min_pattern_size",
         "4096",
         "5000"},
        {{NULL, "", "", "ngram_size=5000 max_ngram_repeats=2"}, "ngram_size", "4096", "5000"},
        {{NULL, "", "", "max_pattern_size=8"}, "min_count", "", "min_count"},
        {{NULL, "", "", "min_count=3"}, "min_count", "3", "max_pattern_size"},
        {{NULL, "", "", "min_pattern_size=3"}, "min_count", "", "max_pattern_size"},
        {{NULL, "", "", "ngram_size=3"}, "ngram_size", "3", "max_ngram_repeats"},
        {{NULL, "", "", "ngram_size=3 max_ngram_repeats=0"}, "ngram_size", "3", NULL},
    };
    assert_resolutions(cases, COUNT_OF(cases));
}

static void malformed_loop_string_warns_an_operator_and_fails_a_request(void **state) {
    (void)state;
    static const char *const strings[] = {"1,20",    "1,20,4,5", "1,20:4",   "1,20,1", "9,3,4",
                                          "-1,20,4", "1,,4",     "1.5,20,4", "yes"};
    sampler_vocab *vocab = plain_vocab();
    for (size_t at = 0; at < COUNT_OF(strings); at++) {
        char recipe[64];
        (void)snprintf(recipe, sizeof recipe, "loop_detection=%s", strings[at]);
        const resolution falls_back = {
            {"gemma4", "", recipe, ""}, "loop_detection", "\"auto\"", strings[at]};
        assert_resolutions(&falls_back, 1);
        sampler_chain *chain = NULL;
        assert_refused(compile_stack((stack){NULL, "", "", recipe}, vocab, &chain, &error),
                       SAMPLER_ERROR_SETTING, strings[at]);
    }
    sampler_vocab_destroy(vocab);
}

static void conflict_names_the_keys_as_they_were_given(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"minPatternSize=21", "minPatternSize 21 is above max_pattern_size 20"},
        {"min_pattern_size=6000 max_pattern_size=5000", "6000 is above max_pattern_size 5000"},
        {"dialect=vllm topP=0", "topP"},
        {"repeat_penalty=0", "repeat_penalty takes a finite number above 0; got 0"},
        {"mirostat_mode=1 adaptiveTarget=0.5", "mirostat_mode 1 and adaptiveTarget 0.5"},
        {"samplers=top_k;top_q", "samplers names \"top_q\""},
    };
    sampler_vocab *vocab = plain_vocab();
    sampler_chain *chain = NULL;
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        assert_refused(
            compile_stack((stack){"gemma4", "", "", cases[at][0]}, vocab, &chain, &error),
            SAMPLER_ERROR_SETTING, cases[at][1]);
        assert_null(chain);
    }
    assert_refused(
        compile_stack((stack){NULL, "suppress_tokens=[100]", "", ""}, vocab, &chain, &error),
        SAMPLER_ERROR_TOKEN, "suppress_tokens id 100");
    sampler_vocab_destroy(vocab);
}

static void explain_names_the_layer_of_each_value(void **state) {
    (void)state;
    static const char wanted[] = "chain\n"
                                 "    dialect = \"mlx\" (operator)\n"
                                 "stage 1: top_k\n"
                                 "    top_k = 7 (model, as topK)\n"
                                 "stage 2: temperature\n"
                                 "    temperature = 0.6 (dialect)\n"
                                 "    dynatemp_range = 0 (default)\n"
                                 "    dynatemp_exponent = 1 (default)\n"
                                 "loops\n"
                                 "    max_pattern_size = 20 (family)\n"
                                 "    min_pattern_size = 1 (family)\n"
                                 "    min_count = 9 (request)\n";
    sampler_vocab *vocab = plain_vocab();
    sampler_chain *chain = NULL;
    assert_ok(compile_stack((stack){"gemma4", "topK=7", "dialect=mlx", "min_count=9"}, vocab,
                            &chain, &error));
    char text[1024];
    assert_int_equal(sampler_chain_explain(chain, text, sizeof text), strlen(wanted));
    assert_string_equal(text, wanted);
    assert_int_equal(sampler_chain_explain(chain, text, 4), strlen(wanted));
    assert_string_equal(text, "cha");
    sampler_chain_destroy(chain);
    sampler_vocab_destroy(vocab);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(higher_layer_wins_and_absent_is_not_zero),
        cmocka_unit_test(dialect_reads_values_as_its_engine_does),
        cmocka_unit_test(do_sample_false_is_greedy_unless_a_higher_layer_asks_for_heat),
        cmocka_unit_test(detectors_combine_across_layers),
        cmocka_unit_test(detector_that_is_clamped_or_half_set_warns),
        cmocka_unit_test(malformed_loop_string_warns_an_operator_and_fails_a_request),
        cmocka_unit_test(conflict_names_the_keys_as_they_were_given),
        cmocka_unit_test(explain_names_the_layer_of_each_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
