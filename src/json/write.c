/* The core writes each value in JSON's syntax, but for bytes that are not UTF-8. */
#include "excerpt.h"
#include "scratch.h"

#include <stdio.h>
#include <string.h>

static bool has_byte_escape(const char *text) {
    for (; (text = strchr(text, '\\')) != NULL; text += 2) {
        if (text[1] == 'x') {
            return true;
        }
    }
    return false;
}

static sampler_status check_strings(const sampler_settings *settings, const char *name,
                                    sampler_error *error) {
    char *text = smp_json_format(settings, name);
    if (text == NULL) {
        return smp_out_of_memory(error, "JSON");
    }
    sampler_status status = SAMPLER_OK;
    if (has_byte_escape(text)) {
        status = SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s %.80s is not UTF-8, which JSON must be",
                          name, text);
    }
    smp_json_release(text);
    return status;
}

typedef struct output {
    char *buffer; /* null to measure */
    size_t capacity;
    size_t length;
} output;

static char *next_byte(const output *to) {
    return to->buffer == NULL ? NULL : to->buffer + to->length;
}

static size_t room_left(const output *to) {
    return to->buffer == NULL ? 0 : to->capacity - to->length;
}

static size_t write_object(const sampler_settings *settings, output to) {
    const sampler_setting_info *info = NULL;
    for (size_t index = 0; (info = sampler_setting_at(index)) != NULL; index++) {
        if (sampler_settings_format(settings, info->name, NULL, 0) > 0) {
            to.length += (size_t)snprintf(next_byte(&to), room_left(&to),
                                          "%s\"%s\": ", to.length == 0 ? "{" : ", ", info->name);
            to.length +=
                sampler_settings_format(settings, info->name, next_byte(&to), room_left(&to));
        }
    }
    return to.length +
           (size_t)snprintf(next_byte(&to), room_left(&to), "%s}", to.length == 0 ? "{" : "");
}

sampler_status sampler_settings_to_json(const sampler_settings *settings, char *buffer,
                                        size_t capacity, size_t *length, sampler_error *error) {
    SMP_REQUIRE(settings, error);
    SMP_REQUIRE(length, error);
    const sampler_setting_info *info = NULL;
    for (size_t index = 0; (info = sampler_setting_at(index)) != NULL; index++) {
        if (info->type == SAMPLER_SETTING_LIST || info->type == SAMPLER_SETTING_STRING ||
            info->type == SAMPLER_SETTING_OBJECT) {
            SMP_TRY(check_strings(settings, info->name, error));
        }
    }
    *length = write_object(settings, (output){NULL, 0, 0});
    if (buffer == NULL) {
        return SAMPLER_OK;
    }
    if (capacity <= *length) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "the JSON needs %zu bytes with its NUL, and the buffer has %zu",
                        *length + 1, capacity);
    }
    (void)write_object(settings, (output){buffer, capacity, 0});
    return SAMPLER_OK;
}
