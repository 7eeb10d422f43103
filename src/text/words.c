#include "text/words.h"

#include "base/utf8.h"

#include <string.h>

/* A character's class is the SMP_GAP_* bits that it gives a gap, or one of these. */
enum { CLASS_LOWER = 0x40, CLASS_UPPER, CLASS_DIGIT, CLASS_IDEOGRAPH, CLASS_SYMBOL };
enum {
    CLASS_SPACE = SMP_GAP_BLANK,
    CLASS_NEWLINE = SMP_GAP_BLANK | SMP_GAP_LINE,
    CLASS_MARK = SMP_GAP_PUNCTUATION,
    CLASS_SYNTAX = SMP_GAP_PUNCTUATION | SMP_GAP_SYNTAX,
    CLASS_COMMA = SMP_GAP_PUNCTUATION | SMP_GAP_COMMA,
    CLASS_STOP = SMP_GAP_PUNCTUATION | SMP_GAP_STOP,
    CLASS_WIDE_STOP = CLASS_STOP | SMP_GAP_BLANK /* no space follows it */
};

enum { WORD_FULL_DIGITS = 6, GAP_FULL_WIDTH = 4 * SMP_WORD_FULL_WIDTH, NOT_UTF8 = 0xFFFD };
enum { BLANKS_VALUE = 0x202020 }; /* above every number */

typedef struct text_character {
    uint32_t code;
    uint8_t length;
    uint8_t class;
    uint8_t script;
} text_character;

/* Each row holds from its first code point up to the next row's. */
static const struct unicode_block {
    uint32_t first;
    uint8_t class;
    uint8_t script;
} UNICODE_BLOCKS[] = {
    /* clang-format off */
    {0x80, CLASS_MARK, 0},        {0xA0, CLASS_SPACE, 0},       {0xA1, CLASS_MARK, 0},
    {0xC0, CLASS_LOWER, 1},       {0xD7, CLASS_SYNTAX, 0},      {0xD8, CLASS_LOWER, 1},
    {0xF7, CLASS_SYNTAX, 0},      {0xF8, CLASS_LOWER, 1},
    {0x370, CLASS_LOWER, 2},      /* Greek */
    {0x400, CLASS_LOWER, 3},      /* Cyrillic */
    {0x530, CLASS_LOWER, 4},      /* Armenian */
    {0x590, CLASS_LOWER, 5},      /* Hebrew */
    {0x600, CLASS_COMMA, 0},      {0x61F, CLASS_STOP, 0},
    {0x620, CLASS_LOWER, 6},      /* Arabic */
    {0x6D4, CLASS_STOP, 0},       {0x6D5, CLASS_LOWER, 6},
    {0x900, CLASS_LOWER, 7},      /* Devanagari */
    {0x964, CLASS_WIDE_STOP, 0},  {0x966, CLASS_LOWER, 7},
    {0x980, CLASS_LOWER, 8},      /* Bengali */
    {0xA00, CLASS_LOWER, 9},      /* Gurmukhi, Gujarati, Oriya */
    {0xB80, CLASS_LOWER, 10},     /* Tamil */
    {0xC00, CLASS_LOWER, 11},     /* Telugu, Kannada */
    {0xD00, CLASS_LOWER, 12},     /* Malayalam, Sinhala */
    {0xE00, CLASS_LOWER, 13},     /* Thai, Lao, Tibetan, Myanmar */
    {0x10A0, CLASS_LOWER, 14},    /* Georgian */
    {0x1100, CLASS_LOWER, 15},    /* Hangul */
    {0x1200, CLASS_LOWER, 16},    /* Ethiopic and others */
    {0x1780, CLASS_LOWER, 13},    /* Khmer */
    {0x1800, CLASS_LOWER, 16},    {0x1D00, CLASS_LOWER, 1},     {0x1F00, CLASS_LOWER, 2},
    {0x2000, CLASS_SPACE, 0},     {0x2010, CLASS_MARK, 0},      {0x2070, CLASS_SYMBOL, 0},
    {0x2190, CLASS_SYNTAX, 0},    /* arrows and mathematics */
    {0x2300, CLASS_SYMBOL, 0},
    {0x2500, CLASS_SYNTAX, 0},    /* box drawing */
    {0x25A0, CLASS_SYMBOL, 0},
    {0x3000, CLASS_SPACE, 0},     {0x3001, CLASS_COMMA, 0},     {0x3002, CLASS_WIDE_STOP, 0},
    {0x3003, CLASS_MARK, 0},      {0x3040, CLASS_IDEOGRAPH, 17},
    {0x3130, CLASS_LOWER, 15},    {0x3190, CLASS_IDEOGRAPH, 17},
    {0xA000, CLASS_LOWER, 16},    {0xAC00, CLASS_LOWER, 15},    {0xD800, CLASS_SYMBOL, 0},
    {0xF900, CLASS_IDEOGRAPH, 17}, {0xFB00, CLASS_LOWER, 1},    {0xFB1D, CLASS_LOWER, 6},
    {0xFE00, CLASS_MARK, 0},      {0xFE70, CLASS_LOWER, 6},     {0xFEFF, CLASS_MARK, 0},
    {0xFF01, CLASS_WIDE_STOP, 0}, {0xFF02, CLASS_MARK, 0},      {0xFF0C, CLASS_COMMA, 0},
    {0xFF0D, CLASS_MARK, 0},      {0xFF10, CLASS_DIGIT, 0},     {0xFF1A, CLASS_MARK, 0},
    {0xFF1F, CLASS_WIDE_STOP, 0}, {0xFF20, CLASS_IDEOGRAPH, 17}, {0xFFE0, CLASS_SYMBOL, 0},
    {0x20000, CLASS_IDEOGRAPH, 17}, {0x40000, CLASS_SYMBOL, 0},
    /* clang-format on */
};

