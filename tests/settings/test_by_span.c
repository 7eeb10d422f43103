/* in_reasoning and in_tool_call: how they are set, resolved, shared and saved. */
#include "checks.h"

static const char RECIPE[] = "repetition_penalty=2 top_k=5 dry_multiplier=1 "
                             "in_tool_call.repetition_penalty=1 in_tool_call.min_keep=2 "
                             "inReasoning.temp=0.5 in_reasoning.bad_words_ids+=[1,2]";

static void assert_explained(const sampler_chain *chain, const char *words) {
    char text[4096];
    (void)sampler_chain_explain(chain, text, sizeof text);
    require(strstr(text, words) != NULL, "no \"%s\" in:\n%s", words, text);
}

static void assert_spans_of_recipe(const sampler_chain *chain) {
    assert_stages(chain, "bad_words penalties dry top_k temperature");
    assert_explained(chain, "bad_words: off\n  in_reasoning\n    bad_words_ids = [[1, 2]]");
    assert_explained(chain, "  in_tool_call: off\nstage 3: dry");
    assert_explained(chain, "dry_window = -1 (default)\nstage 4"); /* one DRY for all spans */
    assert_explained(chain, "  in_tool_call\n    min_keep = 2");
    assert_explained(chain, "temperature: off\n  in_reasoning\n    temperature = 0.5");
    assert_value(sampler_chain_settings(chain), "in_reasoning",
                 "{\"bad_words_ids\": [[1, 2]], \"temperature\": 0.5}");
}

static void each_span_runs_its_own_stages_also_after_a_snapshot(void **state) {
    (void)state;
    sampler_vocab *vocab = plain_vocab();
    sampler_chain *chain = chain_from(vocab, RECIPE);
    assert_spans_of_recipe(chain);
    sampler_state *sampler = NULL;
    assert_ok(sampler_create(chain, 1, &sampler, &error));
    uint8_t bytes[4096];
    size_t length = 0;
    assert_ok(sampler_snapshot(sampler, bytes, sizeof bytes, &length, &error));
    sampler_destroy(sampler);
    sampler_chain_destroy(chain);
    assert_ok(sampler_restore(vocab, bytes, length, &chain, &sampler, &error));
    assert_spans_of_recipe(chain);
    sampler_destroy(sampler);
    sampler_chain_destroy(chain);
    sampler_vocab_destroy(vocab);
}

static bool change_nothing(void *context, void *state, const sampler_stage_view *view) {
    (void)context;
    (void)state;
    (void)view;
    return true;
}

static void added_stages_run_in_every_span(void **state) {
    (void)state;
    sampler_vocab *vocab = plain_vocab();
    sampler_chain *chain = chain_from(vocab, "top_k=5 in_tool_call.top_k=0");
    const sampler_stage_def def = sampler_stage_def_init("mine", change_nothing, NULL);
    add_stage_from(chain, "min_p", "min_p=0.1");
    assert_ok(sampler_chain_add_custom_stage(chain, 1, &def, &error));
    assert_stages(chain, "top_k mine min_p");
    assert_explained(chain, "  in_tool_call: off\nstage 2: \"mine\"");
    char text[1024];
    (void)sampler_chain_explain(chain, text, sizeof text);
    assert_null(strstr(strstr(text, "stage 2"), "in_tool_call"));
    sampler_chain_destroy(chain);
    sampler_vocab_destroy(vocab);
}

static void members_merge_one_by_one_and_are_explained(void **state) {
    (void)state;
    sampler_vocab *vocab = plain_vocab();
    sampler_settings *host = settings_from("in_tool_call.top_k=1 in_tool_call.temp=0.5");
    sampler_settings *request = settings_from("top_k=7 in_tool_call.top_k=2");
    const sampler_layers layers = {sizeof layers, NULL, NULL, host, request, NULL};
    sampler_chain *chain = NULL;
    assert_ok(sampler_chain_compile_layers(&layers, vocab, &chain, &error));
    assert_explained(chain, "top_k = 7 (request)\n  in_tool_call\n    top_k = 2 (request");
    assert_explained(chain, "temperature: off\n  in_tool_call\n    temperature = 0.5 (operator");
    assert_ok(sampler_settings_merge(host, request, &error));
    assert_value(host, "in_tool_call", "{\"top_k\": 2, \"temperature\": 0.5}");
    assert_ok(sampler_settings_unset(request, "in_tool_call.top_k", &error));
    assert_value(request, "in_tool_call", "");
    sampler_chain_destroy(chain);
    sampler_settings_destroy(host);
    sampler_settings_destroy(request);
    sampler_vocab_destroy(vocab);
}

static void only_stages_without_memory_differ_by_span(void **state) {
    (void)state;
    static const char *const names[] = {"in_reasoning.mirostat", "in_tool_call.adaptive_target",
                                        "in_reasoning.max_tokens", "in_reasoning.in_tool_call"};
    sampler_settings *settings = settings_from("");
    for (size_t at = 0; at < COUNT_OF(names); at++) {
        assert_refused(sampler_settings_set_integer(settings, names[at], 1, &error),
                       SAMPLER_ERROR_SETTING, "cannot differ by span");
    }
    sampler_settings_destroy(settings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_span_runs_its_own_stages_also_after_a_snapshot),
        cmocka_unit_test(added_stages_run_in_every_span),
        cmocka_unit_test(members_merge_one_by_one_and_are_explained),
        cmocka_unit_test(only_stages_without_memory_differ_by_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
