/* The table, the names, and what the setters keep. */
#include "checks.h"
#include "support/ledger.h"

#include <math.h>

static void every_name_and_alias_leads_to_its_own_row(void **state) {
    (void)state;
    const sampler_setting_info *info = NULL;
    size_t count = 0;
    for (; (info = sampler_setting_at(count)) != NULL; count++) {
        assert_ptr_equal(sampler_setting_find(info->name), info);
        for (const char *alias = info->aliases; *alias != '\0'; alias += *alias == ' ') {
            char name[64];
            alias += snprintf(name, sizeof name, "%.*s", (int)strcspn(alias, " "), alias);
            assert_ptr_equal(sampler_setting_find(name), info);
        }
    }
    assert_true(count > 50);
}

static void names_count_in_any_case_and_as_gguf_keys(void **state) {
    (void)state;
    sampler_settings *settings =
        settings_from("TOP-P=0.5 repeatLastN=7 General.Sampling.Temp=0.25");
    assert_value(settings, "top_p", "0.5");
    assert_value(settings, "penalty_window", "7");
    assert_value(settings, "temperature", "0.25");
    static const char *const unknown[] = {
        "", "top", "top_", "top_pp", "preset", "general.sampling.", "sequence"};
    for (size_t at = 0; at < COUNT_OF(unknown); at++) {
        assert_refused(sampler_settings_set_number(settings, unknown[at], 1, &error),
                       SAMPLER_ERROR_SETTING, "no setting named");
    }
    assert_null(sampler_setting_find(NULL));
    sampler_settings_destroy(settings);
}

static void range_ends_where_the_table_says(void **state) {
    (void)state;
    static const struct {
        const char *name, *inside, *outside;
    } ends[] = {
        {"topP", "1", "1.0000001"},    {"min_p", "0", "-1e-300"},
        {"temperature", "0", "-0.1"},  {"dry_base", "1", "0.999"},
        {"repeat_last_n", "-1", "-2"}, {"mirostat", "2", "3"},
        {"min_count", "2", "1"},       {"max_ngram_repeats", "0", "1"},
        {"num_predict", "-2", "-3"},   {"adaptive_target", "1", "1.5"},
        {"ignore_eos", "1", "2"},      {"do_sample", "No", "maybe"},
        {"dialect", "vLLM", "ollama"}, {"stop_token_ids", "1, 2", "1.5"},
    };
    sampler_settings *settings = settings_from("");
    for (size_t at = 0; at < COUNT_OF(ends); at++) {
        assert_ok(sampler_settings_set_string(settings, ends[at].name, ends[at].inside, &error));
        assert_refused(
            sampler_settings_set_string(settings, ends[at].name, ends[at].outside, &error),
            SAMPLER_ERROR_SETTING, ends[at].name);
        assert_refused(
            sampler_settings_set_string(settings, ends[at].name, ends[at].outside, &error),
            SAMPLER_ERROR_SETTING, ends[at].outside);
    }
    assert_value(settings, "do_sample", "false");
    assert_value(settings, "dialect", "\"vllm\"");
    assert_value(settings, "stop_token_ids", "[1, 2]");
    sampler_settings_destroy(settings);
}

static void lists_keep_their_entries_and_sets_are_sorted(void **state) {
    (void)state;
    sampler_settings *settings =
        settings_from("penalty_exempt=[9,2,9] eos_token_id=7 dry_sequence_breakers+=abc "
                      "dry_sequence_breakers+=[4,3] logit_bias+=5:-inf logit_bias+=5:0.5 stop=a,b "
                      "xtc_protected=[]");
    assert_value(settings, "penalty_exempt", "[2, 9]");
    assert_value(settings, "eos_token_id", "[7]");
    assert_value(settings, "dry_sequence_breakers", "[\"abc\", [4, 3]]");
    assert_value(settings, "logit_bias", "[[5, \"-inf\"], [5, 0.5]]");
    assert_value(settings, "xtc_protected", "[]");
    static const char odd[] = "\0\n\"\xC2\x9B\xC3\xA9\xFF\xE2";
    assert_ok(sampler_settings_add_string(settings, "stop", odd, sizeof odd - 1, &error));
    assert_value(settings, "stop", "[\"a,b\", \"\\u0000\\n\\\"\\u009B\xC3\xA9\\xFF\\xE2\"]");
    assert_ok(sampler_settings_unset(settings, "stop_strings", &error));
    assert_value(settings, "stop", "");
    sampler_settings_destroy(settings);
}

