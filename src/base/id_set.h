/* Sets of token ids, as sorted arrays. */
#ifndef SMP_ID_SET_H
#define SMP_ID_SET_H

#include "base/linkage.h"
#include "sampler.h"

typedef struct smp_ids {
    const sampler_token *ids;
    size_t count;
} smp_ids;

/* Sorts the ids, drops repeats, and returns how many are left. */
SMP_INTERNAL size_t smp_id_set_normalize(sampler_token *ids, size_t count);

static inline bool smp_id_set_has(smp_ids set, sampler_token id) {
    size_t low = 0;
    size_t high = set.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (set.ids[middle] < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < set.count && set.ids[low] == id;
}

#endif
