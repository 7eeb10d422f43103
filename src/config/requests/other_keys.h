/* Keys that name no setting: which of them hold settings, and which deserve a warning. */
#ifndef SMP_OTHER_KEYS_H
#define SMP_OTHER_KEYS_H

#include "config/requests/tree.h"

/* What the keys of an object are taken for. */
typedef enum smp_scope {
    SMP_SCOPE_DATA,     /* the user's own, such as a schema; it is never entered */
    SMP_SCOPE_UNKNOWN,  /* a setting's name in it gets a warning */
    SMP_SCOPE_BODY,     /* settings among other things */
    SMP_SCOPE_SAMPLING, /* nothing but settings */
} smp_scope;

/* For an object under this key. */
SMP_INTERNAL smp_scope smp_scope_of_key(const char *key);

/* A bit for each group of unsupported keys that another member of `object` switches off. */
SMP_INTERNAL uint32_t smp_switched_off_keys(const smp_tree *tree, const sampler_value *object);

/* Warns of a member if it is about sampling, stopping, repetition or thinking, and its value would
 * do something. `path` is its key after that of its object, and `switched_off` is that object's. */
SMP_INTERNAL sampler_status smp_report_key(const smp_tree *tree, uint32_t switched_off,
                                           smp_scope scope, const char *path,
                                           const sampler_value *member, bool *is_about_sampling);

#endif
