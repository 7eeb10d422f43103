/* Which stages the resolved settings run, and in what order. */
#ifndef SMP_PLAN_H
#define SMP_PLAN_H

#include "chain/order.h"

/* Adds a warning to the settings for each stage that a layer turned on and that will not run. */
SMP_INTERNAL sampler_status smp_plan_stages(sampler_settings *resolved, smp_stage_list *order,
                                            sampler_error *error);

#endif
