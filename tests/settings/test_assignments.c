/* Settings in one string, and the sampler that is made from them in one call. */
#include "support/ledger.h"
#include "support/likeness.h"
#include "support/rig.h"

static void assert_reads(const char *text, const char *name, const char *wanted) {
    sampler_settings *settings = NULL;
    char value[128] = "";
    assert_ok(sampler_settings_from_string(text, NULL, &settings, &error));
    sampler_settings_format(settings, name, value, sizeof value);
    assert_string_equal(value, wanted);
    sampler_settings_destroy(settings);
}

static void assert_text_refused(const char *text, const char *words) {
    sampler_settings *settings = NULL;
    assert_refused(sampler_settings_from_string(text, NULL, &settings, &error),
                   SAMPLER_ERROR_SETTING, words);
    assert_null(settings);
}

static void values_are_read_as_typed(void **state) {
    (void)state;
    assert_reads("", "top_p", "");
    assert_reads(" top_p=0.95\ttemp=0.8\r\n", "temperature", "0.8");
    assert_reads("top_k=1 top_k='2'", "top_k", "2");
    assert_reads("stop_token_ids=7,2", "stop_token_ids", "[2, 7]");
    assert_reads("order=top_k,temperature", "order", "[\"top_k\", \"temperature\"]");
    assert_reads("stop=\"\\n a\" stop=x=1, stop='\"' stop=[INST] stop=a\\ \\\\", "stop",
                 "[\"\\n a\", \"x=1,\", \"\\\"\", \"[INST]\", \"a \\\\\"]");
}

static void a_slip_gets_a_message_that_names_it(void **state) {
    (void)state;
    assert_text_refused("top_k=3 top_q=0.9", "top_q");
    assert_text_refused("top_p = 0.9", "name=value");
    assert_text_refused("top_p", "\"top_p\"");
    assert_text_refused("top_p=", "top_p");
    assert_text_refused("top_p=0.9, top_k=3", "0.9,");
    assert_text_refused("stop=\"a b", "no closing quote");
    assert_text_refused("stop=\"a\"b", "after its closing quote");
    assert_text_refused("stop=a\\", "unknown escape");
    assert_text_refused("stop=\\q", "\\q");
    assert_text_refused("stop=[\"a\",\"b\"]", "repeat the name");
}

static void one_call_gives_the_sampler_that_the_parts_do(void **state) {
    (void)state;
    test_rig rig = rig_open_words("top_p=0.7 temperature=1.5");
    for (size_t has_vocab = 0; has_vocab < 2; has_vocab++) {
        sampler_state *sampler = NULL;
        assert_ok(
            sampler_create_from_string(has_vocab ? rig.vocab : NULL, has_vocab ? 0 : WORDS_SIZE,
                                       "top_p=0.7 temperature=1.5", RIG_SEED, &sampler, &error));
        assert_alike(sampler, rig.sampler, WORDS_SIZE);
        assert_string_equal(sampler_chain_stage_name(sampler_get_chain(sampler), 0), "top_p");
        sampler_destroy(sampler);
    }
    sampler_state *sampler = NULL;
    assert_refused(sampler_create_from_string(NULL, 0, NULL, 1, &sampler, &error),
                   SAMPLER_ERROR_ARGUMENT, "size is 0");
    assert_refused(sampler_create_from_string(rig.vocab, 17, NULL, 1, &sampler, &error),
                   SAMPLER_ERROR_ARGUMENT, "17");
    assert_refused(sampler_create_from_string(NULL, 9, "stop=x", 1, &sampler, &error),
                   SAMPLER_ERROR_SETTING, "stop");
    rig_close(&rig);
}

static void one_call_leaks_nothing_whichever_allocation_fails(void **state) {
    (void)state;
    memory_ledger ledger;
    ledger_init(&ledger);
    sampler_vocab_def def = words_def();
    def.allocator = &ledger.allocator;
    sampler_vocab *vocab = NULL;
    assert_ok(sampler_vocab_create(&def, &vocab, &error));
    const size_t blocks = ledger.live_blocks;
    sampler_state *sampler = NULL;
    for (size_t failing = 1; sampler == NULL; failing++) {
        assert_int_equal(ledger.live_blocks, blocks);
        ledger.failing_call = ledger.calls + failing;
        const sampler_status status =
            sampler_create_from_string(vocab, 0, "top_k=2 stop=ab", 1, &sampler, NULL);
        assert_int_equal(status, sampler == NULL ? SAMPLER_ERROR_MEMORY : SAMPLER_OK);
    }
    sampler_vocab_destroy(vocab);
    sampler_destroy(sampler);
    assert_int_equal(ledger.live_blocks, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_read_as_typed),
        cmocka_unit_test(a_slip_gets_a_message_that_names_it),
        cmocka_unit_test(one_call_gives_the_sampler_that_the_parts_do),
        cmocka_unit_test(one_call_leaks_nothing_whichever_allocation_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
