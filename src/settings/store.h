/* How settings are held, and the changes that need no checking of values. */
#ifndef SMP_STORE_H
#define SMP_STORE_H

#include "base/error.h"
#include "settings/names.h"
#include "settings/settings.h"
#include "settings/writer.h"

/* Where a resolved value came from. The layers go from highest to lowest. */
typedef enum smp_source {
    SMP_FROM_REQUEST,
    SMP_FROM_OPERATOR,
    SMP_FROM_MODEL,
    SMP_FROM_FAMILY,
    SMP_FROM_DIALECT,
    SMP_FROM_CEILING,
    SMP_FROM_STAGE, /* given with a stage that was added by name */
    SMP_FROM_USUAL, /* such a stage's usual value */
    SMP_FROM_SAME   /* for a copy: the original's source */
} smp_source;

enum { SMP_EVERY_DIALECT = 0xFF };

/* A fault in a request that some engines pass over. The value is what they would make of it. */
typedef struct smp_doubt {
    sampler_error fault;
    unsigned served_by; /* a bit for each smp_dialect */
    bool warns;         /* where it is served */
} smp_doubt;

typedef struct smp_value {
    double number;
    int64_t integer;

    /* A string, ids, biases, or a list's entries. Each string is followed by a NUL. */
    uint8_t *bytes;
    size_t byte_count;
    size_t byte_capacity;

    smp_stored_entry *entries;
    size_t entry_count;
    size_t entry_capacity;
    size_t item_count; /* ids, biases or string bytes */

    sampler_settings *members; /* an object's, or null. It is present if any of them is. */

    smp_doubt *doubt; /* the first, or null */

    bool present;
    bool yields; /* while a tree is read: its key was a client's name */
    uint8_t source;
    char key[SMP_KEY_CAPACITY];
} smp_value;

struct sampler_settings {
    sampler_allocator allocator;
    smp_value values[SMP_SETTING_COUNT];
    smp_value warnings;  /* a list of strings */
    bool holds_ceilings; /* so each value is a number, whatever its setting takes */
};

/* Finds the setting that a public call names. If that is a member of an object, `settings` becomes
 * the object's members. */
SMP_INTERNAL sampler_status smp_settings_look_up(sampler_settings **settings, const char *name,
                                                 smp_setting *setting, sampler_error *error);

/* Makes an object's members if it has none yet. They start absent, so nothing shows. */
SMP_INTERNAL sampler_status smp_settings_open(sampler_settings *settings, smp_setting object,
                                              sampler_settings **members, sampler_error *error);

SMP_INTERNAL bool smp_values_are_equal(const smp_value *a, const smp_value *b);
SMP_INTERNAL void smp_values_swap(smp_value *a, smp_value *b);

/* Keeps `fault` with the value, unless that has a doubt already. `fault` also receives a failure.
 */
SMP_INTERNAL sampler_status smp_value_doubt(const sampler_allocator *allocator, smp_value *value,
                                            unsigned served_by, bool warns, sampler_error *fault);

/* Sorts a set's ids, and drops repeats. */
SMP_INTERNAL void smp_value_normalize_ids(smp_value *value);

/* Adds the strings of a JSON array, which may lack its brackets. If `text` turns out to be anything
 * else, `is_list` is false and the value is of no use. */
SMP_INTERNAL sampler_status smp_value_add_quoted(const sampler_allocator *allocator,
                                                 smp_value *value, const char *key,
                                                 const char *text, bool *is_list,
                                                 sampler_error *error);

/* Appends a sequence, or one id, with its bias. A failure changes nothing. */
SMP_INTERNAL sampler_status smp_settings_add_biased(sampler_settings *settings, smp_setting setting,
                                                    smp_ids ids, double bias, sampler_error *error);

/* The error for a value, shown as text, that is not one of the setting's. */
SMP_INTERNAL sampler_status smp_settings_refuse(smp_setting setting, const char *key,
                                                const char *shown, sampler_error *error);

SMP_INTERNAL void smp_value_release(const sampler_allocator *allocator, smp_value *value);

/* Each leaves the value as it was if it fails. `key` is for messages. */
SMP_INTERNAL sampler_status smp_value_add_items(const sampler_allocator *allocator,
                                                smp_value *value, const char *key,
                                                const void *items, size_t count, size_t size,
                                                sampler_error *error);
SMP_INTERNAL sampler_status smp_value_add_entry(const sampler_allocator *allocator,
                                                smp_value *value, const char *key,
                                                smp_list_entry entry, sampler_error *error);

SMP_INTERNAL void smp_settings_clear(sampler_settings *settings, smp_setting setting);

/* Makes a setting present as it stands, and returns its value. */
SMP_INTERNAL smp_value *smp_settings_mark(sampler_settings *settings, smp_setting setting,
                                          const char *key);

/* Sets a number, an integer, a flag or a choice under its own name. */
SMP_INTERNAL void smp_settings_put(sampler_settings *settings, smp_setting setting, double number,
                                   smp_source source);

/* Changes a number or an integer that is present, keeping its key and its source. */
SMP_INTERNAL void smp_settings_revise(sampler_settings *settings, smp_setting setting,
                                      double number);

/* Replaces one value, which is no object, by a copy of that in `from`. A failure changes nothing.
 */
SMP_INTERNAL sampler_status smp_settings_copy(sampler_settings *settings,
                                              const sampler_settings *from, smp_setting setting,
                                              sampler_error *error);

/* Copies a value if it is present in `above`, and an object's members one by one. Each gets
 * `source`, unless that is SMP_FROM_SAME. A failure may leave some members copied. */
SMP_INTERNAL sampler_status smp_settings_overlay(sampler_settings *settings,
                                                 const sampler_settings *above, smp_setting setting,
                                                 smp_source source, sampler_error *error);

/* A failure may leave some of them added. */
SMP_INTERNAL sampler_status smp_settings_copy_warnings(sampler_settings *settings,
                                                       const sampler_settings *from,
                                                       sampler_error *error);

/* Adds a warning, which is formatted as an error's message is. */
SMP_INTERNAL sampler_status smp_warn(sampler_settings *settings, sampler_error *error,
                                     const char *format, ...) SMP_PRINTF(3);

/* Returns from its caller if the warning cannot be added. */
#define SMP_WARN(settings, error, ...) SMP_TRY(smp_warn(settings, error, __VA_ARGS__))

/* In JSON's syntax. A list is cut short after `most` entries. */
SMP_INTERNAL void smp_write_value(smp_writer *writer, const sampler_settings *settings,
                                  smp_setting setting, size_t most);

typedef struct smp_value_text {
    char text[128];
} smp_value_text;

/* The key as it was given and the start of the value, for a message. */
SMP_INTERNAL smp_value_text smp_settings_shown(const sampler_settings *settings,
                                               smp_setting setting);

/* Replaces a list or a set of ids by what a string spells. */
SMP_INTERNAL sampler_status smp_settings_parse_list(sampler_settings *settings, smp_setting setting,
                                                    const char *key, const char *text,
                                                    sampler_error *error);

#endif
