/* Keys that name no setting: which are about sampling, and so must be reported. */
#ifndef SMP_JSON_OTHER_KEYS_H
#define SMP_JSON_OTHER_KEYS_H

#include "excerpt.h"

/* Adds a warning if the key deserves one. `is_about_sampling` says that its place proves it. */
sampler_status smp_json_report_key(sampler_settings *settings, const char *key, const json_t *value,
                                   bool is_about_sampling, sampler_error *error);

#endif
