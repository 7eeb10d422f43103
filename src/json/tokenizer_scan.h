/* Reading JSON where it lies. A tokenizer.json can have 30 MB, mostly merges that a sampler does
 * not need, and a tree of it would take ten times that. So the text is checked once, and a value is
 * then just a pointer to its first character. Every function takes null for "no such value". */
#ifndef SMP_TOKENIZER_SCAN_H
#define SMP_TOKENIZER_SCAN_H

#include "base/error.h"

/* Sets `object` if the text is one well-formed JSON object in UTF-8. The functions below take only
 * values that lie within it, and so need no bounds. */
sampler_status smp_scan_open(const char *text, size_t length, const char **object,
                             sampler_error *error);

/* The items of a list. Those of an object are its keys and their values in turn. */
const char *smp_scan_first(const char *container);
const char *smp_scan_next(const char *item);

/* Null also if the member is JSON's null, or if `object` is no object. */
const char *smp_scan_member(const char *object, const char *key);

/* Writes as many of a string's bytes as fit, and returns their whole number. */
size_t smp_scan_string(const char *string, char *to, size_t capacity);

/* Whether the value is a string that says `word`, which has fewer than 32 bytes. */
bool smp_scan_says(const char *value, const char *word);

/* A whole number from 0 on, saturating at INT32_MAX, or -1 for any other value. */
int32_t smp_scan_index(const char *value);

static inline bool smp_scan_starts(const char *value, char first) {
    return value != NULL && *value == first;
}

#endif
