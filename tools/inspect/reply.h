/* Serves a request. */
#ifndef INSPECT_REPLY_H
#define INSPECT_REPLY_H

#include "request.h"

/* Null if the library refused it. */
json_t *reply_to(const request *asked, sampler_error *error);

#endif
