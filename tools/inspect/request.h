/* A request, checked and turned into what the library takes. */
#ifndef INSPECT_REQUEST_H
#define INSPECT_REQUEST_H

#include "input.h"
#include "keys.h"
#include "npy.h"

typedef struct id_list {
    sampler_token *ids; /* null if the key is absent */
    size_t count;
} id_list;

#define ABSENT SIZE_MAX

typedef struct request {
    sampler_settings *layers[LAYER_COUNT];
    const char *family;
    const json_t *messages; /* null if absent */
    byte_buffer logits;
    npy_rows rows; /* a count of 0 without logits */
    char **pieces; /* null if absent */
    size_t *piece_lengths;
    size_t piece_count;
    id_list allowed, end_tokens, special_tokens, prompt, output, then;
    size_t vocab_size, row, top, draws, time, rewind, logprobs;
    bool explain, trace, scores, is_from_text, replay_drafts;
} request;

/* The request's layers are laid over `below`, and it borrows from `json`. Release it also after
 * a failure. */
bool request_read(json_t *json, sampler_settings *const below[LAYER_COUNT], request *asked,
                  sampler_error *error);
void request_release(request *asked);

/* Whether the layers resolved to `value`, which is in JSON's syntax, or empty for "absent". */
bool setting_is(const sampler_chain *chain, const char *name, const char *value);

#endif
