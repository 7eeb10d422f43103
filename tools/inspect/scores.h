/* The `auto` detector's score along an output, which shows why it was or was not cut. */
#ifndef INSPECT_SCORES_H
#define INSPECT_SCORES_H

#include "request.h"

/* A list of the names of the bits of sampler_evidence. */
json_t *evidence_names(uint32_t evidence);

/* Adds `scores`: [output length, score, evidence] wherever one of the last two changes. */
bool report_scores(const sampler_chain *chain, const sampler_state *sampler, json_t *reply,
                   sampler_error *error);

/* The output line by line, each beside the score and the evidence at its end. */
void print_scores(const request *asked, const json_t *reply);

#endif
