/* What must hold of anything that the library makes from input that cannot be trusted. */
#ifndef TESTS_SUPPORT_EXERCISE_H
#define TESTS_SUPPORT_EXERCISE_H

#include "support/test.h"

/* If the call failed: its message is there, is UTF-8, and has no control characters. */
void check_error(sampler_status status, const sampler_error *error);

/* Each makes a sampler on the vocabulary of words_def, and then decodes, reads, saves and rewinds.
 * False if the library refused to make it. */
bool exercise_layers(const sampler_layers *layers);
bool exercise_snapshot(const uint8_t *bytes, size_t size);

#endif
