/* What the settings that engines add beside the usual ones do to a step and to the finish. */
#include "support/rig.h"

#include <stdio.h>

static const char *released_path;

typedef struct step_case {
    const char *recipe, *prompt, *output;
    uint32_t mask; /* 0 is none */
    uint32_t kept; /* a bit for each candidate */
} step_case;

static uint32_t kept_by(sampler_state *sampler, uint32_t mask) {
    static const float logits[WORDS_SIZE] = {0};
    float probabilities[WORDS_SIZE];
    sampler_row row = sampler_row_f32(logits, WORDS_SIZE);
    row.mask = mask != 0 ? &mask : NULL;
    row.mask_words = mask != 0;
    draw_with(sampler, &row, probabilities, WORDS_SIZE);
    uint32_t kept = 0;
    for (unsigned id = 0; id < WORDS_SIZE; id++) {
        kept |= (uint32_t)(probabilities[id] > 0) << id;
    }
    return kept;
}

static void restore_in_place(test_rig *rig, const uint8_t *bytes, size_t size) {
    sampler_destroy(rig->sampler);
    sampler_chain_destroy(rig->chain);
    assert_ok(sampler_restore(rig->vocab, bytes, size, &rig->chain, &rig->sampler, &error));
}

static void save_and_restore(test_rig *rig) {
    size_t size = 0;
    uint8_t *bytes = snapshot_of(rig->sampler, &size);
    restore_in_place(rig, bytes, size);
    free(bytes);
}

static void bans_and_forced_tokens_hold_also_after_a_snapshot(void **state) {
    (void)state;
    static const step_case cases[] = {
        {"allowed_token_ids=[1,2]", "", "", 0, 0x6},
        {"allowed_token_ids=[1,2] top_k=1", "", "", 0xD, 0x4},
        {"begin_suppress_tokens=[0]", "1 1", "", 0, 0xFFFE},
        {"begin_suppress_tokens=[0]", "1 1", "1", 0, 0xFFFF},
        {"begin_suppress_tokens=[0] forced_bos_token_id=2", "1", "", 0x1, 0x4},
        {"begin_suppress_tokens=[0] forced_bos_token_id=2", "1", "2", 0, 0xFFFE},
        {"forced_bos_token_id=2", "1 1", "", 0, 0xFFFF},
        {"forced_eos_token_id=[2,15] max_tokens=2 min_tokens=9", "1", "1", 0, 0x8004},
        {"forced_eos_token_id=[2,15] max_length=4 temperature=0", "1 1", "1", 0, 0x4},
        {"forced_eos_token_id=2 max_length=5", "1 1", "1", 0, 0xFFFF},
        {"no_repeat_ngram_size=2 no_repeat_ngram_window=4", "0 1", "0 2 3 0", 0, 0xFFFB},
        {"no_repeat_ngram_size=2 no_repeat_ngram_window=3", "0 1", "0 2 3 0", 0, 0xFFFF},
        {"no_repeat_ngram_size=2 no_repeat_ngram_exempt=[2]", "0 1", "0 2 3 0", 0, 0xFFFD},
        /* An id past the vocabulary counts as history, and is never edited. */
        {"no_repeat_ngram_size=2 dry_multiplier=1 dry_allowed_length=0 repetition_penalty=2 "
         "bad_words+=dd banned_strings+=dd",
         "0 2147483647 0 1 16 0", "", 0, 0xFFFD},
        {"dialect=vllm min_tokens=5", "", "", 0x8000, 0x8000},
        {"dialect=vllm min_tokens=5", "", "", 0x8001, 0x1},
    };
    for (const step_case *one = cases; one < cases + COUNT_OF(cases); one++) {
        test_rig rig = rig_open_words(one->recipe);
        feed_prompt(rig.sampler, one->prompt);
        feed_output(rig.sampler, one->output);
        for (int round = 0; round < 2; round++) {
            const uint32_t kept = kept_by(rig.sampler, one->mask);
            require(kept == one->kept, "%s keeps %x; wanted %x", one->recipe, kept, one->kept);
            save_and_restore(&rig);
        }
        rig_close(&rig);
    }
}

