#include "vocab/vocab.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/id_set.h"
#include "base/memory.h"
#include "base/sized_struct.h"
#include "kernels/cpu.h"
#include "vocab/piece_format.h"

#include <string.h>

sampler_status smp_vocab_check_ids(const sampler_vocab *vocab, const sampler_token *ids,
                                   size_t count, const char *what, sampler_error *error) {
    for (size_t at = 0; at < count; at++) {
        if (ids[at] < 0 || (size_t)ids[at] >= vocab->size) {
            return SMP_FAIL(error, SAMPLER_ERROR_TOKEN,
                            "%s %ld is outside the vocabulary, whose ids run from 0 to %zu", what,
                            (long)ids[at], vocab->size - 1);
        }
    }
    return SAMPLER_OK;
}

sampler_status smp_vocab_check_prompt(const sampler_token *ids, size_t count,
                                      sampler_error *error) {
    for (size_t at = 0; at < count; at++) {
        if (ids[at] < 0) {
            return SMP_FAIL(error, SAMPLER_ERROR_TOKEN, "prompt token %ld is negative",
                            (long)ids[at]);
        }
    }
    return SAMPLER_OK;
}

static sampler_status check_vocab_def(const sampler_vocab_def *def, sampler_error *error) {
    if (def->size == 0) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "the vocabulary's size is 0");
    }
    if (def->size > SAMPLER_MAX_VOCAB_SIZE) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT,
                        "the vocabulary's size is %zu, past the limit of %d", def->size,
                        SAMPLER_MAX_VOCAB_SIZE);
    }
    if (def->end_token_count > SAMPLER_MAX_SETTING_ITEMS) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "%zu end tokens are past the limit of %d",
                        def->end_token_count, SAMPLER_MAX_SETTING_ITEMS);
    }
    if (def->pieces != NULL && def->piece_count == 0) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "pieces is set, but piece_count is 0");
    }
    if (def->piece_count > 0) {
        SMP_REQUIRE(def->pieces, error);
    }
    if (def->end_token_count > 0) {
        SMP_REQUIRE(def->end_tokens, error);
    }
    if ((unsigned)def->piece_format > SAMPLER_PIECES_SENTENCEPIECE) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "piece_format %d is unknown",
                        (int)def->piece_format);
    }
    if (def->special_token_count > SAMPLER_MAX_VOCAB_SIZE) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "%zu special tokens are past the limit of %d",
                        def->special_token_count, SAMPLER_MAX_VOCAB_SIZE);
    }
    if (def->special_token_count > 0) {
        SMP_REQUIRE(def->special_tokens, error);
    }
    return SAMPLER_OK;
}

static sampler_status measure_pieces(const sampler_vocab_def *def, uint32_t *offsets,
                                     sampler_error *error) {
    offsets[0] = 0;
    for (size_t id = 0; id < def->piece_count; id++) {
        const char *piece = def->pieces[id];
        if (piece == NULL && (def->piece_lengths == NULL || def->piece_lengths[id] > 0)) {
            return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "piece %zu is null", id);
        }
        const size_t length = def->piece_lengths != NULL ? def->piece_lengths[id] : strlen(piece);
        if (length > SAMPLER_MAX_PIECE_BYTES) {
            return SMP_FAIL(error, SAMPLER_ERROR_LIMIT,
                            "piece %zu has %zu bytes, past the limit of %d", id, length,
                            SAMPLER_MAX_PIECE_BYTES);
        }
        if (offsets[id] + length > SAMPLER_MAX_VOCAB_BYTES) {
            return SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "the pieces pass the limit of %d bytes",
                            SAMPLER_MAX_VOCAB_BYTES);
        }
        offsets[id + 1] = offsets[id] + (uint32_t)length;
    }
    return SAMPLER_OK;
}