static void value_of_the_wrong_kind_is_refused_and_changes_nothing(void **state) {
    (void)state;
    sampler_settings *settings = settings_from("stop=x eos_token_id=7");
    const sampler_token ids[] = {1, -4};
    assert_refused(sampler_settings_set_ids(settings, "top_k", ids, 1, &error),
                   SAMPLER_ERROR_SETTING, "top_k");
    assert_refused(sampler_settings_set_empty(settings, "top_k", &error), SAMPLER_ERROR_SETTING,
                   "top_k");
    assert_refused(sampler_settings_add_ids(settings, "stop", ids, 2, &error),
                   SAMPLER_ERROR_SETTING, "stop");
    assert_refused(sampler_settings_set_number(settings, "stop", 3, &error), SAMPLER_ERROR_SETTING,
                   "stop");
    assert_refused(sampler_settings_set_string(settings, "stop", "", &error), SAMPLER_ERROR_SETTING,
                   "empty");
    assert_refused(sampler_settings_add_string(settings, "bad_words_ids", "a", 1, &error),
                   SAMPLER_ERROR_SETTING, "bad_words_ids");
    assert_refused(sampler_settings_add_ids(settings, "bad_words_ids", ids, 2, &error),
                   SAMPLER_ERROR_TOKEN, "-4");
    assert_refused(sampler_settings_set_ids(settings, "eos_token_id", ids, 2, &error),
                   SAMPLER_ERROR_TOKEN, "-4");
    assert_refused(sampler_settings_set_string(settings, "eos_token_id", "1,16777216", &error),
                   SAMPLER_ERROR_TOKEN, "16777216");
    assert_refused(sampler_settings_add_bias(settings, 3, NAN, &error), SAMPLER_ERROR_SETTING,
                   "nan");
    assert_value(settings, "stop", "[\"x\"]");
    assert_value(settings, "eos_token_id", "[7]");
    assert_value(settings, "bad_words_ids", "");
    assert_value(settings, "logit_bias", "");
    sampler_settings_destroy(settings);
}

static void appending_allocates_a_logarithmic_number_of_times(void **state) {
    (void)state;
    memory_ledger ledger;
    ledger_init(&ledger);
    sampler_settings *settings = NULL;
    assert_ok(sampler_settings_create(&ledger.allocator, &settings, &error));
    for (sampler_token id = 0; id < 2000; id++) {
        assert_ok(sampler_settings_add_bias(settings, id, 1, &error));
        assert_ok(sampler_settings_add_ids(settings, "bad_words_ids", &id, 1, &error));
    }
    assert_in_range(ledger.calls, 1, 40);
    sampler_settings_destroy(settings);
    assert_int_equal(ledger.live_blocks, 0);
}

static void merge_takes_all_of_what_is_present_or_nothing(void **state) {
    (void)state;
    sampler_settings *above = settings_from("top_k=0 stop+=b stop+=c");
    assert_ok(sampler_settings_add_warning(above, "take\x1b care", &error));
    memory_ledger ledger;
    ledger_init(&ledger);
    sampler_settings *settings = NULL;
    assert_ok(sampler_settings_create(&ledger.allocator, &settings, &error));
    assert_ok(recipe_apply(settings, "top_k=5 top_p=0.5 stop=a", &error));
    for (size_t failing = 1;; failing++) {
        ledger.failing_call = ledger.calls + failing;
        if (sampler_settings_merge(settings, above, NULL) == SAMPLER_OK) {
            break;
        }
        assert_value(settings, "top_k", "5");
        assert_value(settings, "stop", "[\"a\"]");
    }
    assert_value(settings, "top_k", "0");
    assert_value(settings, "top_p", "0.5");
    assert_value(settings, "stop", "[\"b\", \"c\"]");

    ledger.failing_call = 0;
    assert_ok(sampler_settings_unset(settings, "stop", &error));
    sampler_vocab *vocab = plain_vocab();
    sampler_chain *chain = NULL;
    assert_ok(sampler_chain_compile(settings, vocab, &chain, &error));
    assert_warning(chain, "take\\x1B care");
    sampler_chain_destroy(chain);
    sampler_vocab_destroy(vocab);
    sampler_settings_destroy(settings);
    sampler_settings_destroy(above);
    assert_int_equal(ledger.live_blocks, 0);
}

static void format_fills_a_short_buffer_as_snprintf_does(void **state) {
    (void)state;
    sampler_settings *settings = settings_from("stop_token_ids=[10,20]");
    char text[5];
    assert_int_equal(sampler_settings_format(settings, "stop_token_ids", text, sizeof text), 8);
    assert_string_equal(text, "[10,");
    assert_int_equal(sampler_settings_format(settings, "stop_token_ids", NULL, 0), 8);
    assert_int_equal(sampler_settings_format(settings, "no_such", text, sizeof text), 0);
    assert_string_equal(text, "");
    sampler_settings_destroy(settings);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_name_and_alias_leads_to_its_own_row),
        cmocka_unit_test(names_count_in_any_case_and_as_gguf_keys),
        cmocka_unit_test(range_ends_where_the_table_says),
        cmocka_unit_test(lists_keep_their_entries_and_sets_are_sorted),
        cmocka_unit_test(value_of_the_wrong_kind_is_refused_and_changes_nothing),
        cmocka_unit_test(appending_allocates_a_logarithmic_number_of_times),
        cmocka_unit_test(merge_takes_all_of_what_is_present_or_nothing),
        cmocka_unit_test(format_fills_a_short_buffer_as_snprintf_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
