/* The parts of a reply that need logits. */
#ifndef INSPECT_SAMPLING_H
#define INSPECT_SAMPLING_H

#include "request.h"

/* Timing goes on from the sampler's state and changes it, so call this last. */
bool report_sampling(const request *asked, const sampler_chain *chain, sampler_state *sampler,
                     json_t *reply, sampler_error *error);

#endif
