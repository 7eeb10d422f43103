/* The `auto` detector. Its calls mean what those of watch.h do. */
#ifndef SMP_LOOP_RUNAWAY_H
#define SMP_LOOP_RUNAWAY_H

#include "loop/evidence.h"

/* Set the vocabulary and zero the rest. */
typedef struct smp_runaway {
    const sampler_vocab *vocab;
    smp_copies copies;
    smp_evidence evidence;

    /* The evidence at regular lengths, from which a rewind works forward. */
    smp_evidence *checkpoints;
    size_t checkpoint_capacity;
} smp_runaway;

SMP_INTERNAL bool smp_runaway_reserve(smp_runaway *runaway, size_t capacity);
SMP_INTERNAL void smp_runaway_release(smp_runaway *runaway);
SMP_INTERNAL bool smp_runaway_push(smp_runaway *runaway, const sampler_token *output);
SMP_INTERNAL sampler_loop smp_runaway_describe(const smp_runaway *runaway,
                                               const sampler_token *output);
SMP_INTERNAL void smp_runaway_rewind(smp_runaway *runaway, const sampler_token *output,
                                     size_t length);

#endif
