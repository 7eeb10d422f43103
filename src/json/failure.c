#include "failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void smp_json_set_error(sampler_error *error, sampler_status status, const char *format, ...) {
    if (error == NULL) {
        return;
    }
    char raw[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): va_start is just above */
    (void)vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);
    memset(error, 0, sizeof *error);
    error->status = status;
    size_t length = 0;
    for (const char *at = raw; *at != '\0' && length + sizeof "\\xNN" <= sizeof raw; at++) {
        const unsigned byte = (unsigned char)*at;
        length += (size_t)snprintf(error->message + length, sizeof "\\xNN",
                                   byte >= ' ' && byte <= '~' ? "%c" : "\\x%02X", byte);
    }
}

static int append_to_excerpt(const char *bytes, size_t count, void *excerpt) {
    char *text = ((smp_json_excerpt *)excerpt)->text;
    const size_t length = strlen(text);
    const size_t room = sizeof(smp_json_excerpt) - sizeof "..." - length;
    memcpy(text + length, bytes, count < room ? count : room);
    return count > room ? -1 : 0;
}

smp_json_excerpt smp_json_shown(const json_t *value) {
    smp_json_excerpt excerpt = {""};
    if (json_dump_callback(value, append_to_excerpt, &excerpt,
                           JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15)) != 0) {
        memcpy(excerpt.text + strlen(excerpt.text), "...", sizeof "...");
    }
    return excerpt;
}
