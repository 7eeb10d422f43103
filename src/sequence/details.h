/* What a step reports beside its token. */
#ifndef SMP_DETAILS_H
#define SMP_DETAILS_H

#include "candidates/candidates.h"
#include "chain/chain.h"

SMP_INTERNAL sampler_status smp_check_details(const sampler_chain *chain,
                                              const sampler_details *details, sampler_error *error);

/* `c` holds the final distribution of `row`, and is used up. */
SMP_INTERNAL void smp_write_details(smp_candidates *c, const sampler_row *row, sampler_token token,
                                    const sampler_details *details);

#endif