static sampler_status copy_pieces(sampler_vocab *vocab, const sampler_vocab_def *def,
                                  sampler_error *error) {
    uint32_t *offsets = smp_allocate(&vocab->allocator, def->piece_count + 1, sizeof *offsets);
    if (offsets == NULL) {
        return smp_out_of_memory(error, "the vocabulary's pieces");
    }
    vocab->piece_offsets = offsets;
    SMP_TRY(measure_pieces(def, offsets, error));
    vocab->piece_bytes = smp_allocate(&vocab->allocator, offsets[def->piece_count], 1);
    if (vocab->piece_bytes == NULL) {
        return smp_out_of_memory(error, "the vocabulary's pieces");
    }
    for (size_t id = 0; id < def->piece_count; id++) {
        if (offsets[id + 1] > offsets[id]) {
            memcpy(vocab->piece_bytes + offsets[id], def->pieces[id],
                   offsets[id + 1] - offsets[id]);
        }
    }
    vocab->piece_count = def->piece_count;
    return SAMPLER_OK;
}

static sampler_status copy_end_tokens(sampler_vocab *vocab, const sampler_vocab_def *def,
                                      sampler_error *error) {
    SMP_TRY(smp_vocab_check_ids(vocab, def->end_tokens, def->end_token_count, "end token", error));
    vocab->end_tokens = smp_duplicate(&vocab->allocator, def->end_tokens, def->end_token_count,
                                      sizeof(sampler_token));
    if (vocab->end_tokens == NULL) {
        return smp_out_of_memory(error, "the end tokens");
    }
    vocab->end_token_count = smp_id_set_normalize(vocab->end_tokens, def->end_token_count);
    return SAMPLER_OK;
}

static sampler_status mark_special_tokens(sampler_vocab *vocab, const sampler_vocab_def *def,
                                          sampler_error *error) {
    if (def->special_token_count == 0) {
        return SAMPLER_OK;
    }
    vocab->special = smp_allocate_zeroed(&vocab->allocator, vocab->size / 8 + 1, 1);
    if (vocab->special == NULL) {
        return smp_out_of_memory(error, "the special tokens");
    }
    for (size_t at = 0; at < def->special_token_count; at++) {
        const sampler_token token = def->special_tokens[at];
        if (token >= 0 && (size_t)token >= vocab->size) {
            continue;
        }
        SMP_TRY(smp_vocab_check_ids(vocab, &token, 1, "special token", error));
        vocab->special[token / 8] |= (uint8_t)(1U << token % 8);
    }
    return SAMPLER_OK;
}

/* In place, since no piece gets longer. A special token's spelling is plain text in any format. */
static void decode_pieces(sampler_vocab *vocab, sampler_piece_format format) {
    uint32_t *offsets = vocab->piece_offsets;
    uint32_t start = 0;
    for (size_t id = 0; id < vocab->piece_count; id++) {
        const uint32_t end = offsets[id + 1];
        const bool is_plain = smp_vocab_is_special(vocab, (sampler_token)id);
        offsets[id + 1] =
            offsets[id] + (uint32_t)smp_decode_piece(is_plain ? SAMPLER_PIECES_BYTES : format,
                                                     vocab->piece_bytes + start, end - start,
                                                     vocab->piece_bytes + offsets[id]);
        start = end;
    }
}

/* The way of writing a space with which most pieces begin. */
static sampler_piece_format likeliest_format(const sampler_vocab *vocab) {
    size_t votes[SAMPLER_PIECES_SENTENCEPIECE + 1] = {0};
    sampler_piece_format best = SAMPLER_PIECES_BYTES;
    for (size_t id = 0; id < vocab->piece_count; id++) {
        const smp_piece piece = smp_vocab_piece(vocab, (sampler_token)id);
        const sampler_piece_format format = smp_format_of_space(piece.bytes, piece.length);
        if (format != SAMPLER_PIECES_BYTES || (piece.length > 0 && piece.bytes[0] == ' ')) {
            votes[format]++;
            best = votes[format] > votes[best] ? format : best;
        }
    }
    return votes[best] > votes[SAMPLER_PIECES_BYTES] ? best : SAMPLER_PIECES_BYTES;
}

