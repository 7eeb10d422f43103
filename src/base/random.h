/* Random numbers as pure functions of a seed, a position and a stream, so that there is no
 * generator to rewind. Changing anything here changes every seeded output. */
#ifndef SMP_RANDOM_H
#define SMP_RANDOM_H

#include "base/bits.h"

enum { SMP_STREAM_DRAW = 1, SMP_STREAM_DRAFT = 2, SMP_STREAM_RESIDUAL = 3, SMP_STREAM_XTC = 4 };

/* The key numbered `index` below `key`. It is also 64 random bits. */
static inline uint64_t smp_random_at(uint64_t key, uint64_t index) {
    return smp_mix(key + (index + 1) * SMP_GOLDEN_RATIO);
}

static inline uint64_t smp_random_of_step(uint64_t seed, size_t position) {
    return smp_random_at(smp_random_at(seed, 0), position);
}

/* Strictly between 0 and 1, from the top 52 bits. Every step is exact. */
static inline double smp_random_uniform(uint64_t bits) {
    return (double)(int64_t)(bits >> 11 | 1) / 0x1p53;
}

#endif
