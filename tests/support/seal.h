/* Repairs an edited snapshot's frame, so that the reader goes on to its contents. */
#ifndef TESTS_SUPPORT_SEAL_H
#define TESTS_SUPPORT_SEAL_H

#include <stddef.h>
#include <stdint.h>

enum { SEAL_VERSION_AT = 8, SEAL_SIZE_AT = 12, SEAL_BODY_AT = 28, SEAL_SMALLEST = 32 };

static inline void put_little_endian(uint8_t *bytes, uint32_t value) {
    for (size_t i = 0; i < 4; i++) {
        bytes[i] = (uint8_t)(value >> 8 * i);
    }
}

/* Writes the size, and zlib's CRC-32 of all that comes before the last four bytes. */
static inline void seal_snapshot(uint8_t *bytes, size_t size) {
    put_little_endian(bytes + SEAL_SIZE_AT, (uint32_t)size);
    uint32_t crc = 0xFFFFFFFFU;
    for (size_t bit = 0; bit < 8 * (size - 4); bit++) {
        const uint32_t carry = (crc ^ (uint32_t)bytes[bit / 8] >> bit % 8) & 1;
        crc = crc >> 1 ^ carry * 0xEDB88320U;
    }
    put_little_endian(bytes + size - 4, ~crc);
}

#endif
