/* Walking a caller's tree of values, and quoting them in messages. */
#ifndef SMP_TREE_H
#define SMP_TREE_H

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

#endif
