/* Finds what each unit of an output repeats: how often and how lately the n-grams that end in it
 * have been seen, and the passage that it goes on copying, as an LZ77 coder would. */
#ifndef SMP_LOOP_AUTO_MATCHES_H
#define SMP_LOOP_AUTO_MATCHES_H

#include "loop/auto/cells.h"
#include "loop/auto/units.h"

/* In a masked n-gram, and in SMP_GRAM_WORD, all numbers are the same. */
typedef enum smp_gram {
    SMP_GRAM_WORD,
    SMP_GRAM_4,
    SMP_GRAM_16,
    SMP_GRAM_64,
    SMP_GRAM_MASKED_6,
    SMP_GRAM_MASKED_32,
    SMP_GRAM_COUNT
} smp_gram;

enum {
    SMP_TRAIL_LENGTH = 1 << 14,
    SMP_MAX_DISTANCE = 12288,
    SMP_TRAIL_REACH =
        SMP_MAX_DISTANCE + 1024 /* further back, rewound units may have overwritten it */
};

/* In units. A long copy is no accident, and no mere detail of a larger loop. */
enum { SMP_SHORTEST_PHRASE = 4, SMP_LONG_COPY = 128 };

/* What is kept of each of the latest units. */
typedef struct smp_trail_unit {
    uint32_t value;
    uint32_t token;
    uint16_t distance; /* to what it repeats; 0 if it is new */
    uint8_t kind;
} smp_trail_unit;

typedef struct smp_trail {
    smp_trail_unit units[SMP_TRAIL_LENGTH];
} smp_trail;

static inline const smp_trail_unit *smp_trail_at(const smp_trail *trail, uint32_t position) {
    return &trail->units[position % SMP_TRAIL_LENGTH];
}

/* The last `length` units each equal the one `distance` before. The distance outlives a miss, which
 * is how a copy goes on after a changed slot. */
typedef struct smp_run {
    uint32_t distance; /* 0 before the first */
    uint32_t length;
    uint32_t start_token; /* where the first copy begins */

    /* A shorter distance, and for how long it has held. */
    uint32_t rival_distance;
    uint32_t rival_length;
} smp_run;

static inline uint32_t smp_run_copies(const smp_run *run) {
    return run->distance == 0 ? 1 : run->length / run->distance + 1;
}

/* Zero it to start, with the n-grams' cells. */
typedef struct smp_matches {
    uint64_t hashes[SMP_GRAM_COUNT];
    uint32_t length; /* units so far */
    smp_run exact;
    smp_run masked;
} smp_matches;

typedef struct smp_match {
    uint8_t counts[SMP_GRAM_COUNT];     /* earlier sightings, up to 63 */
    uint16_t distances[SMP_GRAM_COUNT]; /* to the latest of them; 0 if none */
    bool counts_on;   /* a number that moves by the same step as last time round */
    bool is_foreseen; /* it counts on, or is the next unit of a copy */
} smp_match;

SMP_INTERNAL smp_match smp_matches_push(smp_matches *matches, smp_cells *cells, smp_trail *trail,
                                        const smp_unit *unit);

/* How many units before `end`, up to `most`, each equal the one `distance` before. */
SMP_INTERNAL uint32_t smp_trail_match(const smp_trail *trail, uint32_t end, uint32_t distance,
                                      uint32_t most, bool masks_numbers);

#endif
