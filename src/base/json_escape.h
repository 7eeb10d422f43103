/* The backslash escapes of JSON's strings, which presets and tokenizer.json both hold. */
#ifndef SMP_JSON_ESCAPE_H
#define SMP_JSON_ESCAPE_H

#include "base/utf8.h"

typedef struct smp_json_escape {
    size_t length;                      /* of its text after the backslash */
    size_t byte_count;                  /* both are 0 if it is malformed */
    uint8_t bytes[SMP_UTF8_MAX_LENGTH]; /* the character that it stands for */
} smp_json_escape;

/* `text` follows a backslash. It is read as far as `left` bytes or a NUL, whichever is first. */
SMP_INTERNAL smp_json_escape smp_read_json_escape(const char *text, size_t left);

#endif
