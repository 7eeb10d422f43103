/* Whether two samplers are the same in all that a caller can see. */
#ifndef TESTS_SUPPORT_LIKENESS_H
#define TESTS_SUPPORT_LIKENESS_H

#include "support/test.h"

/* Names the first difference, or returns null. It samples from both, which replaces the draw that
 * a learning stage may be waiting to see accepted. */
const char *first_difference(sampler_state *a, sampler_state *b, size_t vocab_size);

void assert_alike(sampler_state *a, sampler_state *b, size_t vocab_size);

#endif
