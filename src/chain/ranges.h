/* What a request holds that one engine serves and another refuses. Reading it cannot settle that,
 * since the dialect may be another layer's. */
#ifndef SMP_RANGES_H
#define SMP_RANGES_H

#include "settings/store.h"

/* Refuses each doubt and each number out of range that the dialect does not serve. After it, every
 * value is within its range. */
SMP_INTERNAL sampler_status smp_check_ranges(sampler_settings *resolved, sampler_error *error);

#endif
