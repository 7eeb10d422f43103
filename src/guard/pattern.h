/* The pattern rule: for some period in a range, the output ends in `count` copies of one block. */
#ifndef SMP_PATTERN_H
#define SMP_PATTERN_H

#include "vocab/vocab.h"

/* Set the rule and zero the rest. A `max_period` of 0 never holds, and costs nothing. */
typedef struct smp_pattern {
    size_t min_period;
    size_t max_period;
    size_t count;
    size_t min_layout_run;      /* the span that a block with bytes but no letter needs, or 0 */
    const sampler_vocab *vocab; /* only for that */

    size_t distance_count; /* only the periods whose copies fit in the room reserved */
    struct smp_distance *distances;
    struct smp_distance_group *groups;
} smp_pattern;

SMP_INTERNAL bool smp_pattern_reserve(smp_pattern *pattern, const sampler_allocator *allocator,
                                      size_t capacity);
SMP_INTERNAL void smp_pattern_release(smp_pattern *pattern, const sampler_allocator *allocator);

/* The shortest period for which the rule holds at `length`, or 0. Lengths may be skipped. */
SMP_INTERNAL size_t smp_pattern_find(smp_pattern *pattern, const sampler_token *output,
                                     size_t length);

/* Forgets what was learnt from the tokens from `length` on. For 0, `output` may be null. */
SMP_INTERNAL void smp_pattern_rewind(smp_pattern *pattern, const sampler_token *output,
                                     size_t length);

#endif
