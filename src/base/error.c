#include "base/error.h"

#include "base/utf8.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { ESCAPE_LENGTH = 4 };

static bool is_control(const uint8_t *character, size_t length) {
    if (length == 1) {
        return character[0] < 0x20 || character[0] == 0x7F;
    }
    return character[0] == 0xC2 && character[1] < 0xA0;
}

static void copy_printable(char *to, size_t capacity, const char *from) {
    const uint8_t *bytes = (const uint8_t *)from;
    size_t left = strlen(from);
    size_t written = 0;
    while (left > 0 && written + ESCAPE_LENGTH < capacity) {
        size_t length = smp_utf8_character_length(bytes, left);
        if (length == 0 || length > left || is_control(bytes, length)) {
            (void)snprintf(to + written, ESCAPE_LENGTH + 1, "\\x%02X", (unsigned)bytes[0]);
            written += ESCAPE_LENGTH;
            length = 1;
        } else {
            memcpy(to + written, bytes, length);
            written += length;
        }
        bytes += length;
        left -= length;
    }
    to[written] = '\0';
}

void smp_set_error(sampler_error *error, sampler_status status, const char *format, ...) {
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
    copy_printable(error->message, sizeof error->message, raw);
}

void smp_set_null_error(const char *name, sampler_error *error) {
    smp_set_error(error, SAMPLER_ERROR_ARGUMENT, "%s is null", name);
}
