/* Holding resolved settings under the operator's ceilings. */
#ifndef SMP_CEILINGS_H
#define SMP_CEILINGS_H

#include "settings/store.h"

/* Refuses a request's value that is past its ceiling. Any other number that is, and any that is
 * unlimited, becomes the ceiling. The ceilings themselves are then cleared. */
SMP_INTERNAL sampler_status smp_apply_ceilings(sampler_settings *resolved,
                                               const sampler_settings *request,
                                               sampler_error *error);

#endif
