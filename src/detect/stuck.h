/* Whether an agent is stuck. A step is *idle* if its results hold no word triple that is new, and
 * its calls hardly any. Polling whose result moves on, and paging, have new results, however
 * slightly. The agent's remarks count only in a step that has no calls. */
#ifndef SMP_DETECT_STUCK_H
#define SMP_DETECT_STUCK_H

#include "detect/key_table.h"
#include "libsampler/text_detector.h"

typedef struct smp_novelty {
    uint32_t triples;
    uint32_t new_triples;
} smp_novelty;

typedef struct smp_agent_step {
    smp_novelty calls;
    smp_novelty remarks;
    smp_novelty results;
    bool is_answered;
} smp_agent_step;

/* Zero it to start. */
typedef struct smp_stuck {
    smp_key_table table;
    uint64_t triple;
    smp_agent_step open;
    uint32_t steps;      /* with the open one */
    uint32_t idle_steps; /* in a row, before the open one */
    uint32_t stuck_at;   /* of the steps before the open one */
} smp_stuck;

SMP_INTERNAL void smp_stuck_begin_message(smp_stuck *stuck, sampler_role role);

/* False if there is no memory. */
SMP_INTERNAL bool smp_stuck_add(smp_stuck *stuck, const sampler_allocator *allocator,
                                uint32_t value, sampler_role role, sampler_span span);

SMP_INTERNAL bool smp_stuck_now(const smp_stuck *stuck);
SMP_INTERNAL size_t smp_stuck_first(const smp_stuck *stuck);

#endif
