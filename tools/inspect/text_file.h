/* An output and its prompt from plain text. */
#ifndef INSPECT_TEXT_FILE_H
#define INSPECT_TEXT_FILE_H

#include "complaint.h"

#include <jansson.h>

/* Sets the request's `messages` from its `text_file`, and `prompt_text` or `prompt_file`. */
bool make_messages_of_text_file(json_t *json, sampler_error *error);

#endif