static text_character wide_character(uint32_t code, size_t length) {
    size_t row = 0;
    for (size_t count = SMP_COUNT_OF(UNICODE_BLOCKS); count > 1; count -= count / 2) {
        row += UNICODE_BLOCKS[row + count / 2].first <= code ? count / 2 : 0;
    }
    return (text_character){code, (uint8_t)length, UNICODE_BLOCKS[row].class,
                            UNICODE_BLOCKS[row].script};
}

static bool is_lower_ascii(uint32_t byte) {
    return byte - 'a' < 26;
}

static uint8_t class_of_ascii_mark(uint8_t byte) {
    static const uint8_t plain[128] = {
        ['.'] = CLASS_STOP,  ['!'] = CLASS_STOP, ['?'] = CLASS_STOP, [','] = CLASS_COMMA,
        ['\''] = CLASS_MARK, ['('] = CLASS_MARK, [')'] = CLASS_MARK, ['*'] = CLASS_MARK,
        ['-'] = CLASS_MARK,  [':'] = CLASS_MARK, ['#'] = CLASS_MARK, ['%'] = CLASS_MARK};
    return plain[byte] != 0 ? plain[byte] : CLASS_SYNTAX;
}

static inline text_character ascii_character(uint8_t byte) {
    if (is_lower_ascii(byte | 0x20U)) {
        return (text_character){byte | 0x20U, 1, byte & 0x20 ? CLASS_LOWER : CLASS_UPPER,
                                SMP_SCRIPT_LATIN};
    }
    const uint8_t class = smp_is_blank(byte)         ? (byte == '\n' ? CLASS_NEWLINE : CLASS_SPACE)
                          : smp_is_ascii_digit(byte) ? CLASS_DIGIT
                                                     : class_of_ascii_mark(byte);
    return (text_character){byte, 1, class, SMP_SCRIPT_NONE};
}

static uint32_t decode_character(const uint8_t *bytes, size_t length) {
    uint32_t code = bytes[0] & (0x7FU >> length);
    for (size_t at = 1; at < length; at++) {
        code = code << 6 | (bytes[at] & 0x3FU);
    }
    return code;
}

/* Reads bytes until they make a character. If they run out first, its length is 0. A byte that
 * cannot go on with the ones before is left for the next call. */
static text_character read_wide(smp_splitter *splitter, const uint8_t **at, const uint8_t *end) {
    uint8_t bytes[SMP_UTF8_MAX_LENGTH];
    size_t count = splitter->partial_length;
    memcpy(bytes, splitter->partial, sizeof splitter->partial);
    splitter->partial_length = 0;
    const size_t whole = count == 0 ? smp_utf8_character_length(*at, (size_t)(end - *at)) : 0;
    if (whole > 0 && whole <= (size_t)(end - *at)) {
        *at += whole;
        return wide_character(decode_character(*at - whole, whole), whole);
    }
    for (; *at < end; ++*at, count++) {
        bytes[count] = **at;
        const size_t length = smp_utf8_character_length(bytes, count + 1);
        if (length == 0) {
            *at += count == 0;
            return wide_character(NOT_UTF8, count + (count == 0));
        }
        if (length == count + 1) {
            ++*at;
            return wide_character(decode_character(bytes, length), length);
        }
    }
    memcpy(splitter->partial, bytes, count);
    splitter->partial_length = (uint8_t)count;
    return (text_character){0};
}

