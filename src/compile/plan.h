/* Which stages a resolved sheet runs, and in what order. */
#ifndef SMP_PLAN_H
#define SMP_PLAN_H

#include "compile/order.h"

/* Adds a warning to the sheet for each stage that a layer turned on and that will not run. */
SMP_INTERNAL sampler_status smp_plan_stages(sampler_settings *sheet, smp_stage_list *order,
                                            sampler_error *error);

#endif
