/* Reads JSON that has ' for ", which is easier to read in C. */
#ifndef TESTS_SETTINGS_READ_JSON_H
#define TESTS_SETTINGS_READ_JSON_H

#include "support/rig.h"

#include <sampler_json.h>

static inline sampler_status read_json(const char *written, sampler_settings **settings,
                                       sampler_error *error) {
    const size_t length = strlen(written);
    char *text = must_allocate(length + 1, 1);
    for (size_t at = 0; at < length; at++) {
        text[at] = (char)(written[at] == '\'' ? '"' : written[at]);
    }
    const sampler_status status = sampler_settings_from_json(text, length, NULL, settings, error);
    free(text);
    return status;
}

#endif
