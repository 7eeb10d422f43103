/* The parts of a reply that need no logits: the finish, the loops, the text and its spans. */
#ifndef INSPECT_STREAM_H
#define INSPECT_STREAM_H

#include "request.h"

/* Accepts the request's tokens. With `trace`, it also adds `shown` to the reply. */
bool feed_stream(const request *asked, sampler_state *sampler, json_t *reply, sampler_error *error);

void report_stream(const request *asked, const sampler_chain *chain, const sampler_state *sampler,
                   json_t *reply);

#endif
