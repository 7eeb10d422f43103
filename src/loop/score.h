/* Weighs whether an output has run away. docs/loops.md explains the method. */
#ifndef SMP_LOOP_SCORE_H
#define SMP_LOOP_SCORE_H

#include "loop/matches.h"
#include "vocab/vocab.h"

/* A sum that never falls below 0, as in the CUSUM test (Page, 1954). */
typedef struct smp_cusum {
    int32_t points;
    uint32_t age; /* tokens since it was last 0 */
} smp_cusum;

/* Zero for an empty output. */
typedef struct smp_score {
    smp_cusum verbatim;    /* anything at all, copied with hardly a change */
    smp_cusum wording;     /* phrases said again, with slots and list numbers free to change */
    uint32_t repeat_score; /* weighs the tokens that belong to a third or later copy */

    uint32_t copied_tokens; /* since the last miss */
    uint8_t copied_bytes;   /* likewise, up to a few */
    uint8_t new_tokens;     /* since a few bytes in a row were last copied */
    bool past_margin;       /* the line holds more than blanks and a number */
    bool number_changed;
    bool after_word;
} smp_score;

SMP_INTERNAL void smp_score_add(smp_score *score, const sampler_vocab *vocab,
                                const sampler_token *output, size_t position, const smp_copy *copy);

/* Whether it shows a runaway, given the last token that was added. */
SMP_INTERNAL bool smp_score_suffices(const smp_score *score, const smp_copy *copy);

#endif