static void sequence_is_biased_only_after_its_other_ids(void **state) {
    (void)state;
    static const sampler_token ids[] = {0, 1, 2};
    test_rig rig = rig_open_words("");
    sampler_settings *settings = settings_from("");
    assert_ok(sampler_settings_add_sequence_bias(settings, ids, 3, -INFINITY, &error));
    assert_ok(sampler_settings_add_sequence_bias(settings, ids, 2, -INFINITY, &error));
    assert_ok(sampler_chain_add_stage(rig.chain, "bias", settings, &error));
    sampler_settings_destroy(settings);
    rig_restart(&rig);
    save_and_restore(&rig);
    static const char *const tokens[] = {"", "1", "0", "1", "1"};
    static const uint32_t kept[] = {0xFFFF, 0xFFFF, 0xFFFD, 0xFFFB, 0xFFFF};
    for (size_t at = 0; at < COUNT_OF(tokens); at++) {
        feed_output(rig.sampler, tokens[at]);
        assert_int_equal(kept_by(rig.sampler, 0), kept[at]);
    }
    rig_close(&rig);
}

static void each_dialect_stops_as_its_engine_does(void **state) {
    (void)state;
    static const struct {
        const char *recipe, *output, *text;
        sampler_finish finish;
    } cases[] = {
        {"stop+=TO stop+=STOP", "8", "aS", SAMPLER_FINISH_STOP_STRING},
        {"dialect=vllm stop+=TO stop+=STOP", "8", "aS", SAMPLER_FINISH_STOP_STRING},
        {"stop+=STOP include_stop_str_in_output=1", "8", "aSTOP", SAMPLER_FINISH_STOP_STRING},
        {"stop+=STOP include_stop_str_in_output=1", "6", "ST", SAMPLER_FINISH_NONE},
        {"stop+=b min_tokens=2", "0 1", "a", SAMPLER_FINISH_STOP_STRING},
        {"dialect=openai stop+=b min_tokens=2", "0 1 1", "ab", SAMPLER_FINISH_STOP_STRING},
        {"dialect=transformers stop+=b min_tokens=9", "0 1", "a", SAMPLER_FINISH_STOP_STRING},
        {"dialect=transformers eos_token_id=1", "15 1", "<end>", SAMPLER_FINISH_END_TOKEN},
        {"max_length=4", "0 0", "aa", SAMPLER_FINISH_LENGTH},
        {"max_length=4 max_tokens=3", "0 0", "aa", SAMPLER_FINISH_NONE},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        test_rig rig = rig_open_words(cases[at].recipe);
        feed_prompt(rig.sampler, "2 2");
        save_and_restore(&rig);
        feed_output(rig.sampler, cases[at].output);
        assert_int_equal(sampler_finish_reason(rig.sampler), cases[at].finish);
        assert_text(rig.sampler, cases[at].text);
        rig_close(&rig);
    }
}

/* Version 0.1.0 wrote it with the transformers dialect and an eos_token_id of 1, which then came
 * beside the vocabulary's end token and not in its place. */
static void released_snapshot_keeps_its_rules_for_stopping(void **state) {
    (void)state;
    static const char *const pieces[] = {"a", "b", "c"};
    static const sampler_token end = 2;
    sampler_vocab_def def = sampler_vocab_def_init(COUNT_OF(pieces));
    def.pieces = pieces;
    def.piece_count = COUNT_OF(pieces);
    def.end_tokens = &end;
    def.end_token_count = 1;
    uint8_t bytes[1024];
    FILE *file = fopen(released_path, "rb");
    require(file != NULL, "cannot open %s", released_path);
    const size_t size = fread(bytes, 1, sizeof bytes, file);
    (void)fclose(file);
    test_rig rig = rig_open_def(&def, "");
    restore_in_place(&rig, bytes, size);
    save_and_restore(&rig);
    feed_output(rig.sampler, "2");
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_END_TOKEN);
    rig_close(&rig);
}

int main(int count, char **arguments) {
    released_path = count > 1 ? arguments[1] : "";
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bans_and_forced_tokens_hold_also_after_a_snapshot),
        cmocka_unit_test(sequence_is_biased_only_after_its_other_ids),
        cmocka_unit_test(each_dialect_stops_as_its_engine_does),
        cmocka_unit_test(released_snapshot_keeps_its_rules_for_stopping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
