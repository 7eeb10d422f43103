/* How good a place in the history is for cutting the text, or for leaving a loop. It is judged from
 * punctuation alone, in no particular language. */
#ifndef SMP_BOUNDARY_H
#define SMP_BOUNDARY_H

#include "history/history.h"
#include "vocab/vocab.h"

/* From worst to best. Snapshots store these numbers. */
typedef enum smp_boundary {
    SMP_BOUNDARY_NONE,      /* inside a character */
    SMP_BOUNDARY_CHARACTER, /* everywhere, if the vocabulary has no bytes */
    SMP_BOUNDARY_WORD,
    SMP_BOUNDARY_VALUE,  /* of a list, in JSON or in prose */
    SMP_BOUNDARY_OBJECT, /* a JSON object in a list */
    SMP_BOUNDARY_SENTENCE,
    SMP_BOUNDARY_LINE,
    SMP_BOUNDARY_SPAN /* a marker has just led back to the answer; only the guard can tell */
} smp_boundary;

/* The boundary after the history's first `length` tokens. `next` is the token that follows, or -1.
 */
SMP_INTERNAL smp_boundary smp_text_boundary(const sampler_vocab *vocab, const smp_history *history,
                                            size_t length, sampler_token next);

/* The output's last byte that is not blank, or a space. */
SMP_INTERNAL uint8_t smp_last_visible_byte(const sampler_vocab *vocab, const smp_history *history);

#endif
