/* Measuring an exact repeat at the end of an output. */
#ifndef SMP_REPEAT_H
#define SMP_REPEAT_H

#include "base/linkage.h"
#include "sampler.h"

enum { SMP_MAX_PERIOD = 4096 };

/* The lowest index, no lower than `from`, from which each token before `to` equals the one a period
 * earlier. `period <= from <= to`. */
SMP_INTERNAL size_t smp_repeat_extend(const sampler_token *output, size_t period, size_t from,
                                      size_t to);

/* The loop, without its rule, for an output that ends in two or more copies of `period` tokens. */
SMP_INTERNAL sampler_loop smp_repeat_describe(const sampler_token *output, size_t length,
                                              size_t period);

#endif
