/* Guesses the next tokens from the history, for a model to check in one pass. */
#ifndef SMP_DRAFTS_H
#define SMP_DRAFTS_H

#include "base/linkage.h"
#include "history/history.h"

/* An index of one history, which drafts.c describes. All zero is a valid, empty one. Its guesses
 * follow from the tokens alone: not from its capacity, nor from what was added and taken back. */
typedef struct smp_drafts {
    size_t capacity;
    size_t indexed; /* the positions before this one are in the index */
    size_t slot_count;
    uint32_t *slots;  /* a hash table of the distinct contexts: the latest occurrence of each */
    uint32_t *links;  /* by occurrence: the one before it of the same context */
    uint8_t *records; /* by position: whether it repeated its context's last follower */
} smp_drafts;

/* Makes room for a history of `capacity` tokens, and indexes `history`. Nothing else allocates. If
 * it fails, nothing changes. */
SMP_INTERNAL bool smp_drafts_reserve(smp_drafts *drafts, const sampler_allocator *allocator,
                                     const smp_history *history, size_t capacity);
SMP_INTERNAL void smp_drafts_release(smp_drafts *drafts, const sampler_allocator *allocator);

/* Follows the history. After a rewind, the dropped tokens must still be there to read. */
SMP_INTERNAL void smp_drafts_sync(smp_drafts *drafts, const smp_history *history);

/* Guesses the tokens that follow the history, as far as guessing pays when each one adds `cost` to
 * a model pass of 1. The first `forced` of `tokens` are given, as certain, and the guesses go after
 * them. Returns the count of both, at most `capacity`. It stops before an id at or past
 * `vocab_size`, and knows of no other bans. */
SMP_INTERNAL size_t smp_drafts_propose(const smp_drafts *drafts, const smp_history *history,
                                       size_t vocab_size, double cost, sampler_token *tokens,
                                       size_t forced, size_t capacity);

#endif
