/* Values that are valid, and seldom what their sender meant. */
#ifndef SMP_MISTAKES_H
#define SMP_MISTAKES_H

#include "settings/store.h"

SMP_INTERNAL sampler_status smp_warn_of_mistakes(sampler_settings *resolved, sampler_error *error);

#endif
