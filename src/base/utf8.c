#include "base/utf8.h"

size_t smp_utf8_character_length(const uint8_t *bytes, size_t count) {
    const uint8_t lead = bytes[0];
    if (lead < 0x80) {
        return 1;
    }
    if (lead < 0xC2 || lead > 0xF4) {
        return 0;
    }
    const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;

    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    uint8_t low = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    uint8_t high = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    for (size_t at = 1; at < length && at < count; at++) {
        if (bytes[at] < low || bytes[at] > high) {
            return 0;
        }
        low = 0x80;
        high = 0xBF;
    }
    return length;
}

size_t smp_utf8_partial_length(const uint8_t *bytes, size_t count) {
    for (size_t tail = 1; tail < SMP_UTF8_MAX_LENGTH && tail <= count; tail++) {
        if (smp_utf8_character_length(bytes + count - tail, tail) > tail) {
            return tail;
        }
    }
    return 0;
}
