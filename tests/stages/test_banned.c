/* Banned strings and vLLM's bad words, against a plain search of the text. */
#include "support/ledger.h"
#include "support/random.h"
#include "support/rig.h"

#include <ctype.h>
#include <stdio.h>

enum { TOKENS = 40, LONGEST_PIECE = 4, STRINGS = 4, LONGEST_STRING = 7, STEPS = 24, DRAFT = 3 };

/* A small alphabet, so that strings overlap each other and the tokens in every way. */
typedef struct banned_trial {
    char pieces[TOKENS][LONGEST_PIECE + 1];
    char strings[STRINGS][LONGEST_STRING + 1];
    bool are_words;
    sampler_token output[STEPS * (DRAFT + 1) + 1];
    size_t length;
    test_rig rig;
} banned_trial;

static void choose_text(chooser *random, char *text, size_t length) {
    for (size_t at = 0; at < length; at++) {
        text[at] = "aabbA c"[choose_below(random, 7)];
    }
    text[length] = '\0';
}

static void open_trial(banned_trial *t, chooser *random, bool are_words) {
    const char *pieces[TOKENS];
    *t = (banned_trial){.are_words = are_words};
    for (size_t id = 0; id < TOKENS; id++) {
        choose_text(random, t->pieces[id], choose_below(random, LONGEST_PIECE + 1));
        pieces[id] = t->pieces[id];
    }
    memcpy(t->pieces[0], "z", 2); /* it is never banned */
    sampler_vocab_def def = sampler_vocab_def_init(TOKENS);
    def.pieces = pieces;
    def.piece_count = TOKENS;
    assert_ok(sampler_vocab_create(&def, &t->rig.vocab, &error));
    sampler_settings *settings = settings_from("");
    for (size_t index = 0; index < STRINGS; index++) {
        char *string = t->strings[index];
        choose_text(random, string, 1 + choose_below(random, LONGEST_STRING));
        string[0] = (char)(are_words && string[0] == ' ' ? 'c' : string[0]);
        assert_ok(sampler_settings_add_string(settings, are_words ? "bad_words" : "banned_strings",
                                              string, strlen(string), &error));
    }
    assert_ok(sampler_chain_compile(settings, t->rig.vocab, &t->rig.chain, &error));
    sampler_settings_destroy(settings);
    assert_ok(sampler_create(t->rig.chain, choose_bits(random), &t->rig.sampler, &error));
    feed_prompt(t->rig.sampler, "1 2 3");
}

static bool starts_with_folded(const char *text, const char *string) {
    for (; *string != '\0' && tolower(*text) == tolower(*string); text++) {
        string++;
    }
    return *string == '\0';
}

/* Whether the text of the first `length` tokens has a string that ends in the last of them. */
static bool last_token_completes(const banned_trial *t, size_t length) {
    char text[sizeof t->output * LONGEST_PIECE] = "";
    bool starts_token[sizeof text] = {false};
    size_t last = 0;
    for (size_t at = 0, size = 0; at < length; at++) {
        last = size;
        starts_token[size] = true;
        size += (size_t)snprintf(text + size, sizeof text - size, "%s", t->pieces[t->output[at]]);
    }
    for (size_t start = 0; text[start] != '\0' && text[last] != '\0'; start++) {
        for (size_t index = 0; index < STRINGS; index++) {
            const char *string = t->strings[index];
            if (t->are_words
                    ? starts_token[start] &&
                          strcmp(text + start + (text[start] == ' '), string) == 0
                    : starts_with_folded(text + start, string) && start + strlen(string) > last) {
                return true;
            }
        }
    }
    return false;
}

static void assert_bans_are_exact(banned_trial *t, const sampler_row *row) {
    float probabilities[TOKENS];
    bool is_edited[TOKENS] = {false};
    const sampler_edits *edits = NULL;
    draw_with(t->rig.sampler, row, probabilities, TOKENS);
    assert_ok(sampler_get_edits(t->rig.sampler, &edits, &error));
    for (size_t at = 0; at < edits->count; at++) {
        is_edited[edits->ids[at]] = edits->before[at] + edits->after[at] <= -1e4F;
    }
    for (sampler_token id = 0; id < TOKENS; id++) {
        t->output[t->length] = id;
        const bool completes = last_token_completes(t, t->length + 1);
        require(completes == is_edited[id] && completes == (probabilities[id] == 0),
                "\"%s\" after %zu tokens: it completes %d, is edited %d and has p %g",
                t->pieces[id], t->length, completes, is_edited[id], (double)probabilities[id]);
    }
}

