/* From a value in a tree to a setting's value, in every form that clients send. */
#ifndef SMP_REQUESTS_VALUES_H
#define SMP_REQUESTS_VALUES_H

#include "config/requests/tree.h"

/* One member of a request on its way into its setting. */
typedef struct smp_member {
    const smp_tree *tree;
    smp_target to;
    bool is_lenient; /* under its name, presets send "" or -1 for none */
} smp_member;

/* The setting is absent before, and may be half set after a failure. `value` is not null. */
SMP_INTERNAL sampler_status smp_member_read(const smp_member *m, const sampler_value *value);

/* Leaves it to the dialect whether the error, which the target's `error` holds, is one. */
SMP_INTERNAL sampler_status smp_defer_error(const smp_target *to, smp_fault fault);

#endif
