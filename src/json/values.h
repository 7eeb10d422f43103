/* From JSON values to calls of the setters. */
#ifndef SMP_JSON_VALUES_H
#define SMP_JSON_VALUES_H

#include "excerpt.h"

/* `key` is a name of a setting, and `value` is not null. */
sampler_status smp_json_set(sampler_settings *settings, const char *key, json_t *value,
                            sampler_error *error);

/* Adds what it can of transformers' `sequence_bias`, and warns of the rest. */
sampler_status smp_json_add_sequence_bias(sampler_settings *settings, const json_t *value,
                                          sampler_error *error);

/* Reads a number, also from a string. */
bool smp_json_number(const json_t *value, double *number);

#endif
