/* All that a chain's rules keep about one history: the stages' indexes, the text and the loop
 * detectors. Each depends on the tokens alone, so a clone, a restore or a new chain rebuilds them.
 */
#ifndef SMP_FOLLOWERS_H
#define SMP_FOLLOWERS_H

#include "chain/chain.h"
#include "history/history.h"
#include "stopping/stopping.h"
#include "stopping/text.h"

typedef struct smp_followers {
    const sampler_chain *chain;
    size_t link_count;  /* the chain's, when these were made */
    size_t state_count; /* how many of `states` have been made */
    void **states;      /* one for each of the chain's distinct stages */
    smp_text text;
    smp_watch *watch; /* null if no detector is on */
} smp_followers;

/* What the newest output token set off. */
typedef struct smp_signs {
    uint64_t stop_string; /* where it begins in the text, or SMP_NO_STOP_STRING */
    bool loop;
} smp_signs;

/* Callers' own stages copy their state from `original` if it is given, and else are told the
 * history. After a failure there is nothing to release. */
SMP_INTERNAL sampler_status smp_followers_create(smp_followers *followers,
                                                 const sampler_chain *chain,
                                                 const smp_history *history, size_t capacity,
                                                 const smp_followers *original,
                                                 sampler_error *error);
SMP_INTERNAL void smp_followers_release(smp_followers *followers);

/* If it fails, they go on as they were. */
SMP_INTERNAL bool smp_followers_reserve(smp_followers *followers, const smp_history *history,
                                        size_t capacity);

/* The history has grown by one output token, or by `count` tokens of prompt. */
SMP_INTERNAL smp_signs smp_followers_take_output(smp_followers *followers,
                                                 const smp_history *history);
SMP_INTERNAL void smp_followers_take_prompt(smp_followers *followers, const smp_history *before,
                                            const smp_history *history);

/* The history has been cut, and the dropped tokens are still there to read. */
SMP_INTERNAL void smp_followers_rewind(smp_followers *followers, const smp_history *before,
                                       const smp_history *history);

#endif
