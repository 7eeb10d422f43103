/* From a value in a tree to a setting's value, in every form that clients send. */
#ifndef SMP_REQUESTS_VALUES_H
#define SMP_REQUESTS_VALUES_H

#include "requests/tree.h"

/* The setting that a key names. */
typedef struct smp_target {
    const smp_tree *tree;
    const char *key;
    sampler_settings *owner; /* the tree's settings, or the members of one of their objects */
    smp_setting setting;
} smp_target;

/* The setting is absent before, and may be half set after a failure. `value` is not null. */
SMP_INTERNAL sampler_status smp_target_read(const smp_target *to, const sampler_value *value);

#endif