/* Checks a draft of any tokens, or accepts one token even if it is banned, or rewinds. */
static void move_on(banned_trial *t, chooser *random, const sampler_row *row) {
    sampler_token tokens[DRAFT];
    for (size_t at = 0; at < DRAFT; at++) {
        tokens[at] = (sampler_token)choose_below(random, TOKENS);
    }
    if (choose_one_in(random, 6)) {
        const size_t count = choose_below(random, t->length + 1);
        assert_ok(sampler_rewind(t->rig.sampler, count, &error));
        t->length -= count;
    } else if (choose_one_in(random, 3)) {
        assert_ok(sampler_accept(t->rig.sampler, tokens[0], &error));
        t->output[t->length++] = tokens[0];
    } else {
        static float sure[DRAFT][TOKENS];
        sampler_row rows[DRAFT + 1] = {[DRAFT] = *row};
        memset(sure, 0, sizeof sure);
        for (size_t at = 0; at < DRAFT; at++) {
            sure[at][tokens[at]] = 30;
            rows[at] = sampler_row_f32(sure[at], TOKENS);
        }
        const sampler_draft draft = sampler_draft_init(tokens, DRAFT, rows);
        size_t count = 0;
        assert_ok(sampler_speculate(t->rig.sampler, &draft, t->output + t->length, &count, &error));
        while (count-- > 0) {
            assert_false(last_token_completes(t, ++t->length));
        }
    }
}

static void run_trials(bool are_words) {
    static const float logits[TOKENS] = {0};
    const sampler_row row = sampler_row_f32(logits, TOKENS);
    for (size_t seed = 0; seed < scaled(100); seed++) {
        chooser random = chooser_init(seed);
        banned_trial t;
        open_trial(&t, &random, are_words);
        for (size_t step = 0; step < STEPS; step++) {
            assert_bans_are_exact(&t, &row);
            move_on(&t, &random, &row);
        }
        rig_close(&t.rig);
    }
}

static void just_the_tokens_that_would_complete_a_string_are_banned(void **state) {
    (void)state;
    run_trials(false);
}

static void bad_word_counts_only_as_whole_tokens_in_its_own_case(void **state) {
    (void)state;
    run_trials(true);
}

static void bans_spare_what_they_must_also_after_a_snapshot(void **state) {
    (void)state;
    static const struct {
        const char *recipe, *output;
        uint32_t mask, kept; /* a bit for each token */
    } cases[] = {
        {"banned_strings+=stop", "6", 0xFFFF, 0xFE7F},
        {"banned_strings+=stop", "6", 0x0080, 0x0080},             /* nothing else is left */
        {"banned_strings+=b logit_bias+=0:-inf", "", 0x3, 0x0002}, /* nor after a later stage */
        {"banned_strings+=end", "", 0x8001, 0x8001},               /* the end token adds no text */
        {"banned_strings+=[2]", "", 0x7, 0x3},
        {"banned_strings+=[2] banned_strings+=aa", "0", 0x7, 0x2},
        {"banned_strings+=b order=top_k,banned_strings top_k=1", "", 0x6, 0x4},
    };
    static const float logits[WORDS_SIZE] = {0};
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        test_rig rig = rig_open_words(cases[at].recipe);
        feed_output(rig.sampler, cases[at].output);
        size_t size = 0;
        uint8_t *bytes = snapshot_of(rig.sampler, &size);
        sampler_destroy(rig.sampler);
        sampler_chain_destroy(rig.chain);
        assert_ok(sampler_restore(rig.vocab, bytes, size, &rig.chain, &rig.sampler, &error));
        free(bytes);
        float probabilities[WORDS_SIZE];
        sampler_row row = sampler_row_f32(logits, WORDS_SIZE);
        row.mask = &cases[at].mask;
        row.mask_words = 1;
        draw_with(rig.sampler, &row, probabilities, WORDS_SIZE);
        for (size_t id = 0; id < WORDS_SIZE; id++) {
            require((probabilities[id] > 0) == (cases[at].kept >> id & 1), "%s: token %zu",
                    cases[at].recipe, id);
        }
        rig_close(&rig);
    }
}

