/* One random chain, driven by random calls on every kernel table and checked at each step. */
#ifndef TESTS_STAGES_TRIAL_TRIAL_H
#define TESTS_STAGES_TRIAL_TRIAL_H

#include "support/random.h"

typedef struct trial_tally {
    size_t agreed;
    size_t skipped; /* differed where a boundary was too near to call */
    size_t failed;  /* each has been printed */
} trial_tally;

void run_trial(chooser *random, size_t vocab_size, size_t steps, trial_tally *tally);

#endif
