/* Whether an agent is stuck: its last steps have brought next to no word triple that is new. */
#ifndef SMP_DETECT_STUCK_H
#define SMP_DETECT_STUCK_H

#include "detect/key_table.h"
#include "libsampler/text_detector.h"

/* Zero it to start. */
typedef struct smp_stuck {
    smp_key_table table;
    uint64_t triple;
    uint32_t steps;      /* with the open one */
    uint32_t idle_steps; /* in a row, before the open one */
    uint32_t stuck_at;   /* of the steps before the open one */
    uint32_t triples;    /* of the open step */
    uint32_t new_triples;
} smp_stuck;

SMP_INTERNAL void smp_stuck_begin_message(smp_stuck *stuck, sampler_role role);

/* False if there is no memory. */
SMP_INTERNAL bool smp_stuck_add(smp_stuck *stuck, const sampler_allocator *allocator,
                                uint32_t value, sampler_role role, sampler_span span);

SMP_INTERNAL bool smp_stuck_now(const smp_stuck *stuck);
SMP_INTERNAL size_t smp_stuck_first(const smp_stuck *stuck);

#endif
