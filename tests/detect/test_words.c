/* What the splitter takes for a word. */
#include "detect/texts.h"
#include "text/words.h"

/* The words, each in brackets, and without their gaps. */
static const char *words_of(const char *given, size_t chunk) {
    text *words = new_reply(LATIN);
    smp_splitter splitter = {0};
    smp_word word;
    const uint8_t *at = (const uint8_t *)given;
    for (size_t left = strlen(given); left > 0;) {
        const uint8_t *end = at + (chunk < left ? chunk : left);
        left -= (size_t)(end - at);
        while (smp_split(&splitter, &at, end, &word) ||
               (left == 0 && smp_split_flush(&splitter, &word))) {
            say(words, "[%.*s]", word.length, given + word.gap_length);
            given += word.gap_length + word.length;
        }
    }
    return words->bytes;
}

static void text_splits_alike_in_any_chunks(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"Done.\n12. getName(x)", "[Done][12][get][Name][x]"},
        {"HTTP żółć, Привет mix混合", "[HTTP][żółć][Привет][mix][混][合]"},
        {"한국어 문장。です🌲🌲", "[한국어][문장][で][す][🌲][🌲]"},
        {"internationalization 12345678", "[internatio][nalization][123456][78]"},
        {"a ============\n==\nb", "[a][ =========][===\n][==\n][b]"},
        {"a\xFF\xE2\x82 b", "[a][\xFF][\xE2\x82][b]"},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        assert_string_equal(words_of(cases[at][0], 1), cases[at][1]);
        assert_string_equal(words_of(cases[at][0], 100), cases[at][1]);
    }
}

static void letters_are_told_from_layout_also_in_part_of_a_character(void **state) {
    (void)state;
    static const char *const letters[] = {"-a", "ż", " 猫", "\xD0", "\xE7\x8C", "한"};
    static const char *const layout[] = {"| 12 |\n", "×", "。", "─", "🌲", "\x82", "\xE2"};
    for (size_t at = 0; at < COUNT_OF(letters); at++) {
        assert_true(smp_bytes_have_letter((const uint8_t *)letters[at], strlen(letters[at])));
    }
    for (size_t at = 0; at < COUNT_OF(layout); at++) {
        assert_false(smp_bytes_have_letter((const uint8_t *)layout[at], strlen(layout[at])));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_splits_alike_in_any_chunks),
        cmocka_unit_test(letters_are_told_from_layout_also_in_part_of_a_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
