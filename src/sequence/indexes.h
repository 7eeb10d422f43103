/* What a chain's stages keep about one history, and the index for drafts. All of it follows from
 * the tokens, so a clone, a restore or a new chain builds it again. Only a caller's own stage has
 * state that does not, and that is told of each change. */
#ifndef SMP_INDEXES_H
#define SMP_INDEXES_H

#include "chain/chain.h"
#include "history/drafts.h"

/* Set the chain and zero the rest. */
typedef struct smp_indexes {
    const sampler_chain *chain;
    size_t slot_count;  /* the chain's, when these were made */
    size_t state_count; /* how many of `states` have been made */
    void **states;      /* one for each of the chain's distinct stages */
    smp_drafts drafts;
} smp_indexes;

/* Makes them with no room. Callers' own stages copy their state from `original`, if it is given.
 * They must be released even if this fails. */
SMP_INTERNAL sampler_status smp_indexes_create(smp_indexes *indexes, const smp_indexes *original,
                                               sampler_error *error);
SMP_INTERNAL void smp_indexes_release(smp_indexes *indexes);

/* Makes room for a history of `capacity` tokens. If it fails, they go on as they were. */
SMP_INTERNAL bool smp_indexes_reserve(smp_indexes *indexes, const smp_history *history,
                                      size_t capacity);

/* Follows any change of the history, without telling callers' own stages. After a rewind, the
 * dropped tokens must still be there to read. */
SMP_INTERNAL void smp_indexes_sync(smp_indexes *indexes, const smp_history *history);

/* Each of these syncs, and tells them: the history has grown from `from` tokens, or has been cut.
 */
SMP_INTERNAL void smp_indexes_grow(smp_indexes *indexes, const smp_history *history, size_t from);
SMP_INTERNAL void smp_indexes_rewind(smp_indexes *indexes, const smp_history *history);

#endif
