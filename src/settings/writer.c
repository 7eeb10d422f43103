#include "settings/writer.h"

#include "base/bits.h"
#include "base/utf8.h"
#include "settings/decimal.h"

#include <stdio.h>
#include <string.h>

smp_writer smp_writer_start(char *buffer, size_t capacity) {
    smp_writer writer = {buffer, buffer == NULL ? 0 : capacity, 0};
    smp_write(&writer, "");
    return writer;
}

void smp_write(smp_writer *writer, const char *text) {
    const size_t length = strlen(text);
    if (writer->length < writer->capacity) {
        const size_t fitting = smp_min_size(length, writer->capacity - writer->length - 1);
        memcpy(writer->buffer + writer->length, text, fitting);
        writer->buffer[writer->length + fitting] = '\0';
    }
    writer->length += length;
}

void smp_write_integer(smp_writer *writer, int64_t value) {
    const smp_number number = smp_number_of_integer(value);
    smp_write(writer, smp_integer_text(number.negative, number.magnitude).text);
}

/* Returns how many bytes it took. */
static size_t write_character(smp_writer *writer, const uint8_t *bytes, size_t left) {
    static const char escaped[] = "\"\\\n\r\t";
    const char *escape = memchr(escaped, bytes[0], sizeof escaped - 1);
    size_t length = smp_utf8_character_length(bytes, left);
    char text[8] = "";
    if (length == 0 || length > left) {
        length = 1;
        (void)snprintf(text, sizeof text, "\\x%02X", (unsigned)bytes[0]);
    } else if (escape != NULL) {
        text[0] = '\\';
        text[1] = "\"\\nrt"[escape - escaped];
    } else if (bytes[0] < 0x20 || bytes[0] == 0x7F || (bytes[0] == 0xC2 && bytes[1] < 0xA0)) {
        (void)snprintf(text, sizeof text, "\\u%04X", (unsigned)bytes[length - 1]);
    } else {
        memcpy(text, bytes, length);
    }
    smp_write(writer, text);
    return length;
}

void smp_write_quoted(smp_writer *writer, const uint8_t *bytes, size_t length) {
    smp_write(writer, "\"");
    for (size_t at = 0; at < length;) {
        at += write_character(writer, bytes + at, length - at);
    }
    smp_write(writer, "\"");
}
