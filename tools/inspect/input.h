/* Files and lines, read within limits. */
#ifndef INSPECT_INPUT_H
#define INSPECT_INPUT_H

#include "complaint.h"

#include <stdio.h>

/* Starts zeroed; free `data` when done, also after a failure. */
typedef struct byte_buffer {
    char *data;
    size_t length;
    size_t capacity;
} byte_buffer;

void append_bytes(byte_buffer *buffer, const char *bytes, size_t length);

bool read_file(const char *path, size_t limit, byte_buffer *buffer, sampler_error *error);

/* Reads a line, up to LF, CRLF or CR, and the rest of a pretty-printed request that it begins.
 * Returns the number of lines, which is 0 at the end of input. Of a text past the limit it keeps
 * one byte more than the limit. */
size_t read_request(FILE *file, size_t limit, byte_buffer *text);

#endif
