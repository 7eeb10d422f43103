/* The `auto` detector. Its calls mean what those of detectors.h do. */
#ifndef SMP_LOOP_AUTO_H
#define SMP_LOOP_AUTO_H

#include "loop/score.h"

/* Set the vocabulary and zero the rest. */
typedef struct smp_auto {
    const sampler_vocab *vocab;
    smp_matches matches;
    smp_score score;

    /* The score at regular lengths, from which a rewind works forward. */
    smp_score *checkpoints;
    size_t checkpoint_capacity;
} smp_auto;

SMP_INTERNAL bool smp_auto_reserve(smp_auto *detector, size_t capacity);
SMP_INTERNAL void smp_auto_release(smp_auto *detector);
SMP_INTERNAL bool smp_auto_push(smp_auto *detector, const sampler_token *output);
SMP_INTERNAL sampler_loop smp_auto_describe(const smp_auto *detector, const sampler_token *output);
SMP_INTERNAL void smp_auto_rewind(smp_auto *detector, const sampler_token *output, size_t length);

#endif
