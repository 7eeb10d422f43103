/* All that a chain's rules keep about one history: the stages' indexes, the text and the loop
 * detectors. Each depends on the tokens alone, so a clone, a restore or a new chain rebuilds them.
 */
#ifndef SMP_DERIVED_H
#define SMP_DERIVED_H

#include "chain/chain.h"
#include "control/control.h"
#include "stopping/stopping.h"
#include "stopping/text.h"

typedef struct smp_derived {
    const sampler_chain *chain;
    size_t slot_count;  /* the chain's, when these were made */
    size_t state_count; /* how many of `states` have been made */
    void **states;      /* one for each of the chain's distinct stages */
    smp_text text;
    smp_detectors *detectors; /* null if no detector is on */
} smp_derived;

/* What the newest output token set off. */
typedef struct smp_signs {
    uint64_t stop_string; /* where it begins in the text, or SMP_NO_STOP_STRING */
    bool loop;
} smp_signs;

/* Callers' own stages copy their state from `original` if it is given, and else are told the
 * history. After a failure there is nothing to release. */
SMP_INTERNAL sampler_status smp_derived_create(smp_derived *derived, const sampler_chain *chain,
                                               const smp_history *history, size_t capacity,
                                               const smp_derived *original, sampler_error *error);
SMP_INTERNAL void smp_derived_release(smp_derived *derived);

/* If it fails, they go on as they were. */
SMP_INTERNAL bool smp_derived_reserve(smp_derived *derived, const smp_history *history,
                                      size_t capacity);

/* The history has grown by one output token, or by `count` tokens of prompt. */
SMP_INTERNAL smp_signs smp_derived_take_output(smp_derived *derived, const smp_history *history);
SMP_INTERNAL void smp_derived_take_prompt(smp_derived *derived, const smp_history *before,
                                          const smp_history *history);

/* The history has been cut, and the dropped tokens are still there to read. */
SMP_INTERNAL void smp_derived_rewind(smp_derived *derived, const smp_history *before,
                                     const smp_history *history);

#endif
