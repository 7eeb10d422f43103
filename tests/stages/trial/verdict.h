/* Holds what the library made of one row against the reference. */
#ifndef TESTS_STAGES_TRIAL_VERDICT_H
#define TESTS_STAGES_TRIAL_VERDICT_H

#include "stages/trial/scenario.h"
#include "support/rows.h"

enum { MOST_LISTED = 300 };

typedef struct listing {
    sampler_token ids[MOST_LISTED];
    double logprobs[MOST_LISTED];
    sampler_logprobs report;
} listing;

/* All that the library reports about one row. */
typedef struct outcome {
    sampler_status status;
    sampler_token token;
    size_t kept[MOST_STAGES];
    float *probabilities;
    listing raw, final;
} outcome;

typedef struct verdict {
    char complaint[200]; /* empty if the two agree */
    bool close_call;     /* a boundary lay too near to tell which of them is right */
    ref_candidate drawn;
} verdict;

verdict judge(const scenario *s, const random_row *row, const outcome *got);

#endif
