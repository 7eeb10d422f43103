/* All that a chain's rules keep about one history: the stages' indexes, and the controls' tracker.
 * It follows from the tokens and the event log, so a clone, a restore or a new chain rebuilds it.
 */
#ifndef SMP_DERIVED_H
#define SMP_DERIVED_H

#include "chain/chain.h"
#include "guard/control.h"

typedef struct smp_derived {
    const sampler_chain *chain;
    size_t slot_count;  /* the chain's, when these were made */
    size_t state_count; /* how many of `states` have been made */
    void **states;      /* one for each of the chain's distinct stages */
    smp_tracker tracker;
} smp_derived;

/* Callers' own stages copy their state from `original` if it is given, and else are told the
 * history. After a failure there is nothing to release. */
SMP_INTERNAL sampler_status smp_derived_create(smp_derived *derived, const sampler_chain *chain,
                                               const smp_history *history, const smp_event_log *log,
                                               size_t capacity, const smp_derived *original,
                                               sampler_error *error);
SMP_INTERNAL void smp_derived_release(smp_derived *derived);

/* Makes room for a history of `capacity` tokens. If it fails, the state goes on as it was. */
SMP_INTERNAL bool smp_derived_reserve(smp_derived *derived, const smp_history *history,
                                      size_t capacity);

/* The history has grown by one output token. */
SMP_INTERNAL smp_signs smp_derived_take_output(smp_derived *derived, const smp_history *history,
                                               const smp_event_log *log);

/* The history has grown from `before` by some prompt. */
SMP_INTERNAL void smp_derived_take_prompt(smp_derived *derived, const smp_history *before,
                                          const smp_history *history);

/* The history has grown from `before`, which is empty or has the same prompt, by any number of
 * tokens whose events are in `log` already. Callers' own stages are not told. */
SMP_INTERNAL void smp_derived_catch_up(smp_derived *derived, const smp_history *before,
                                       const smp_history *history, const smp_event_log *log);

/* The history has been cut, and the dropped tokens are still there to read. It cuts the log too. */
SMP_INTERNAL void smp_derived_rewind(smp_derived *derived, const smp_history *before,
                                     const smp_history *history, smp_event_log *log);

#endif