static uint32_t hash_character(uint32_t hash, uint32_t code) {
    return hash * UINT32_C(0x2C9277B5) + code;
}

static void note_character(smp_splitter *splitter, uint32_t code) {
    splitter->characters[splitter->next_character++ % SMP_SPLITTER_TAIL] = (uint8_t)code;
    splitter->open.width++;
}

static uint8_t character_before(const smp_splitter *splitter, size_t count) {
    return splitter->characters[(splitter->next_character - count) % SMP_SPLITTER_TAIL];
}

/* Cuts fall anywhere in a run that repeats, so its words take longer to repeat than it does. */
static uint8_t period_of_run(const smp_splitter *splitter, size_t width) {
    for (size_t period = 1; 2 * period <= SMP_SPLITTER_TAIL; period++) {
        const size_t needed = width > period + 3 ? width - period : period;
        size_t back = 1;
        while (back <= needed &&
               character_before(splitter, back) == character_before(splitter, back + period)) {
            back++;
        }
        if (back > needed) {
            return (uint8_t)period;
        }
    }
    return 0;
}

/* A gap's hash gathers in `value` until its word begins. */
static void begin_word(smp_word *open, smp_word_kind kind, uint8_t script) {
    open->gap_hash = (uint8_t)(open->value * UINT32_C(0x9E3779B1) >> 24);
    open->value = 0;
    open->width = 0;
    open->kind = (uint8_t)kind;
    open->script = script;
    open->is_rest &= open->gap == 0;
}

/* Whether the open word ends for its width, or is a gap. */
static bool is_cut_run(const smp_splitter *splitter) {
    const smp_word *open = &splitter->open;
    return (open->gap != 0 && open->gap_length == 0) ||
           open->width == (open->kind == SMP_WORD_NUMBER ? WORD_FULL_DIGITS : SMP_WORD_FULL_WIDTH);
}

static inline void take_word(smp_splitter *splitter, smp_word *word) {
    *word = splitter->open;
    word->value = (word->value ^ word->value >> SMP_WORD_VALUE_BITS) % (1U << SMP_WORD_VALUE_BITS);
    if (word->kind != SMP_WORD_BLANKS && is_cut_run(splitter)) {
        word->period = period_of_run(splitter, word->width);
    }
    splitter->open = (smp_word){0};
    splitter->gap_width = 0;
}

static void turn_gap_into_word(smp_word *open) {
    const bool is_blank = (open->gap & SMP_GAP_PUNCTUATION) == 0;
    open->kind = is_blank ? SMP_WORD_BLANKS : SMP_WORD_SYMBOLS;
    open->value = is_blank ? BLANKS_VALUE : open->value;
    open->period = is_blank;
    open->length = open->gap_length;
    open->gap_length = 0;
}

static void extend_gap(smp_splitter *splitter, text_character next) {
    smp_word *open = &splitter->open;
    open->value = hash_character(open->value, next.code);
    open->gap_length += next.length;

    /* A break takes in closing quotes and the first blank, or all up to the last line's end. */
    if (next.class == CLASS_NEWLINE || (open->gap & SMP_GAP_BLANK) == 0) {
        open->gap_break = open->gap_length;
    }
    open->gap |= next.class;

    /* Indentation and padding count for little. */
    const bool is_padding = next.code == ' ' && splitter->last == CLASS_SPACE;
    splitter->gap_width = (uint8_t)(splitter->gap_width + (is_padding ? 1 : 4));
    if (!is_padding) {
        note_character(splitter, next.code);
    }

    /* The lines of a drawing are words, so that they repeat as soon as the text does. */
    const bool ends_row =
        open->is_rest && next.class == CLASS_NEWLINE && (open->gap & SMP_GAP_PUNCTUATION);
    if (splitter->gap_width >= GAP_FULL_WIDTH || ends_row) {
        turn_gap_into_word(open);
    }
}

static bool goes_on_with_word(const smp_splitter *splitter, text_character next) {
    const smp_word *open = &splitter->open;
    if (open->kind == SMP_WORD_NUMBER) {
        return next.class == CLASS_DIGIT && open->width < WORD_FULL_DIGITS;
    }
    return open->kind == SMP_WORD_LETTERS && open->width < SMP_WORD_FULL_WIDTH &&
           next.script == open->script &&
           (next.class == CLASS_LOWER || splitter->last == CLASS_UPPER);
}

