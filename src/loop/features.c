#include "loop/features.h"

#include "base/bits.h"

/* Reading no more than this keeps the cost of a token bounded. */
enum { SPELLED_BYTES = 16 };

enum { ALPHABET_LETTER_WEIGHT = 2, SYLLABLE_LETTER_WEIGHT = 12 };
enum { SPACE_WIDTH = 1, FRAGMENT_WIDTH = 2, SHORT_TOKEN_WIDTH = 3, LONG_TOKEN_WIDTH = 8 };

/* Leads U+2000 to U+2FFF: punctuation, arrows, box drawing and other symbols. */
enum { SYMBOL_LEAD_BYTE = 0xE2 };

static bool is_ascii_letter(uint8_t byte) {
    return (unsigned)((byte | 0x20) - 'a') < 26;
}

static bool is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

static bool is_continuation(uint8_t byte) {
    return (byte & 0xC0) == 0x80;
}

static int32_t letter_weight(uint8_t byte) {
    if (is_ascii_letter(byte) || (byte >= 0xC3 && byte < 0xE0)) {
        return ALPHABET_LETTER_WEIGHT;
    }
    return byte >= 0xE0 && byte <= 0xED && byte != SYMBOL_LEAD_BYTE ? SYLLABLE_LETTER_WEIGHT : 0;
}

static bool is_syntax(uint8_t byte) {
    return (byte >= ';' && byte <= '>') || (byte >= '[' && byte <= ']') || byte == '{' ||
           byte == '}' || byte == '_' || byte == '/';
}

static int32_t spelled_width(const uint8_t *bytes, size_t length, bool is_blank) {
    if (length == 1 && bytes[0] == ' ') {
        return SPACE_WIDTH;
    }
    if (is_continuation(bytes[0])) {
        return FRAGMENT_WIDTH;
    }
    if ((is_blank && length < SPELLED_BYTES) || length < SHORT_TOKEN_WIDTH) {
        return SHORT_TOKEN_WIDTH;
    }
    return (int32_t)smp_min_size(length, LONG_TOKEN_WIDTH);
}

smp_token_features smp_token_features_of(smp_piece piece) {
    smp_token_features features = {.width = SHORT_TOKEN_WIDTH, .is_margin = true};
    const size_t length = smp_min_size(piece.length, SPELLED_BYTES);
    if (length == 0) {
        return features;
    }
    size_t digits = 0;
    size_t blanks = 0;
    bool has_symbol = false;
    for (size_t index = 0; index < length; index++) {
        const uint8_t byte = piece.bytes[index];
        features.letters += letter_weight(byte);
        features.has_syntax |= is_syntax(byte);
        features.has_newline |= byte == '\n';
        has_symbol |= byte == SYMBOL_LEAD_BYTE;
        digits += is_digit(byte);
        blanks += byte <= ' ';
    }
    const uint8_t last = piece.bytes[length - 1];
    features.width = spelled_width(piece.bytes, length, blanks == length);
    features.is_fragment = is_continuation(piece.bytes[0]);
    features.has_digit = digits > 0;
    features.is_margin = digits + blanks == length;
    features.starts_word = length > 1 && piece.bytes[0] == ' ' && letter_weight(piece.bytes[1]) > 0;
    features.ends_word =
        is_ascii_letter(last) || (last >= 0x80 && !has_symbol) || last == ',' || is_digit(last);
    return features;
}
