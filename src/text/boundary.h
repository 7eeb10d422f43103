/* How good a place in the history is for cutting the text, or for leaving a loop. It is judged from
 * punctuation alone, in no particular language. */
#ifndef SMP_BOUNDARY_H
#define SMP_BOUNDARY_H

#include "guard/control.h"
#include "loop/letters.h"

/* From worst to best. Snapshots store these numbers. */
typedef enum smp_boundary {
    SMP_BOUNDARY_NONE,      /* inside a character */
    SMP_BOUNDARY_CHARACTER, /* everywhere, if the vocabulary has no bytes */
    SMP_BOUNDARY_WORD,
    SMP_BOUNDARY_VALUE,  /* of a list, in JSON or in prose */
    SMP_BOUNDARY_OBJECT, /* a JSON object in a list */
    SMP_BOUNDARY_SENTENCE,
    SMP_BOUNDARY_LINE,
    SMP_BOUNDARY_SPAN /* a marker has just led back to the answer */
} smp_boundary;

/* The boundary after the first `length` tokens. `next` is the token that follows, or -1. */
SMP_INTERNAL smp_boundary smp_boundary_at(const smp_control *control, size_t length,
                                          sampler_token next);

/* The last byte of text before that point that is not blank, or a space. */
SMP_INTERNAL uint8_t smp_last_visible_byte(const smp_control *control, size_t length);

static inline bool smp_is_blank(uint8_t byte) {
    return byte <= ' ';
}

static inline bool smp_is_ascii_digit(uint8_t byte) {
    return (unsigned)(byte - '0') < 10;
}

static inline bool smp_has_letter(smp_piece piece) {
    for (size_t at = 0; at < piece.length; at++) {
        if (smp_begins_letter(piece.bytes + at, piece.length - at)) {
            return true;
        }
    }
    return false;
}

#endif
