#include "input.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Leaves room for at least one more byte, and for no more than `most` in all. */
static void make_room(byte_buffer *buffer, size_t most) {
    if (buffer->length < buffer->capacity) {
        return;
    }
    const size_t grown = buffer->capacity < BUFSIZ ? BUFSIZ : 2 * buffer->capacity;
    buffer->capacity = grown < most ? grown : most;
    char *larger = allocate_or_exit(buffer->capacity);
    if (buffer->length > 0) {
        memcpy(larger, buffer->data, buffer->length);
    }
    free(buffer->data);
    buffer->data = larger;
}

void append_bytes(byte_buffer *buffer, const char *bytes, size_t length) {
    for (size_t at = 0; at < length; at++) {
        make_room(buffer, SIZE_MAX);
        buffer->data[buffer->length++] = bytes[at];
    }
}

/* Negative for a pipe. A device that may never end tells 0, and so is not read far. */
static long size_told(FILE *file) {
    const long size = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    rewind(file);
    return size;
}

bool read_file(const char *path, size_t limit, byte_buffer *buffer, sampler_error *error) {
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return COMPLAIN(error, "cannot open %.300s: %s", path, strerror(errno));
    }
    const long size = size_told(file);
    const bool known_too_long = size >= 0 && (unsigned long)size > limit;
    const size_t wanted = size < 0 || known_too_long ? limit + 1 : (size_t)size;
    do {
        make_room(buffer, wanted + 1);
        buffer->length +=
            fread(buffer->data + buffer->length, 1, buffer->capacity - buffer->length, file);
    } while (!known_too_long && buffer->length < wanted && !feof(file) && !ferror(file));
    const int cause = ferror(file) ? errno : 0;
    (void)fclose(file);
    if (cause != 0) {
        return COMPLAIN(error, "cannot read %.300s: %s", path, strerror(cause));
    }
    if (known_too_long || buffer->length > limit) {
        return COMPLAIN(error, "%.300s is longer than the limit of %zu bytes", path, limit);
    }
    return true;
}

static void add_byte(byte_buffer *text, size_t limit, int byte) {
    if (text->length <= limit) {
        make_room(text, limit + 1);
        text->data[text->length++] = (char)byte;
    }
}

static bool add_line(FILE *file, size_t limit, byte_buffer *line) {
    const size_t before = line->length;
    int byte = 0;
    while ((byte = getc(file)) != EOF && byte != '\n' && byte != '\r') {
        add_byte(line, limit, byte);
    }
    if (byte == '\r' && (byte = getc(file)) != '\n') {
        (void)ungetc(byte, file);
    }
    return byte != EOF || line->length > before;
}

/* How far a JSON text has got. */
typedef struct json_scan {
    size_t at;
    long depth;
    bool in_string;
    char last; /* that is not space */
} json_scan;

static void scan_json(json_scan *scan, const byte_buffer *text) {
    for (; scan->at < text->length; scan->at++) {
        const char byte = text->data[scan->at];
        if (scan->in_string) {
            scan->at += byte == '\\';
        } else {
            scan->depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
        }
        scan->in_string ^= byte == '"';
        scan->last = (char)((unsigned char)byte > ' ' ? byte : scan->last);
    }
}

static bool next_byte_is_among(FILE *file, const char *set) {
    const int byte = ungetc(getc(file), file);
    return byte > 0 && strchr(set, byte) != NULL;
}

size_t read_request(FILE *file, size_t limit, byte_buffer *text) {
    text->length = 0;
    make_room(text, limit + 1);
    if (!add_line(file, limit, text)) {
        return 0;
    }
    json_scan scan = {0};
    scan_json(&scan, text);
    size_t lines = 1;
    /* A line that was cut short must not swallow the next request, which starts with a brace. */
    const bool goes_on = scan.last != '\0' && strchr("{[,:", scan.last) != NULL;
    while (goes_on && scan.depth > 0 && !scan.in_string &&
           next_byte_is_among(file, " \t\r\n\"}]")) {
        add_byte(text, limit, '\n');
        lines += add_line(file, limit, text);
        scan_json(&scan, text);
    }
    return lines;
}
