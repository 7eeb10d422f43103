/* The earlier places where the history ended as it does now, and the tokens that came next. */
#ifndef SMP_REPEATS_H
#define SMP_REPEATS_H

#include "base/linkage.h"
#include "history/counts.h"
#include "history/history.h"
#include "vocab/vocab.h"

enum { SMP_REPEAT_CHAINS = 4 };

/* An index of one history, which repeats.c describes. All zero is a valid, empty one. */
typedef struct smp_repeats {
    size_t shortest; /* the shortest match that is of interest */
    size_t vocab_size;
    size_t indexed;
    size_t capacity;
    unsigned head_bits;
    /* Both hold a position plus 1, or 0 for none, and have a part for each chain. */
    uint32_t *heads;   /* by the hash of a context: its latest position */
    uint32_t *links;   /* by position: the one before it with the same hash */
    uint32_t *lengths; /* scratch: match lengths by distance from the end */
    smp_counts found;  /* scratch: the result of smp_repeats_find */
} smp_repeats;

/* Makes room for a history of `capacity` tokens. If it fails, nothing changes. */
SMP_INTERNAL bool smp_repeats_reserve(smp_repeats *repeats, const sampler_vocab *vocab,
                                      const smp_history *history, size_t capacity, size_t shortest);
SMP_INTERNAL void smp_repeats_release(smp_repeats *repeats, const sampler_allocator *allocator);

/* After a rewind, the dropped tokens must still be there to read. */
SMP_INTERNAL void smp_repeats_sync(smp_repeats *repeats, const smp_history *history);

/* Looks at the positions from `first` on, and matches back no further than `begin`.
 * Returns each token of the vocabulary that follows a match once, with the
 * length of its longest match as its count. The time is linear in the stretch at worst. */
SMP_INTERNAL const smp_counts *smp_repeats_find(smp_repeats *repeats, const smp_history *history,
                                                size_t begin, size_t first);

#endif
