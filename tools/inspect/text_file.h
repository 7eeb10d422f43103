/* A request's output and prompt, given as text in place of ids. */
#ifndef INSPECT_TEXT_FILE_H
#define INSPECT_TEXT_FILE_H

#include "complaint.h"

/* If the request has `text_file`, cuts that and its prompt into tokens, and sets `pieces`, `prompt`
 * and `output`. The keys are known to be of the right kinds. */
bool tokenize_text_file(json_t *json, sampler_error *error);

#endif
