#include "base/json_escape.h"

#include <stdbool.h>
#include <string.h>

/* The number that "uXXXX" spells, or -1 if that is not there. */
static int32_t escaped_utf16_unit(const char *text, size_t left) {
    static const char DIGITS[] = "0123456789abcdef0123456789ABCDEF";
    if (left < 5 || *text != 'u') {
        return -1;
    }
    int32_t unit = 0;
    for (size_t at = 1; at < 5; at++) {
        const char *digit = memchr(DIGITS, text[at], sizeof DIGITS - 1);
        if (digit == NULL) {
            return -1;
        }
        unit = unit * 16 + (int32_t)(digit - DIGITS) % 16;
    }
    return unit;
}

static smp_json_escape escape_of_code(size_t length, uint32_t code) {
    const size_t count = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    smp_json_escape escape = {length, count, {0}};
    for (size_t at = count - 1; at > 0; at--, code >>= 6) {
        escape.bytes[at] = (uint8_t)(0x80 | (code & 0x3F));
    }
    escape.bytes[0] = (uint8_t)(count == 1 ? code : code | 0xF00U >> count);
    return escape;
}

smp_json_escape smp_read_json_escape(const char *text, size_t left) {
    static const char LETTERS[] = "\"\\/bfnrt";
    const smp_json_escape malformed = {0};
    const char *letter = left > 0 ? memchr(LETTERS, *text, sizeof LETTERS - 1) : NULL;
    if (letter != NULL) {
        return escape_of_code(1, (uint8_t) "\"\\/\b\f\n\r\t"[letter - LETTERS]);
    }
    const int32_t unit = escaped_utf16_unit(text, left);
    if (unit < 0xD800 || unit > 0xDFFF) {
        return unit < 0 ? malformed : escape_of_code(5, (uint32_t)unit);
    }
    /* Half of a surrogate pair is no character. */
    const bool has_second = unit < 0xDC00 && left > 5 && text[5] == '\\';
    const int32_t low = has_second ? escaped_utf16_unit(text + 6, left - 6) - 0xDC00 : -1;
    return low < 0 || low > 0x3FF
               ? malformed
               : escape_of_code(11, (uint32_t)(0x10000 + (unit - 0xD800) * 0x400 + low));
}
