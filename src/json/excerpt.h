/* Quoting a JSON value in a message. */
#ifndef SMP_JSON_EXCERPT_H
#define SMP_JSON_EXCERPT_H

#include "base/error.h"

#include <jansson.h>
#include <sampler_json.h>

typedef struct smp_json_excerpt {
    char text[96];
} smp_json_excerpt;

/* The start of a value, for a message. */
smp_json_excerpt smp_json_shown(const json_t *value);

#endif