static void extend_word(smp_splitter *splitter, text_character next) {
    static const uint8_t kinds[] = {SMP_WORD_LETTERS, SMP_WORD_LETTERS, SMP_WORD_NUMBER,
                                    SMP_WORD_IDEOGRAPH, SMP_WORD_SYMBOLS};
    smp_word *open = &splitter->open;
    if (open->kind == SMP_WORD_NONE) {
        begin_word(open, (smp_word_kind)kinds[next.class - CLASS_LOWER], next.script);
    }
    open->value = next.class == CLASS_DIGIT ? open->value * 10 + next.code % 16
                                            : hash_character(open->value, next.code);
    open->gap_hash = (uint8_t)(open->gap_hash + (next.class == CLASS_UPPER));
    open->length += next.length;
    note_character(splitter, next.code);
}

/* Most bytes of most text go this way. */
static const uint8_t *extend_by_small_letters(smp_splitter *splitter, const uint8_t *at,
                                              const uint8_t *end) {
    smp_word *open = &splitter->open;
    const uint8_t *first = at;
    uint32_t value = open->value;
    size_t width = open->width;
    size_t next = splitter->next_character;
    for (; at < end && width < SMP_WORD_FULL_WIDTH && is_lower_ascii(*at); at++) {
        value = hash_character(value, *at);
        splitter->characters[next++ % SMP_SPLITTER_TAIL] = *at;
        width++;
    }
    open->value = value;
    open->width = (uint8_t)width;
    splitter->next_character = (uint8_t)next;
    open->length += (uint8_t)(at - first);
    splitter->last = CLASS_LOWER;
    return at;
}

/* Only a word's or a gap's own kind of character goes on with it. */
static bool goes_on_after_cut(const smp_word *word, text_character next) {
    return word->kind == SMP_WORD_LETTERS
               ? next.class == CLASS_LOWER
               : word->kind == SMP_WORD_SYMBOLS && next.class < CLASS_LOWER;
}

bool smp_split(smp_splitter *restrict splitter, const uint8_t **restrict at, const uint8_t *end,
               smp_word *restrict word) {
    bool has_word = false;
    while (!has_word && *at < end) {
        const bool is_ascii = **at < 0x80 && splitter->partial_length == 0;
        if (is_ascii && is_lower_ascii(**at) && splitter->open.script == SMP_SCRIPT_LATIN &&
            splitter->open.width < SMP_WORD_FULL_WIDTH) {
            *at = extend_by_small_letters(splitter, *at, end);
            continue;
        }
        const text_character next =
            is_ascii ? ascii_character(*(*at)++) : read_wide(splitter, at, end);
        if (next.length == 0) {
            break;
        }
        has_word = splitter->open.kind != SMP_WORD_NONE && !goes_on_with_word(splitter, next);
        if (has_word) {
            const bool was_cut = is_cut_run(splitter);
            take_word(splitter, word);
            splitter->open.is_rest = was_cut && goes_on_after_cut(word, next);
        }
        if (next.class < CLASS_LOWER) {
            extend_gap(splitter, next);
        } else {
            extend_word(splitter, next);
        }
        splitter->last = next.class;
    }
    return has_word;
}

bool smp_split_flush(smp_splitter *splitter, smp_word *word) {
    if (splitter->open.kind == SMP_WORD_NONE) {
        return false;
    }
    take_word(splitter, word);
    return true;
}

smp_word smp_split_id(smp_splitter *splitter, uint32_t id, size_t length) {
    smp_word word;
    begin_word(&splitter->open, SMP_WORD_ID, SMP_SCRIPT_NONE);
    splitter->open.value = id * UINT32_C(0x9E3779B1);
    splitter->open.length = (uint8_t)(length + splitter->partial_length);
    splitter->partial_length = 0;
    take_word(splitter, &word);
    return word;
}

bool smp_bytes_have_letter(const uint8_t *bytes, size_t length) {
    for (size_t at = 0; at < length; at++) {
        /* A character that the token only begins is completed with bytes from mid-range. */
        uint8_t whole[SMP_UTF8_MAX_LENGTH] = {0, 0xA0, 0xA0, 0xA0};
        memcpy(whole, bytes + at, length - at < sizeof whole ? length - at : sizeof whole);
        const size_t count = smp_utf8_character_length(whole, sizeof whole);
        if (count > 0 && (count == 1 ? ascii_character(whole[0])
                                     : wide_character(decode_character(whole, count), count))
                                 .script != SMP_SCRIPT_NONE) {
            return true;
        }
    }
    return false;
}
