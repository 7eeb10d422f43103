/* Integer helpers that compilers spell in different ways. */
#ifndef SMP_BITS_H
#define SMP_BITS_H

#include "base/linkage.h"

#include <stddef.h>
#include <stdint.h>

#define SMP_GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

static inline size_t smp_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t smp_max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline uint64_t smp_min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

/* Compilers turn this form into one instruction wherever the target has it. */
static inline unsigned smp_count_ones(uint64_t word) {
    word -= (word >> 1) & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + ((word >> 2) & UINT64_C(0x3333333333333333));
    word = (word + (word >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    return (unsigned)((word * UINT64_C(0x0101010101010101)) >> 56);
}

/* `word` is not 0. */
static inline unsigned smp_trailing_zeros(uint64_t word) {
#ifdef SMP_GNU_C
    return (unsigned)__builtin_ctzll(word);
#else
    return smp_count_ones(~word & (word - 1));
#endif
}

/* The finalizer of SplitMix64 (Steele, Lea and Flood, 2014): every bit depends on every other. */
static inline uint64_t smp_mix(uint64_t word) {
    word = (word ^ (word >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    word = (word ^ (word >> 27)) * UINT64_C(0x94D049BB133111EB);
    return word ^ (word >> 31);
}

/* The exponent of the smallest power of two that is at least `count`. */
static inline unsigned smp_ceil_log2(size_t count) {
    unsigned exponent = 0;
    while (((size_t)1 << exponent) < count) {
        exponent++;
    }
    return exponent;
}

#endif
