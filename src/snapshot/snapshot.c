/* A snapshot's frame: what it is, which vocabulary it is for, and whether it is whole. */
#include "base/error.h"
#include "snapshot/parts.h"
#include "stages/custom.h"

#define SNAPSHOT_MAGIC UINT64_C(0x50414E534C504D53) /* "SMPLSNAP" */

enum { SNAPSHOT_VERSION = 3, SNAPSHOT_HEAD_SIZE = 28, SNAPSHOT_CHECKSUM_SIZE = 4 };

static void put_snapshot(smp_byte_writer *writer, const sampler_state *sampler, uint64_t size) {
    const sampler_chain *chain = smp_chain_of(sampler);
    smp_put(writer, SNAPSHOT_MAGIC, 8);
    smp_put(writer, SNAPSHOT_VERSION, 4);
    smp_put(writer, size, 4);
    smp_put(writer, chain->vocab->size, 4);
    smp_put(writer, chain->vocab->fingerprint, 8);
    smp_put_chain(writer, chain);
    smp_put_sampler(writer, sampler);
    smp_put(writer, writer->bytes != NULL ? smp_crc32(writer->bytes, (size_t)writer->size) : 0,
            SNAPSHOT_CHECKSUM_SIZE);
}

static sampler_status check_snapshot_size(uint64_t size, sampler_error *error) {
    return size <= SAMPLER_MAX_SNAPSHOT_BYTES
               ? SAMPLER_OK
               : SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "the snapshot is past the limit of %d bytes",
                          SAMPLER_MAX_SNAPSHOT_BYTES);
}

sampler_status sampler_snapshot(const sampler_state *sampler, void *buffer, size_t capacity,
                                size_t *size, sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    SMP_REQUIRE(size, error);
    const sampler_chain *chain = smp_chain_of(sampler);
    for (size_t at = 0; at < chain->stage_count; at++) {
        if (smp_custom_def(&chain->stages[at]) != NULL) {
            return SMP_FAIL(error, SAMPLER_ERROR_SNAPSHOT,
                            "a snapshot cannot hold the custom stage \"%.200s\"",
                            smp_stage_name(&chain->stages[at]));
        }
    }
    smp_byte_writer measure = {NULL, 0};
    put_snapshot(&measure, sampler, 0);
    SMP_TRY(check_snapshot_size(measure.size, error));
    *size = (size_t)measure.size;
    if (buffer == NULL) {
        return SAMPLER_OK;
    }
    if (capacity < *size) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "the snapshot needs %zu bytes, and the buffer's capacity is %zu", *size,
                        capacity);
    }
    smp_byte_writer writer = {buffer, 0};
    put_snapshot(&writer, sampler, measure.size);
    return SAMPLER_OK;
}

/* Leaves the reader on the body. */
static sampler_status open_snapshot(smp_reader *reader, const sampler_vocab *vocab, size_t *format,
                                    sampler_error *error) {
    const uint8_t *start = reader->bytes;
    const size_t size = reader->left;
    if (size >= 8 && smp_take(reader, 8) != SNAPSHOT_MAGIC) {
        return SMP_FAIL(error, SAMPLER_ERROR_SNAPSHOT,
                        "this is not a snapshot: it does not start with SMPLSNAP");
    }
    if (size < SNAPSHOT_HEAD_SIZE + SNAPSHOT_CHECKSUM_SIZE) {
        return SMP_FAIL(error, SAMPLER_ERROR_SNAPSHOT,
                        "the snapshot is truncated: it has only %zu bytes", size);
    }
    const size_t version = *format = (size_t)smp_take(reader, 4);
    if (version < 1 || version > SNAPSHOT_VERSION) {
        return SMP_FAIL(
            error, SAMPLER_ERROR_SNAPSHOT,
            "the snapshot has format version %zu, so it is %s; this release reads versions 1 to %d",
            version, version > SNAPSHOT_VERSION ? "newer or damaged" : "damaged", SNAPSHOT_VERSION);
    }
    const size_t stated = (size_t)smp_take(reader, 4);
    if (stated != size) {
        return SMP_FAIL(error, SAMPLER_ERROR_SNAPSHOT,
                        "the snapshot %s: it has %zu bytes, and says %zu",
                        size < stated ? "is truncated" : "has bytes after its end", size, stated);
    }
    smp_reader checksum = {start + size - SNAPSHOT_CHECKSUM_SIZE, SNAPSHOT_CHECKSUM_SIZE, NULL};
    if (smp_take(&checksum, SNAPSHOT_CHECKSUM_SIZE) !=
        smp_crc32(start, size - SNAPSHOT_CHECKSUM_SIZE)) {
        return SMP_FAIL(error, SAMPLER_ERROR_SNAPSHOT,
                        "the snapshot has been altered: its checksum is wrong");
    }
    reader->left -= SNAPSHOT_CHECKSUM_SIZE;
    const size_t vocab_size = (size_t)smp_take(reader, 4);
    if (vocab_size != vocab->size) {
        return SMP_FAIL(error, SAMPLER_ERROR_SNAPSHOT,
                        "the snapshot is for another vocabulary, of %zu tokens and not %zu",
                        vocab_size, vocab->size);
    }
    if (smp_take(reader, 8) != vocab->fingerprint) {
        return SMP_FAIL(error, SAMPLER_ERROR_SNAPSHOT,
                        "the snapshot is for another vocabulary, with other pieces or end tokens");
    }
    return SAMPLER_OK;
}

static sampler_status take_body(smp_reader *reader, size_t version, const sampler_vocab *vocab,
                                sampler_chain **chain, sampler_state **sampler,
                                sampler_error *error) {
    SMP_TRY(smp_take_chain(reader, vocab, chain, error));
    SMP_TRY(smp_take_sampler(reader, version, *chain, sampler, error));
    smp_expect(reader, reader->left == 0, "it goes on after its last field");
    return smp_reader_status(reader, error);
}

sampler_status sampler_restore(const sampler_vocab *vocab, const void *snapshot, size_t size,
                               sampler_chain **chain, sampler_state **sampler,
                               sampler_error *error) {
    if (chain != NULL) {
        *chain = NULL;
    }
    SMP_REQUIRE(sampler, error);
    *sampler = NULL;
    SMP_REQUIRE(chain, error);
    SMP_REQUIRE(vocab, error);
    SMP_REQUIRE(snapshot, error);
    SMP_TRY(check_snapshot_size(size, error));
    smp_reader reader = {snapshot, size, NULL};
    size_t version = 0;
    SMP_TRY(open_snapshot(&reader, vocab, &version, error));

    sampler_error cause;
    const sampler_status status = take_body(&reader, version, vocab, chain, sampler, &cause);
    if (status == SAMPLER_OK) {
        return SAMPLER_OK;
    }
    sampler_destroy(*sampler);
    sampler_chain_destroy(*chain);
    *sampler = NULL;
    *chain = NULL;
    if (status == SAMPLER_ERROR_MEMORY || status == SAMPLER_ERROR_SNAPSHOT) {
        return SMP_FAIL(error, status, "%s", cause.message);
    }
    return SMP_FAIL(error, SAMPLER_ERROR_SNAPSHOT, "the snapshot is newer or malformed: %.430s",
                    cause.message);
}
