/* What a step reports beside its token. */
#ifndef SMP_DETAILS_H
#define SMP_DETAILS_H

#include "candidates/candidates.h"
#include "chain/chain.h"

/* The library's copies of a caller's sampler_details and of the two reports that it points at. */
typedef struct smp_details {
    sampler_details wanted;
    sampler_logprobs raw;
    sampler_logprobs final;
} smp_details;

/* Checks a caller's report and copies it, unless it is null. `name` is for messages. */
SMP_INTERNAL sampler_status smp_read_logprobs(const sampler_vocab *vocab,
                                              const sampler_logprobs *given,
                                              sampler_logprobs *logprobs, const char *name,
                                              sampler_error *error);

SMP_INTERNAL sampler_status smp_read_details(const sampler_chain *chain,
                                             const sampler_details *given, smp_details *whole,
                                             sampler_error *error);

static inline bool smp_details_want_final(const smp_details *details) {
    return details->wanted.final_logprobs != NULL || details->wanted.probabilities != NULL;
}

/* `c` holds the final distribution of `row`, and is used up. */
SMP_INTERNAL void smp_write_details(smp_candidates *c, const sampler_row *row, sampler_token token,
                                    smp_details *whole);

/* `c` has loaded `row`, and is used up. `token` is the one drawn, or -1 for none. */
SMP_INTERNAL void smp_write_raw_logprobs(smp_candidates *c, const sampler_row *row,
                                         sampler_token token, sampler_logprobs *raw);

#endif
