/* Where UTF-8 characters end. */
#ifndef SMP_UTF8_H
#define SMP_UTF8_H

#include "base/linkage.h"

#include <stddef.h>
#include <stdint.h>

enum { SMP_UTF8_MAX_LENGTH = 4 };

/* The length of the character that `bytes` start, which exceeds `count` if it is only partly
 * there, or 0 if no valid character starts so. `count` is at least 1. */
SMP_INTERNAL size_t smp_utf8_character_length(const uint8_t *bytes, size_t count);

/* How many of the last bytes are the beginning of a character that could still be completed. */
SMP_INTERNAL size_t smp_utf8_partial_length(const uint8_t *bytes, size_t count);

#endif
