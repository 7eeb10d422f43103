/* How often each token occurs in a stretch of the history. Moving an end costs O(1) a token.
 *
 * The distinct tokens lie packed in an array, so that a penalty can walk them, and a chained hash
 * table points into it. When a count falls to 0, the array's last token fills the gap.
 *
 *     buckets   [ 0 | 3 | 0 | 2 ]
 *     tokens    [ id 7, next 0 | id 4, next 0 | id 9, next 1 ]     bucket 1 holds 9, then 7 */
#ifndef SMP_COUNTS_H
#define SMP_COUNTS_H

#include "base/linkage.h"
#include "sampler.h"

typedef struct smp_count {
    sampler_token id;
    uint32_t count;
    uint32_t next; /* in its bucket; links are an index plus 1, and 0 is none */
} smp_count;

/* All zero is a valid, empty one. */
typedef struct smp_counts {
    smp_count *tokens; /* in no particular order */
    size_t distinct;
    size_t capacity;
    uint32_t *buckets;
    unsigned bucket_bits;
    size_t begin;
    size_t end;
} smp_counts;

/* Makes room for this many distinct tokens. If it fails, nothing changes. */
SMP_INTERNAL bool smp_counts_reserve(smp_counts *counts, const sampler_allocator *allocator,
                                     size_t capacity);
SMP_INTERNAL void smp_counts_release(smp_counts *counts, const sampler_allocator *allocator);

/* 0 for a token that is not there. */
SMP_INTERNAL uint32_t smp_counts_of(const smp_counts *counts, sampler_token id);

/* Forgets every token, in time that is linear in their number. */
SMP_INTERNAL void smp_counts_clear(smp_counts *counts);

/* The token's count, which starts at 0, for a caller that keeps figures of its own by token. */
SMP_INTERNAL uint32_t *smp_counts_at(smp_counts *counts, sampler_token id);

/* Counts the stretch from `begin` up to `end` instead, but for ids past the vocabulary. The tokens
 * of the old stretch must still be in `history`. */
SMP_INTERNAL void smp_counts_cover(smp_counts *counts, const sampler_token *history, size_t begin,
                                   size_t end, size_t vocab_size);

#endif
