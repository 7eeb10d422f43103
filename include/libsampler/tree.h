/* Settings from a tree of values, such as a parsed request or a dictionary. Include <sampler.h>,
 * not this file. */
#ifndef LIBSAMPLER_TREE_H
#define LIBSAMPLER_TREE_H

#include "settings.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SAMPLER_MAX_TREE_KEYS 4096 /* in an object that holds settings, with those nested in it */

typedef enum sampler_value_type {
    SAMPLER_VALUE_NULL = 0,
    SAMPLER_VALUE_FLAG = 1,    /* `integer` is 0 or 1 */
    SAMPLER_VALUE_INTEGER = 2, /* one that is too wide for `integer` may come as a string */
    SAMPLER_VALUE_NUMBER = 3,
    SAMPLER_VALUE_STRING = 4,
    SAMPLER_VALUE_LIST = 5,
    SAMPLER_VALUE_OBJECT = 6,
    SAMPLER_VALUE_OTHER = 7 /* no setting takes it; `text` describes it for messages */
} sampler_value_type;

/* One item of a list or an object. Its strings end in a NUL, and must last until the whole tree has
 * been read. */
typedef struct sampler_value {
    sampler_value_type type;
    const char *key; /* in an object */
    int64_t integer;
    double number;
    const char *text;
    size_t length; /* of `text`, which may hold NULs */
    void *handle;  /* the caller's own, for a list or an object */
} sampler_value;

/* Fills in the item at `index` of the list or object with this `handle`, or returns false past its
 * end. Each pass counts up from 0, and `item` still holds the item before. */
typedef bool sampler_tree_reader(void *context, void *handle, size_t index, sampler_value *item);

/* Reads a layer from the object with this `handle`, by the rules for JSON: docs/settings.md has
 * them. It asks only for the items that it needs, and for some more than once. */
SAMPLER_API sampler_status sampler_settings_from_tree(sampler_tree_reader *reader, void *context,
                                                      void *handle,
                                                      const sampler_allocator *allocator,
                                                      sampler_settings **settings,
                                                      sampler_error *error);

#ifdef __cplusplus
}
#endif
#endif
