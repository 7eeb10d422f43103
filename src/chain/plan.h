/* Which stages the resolved settings run, and in what order. */
#ifndef SMP_PLAN_H
#define SMP_PLAN_H

#include "chain/chain.h"

/* Appends the stages that the settings of any span turn on. It adds a warning to a span's settings
 * for each stage that a layer turned on and that will not run. */
SMP_INTERNAL sampler_status smp_plan_stages(sampler_chain *chain,
                                            sampler_settings *const by_span[SMP_CHAIN_SPANS],
                                            sampler_error *error);

#endif
