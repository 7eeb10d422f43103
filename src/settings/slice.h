/* Slices of ASCII text, handled alike in every locale. */
#ifndef SMP_SLICE_H
#define SMP_SLICE_H

#include "base/linkage.h"
#include "sampler.h"

typedef struct smp_slice {
    const char *text;
    size_t length;
} smp_slice;

/* Without the space around it. */
SMP_INTERNAL smp_slice smp_slice_trimmed(const char *text);

/* Takes the next word of a list, and moves `list` past it. Runs of separators count as one.
 * The word is empty at the list's end. */
SMP_INTERNAL smp_slice smp_slice_next(const char **list, const char *separators);

/* The word's place in a list with commas or spaces between its words, ignoring case; else -1. */
SMP_INTERNAL int smp_slice_index(smp_slice word, const char *list);

/* Whether `text` starts with a slice of small letters, ignoring case. */
SMP_INTERNAL bool smp_slice_starts(const char *text, smp_slice start);

/* Whether a list with spaces between its names holds this one, however its letters are cased and
 * its words are joined: top_k, topK, Top-K and TOPK are one name. */
SMP_INTERNAL bool smp_name_is_among(smp_slice name, const char *list);

/* The start of a name in lower case, with `joint` between its words, or nothing if that is 0. */
typedef struct smp_name {
    char text[64];
} smp_name;

SMP_INTERNAL smp_name smp_name_folded(smp_slice name, char joint);

/* A precision for "%.*s" that leaves room in a message for what follows the word. */
static inline int smp_slice_shown(smp_slice word) {
    return word.length < 80 ? (int)word.length : 80;
}

#endif