static void string_that_cannot_be_banned_is_an_error_that_says_why(void **state) {
    (void)state;
    sampler_settings *settings = settings_from("");
    assert_refused(sampler_settings_add_string(settings, "banned_strings", "", 0, &error),
                   SAMPLER_ERROR_SETTING, "banned_strings has an empty entry");
    for (size_t count = 0; count < SAMPLER_MAX_LIST_ENTRIES; count++) {
        assert_ok(sampler_settings_add_string(settings, "banned_strings", "ab", 2, &error));
    }
    assert_refused(sampler_settings_add_string(settings, "banned_strings", "a", 1, &error),
                   SAMPLER_ERROR_LIMIT, "banned_strings has more than the limit of 65536");
    test_rig rig = rig_open(8, "");
    assert_refused(sampler_chain_add_stage(rig.chain, "banned_strings", settings, &error),
                   SAMPLER_ERROR_SETTING, "no pieces");
    rig_close(&rig);
    rig = rig_open_words("banned_strings+=c");
    assert_refused(sampler_chain_add_stage(rig.chain, "banned_strings", settings, &error),
                   SAMPLER_ERROR_SETTING, "already");
    rig_close(&rig);
    sampler_settings_destroy(settings);
}

static void marker_token_is_not_banned_for_its_spelling(void **state) {
    (void)state;
    static const char *const pieces[] = {"<think>", "</think>", " think", "a"};
    static const float logits[COUNT_OF(pieces)] = {0};
    sampler_vocab_def def = sampler_vocab_def_init(COUNT_OF(pieces));
    def.pieces = pieces;
    def.piece_count = COUNT_OF(pieces);
    test_rig rig = rig_open_def(&def, "in_reasoning.banned_strings+=think");
    const sampler_row row = sampler_row_f32(logits, COUNT_OF(pieces));
    float probabilities[COUNT_OF(pieces)];
    feed_output(rig.sampler, "0 3");
    draw_with(rig.sampler, &row, probabilities, COUNT_OF(pieces));
    assert_true(probabilities[1] > 0 && probabilities[2] == 0);
    feed_output(rig.sampler, "1");
    draw_with(rig.sampler, &row, probabilities, COUNT_OF(pieces));
    assert_true(probabilities[2] > 0);
    rig_close(&rig);
}

static void each_failed_allocation_is_reported_and_leaks_nothing(void **state) {
    (void)state;
    memory_ledger ledger;
    ledger_init(&ledger);
    sampler_vocab_def def = words_def();
    def.allocator = &ledger.allocator;
    sampler_vocab *vocab = NULL;
    assert_ok(sampler_vocab_create(&def, &vocab, &error));
    sampler_settings *settings = settings_from("banned_strings+=stop bad_words+=ab stop+=[2]");
    const size_t blocks = ledger.live_blocks;
    size_t failing = 0;
    for (sampler_status status = SAMPLER_ERROR_MEMORY; status != SAMPLER_OK;) {
        sampler_chain *chain = NULL;
        ledger.failing_call = ledger.calls + ++failing;
        status = sampler_chain_compile(settings, vocab, &chain, NULL);
        assert_int_equal(status,
                         ledger.calls < ledger.failing_call ? SAMPLER_OK : SAMPLER_ERROR_MEMORY);
        sampler_chain_destroy(chain);
        assert_int_equal(ledger.live_blocks, blocks);
    }
    assert_true(failing > 20);
    sampler_settings_destroy(settings);
    sampler_vocab_destroy(vocab);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(just_the_tokens_that_would_complete_a_string_are_banned),
        cmocka_unit_test(bad_word_counts_only_as_whole_tokens_in_its_own_case),
        cmocka_unit_test(bans_spare_what_they_must_also_after_a_snapshot),
        cmocka_unit_test(marker_token_is_not_banned_for_its_spelling),
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
        cmocka_unit_test(string_that_cannot_be_banned_is_an_error_that_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
