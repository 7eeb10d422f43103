/* Settings by name. Include <sampler.h>, not this file. */
#ifndef SAMPLER_SETTINGS_H
#define SAMPLER_SETTINGS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One layer of values. Each is absent until set, and absent is not 0: it takes the value of the
 * layer below. A name may be any alias of the setting; docs/settings.md lists them all. */
typedef struct sampler_settings sampler_settings;

SAMPLER_API sampler_status sampler_settings_create(const sampler_allocator *allocator,
                                                   sampler_settings **settings,
                                                   sampler_error *error);
SAMPLER_API void sampler_settings_destroy(sampler_settings *settings);

/* Each replaces the setting's value. A flag takes 0 or 1. `set_string` also reads numbers and
 * flags, in every locale alike, so a command line can be passed on as it is. */
SAMPLER_API sampler_status sampler_settings_set_number(sampler_settings *settings, const char *name,
                                                       double value, sampler_error *error);
SAMPLER_API sampler_status sampler_settings_set_integer(sampler_settings *settings,
                                                        const char *name, int64_t value,
                                                        sampler_error *error);
SAMPLER_API sampler_status sampler_settings_set_string(sampler_settings *settings, const char *name,
                                                       const char *value, sampler_error *error);

/* Replaces a set of ids, such as `stop_token_ids`. */
SAMPLER_API sampler_status sampler_settings_set_ids(sampler_settings *settings, const char *name,
                                                    const sampler_token *ids, size_t count,
                                                    sampler_error *error);

/* Each appends one entry to a list: bytes to `stop`, `order` or `dry_sequence_breakers`, a run of
 * ids to `bad_words_ids` or `dry_sequence_breakers`. */
SAMPLER_API sampler_status sampler_settings_add_string(sampler_settings *settings, const char *name,
                                                       const char *bytes, size_t length,
                                                       sampler_error *error);
SAMPLER_API sampler_status sampler_settings_add_ids(sampler_settings *settings, const char *name,
                                                    const sampler_token *ids, size_t count,
                                                    sampler_error *error);

/* Appends to `logit_bias`. -INFINITY bans the token, and two biases for one token add up. */
SAMPLER_API sampler_status sampler_settings_add_bias(sampler_settings *settings,
                                                     sampler_token token, double bias,
                                                     sampler_error *error);

/* Makes a list present and empty, which overrides the layers below and the default. */
SAMPLER_API sampler_status sampler_settings_set_empty(sampler_settings *settings, const char *name,
                                                      sampler_error *error);

/* Makes a setting absent again. */
SAMPLER_API sampler_status sampler_settings_unset(sampler_settings *settings, const char *name,
                                                  sampler_error *error);

#ifdef __cplusplus
}
#endif
#endif
