/* Tells of each token whether it goes on copying earlier output, as an LZ77 coder would. */
#ifndef SMP_LOOP_MATCHES_H
#define SMP_LOOP_MATCHES_H

#include "base/linkage.h"
#include "sampler.h"

enum { SMP_MAX_COPY_DEPTH = 3 };

typedef enum smp_copy_kind {
    SMP_COPY_NEW,     /* the token has not lately followed the one before it */
    SMP_COPY_JUMP,    /* it has, but elsewhere than in the passage being copied */
    SMP_COPY_FOLLOWED /* it is the next token of the passage being copied */
} smp_copy_kind;

typedef struct smp_copy {
    /* Of the last two tokens and of the last 32: the hash, and the entry that it displaced. */
    uint32_t hashes[2];
    uint32_t displaced[2];

    uint16_t distance; /* how far back the passage is; 0 before the first */
    uint8_t kind;      /* smp_copy_kind */
    uint8_t depth;     /* 1 in a second copy, 2 in a copy of that, and so on up to the maximum */
} smp_copy;

/* Zero it to start. */
typedef struct smp_matches {
    smp_copy *tokens;
    size_t length;
    size_t capacity;
    uint32_t *entries; /* the latest place of each hash */
    size_t entry_count;
} smp_matches;

SMP_INTERNAL bool smp_matches_reserve(smp_matches *matches, const sampler_allocator *allocator,
                                      size_t capacity);
SMP_INTERNAL void smp_matches_release(smp_matches *matches, const sampler_allocator *allocator);

/* Takes in output[copies->length]. */
SMP_INTERNAL void smp_matches_push(smp_matches *matches, const sampler_token *output);
SMP_INTERNAL void smp_matches_rewind(smp_matches *matches, size_t length);

#endif
