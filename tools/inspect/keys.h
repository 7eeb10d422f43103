/* The keys of a request, each of which is also a flag. */
#ifndef INSPECT_KEYS_H
#define INSPECT_KEYS_H

#include <stddef.h>

typedef enum layer { LAYER_REQUEST, LAYER_MODEL, LAYER_OPERATOR, LAYER_COUNT } layer;

typedef enum key_kind { KEY_LAYER, KEY_TEXT, KEY_NUMBER, KEY_LIST, KEY_SWITCH } key_kind;

typedef struct request_key {
    const char *name;
    key_kind kind;
    const char *placeholder; /* for --help */
    const char *help;
} request_key;

/* Null past the end. The layers come first, in their enum's order. */
const request_key *request_key_at(size_t index);
const request_key *request_key_named(const char *name);

#endif
