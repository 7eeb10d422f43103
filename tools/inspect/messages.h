/* An OpenAI chat conversation, as the text detector takes it. */
#ifndef INSPECT_MESSAGES_H
#define INSPECT_MESSAGES_H

#include "complaint.h"

#include <jansson.h>

/* Sets `parts` to a list of [sampler_span, text], in the order in which a model writes them.
 * Release it also after a failure. */
bool read_message(const json_t *messages, size_t index, sampler_role *role, json_t **parts,
                  sampler_error *error);

static inline sampler_span span_of_part(const json_t *part) {
    return (sampler_span)json_integer_value(json_array_get(part, 0));
}

static inline const char *text_of_part(const json_t *part, size_t *length) {
    *length = json_string_length(json_array_get(part, 1));
    return json_string_value(json_array_get(part, 1));
}

#endif
