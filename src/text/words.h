/* What a word is, in any script and under any tokenizer.
 *
 * Text is a sequence of words, each with the *gap* of blanks and punctuation that comes before it:
 *
 *     text    Done.\n12. getName(x)
 *     words   [Done] [.\n 12] [. get] [Name] [( x]
 *
 * A word is a run of letters (camelCase is two), a run of digits, one character of Chinese or
 * Japanese, or one symbol such as an emoji. A run that gets too wide is cut into several words, and
 * a gap that does becomes a word itself, so that no text, however strange, goes without words. The
 * splitter knows scripts by their Unicode blocks, and knows no language. A byte that is not UTF-8
 * is a symbol. */
#ifndef SMP_TEXT_WORDS_H
#define SMP_TEXT_WORDS_H

#include "base/linkage.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum smp_word_kind {
    SMP_WORD_NONE,
    SMP_WORD_LETTERS,
    SMP_WORD_IDEOGRAPH,
    SMP_WORD_NUMBER,
    SMP_WORD_SYMBOLS, /* one symbol, or a wide gap */
    SMP_WORD_BLANKS,  /* a wide gap that is all blank; all of these have one value */
    SMP_WORD_ID       /* a token that has no bytes */
} smp_word_kind;

/* What a gap holds. */
enum {
    SMP_GAP_BLANK = 0x1,
    SMP_GAP_PUNCTUATION = 0x2,
    SMP_GAP_SYNTAX = 0x4, /* brackets, operators and rules: the marks of code and data */
    SMP_GAP_COMMA = 0x8,
    SMP_GAP_STOP = 0x10, /* a mark that ends a sentence */
    SMP_GAP_LINE = 0x20
};

enum { SMP_WORD_VALUE_BITS = 23, SMP_WORD_MOST_BYTES = 127, SMP_WORD_FULL_WIDTH = 10 };
enum { SMP_SPLITTER_TAIL = 64 };

/* Scripts are numbered from here up to 31. Chinese and Japanese are one script. */
enum { SMP_SCRIPT_NONE, SMP_SCRIPT_LATIN, SMP_SCRIPT_UNSPACED = 13 /* Thai and the like */ };

typedef struct smp_word {
    uint32_t value; /* a number's value, or a hash that ignores ASCII's case */
    uint8_t kind;   /* smp_word_kind */
    uint8_t script;
    uint8_t width;  /* in characters */
    uint8_t length; /* in bytes */

    /* For a run that was cut: the period in characters of the copies that it ends in, or 0. */
    uint8_t period;
    bool is_rest; /* of a run that was cut */

    uint8_t gap;        /* SMP_GAP_* */
    uint8_t gap_hash;   /* of the gap's characters, and of the word's case */
    uint8_t gap_length; /* in bytes */
    uint8_t gap_break;  /* the bytes of the gap that belong with the line or sentence before */
} smp_word;

/* Zero it to start. */
typedef struct smp_splitter {
    smp_word open;
    uint8_t characters[SMP_SPLITTER_TAIL]; /* a ring of the latest ones' low bits */
    uint8_t next_character;
    uint8_t gap_width;  /* in quarters of a character */
    uint8_t last;       /* the class of the last character */
    uint8_t partial[3]; /* the bytes of an unfinished character */
    uint8_t partial_length;
} smp_splitter;

/* Reads from `*at` until a character ends a word, or up to `end`, and moves `*at` on. Returns
 * whether it filled `word`. */
SMP_INTERNAL bool smp_split(smp_splitter *splitter, const uint8_t **at, const uint8_t *end,
                            smp_word *word);

/* Ends the open word, if there is one. A gap stays open. */
SMP_INTERNAL bool smp_split_flush(smp_splitter *splitter, smp_word *word);

/* The word for an id, which takes the open gap. No word may be open. */
SMP_INTERNAL smp_word smp_split_id(smp_splitter *splitter, uint32_t id, size_t length);

/* The bytes that were read since the last word, but for an unfinished character. */
static inline size_t smp_split_open_length(const smp_splitter *splitter) {
    return (size_t)splitter->open.gap_length + splitter->open.length;
}

static inline bool smp_word_is_spoken(const smp_word *word) {
    return word->kind == SMP_WORD_LETTERS || word->kind == SMP_WORD_IDEOGRAPH;
}

static inline bool smp_word_begins_sentence(const smp_word *word) {
    return (word->gap & SMP_GAP_STOP) != 0 && (word->gap & SMP_GAP_BLANK) != 0;
}

static inline bool smp_is_blank(uint8_t byte) {
    return byte <= ' ';
}

static inline bool smp_is_ascii_digit(uint8_t byte) {
    return (unsigned)(byte - '0') < 10;
}

/* Whether a token has a letter of any script. It may begin or end inside a character. */
SMP_INTERNAL bool smp_bytes_have_letter(const uint8_t *bytes, size_t length);

#endif
