/* What the files that read a request share. read.c finds the settings in the caller's tree of
 * values, values.c converts each, other_keys.c judges the rest, and tree.c walks and quotes the
 * tree. */
#ifndef SMP_REQUESTS_READER_H
#define SMP_REQUESTS_READER_H

#include "settings/store.h"

/* One reading of a tree into settings. */
typedef struct smp_tree {
    sampler_tree_reader *reader;
    void *context;
    sampler_settings *settings;
    sampler_error *error;
} smp_tree;

/* One pass over a list or an object. Any other value has no items. */
typedef struct smp_items {
    const smp_tree *tree;
    const sampler_value *parent;
    size_t count; /* so far */
    sampler_value item;
} smp_items;

static inline smp_items smp_items_of(const smp_tree *tree, const sampler_value *parent) {
    const smp_items items = {.tree = tree, .parent = parent};
    return items;
}

/* False past the end. An item's key and text are never null. */
SMP_INTERNAL bool smp_items_next(smp_items *items);

/* The first member whose key is among `keys`, which have spaces between them; else a null.
 * `object` may be any value, or null. */
SMP_INTERNAL sampler_value smp_tree_member(const smp_tree *tree, const sampler_value *object,
                                           const char *keys);

static inline bool smp_key_is_among(const char *key, const char *keys) {
    return smp_name_is_among(smp_slice_trimmed(key), keys);
}

/* Reads a number, also from a string. */
SMP_INTERNAL bool smp_tree_number(const sampler_value *value, smp_number *number);

static inline bool smp_tree_is_false(const sampler_value *value) {
    return value->type == SAMPLER_VALUE_FLAG && value->integer == 0;
}

/* The start of a value, in JSON's syntax. */
SMP_INTERNAL smp_value_text smp_tree_shown(const smp_tree *tree, const sampler_value *value);

/* ---- values.c ---- */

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

/* ---- other_keys.c ---- */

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
