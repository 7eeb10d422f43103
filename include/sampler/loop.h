/* What a loop detector reports. Include <sampler.h>, not this file. */
#ifndef SAMPLER_LOOP_H
#define SAMPLER_LOOP_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sampler_loop_rule {
    SAMPLER_LOOP_PATTERN = 1,
    SAMPLER_LOOP_CONSECUTIVE = 2,
    SAMPLER_LOOP_NGRAM = 3,
    SAMPLER_LOOP_AUTO = 4
} sampler_loop_rule;

/* What a detector saw. Positions and lengths count tokens of the output. */
typedef struct sampler_loop {
    size_t start;    /* where the first copy begins */
    size_t period;   /* the shortest that explains the repeat */
    size_t count;    /* whole copies */
    size_t keep;     /* cut the output to this length to keep one copy and trim the rest */
    size_t found_at; /* the output's length when the detector fired */
    sampler_loop_rule rule;
    bool exact; /* false if the copies differ, and then start, period and count are estimates */
} sampler_loop;

/* A loop with its evidence, and its place in the output's text. The library owns it, and later
 * releases may add fields. */
typedef struct sampler_loop_details {
    sampler_loop loop;

    /* The text's length at `start`, `keep` and `found_at`; 0 without the vocabulary's bytes. */
    uint64_t start_byte;
    uint64_t keep_byte;
    uint64_t found_byte;

    uint32_t evidence; /* for `auto`; 0 for the other rules */
    int32_t score;     /* for `auto`; 0 for the other rules */
} sampler_loop_details;

#ifdef __cplusplus
}
#endif
#endif
