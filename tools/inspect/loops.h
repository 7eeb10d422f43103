/* Loops, as a reply lists them. */
#ifndef INSPECT_LOOPS_H
#define INSPECT_LOOPS_H

#include <jansson.h>
#include <sampler.h>

/* Adds to `loops`, and to `escapes` if it began one. The first is also `loop` and `loop_details`.
 */
void report_loop(const sampler_loop *loop, json_t *reply);

#endif
