/* From resolved settings to the rules for stopping and for loops. */
#ifndef SMP_GUARD_CONFIG_H
#define SMP_GUARD_CONFIG_H

#include "guard/stopping.h"
#include "settings/settings.h"

/* Safe on any settings: it clamps sizes, and reads a count below 2 as off. */
SMP_INTERNAL smp_loop_config smp_loop_config_read(const sampler_settings *settings);

/* The result points into `settings`. */
SMP_INTERNAL sampler_status smp_stopping_create(const sampler_settings *settings,
                                                const sampler_vocab *vocab, smp_stopping **stopping,
                                                sampler_error *error);
SMP_INTERNAL void smp_stopping_destroy(smp_stopping *stopping, const sampler_allocator *allocator);

#endif
