/* What a request holds that one engine serves and another refuses. Reading it cannot settle that,
 * since the dialect may be another layer's. */
#ifndef SMP_RANGES_H
#define SMP_RANGES_H

#include "settings/store.h"

/* Refuses each doubt and each number out of range that the dialect does not serve. After it, every
 * value is within its range. */
SMP_INTERNAL sampler_status smp_check_ranges(sampler_settings *resolved, sampler_error *error);

/* A chain keeps a span's object as it was given, and a snapshot could not bring back a number out
 * of range in it. So each becomes what it came to mean in the span's resolved settings. */
SMP_INTERNAL void smp_mend_span_ranges(sampler_settings *members, const sampler_settings *resolved);

#endif
