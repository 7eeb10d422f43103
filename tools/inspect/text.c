#include "text.h"

#include "complaint.h"

#include <stdlib.h>
#include <string.h>

/* Returns the length of the UTF-8 character that starts here, or 0 if none does. */
static size_t decode(const char *bytes, size_t left, uint32_t *code) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t first = (uint8_t)bytes[0];
    const size_t length = first < 0x80   ? 1
                          : first < 0xC0 ? 0
                          : first < 0xE0 ? 2
                          : first < 0xF0 ? 3
                                         : 4;
    if (length == 0 || length > left || first >= 0xF8) {
        return 0;
    }
    *code = length == 1 ? first : first & (0x7FU >> length);
    for (size_t at = 1; at < length; at++) {
        if (((uint8_t)bytes[at] & 0xC0) != 0x80) {
            return 0;
        }
        *code = *code << 6 | ((uint8_t)bytes[at] & 0x3FU);
    }
    const bool is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < smallest[length] || *code > 0x10FFFF || is_surrogate ? 0 : length;
}

json_t *text_to_json(const char *bytes, size_t length) {
    static const char replacement[] = {'\xEF', '\xBF', '\xBD'};
    char *valid = allocate_or_exit(length * sizeof replacement);
    size_t written = 0;
    for (size_t at = 0; at < length;) {
        uint32_t code = 0;
        const size_t size = decode(bytes + at, length - at, &code);
        memcpy(valid + written, size > 0 ? bytes + at : replacement,
               size > 0 ? size : sizeof replacement);
        written += size > 0 ? size : sizeof replacement;
        at += size > 0 ? size : 1;
    }
    json_t *text = json_stringn(valid, written);
    free(valid);
    return text;
}

static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || code == 0x200E || code == 0x200F ||
           (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

static void print_escaped(FILE *file, const char *bytes, size_t length, bool in_quotes) {
    for (size_t at = 0; at < length;) {
        uint32_t code = 0;
        const size_t size = decode(bytes + at, length - at, &code);
        if (size == 0) {
            (void)fprintf(file, "\\x%02X", (unsigned)(uint8_t)bytes[at]);
        } else if (code == '\n' || code == '\t') {
            (void)fputs(code == '\n' ? "\\n" : "\\t", file);
        } else if (is_control(code)) {
            (void)fprintf(file, "\\u%04X", (unsigned)code);
        } else {
            (void)fprintf(file, "%s%.*s", in_quotes && (code == '"' || code == '\\') ? "\\" : "",
                          (int)size, bytes + at);
        }
        at += size > 0 ? size : 1;
    }
}

void print_text(FILE *file, const char *bytes, size_t length) {
    print_escaped(file, bytes, length, false);
}

void print_quoted(FILE *file, const char *bytes, size_t length) {
    (void)fputc('"', file);
    print_escaped(file, bytes, length, true);
    (void)fputc('"', file);
}