static uint64_t fold_in(uint64_t hash, uint64_t value) {
    return smp_mix(hash + SMP_GOLDEN_RATIO + value);
}

/* Snapshots store this, so it must never change. docs/snapshots.md defines it. */
static uint64_t fingerprint_of(const sampler_vocab *vocab) {
    uint64_t hash = fold_in(fold_in(0, vocab->size), vocab->end_token_count);
    for (size_t at = 0; at < vocab->end_token_count; at++) {
        hash = fold_in(hash, (uint64_t)vocab->end_tokens[at]);
    }
    for (size_t id = 0; id < vocab->piece_count; id++) {
        const smp_piece piece = smp_vocab_piece(vocab, (sampler_token)id);
        hash = fold_in(hash, piece.length);
        for (size_t at = 0; at < piece.length; at++) {
            hash = fold_in(hash, piece.bytes[at]);
        }
    }
    return hash;
}

sampler_status sampler_vocab_create(const sampler_vocab_def *def, sampler_vocab **vocab,
                                    sampler_error *error) {
    SMP_REQUIRE(vocab, error);
    *vocab = NULL;
    sampler_vocab_def whole;
    SMP_TRY(
        SMP_READ_STRUCT(sampler_vocab_def, allocator, def, &whole, "the vocabulary's def", error));
    whole.piece_count = smp_min_size(whole.piece_count, whole.size);
    def = &whole;
    SMP_TRY(check_vocab_def(def, error));
    sampler_allocator allocator;
    SMP_TRY(smp_allocator_adopt(def->allocator, &allocator, error));
    sampler_vocab *made = smp_allocate_zeroed(&allocator, 1, sizeof *made);
    if (made == NULL) {
        return smp_out_of_memory(error, "the vocabulary");
    }
    made->allocator = allocator;
    made->size = def->size;
    sampler_status status = copy_end_tokens(made, def, error);
    if (status == SAMPLER_OK) {
        status = copy_pieces(made, def, error);
    }
    if (status == SAMPLER_OK) {
        status = mark_special_tokens(made, def, error);
    }
    if (status != SAMPLER_OK) {
        sampler_vocab_destroy(made);
        return status;
    }
    if (def->piece_format == SAMPLER_PIECES_BYTES) {
        made->unclaimed_format = likeliest_format(made);
    } else {
        decode_pieces(made, def->piece_format);
    }
    for (size_t id = 0; id < made->piece_count; id++) {
        const size_t length = smp_vocab_spelling(made, (sampler_token)id).length;
        made->longest_piece = smp_max_size(made->longest_piece, length);
    }
    made->fingerprint = fingerprint_of(made);
    made->cpu_features = smp_cpu_features();
    *vocab = made;
    return SAMPLER_OK;
}

void sampler_vocab_destroy(sampler_vocab *vocab) {
    if (vocab == NULL || !smp_drop_owner(&vocab->references)) {
        return;
    }
    const sampler_allocator allocator = vocab->allocator;
    smp_release(&allocator, vocab->piece_offsets);
    smp_release(&allocator, vocab->piece_bytes);
    smp_release(&allocator, vocab->special);
    smp_release(&allocator, vocab->end_tokens);
    smp_release(&allocator, vocab);
}

size_t sampler_vocab_size(const sampler_vocab *vocab) {
    return vocab != NULL ? vocab->size : 0;
}

const char *sampler_vocab_piece(const sampler_vocab *vocab, sampler_token token, size_t *length) {
    const bool is_known = token >= 0 && (size_t)token < sampler_vocab_size(vocab);
    const smp_piece piece = is_known ? smp_vocab_spelling(vocab, token) : (smp_piece){NULL, 0};
    if (length != NULL) {
        *length = piece.length;
    }
    return (const char *)piece.bytes;
}
