/* A request with `messages`, served by the text detector. */
#ifndef INSPECT_CONVERSATION_H
#define INSPECT_CONVERSATION_H

#include "request.h"

/* The chain is there only for its resolved settings. */
bool report_conversation(const request *asked, const sampler_chain *chain, json_t *reply,
                         sampler_error *error);

#endif
