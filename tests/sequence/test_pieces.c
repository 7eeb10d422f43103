/* Pieces as tokenizers write them. tests/engines checks whole vocabularies against real ones. */
#include "support/rig.h"

#define BYTE_LEVEL_SPACE "\xC4\xA0"
#define LOW_BLOCK "\xE2\x96\x81"

static test_rig open_pieces(sampler_piece_format format, const char *const *pieces, size_t count,
                            const char *recipe) {
    static const sampler_token special = 0;
    sampler_vocab_def def = sampler_vocab_def_init(count);
    def.pieces = pieces;
    def.piece_count = count;
    def.piece_format = format;
    def.special_tokens = &special;
    def.special_token_count = 1;
    return rig_open_def(&def, recipe);
}

/* Each row is a piece and its bytes. The first is a special token. */
static void assert_decodes(sampler_piece_format format, const char *const (*rows)[2],
                           size_t count) {
    const char *pieces[16] = {NULL};
    for (size_t id = 0; id < count; id++) {
        pieces[id] = rows[id][0];
    }
    test_rig rig = open_pieces(format, pieces, count, "");
    size_t length = 0;
    for (size_t id = 0; id < count; id++) {
        const char *bytes = sampler_vocab_piece(rig.vocab, (sampler_token)id, &length);
        assert_int_equal(length, strlen(rows[id][1]));
        assert_memory_equal(bytes, rows[id][1], length);
    }
    assert_null(sampler_vocab_piece(rig.vocab, (sampler_token)count, &length));
    assert_null(sampler_vocab_piece(rig.vocab, -1, &length));
    assert_int_equal(length, 0);
    assert_int_equal(sampler_chain_warning_count(rig.chain), 0);
    rig_close(&rig);
}

static void byte_level_pieces_become_bytes(void **state) {
    (void)state;
    static const char *const rows[][2] = {
        {"<\xC3\xA9>", "<\xC3\xA9>"},
        {BYTE_LEVEL_SPACE "was", " was"},
        {"\xC4\x8A\xC4\x89", "\n\t"},
        {"\xC3\x83\xC2\xA9", "\xC3\xA9"},
        {"\xC4\xA1\xC5\x82\xC5\x83", "\x7F\xA0\xAD"},
        {"", ""},
        /* Added tokens, with a character that the alphabet lacks. */
        {"\xC3\xA9 b", "\xC3\xA9 b"},
        {"<tool" LOW_BLOCK "call>", "<tool" LOW_BLOCK "call>"},
        {"\xC5\x84", "\xC5\x84"},
        {"a\xC4", "a\xC4"}};
    assert_decodes(SAMPLER_PIECES_BYTE_LEVEL, rows, COUNT_OF(rows));
}

static void sentencepiece_pieces_become_bytes(void **state) {
    (void)state;
    static const char *const rows[][2] = {{"<a" LOW_BLOCK "b>", "<a" LOW_BLOCK "b>"},
                                          {LOW_BLOCK LOW_BLOCK "I" LOW_BLOCK, "  I "},
                                          {"<0x0A>", "\n"},
                                          {"<0xfF>", "\xFF"},
                                          {"<0xG0>", "<0xG0>"},
                                          {"<0x0A>x", "<0x0A>x"},
                                          {"\xE2\x96", "\xE2\x96"}};
    assert_decodes(SAMPLER_PIECES_SENTENCEPIECE, rows, COUNT_OF(rows));
}

static const char *const raw[] = {"<s>", BYTE_LEVEL_SPACE "I", BYTE_LEVEL_SPACE "was", "\xC4\x8A"};

static void text_and_stop_strings_see_the_bytes(void **state) {
    (void)state;
    test_rig rig = open_pieces(SAMPLER_PIECES_BYTE_LEVEL, raw, COUNT_OF(raw), "stop+=s\n");
    feed_output(rig.sampler, "0 1 2 3");
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_STOP_STRING);
    assert_text(rig.sampler, " I wa");
    rig_close(&rig);
}

static void raw_strings_given_as_bytes_are_warned_of(void **state) {
    (void)state;
    test_rig rig = open_pieces(SAMPLER_PIECES_BYTES, raw, COUNT_OF(raw), "");
    assert_non_null(strstr(sampler_chain_warning(rig.chain, 0), "SAMPLER_PIECES_BYTE_LEVEL"));
    rig_close(&rig);

    static const char *const true_bytes[][2] = {
        {"<s>", "<s>"}, {LOW_BLOCK, LOW_BLOCK}, {" I", " I"}};
    assert_decodes(SAMPLER_PIECES_BYTES, true_bytes, COUNT_OF(true_bytes));

    sampler_vocab_def def = words_def();
    def.piece_format = (sampler_piece_format)3;
    assert_refused(sampler_vocab_create(&def, &rig.vocab, &error), SAMPLER_ERROR_ARGUMENT,
                   "piece_format 3");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(byte_level_pieces_become_bytes),
        cmocka_unit_test(sentencepiece_pieces_become_bytes),
        cmocka_unit_test(text_and_stop_strings_see_the_bytes),
        cmocka_unit_test(raw_strings_given_as_bytes_are_warned_of),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
