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

bool read_line(FILE *file, size_t limit, byte_buffer *line) {
    line->length = 0;
    make_room(line, limit + 1);
    int byte = 0;
    while ((byte = getc(file)) != EOF && byte != '\n' && byte != '\r') {
        if (line->length <= limit) {
            make_room(line, limit + 1);
            line->data[line->length++] = (char)byte;
        }
    }
    if (byte == '\r' && (byte = getc(file)) != '\n') {
        (void)ungetc(byte, file);
    }
    return byte != EOF || line->length > 0;
}
