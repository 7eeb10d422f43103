/* What a token's bytes are made of. It knows scripts by their UTF-8 lead bytes, and no language. */
#ifndef SMP_LOOP_FEATURES_H
#define SMP_LOOP_FEATURES_H

#include "vocab/vocab.h"

typedef struct smp_token_features {
    int32_t letters;  /* their weight: more in a script where one letter is a syllable or a word */
    int32_t width;    /* the room that it takes, from 1 for a lone space to 8 for a long token */
    bool is_fragment; /* it starts inside a character */
    bool has_digit;
    bool has_syntax; /* brackets and operators of code and data */
    bool has_newline;
    bool is_margin;   /* nothing but digits and blanks, as before a list's item */
    bool starts_word; /* a space, then a letter */
    bool ends_word;
} smp_token_features;

SMP_INTERNAL smp_token_features smp_token_features_of(smp_piece piece);

#endif
