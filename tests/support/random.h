/* Seeded choices for property tests, the same on every platform. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A fuzzer steers the choices through `script`; when that runs out the generator takes over. */
typedef struct chooser {
    uint64_t state;
    const uint8_t *script;
    size_t script_left;
} chooser;

static inline chooser chooser_init(uint64_t seed) {
    const chooser random = {seed * 0xD1342543DE82EF95U + 1, NULL, 0};
    return random;
}

/* SplitMix64, by Steele, Lea and Flood. */
static inline uint64_t choose_bits(chooser *random) {
    uint64_t bits = random->state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

static inline size_t choose_below(chooser *random, size_t bound) {
    if (bound <= 1) {
        return 0;
    }
    if (random->script_left < 2) {
        return (size_t)(choose_bits(random) % bound);
    }
    const size_t scripted = (size_t)random->script[0] + 256 * (size_t)random->script[1];
    random->script += 2;
    random->script_left -= 2;
    return scripted % bound;
}

static inline bool choose_one_in(chooser *random, size_t odds) {
    return choose_below(random, odds) == 0;
}

/* Strictly between the two. */
static inline double choose_between(chooser *random, double low, double high) {
    const size_t steps = random->script_left < 2 ? (size_t)1 << 30 : 65536;
    return low + (high - low) * ((double)choose_below(random, steps) + 0.5) / (double)steps;
}

#endif
