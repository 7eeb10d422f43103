/* Little-endian fields in a buffer, and its checksum. */
#ifndef SMP_SNAPSHOT_BYTES_H
#define SMP_SNAPSHOT_BYTES_H

#include "base/linkage.h"
#include "sampler.h"

/* With null `bytes` it only measures. */
typedef struct smp_byte_writer {
    uint8_t *bytes;
    uint64_t size;
} smp_byte_writer;

/* Reading past the end gives zeros and sets `fault`, so a run of reads needs one check. */
typedef struct smp_reader {
    const uint8_t *bytes;
    size_t left;
    const char *fault; /* the first thing that was wrong, or null */
} smp_reader;

SMP_INTERNAL void smp_put(smp_byte_writer *writer, uint64_t value, size_t width);

/* A 4-byte count, then the items. */
SMP_INTERNAL void smp_put_string(smp_byte_writer *writer, const void *bytes, size_t length);
SMP_INTERNAL void smp_put_ids(smp_byte_writer *writer, const sampler_token *ids, size_t count);

SMP_INTERNAL uint64_t smp_take(smp_reader *reader, size_t width);

/* A 4-byte count of items, each at least `width` bytes, or 0 if that many cannot follow. */
SMP_INTERNAL size_t smp_take_count(smp_reader *reader, size_t width);
SMP_INTERNAL const char *smp_take_string(smp_reader *reader, size_t *length);

/* The ids, which the caller releases, or null if there is no memory. */
SMP_INTERNAL sampler_token *smp_take_ids(smp_reader *reader, const sampler_allocator *allocator,
                                         size_t most, size_t *count);

/* Notes a fault unless `holds`, and returns whether there has been none. */
SMP_INTERNAL bool smp_expect(smp_reader *reader, bool holds, const char *fault);

/* An error if there has been a fault. */
SMP_INTERNAL sampler_status smp_reader_status(const smp_reader *reader, sampler_error *error);

/* The CRC-32 of zlib and PNG. */
SMP_INTERNAL uint32_t smp_crc32(const uint8_t *bytes, size_t size);

#endif
