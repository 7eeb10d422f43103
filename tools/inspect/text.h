/* Bytes that may be anything, made safe to show. */
#ifndef INSPECT_TEXT_H
#define INSPECT_TEXT_H

#include <jansson.h>
#include <stdio.h>

/* A JSON string, with U+FFFD for each byte that is not part of a UTF-8 character. */
json_t *text_to_json(const char *bytes, size_t length);

/* Escapes what would act on a terminal, reorder the line, or is not UTF-8. */
void print_text(FILE *file, const char *bytes, size_t length);

/* The same between quotes, which also escapes quotes and backslashes. */
void print_quoted(FILE *file, const char *bytes, size_t length);

#endif
