/* The `auto` detector's score along an output, which shows why it was or was not cut. */
#ifndef INSPECT_SCORES_H
#define INSPECT_SCORES_H

#include "request.h"

/* A list of the names of the bits of sampler_evidence. */
json_t *evidence_names(uint32_t evidence);

/* Adds [output length, score, evidence] to `scores`, unless that is null or neither of the last two
 * has changed. */
void note_score(json_t *scores, size_t length, int32_t score, uint32_t evidence);

/* Adds `scores` for a sampler's output. */
bool report_scores(const sampler_chain *chain, const sampler_state *sampler, json_t *reply,
                   sampler_error *error);

/* The output line by line, each beside the score and the evidence at its end. */
void print_scores(const request *asked, const json_t *reply);

#endif
