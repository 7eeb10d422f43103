/* Cuts an output into units: words, numbers, and the gaps between them. `auto` reads these and not
 * tokens, so it gives a text the same verdict under every tokenizer. It knows scripts by their
 * UTF-8 lead bytes, and no language. A token without bytes is a unit of its own. */
#ifndef SMP_LOOP_AUTO_UNITS_H
#define SMP_LOOP_AUTO_UNITS_H

#include "vocab/vocab.h"

typedef enum smp_unit_kind {
    SMP_UNIT_WORD,      /* letters, with ASCII's case ignored; camelCase is two words */
    SMP_UNIT_IDEOGRAPH, /* one character of Chinese or Japanese */
    SMP_UNIT_NUMBER,
    SMP_UNIT_ID,

    /* Gaps. One takes the last of these kinds that any of its characters has. A lone space is not
     * a unit. */
    SMP_UNIT_BLANK,
    SMP_UNIT_PUNCTUATION,
    SMP_UNIT_SYNTAX /* brackets, operators and rules: the marks of code and data */
} smp_unit_kind;

typedef struct smp_unit {
    uint32_t value; /* a number's value, or else a hash */
    uint32_t token; /* the index of the token in which it begins */
    uint8_t kind;   /* smp_unit_kind */
    uint8_t width;  /* its characters, weighted so that a unit is about a token */
    bool breaks_line;
} smp_unit;

/* A unit is closed once it is this wide. */
enum { SMP_UNIT_FULL_WIDTH = 12 };

static inline bool smp_unit_is_gap(const smp_unit *unit) {
    return unit->kind >= SMP_UNIT_BLANK;
}

/* Zero it to start. */
typedef struct smp_splitter {
    smp_unit open;         /* none while its width is 0 */
    uint8_t continuations; /* bytes that the last character still lacks */
    uint8_t last_byte;
} smp_splitter;

typedef void smp_unit_sink(void *context, const smp_unit *unit);

/* Reads tokens[index], and gives `sink` each unit that it closes. */
SMP_INTERNAL void smp_split_token(smp_splitter *splitter, const sampler_vocab *vocab,
                                  const sampler_token *tokens, size_t index, smp_unit_sink *sink,
                                  void *context);

/* The value of the unit that a word of small letters makes. */
SMP_INTERNAL uint32_t smp_unit_value_of_word(const char *word);

/* Closes the open unit, at the end of a text. */
SMP_INTERNAL void smp_split_end(smp_splitter *splitter, smp_unit_sink *sink, void *context);

#endif
