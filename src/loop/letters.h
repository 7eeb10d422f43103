/* Tells letters by their first UTF-8 bytes, with no table: close enough to know words from layout
 * in any script. */
#ifndef SMP_LOOP_LETTERS_H
#define SMP_LOOP_LETTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Scripts that put letters together into words, from Latin to the Indic ones, and Hangul. */
static inline bool smp_leads_alphabet(uint8_t byte) {
    return (unsigned)((byte | 0x20) - 'a') < 26 || (byte >= 0xC3 && byte <= 0xE1) ||
           (byte >= 0xEA && byte <= 0xED);
}

/* Chinese and Japanese, with their punctuation. */
static inline bool smp_leads_ideograph(uint8_t byte) {
    return byte >= 0xE3 && byte <= 0xE9;
}

/* `length` is 1 or more. */
static inline bool smp_begins_letter(const uint8_t *bytes, size_t length) {
    const unsigned pair = length > 1 ? (unsigned)bytes[0] << 8 | bytes[1] : 0;
    const bool is_sign = pair == 0xC397 || pair == 0xC3B7 || pair == 0xE380; /* times, over, CJK */
    return !is_sign && (smp_leads_alphabet(bytes[0]) || smp_leads_ideograph(bytes[0]));
}

#endif
