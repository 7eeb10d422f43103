/* Makes valid UTF-8 of any bytes, one byte at a time. What is no character becomes U+FFFD, once for
 * each longest beginning of one, as Unicode recommends and as Python's errors="replace" does. */
#ifndef SMP_DECODER_H
#define SMP_DECODER_H

#include "base/utf8.h"

/* The most that one byte can yield: U+FFFD for a character that it breaks, and again for itself. */
enum { SMP_DECODED_MAX = 6 };

/* The first bytes of a character that is not complete yet. Start with all zero. */
typedef struct smp_decoder {
    uint8_t bytes[SMP_UTF8_MAX_LENGTH];
    size_t length;
} smp_decoder;

/* Writes the characters that `byte` completes, and returns their length. */
SMP_INTERNAL size_t smp_decode_byte(smp_decoder *decoder, uint8_t byte,
                                    uint8_t text[SMP_DECODED_MAX]);

/* Writes U+FFFD if a character is incomplete, and returns the length written. */
SMP_INTERNAL size_t smp_decode_end(smp_decoder *decoder, uint8_t *text);

#endif
