#include "snapshot/bytes.h"

#include "base/error.h"
#include "base/memory.h"

void smp_put(smp_byte_writer *writer, uint64_t value, size_t width) {
    for (size_t at = 0; writer->bytes != NULL && at < width; at++) {
        writer->bytes[writer->size + at] = (uint8_t)(value >> 8 * at);
    }
    writer->size += width;
}

void smp_put_string(smp_byte_writer *writer, const void *bytes, size_t length) {
    smp_put(writer, length, 4);
    for (size_t at = 0; at < length; at++) {
        smp_put(writer, ((const uint8_t *)bytes)[at], 1);
    }
}

void smp_put_ids(smp_byte_writer *writer, const sampler_token *ids, size_t count) {
    smp_put(writer, count, 4);
    for (size_t at = 0; at < count; at++) {
        smp_put(writer, (uint32_t)ids[at], 4);
    }
}

bool smp_expect(smp_reader *reader, bool holds, const char *fault) {
    if (!holds && reader->fault == NULL) {
        reader->fault = fault;
        reader->left = 0;
    }
    return reader->fault == NULL;
}

sampler_status smp_reader_status(const smp_reader *reader, sampler_error *error) {
    return reader->fault == NULL ? SAMPLER_OK
                                 : SMP_FAIL(error, SAMPLER_ERROR_SNAPSHOT,
                                            "the snapshot is malformed: %s", reader->fault);
}

uint64_t smp_take(smp_reader *reader, size_t width) {
    uint64_t value = 0;
    if (smp_expect(reader, width <= reader->left, "it ends inside a field")) {
        for (size_t at = 0; at < width; at++) {
            value |= (uint64_t)*reader->bytes++ << 8 * at;
        }
        reader->left -= width;
    }
    return value;
}

size_t smp_take_count(smp_reader *reader, size_t width) {
    const size_t count = (size_t)smp_take(reader, 4);
    return smp_expect(reader, count <= reader->left / width, "a count runs past its end") ? count
                                                                                          : 0;
}

const char *smp_take_string(smp_reader *reader, size_t *length) {
    *length = smp_take_count(reader, 1);
    const char *string = (const char *)reader->bytes;
    reader->bytes += *length;
    reader->left -= *length;
    return string;
}

sampler_token *smp_take_ids(smp_reader *reader, const sampler_allocator *allocator, size_t most,
                            size_t *count) {
    *count = smp_take_count(reader, 4);
    if (!smp_expect(reader, *count <= most, "it has more ids than the limit")) {
        *count = 0;
    }
    sampler_token *ids = smp_allocate(allocator, *count, sizeof *ids);
    for (size_t at = 0; ids != NULL && at < *count; at++) {
        ids[at] = (sampler_token)smp_take(reader, 4);
    }
    return ids;
}

uint32_t smp_crc32(const uint8_t *bytes, size_t size) {
    uint32_t table[256];
    for (uint32_t byte = 0; byte < 256; byte++) {
        table[byte] = byte;
        for (unsigned bit = 0; bit < 8; bit++) {
            table[byte] = table[byte] >> 1 ^ (table[byte] & 1 ? 0xEDB88320U : 0);
        }
    }
    uint32_t crc = UINT32_MAX;
    for (size_t at = 0; at < size; at++) {
        crc = crc >> 8 ^ table[(crc ^ bytes[at]) & 0xFF];
    }
    return ~crc;
}
