/* Measures what a drafted token adds to a model pass, which sampler_propose must be told. It
 * differs tenfold between a GPU and a CPU, and with the model and the context's length. */
#ifndef PASS_COST_H
#define PASS_COST_H

#include <stddef.h>

/* All zero at first. The sums fade, so that they follow the machine's load. */
typedef struct pass_cost {
    double plain_seconds; /* of a pass over one token */
    double extra_passes;  /* what drafts have added, in such passes */
    double drafted;       /* tokens */
} pass_cost;

double seconds_now(void);
void pass_cost_add(pass_cost *cost, size_t drafted, double seconds);

/* `guess` counts as much as a few drafted tokens, so it is soon outweighed. */
double pass_cost_of_draft(const pass_cost *cost, double guess);

#endif
