/* A vocabulary from tokenizer.json. compare_tokenizers.py checks real files against their package.
 */
#include "support/ledger.h"
#include "support/test.h"

#include <libsampler/tokenizer_json.h>
#include <stdio.h>

#define BYTE_LEVEL "'decoder': {'type': 'ByteLevel'}"
#define TWO_TOKENS "'model': {'type': 'BPE', 'vocab': {'a': 0, 'b': 1}}"

static const char LLAMA_KIND[] =
    "{'added_tokens': [{'id': 0, 'content': '<\\u2581s>', 'special': true},"
    "                  {'id': 5, 'content': 'x\\u2581y', 'special': false}],"
    " 'decoder': {'type': 'Sequence', 'decoders': ["
    "     {'type': 'Replace', 'pattern': {'String': '\\u2581'}, 'content': ' '},"
    "     {'type': 'ByteFallback'}, {'type': 'Fuse'}, {'type': 'Strip', 'content': ' '}]},"
    " 'model': {'type': 'BPE', 'merges': [['a', ']'], [], {}], 'dropout': -1.5e+3,"
    "           'vocab': {'<\\u2581s>': 0, '<0xE2>': 2, '\\u2581a\\'\\\\': 1, '\\ud83d\\ude00': "
    "3}}}";

/* Single quotes stand for double ones. The copy has no NUL, so that reading past it is caught. */
static sampler_status read_quoted(const char *text, size_t length, const sampler_vocab_def *def,
                                  sampler_vocab **vocab, sampler_error *error) {
    char *json = malloc(length + (length == 0));
    require(json != NULL, "out of memory");
    for (size_t at = 0; at < length; at++) {
        json[at] = (char)(text[at] == '\'' ? '"' : text[at]);
    }
    const sampler_status status =
        sampler_vocab_from_tokenizer_json(json, length, def, vocab, error);
    free(json);
    return status;
}

/* `wanted` has a bar after each piece. */
static void check_pieces(const char *text, const sampler_vocab_def *def, const char *wanted) {
    sampler_vocab *vocab = NULL;
    assert_ok(read_quoted(text, strlen(text), def, &vocab, &error));
    char pieces[256] = "";
    for (size_t id = 0, used = 0; id < sampler_vocab_size(vocab); id++) {
        size_t length = 0;
        const char *piece = sampler_vocab_piece(vocab, (sampler_token)id, &length);
        used += (size_t)snprintf(pieces + used, sizeof pieces - used, "%.*s|", (int)length, piece);
    }
    assert_string_equal(pieces, wanted);
    sampler_vocab_destroy(vocab);
}

static void each_kind_of_tokenizer_gives_its_bytes(void **state) {
    (void)state;
    check_pieces(LLAMA_KIND, NULL, "<\xE2\x96\x81s>| a\"\\|\xE2|\xF0\x9F\x98\x80||x y|");
    check_pieces("{'model': {'vocab': {'\\u0120a\\u010a': 0, '\\u00e2': 1}}, " BYTE_LEVEL
                 ", 'added_tokens': [{'id': 2, 'content': 'a \\u0120'}]}",
                 NULL, " a\n|\xE2|a \xC4\xA0|");
    check_pieces("\xEF\xBB\xBF\r\n{'decoder': {'type': 'Metaspace', 'replacement': '\xE2\x96\x81'},"
                 "\r\n\t'added_tokens': null, 'model': {'type': 'Unigram', 'vocab':"
                 " [['\\u2581a', -1.5], ['<0x41>', 0]]}}\r\n",
                 NULL, " a|<0x41>|");
}

static void vocabulary_ends_with_the_shorter_of_row_and_tokenizer(void **state) {
    (void)state;
    sampler_vocab_def def = sampler_vocab_def_init(64);
    check_pieces("{" TWO_TOKENS ", " BYTE_LEVEL "}", &def, "a|b|");
    def.size = 2;
    check_pieces("{" TWO_TOKENS ", " BYTE_LEVEL
                 ", 'added_tokens': [{'id': 2, 'content': '<image>', 'special': true}]}",
                 &def, "a|b|");
}

static void special_tokens_add_no_text_and_end_tokens_finish(void **state) {
    (void)state;
    const sampler_token end = 3;
    sampler_vocab_def def = sampler_vocab_def_init(0);
    def.end_tokens = &end;
    def.end_token_count = 1;
    sampler_vocab *vocab = NULL;
    sampler_state *sampler = NULL;
    assert_ok(read_quoted(LLAMA_KIND, strlen(LLAMA_KIND), &def, &vocab, &error));
    assert_ok(sampler_create_from_string(vocab, 0, NULL, 1, &sampler, &error));
    assert_ok(sampler_accept(sampler, 0, &error));
    assert_ok(sampler_accept(sampler, 5, &error));
    assert_ok(sampler_accept(sampler, end, &error));
    assert_int_equal(sampler_finish_reason(sampler), SAMPLER_FINISH_END_TOKEN);
    assert_int_equal(sampler_text_length(sampler), strlen("x y"));
    sampler_destroy(sampler);
    sampler_vocab_destroy(vocab);
}

