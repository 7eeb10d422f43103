/* Settings by name. Part of <libsampler/sampler.h>. */
#ifndef LIBSAMPLER_SETTINGS_H
#define LIBSAMPLER_SETTINGS_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* One layer of values. Each is absent until set, and absent is not 0: it takes the value of the
 * layer below. A name may be any alias of the setting; docs/settings.md lists them all. A
 * name such as "in_tool_call.top_k" gives the value that holds while that span is open. */
typedef struct sampler_settings sampler_settings;

SAMPLER_API sampler_status sampler_settings_create(const sampler_allocator *allocator,
                                                   sampler_settings **settings,
                                                   sampler_error *error);
SAMPLER_API void sampler_settings_destroy(sampler_settings *settings);

/* Creates settings from `name=value` pairs with spaces between them, as in
 *     top_p=0.95 stop="\n\n" stop=User: stop_token_ids=2,7
 * A value is read as by `set_string`. It may stand in single or double quotes, and may hold the
 * escapes \n, \r, \t, \\, \" and \'. A list of strings gains an entry each time it is named. */
SAMPLER_API sampler_status sampler_settings_from_string(const char *text,
                                                        const sampler_allocator *allocator,
                                                        sampler_settings **settings,
                                                        sampler_error *error);

/* Each replaces the setting's value. A flag takes 0 or 1, and one id or string makes a list of one.
 * `set_string` also reads numbers and flags, in every locale alike, and ids or stage names with
 * commas between them, so a command line can be passed on as it is. */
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

/* Appends to `sequence_bias`: the last id gets the bias when the history ends with the others. */
SAMPLER_API sampler_status sampler_settings_add_sequence_bias(sampler_settings *settings,
                                                              const sampler_token *ids,
                                                              size_t count, double bias,
                                                              sampler_error *error);

/* Makes a list present and empty, which overrides the layers below and the default. */
SAMPLER_API sampler_status sampler_settings_set_empty(sampler_settings *settings, const char *name,
                                                      sampler_error *error);

/* Makes a setting absent again. */
SAMPLER_API sampler_status sampler_settings_unset(sampler_settings *settings, const char *name,
                                                  sampler_error *error);

/* Copies the values that are present in `above` over those of `settings`, and adds its warnings. */
SAMPLER_API sampler_status sampler_settings_merge(sampler_settings *settings,
                                                  const sampler_settings *above,
                                                  sampler_error *error);

/* For a reader of some format that meets a key it cannot honour: the message becomes a warning of
 * every chain that is made from these settings. Equal messages count once. */
SAMPLER_API sampler_status sampler_settings_add_warning(sampler_settings *settings,
                                                        const char *message, sampler_error *error);

/* The warnings so far. They last while the settings are unchanged. Null past the end. */
SAMPLER_API size_t sampler_settings_warning_count(const sampler_settings *settings);
SAMPLER_API const char *sampler_settings_warning(const sampler_settings *settings, size_t index);

/* Writes a value in JSON's syntax, but for \xNN where a string is not UTF-8. Works as snprintf
 * does, and the length is 0 if the setting is absent or unknown. */
SAMPLER_API size_t sampler_settings_format(const sampler_settings *settings, const char *name,
                                           char *buffer, size_t capacity);

/* ---- The table of settings ---- */

typedef enum sampler_setting_type {
    SAMPLER_SETTING_NUMBER = 0,
    SAMPLER_SETTING_INTEGER = 1,
    SAMPLER_SETTING_FLAG = 2,
    SAMPLER_SETTING_CHOICE = 3,
    SAMPLER_SETTING_STRING = 4,
    SAMPLER_SETTING_ID_SET = 5,
    SAMPLER_SETTING_LIST = 6, /* of strings, of runs of ids, or of both */
    SAMPLER_SETTING_BIASES = 7,
    SAMPLER_SETTING_OBJECT = 8 /* of other settings */
} sampler_setting_type;

/* Static, as its strings are. None of them is null. */
typedef struct sampler_setting_info {
    const char *name;
    const char *aliases;       /* with spaces between them */
    const char *group;         /* a stage's name, "chain", "stopping", "loops" or "spans" */
    const char *values;        /* what it takes, in words */
    const char *default_value; /* in the native dialect; empty if there is none */
    const char *help;
    sampler_setting_type type;
} sampler_setting_info;

/* Null past the end. */
SAMPLER_API const sampler_setting_info *sampler_setting_at(size_t index);

/* Null for an unknown name. A name counts in any letter case, with or without _ or -, and after
 * GGUF's "general.sampling.". So do the names that presets use, such as "rep_pen". */
SAMPLER_API const sampler_setting_info *sampler_setting_find(const char *name);

#ifdef __cplusplus
}
#endif
#endif
