/* How settings are stored, and how to change them. Only settings/, config/ and the saved chain need
 * this; everything else reads through settings.h.
 *
 * A sampler_settings has one smp_value for each row of the table, present or absent. An absent one
 * holds the row's default, so that reading never branches. What is not a number lies in `bytes`:
 *
 *     string, choice   "auto\0"
 *     set of ids       [2][7][9]                  ascending and distinct
 *     biases           [smp_bias][smp_bias]...    a sequence takes one for each of its ids
 *     list             "ab\0." [4][3] "c\0.."     `entries` says where each starts, and what it is
 *     object           nothing: `members` is another sampler_settings, which holds no object
 *
 * A *layer* is what a caller fills in. Its values are checked as they are set, with one exception:
 * a request may hold what one engine refuses and another tolerates, and its dialect may come from
 * another layer. So a stage's number that was read from a request may be out of range, and any
 * value may carry a deferred error. config/ judges both, and *resolved* settings have neither. */
#ifndef SMP_STORE_H
#define SMP_STORE_H

#include "settings/decimal.h"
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
    SMP_FROM_STAGE,         /* given with a stage that was added by name */
    SMP_FROM_STAGE_DEFAULT, /* what turns such a stage on */
    SMP_FROM_SAME           /* for a copy: the original's source */
} smp_source;

/* The faults in a request that some engines tolerate. */
typedef enum smp_fault {
    SMP_FAULT_BLANK_ENTRY = 1,          /* "" in a list */
    SMP_FAULT_BIAS_ON_TEXT = 2,         /* or on an id that no vocabulary has */
    SMP_FAULT_ID_FOR_NONE = 4,          /* -1 as an end token */
    SMP_FAULT_PREDICT_CONFLICT = 8,     /* n_predict beside another limit */
    SMP_FAULT_COMPLETION_CONFLICT = 16, /* max_completion_tokens beside another */
    SMP_FAULT_UNKNOWN_STAGE = 32        /* in an order */
} smp_fault;

/* The value that carries it is what those engines make of the request. */
typedef struct smp_deferred_error {
    sampler_error error;
    smp_fault fault;
} smp_deferred_error;

typedef struct smp_value {
    double number;
    int64_t integer;
    uint8_t *bytes;
    size_t byte_count;
    size_t byte_capacity;
    smp_stored_entry *entries;
    size_t entry_count;
    size_t entry_capacity;
    size_t item_count;            /* ids, biases or string bytes */
    sampler_settings *members;    /* an object's, or null. It is present if any of them is. */
    smp_deferred_error *deferred; /* the first, or null */
    bool present;
    uint8_t source; /* an smp_source, once resolved */
    char key[62];   /* the start of the name that it was given under, for messages alone */
} smp_value;

struct sampler_settings {
    sampler_allocator allocator;
    smp_value values[SMP_SETTING_COUNT];
    smp_warnings warnings;     /* a layer's */
    smp_edge_rules edge_rules; /* those of resolved settings */
    bool are_ceilings;         /* so each value is a number, whatever its setting takes */
};

static inline sampler_setting_type smp_type_in(const sampler_settings *settings,
                                               smp_setting setting) {
    return settings->are_ceilings && setting != SMP_SET_CEILING_PRESET
               ? SAMPLER_SETTING_NUMBER
               : smp_setting_type_of(setting);
}

/* ---- Changes that check nothing ---- */

SMP_INTERNAL void smp_settings_clear(sampler_settings *settings, smp_setting setting);

/* Makes a setting present as it stands, and returns its value. */
SMP_INTERNAL smp_value *smp_settings_mark(sampler_settings *settings, smp_setting setting,
                                          const char *key);

/* Sets a number, an integer or a flag under its own name. */
SMP_INTERNAL void smp_settings_put(sampler_settings *settings, smp_setting setting, double number,
                                   smp_source source);

/* Changes a number or an integer that is present, keeping its key and its source. */
SMP_INTERNAL void smp_settings_revise(sampler_settings *settings, smp_setting setting,
                                      double number);

/* Makes an object's members if it has none yet. They start absent, so nothing shows. */
SMP_INTERNAL sampler_status smp_settings_open(sampler_settings *settings, smp_setting object,
                                              sampler_settings **members, sampler_error *error);

/* Copies a value if it is present in `above`, and an object's members one by one. Each gets
 * `source`, unless that is SMP_FROM_SAME. A failure may leave some members copied. */
SMP_INTERNAL sampler_status smp_settings_overlay(sampler_settings *settings,
                                                 const sampler_settings *above, smp_setting setting,
                                                 smp_source source, sampler_error *error);

SMP_INTERNAL bool smp_values_are_equal(const smp_value *a, const smp_value *b);
SMP_INTERNAL void smp_values_swap(smp_value *a, smp_value *b);
SMP_INTERNAL void smp_value_release(const sampler_allocator *allocator, smp_value *value);

/* Sorts a set's ids, and drops repeats. */
SMP_INTERNAL void smp_value_normalize_ids(smp_value *value);

/* ---- Checked changes. One that fails leaves the value as it was. ---- */

/* The setting that a key names, and where to report what is wrong with its value. */
typedef struct smp_target {
    sampler_settings *owner; /* the settings, or the members of one of their objects */
    smp_setting setting;
    const char *key;
    sampler_error *error;
} smp_target;

SMP_INTERNAL sampler_status smp_target_find(sampler_settings *settings, const char *name,
                                            smp_target *to, sampler_error *error);

static inline smp_value *smp_target_value(const smp_target *to) {
    return &to->owner->values[to->setting];
}

/* The error for a value, shown as text, that is not one of the setting's. */
SMP_INTERNAL sampler_status smp_target_refuse(const smp_target *to, const char *shown);

/* Each replaces the value. A string may spell a number, a flag, ids or a list. */
SMP_INTERNAL sampler_status smp_target_set_number(const smp_target *to, smp_number number);
SMP_INTERNAL sampler_status smp_target_set_string(const smp_target *to, const char *text);
SMP_INTERNAL sampler_status smp_target_set_list(const smp_target *to, const char *text);

/* Each appends to the value: an entry to a list, and a sequence or one id to the biases. */
SMP_INTERNAL sampler_status smp_target_add_entry(const smp_target *to, smp_list_entry entry);
SMP_INTERNAL sampler_status smp_target_add_bias(const smp_target *to, smp_ids ids, double bias);

/* These append to a value that is being built for the target, and check only its limits. */
SMP_INTERNAL sampler_status smp_value_add_items(const smp_target *to, smp_value *value,
                                                const void *items, size_t count, size_t size);
SMP_INTERNAL sampler_status smp_value_add_entry(const smp_target *to, smp_value *value,
                                                smp_list_entry entry);

/* Gives a value that was built aside to the target if `status` is a success, and else frees it. */
SMP_INTERNAL sampler_status smp_target_replace(const smp_target *to, smp_value *value,
                                               sampler_status status);

/* In JSON's syntax. A list is cut short after `most` entries. */
SMP_INTERNAL void smp_write_value(smp_writer *writer, const sampler_settings *settings,
                                  smp_setting setting, size_t most);

#endif