static void refusal_names_the_cause(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {" ", "is empty"},
        {"version 1\noid sha256:", "begins \"version 1"},
        {"\xFF\xFE{", "UTF-8"},
        {"{'model_max_length': 8}", "no tokenizer.json"},
        {"{\n" TWO_TOKENS ",\n}", "not valid JSON in UTF-8 in line 3"},
        {"{'a': '\\ud83d'}", "not valid JSON"},
        {"{'a': '\xE9t\xE9'}", "UTF-8"},
        {"{'a': [1}}", "not valid JSON"},
        {"{} {}", "not valid JSON"},
        {"{" TWO_TOKENS "}", "no decoder"},
        {"{'model': {'type': 'WordPiece', 'vocab': {'a': 0}}}", "model \"WordPiece\""},
        {"{'model': {'vocab': {'a': 0}, 'end_of_word_suffix': '</w>'}}", "suffix \"</w>\""},
        {"{" TWO_TOKENS ", 'decoder': {'type': 'CTC'}}", "decoder \"CTC\""},
        {"{" TWO_TOKENS ", 'decoder': {'type': 'Strip'}}", "decoder \"Strip\""},
        {"{" TWO_TOKENS ", 'decoder': {'type': 'Metaspace', 'replacement': '_'}}", "Metaspace"},
        {"{'model': {'vocab': {'a': 0, 'b': -1}}, " BYTE_LEVEL "}", "entry 2"},
        {"{'model': {'vocab': {'a': 0.5}}, " BYTE_LEVEL "}", "whole number"},
        {"{'model': {'vocab': {'a': 1, 'b': 1}}, " BYTE_LEVEL "}", "id 1 to two tokens"},
        {"{'model': {'vocab': [[1, 'a']]}, " BYTE_LEVEL "}", "its token's string"},
        {"{" TWO_TOKENS ", " BYTE_LEVEL ", 'added_tokens': [{'id': 2}]}", "added_tokens lacks"},
        {"{" TWO_TOKENS ", " BYTE_LEVEL ", 'added_tokens': {}}", "is no list"},
    };
    sampler_vocab *vocab = NULL;
    for (size_t at = 0; at < COUNT_OF(CASES); at++) {
        assert_refused(read_quoted(CASES[at][0], strlen(CASES[at][0]), NULL, &vocab, &error),
                       SAMPLER_ERROR_ARGUMENT, CASES[at][1]);
        assert_null(vocab);
    }
    const char huge_id[] = "{'model': {'vocab': {'a': 99999999999999999999}}, " BYTE_LEVEL "}";
    assert_refused(read_quoted(huge_id, strlen(huge_id), NULL, &vocab, &error), SAMPLER_ERROR_LIMIT,
                   "past the limit");
    assert_refused(sampler_vocab_from_tokenizer_json("", SAMPLER_MAX_TOKENIZER_BYTES + 1, NULL,
                                                     &vocab, &error),
                   SAMPLER_ERROR_LIMIT, "past the limit");
    char deep[200] = "{'a':";
    memset(deep + 5, '[', sizeof deep - 5);
    assert_refused(read_quoted(deep, sizeof deep, NULL, &vocab, &error), SAMPLER_ERROR_ARGUMENT,
                   "too deeply");
}

static void file_that_is_cut_short_anywhere_is_refused(void **state) {
    (void)state;
    sampler_vocab *vocab = NULL;
    for (size_t length = 0; length < strlen(LLAMA_KIND); length++) {
        assert_refused(read_quoted(LLAMA_KIND, length, NULL, &vocab, &error),
                       SAMPLER_ERROR_ARGUMENT, "tokenizer.json");
    }
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    memory_ledger ledger;
    sampler_vocab_def def = sampler_vocab_def_init(0);
    def.allocator = &ledger.allocator;
    sampler_vocab *vocab = NULL;
    size_t failing_call = 0;
    while (vocab == NULL) {
        ledger_init(&ledger);
        ledger.failing_call = ++failing_call;
        if (read_quoted(LLAMA_KIND, strlen(LLAMA_KIND), &def, &vocab, NULL) != SAMPLER_OK) {
            assert_true(ledger.calls >= failing_call);
            assert_int_equal(ledger.live_blocks, 0);
        }
    }
    assert_true(failing_call > 4);
    sampler_vocab_destroy(vocab);
    assert_int_equal(ledger.live_blocks, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_tokenizer_gives_its_bytes),
        cmocka_unit_test(vocabulary_ends_with_the_shorter_of_row_and_tokenizer),
        cmocka_unit_test(special_tokens_add_no_text_and_end_tokens_finish),
        cmocka_unit_test(refusal_names_the_cause),
        cmocka_unit_test(file_that_is_cut_short_anywhere_is_refused),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
