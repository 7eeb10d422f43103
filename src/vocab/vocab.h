/* The vocabulary: its size, each token's bytes, and its end and special tokens. */
#ifndef SMP_VOCAB_H
#define SMP_VOCAB_H

#include "base/references.h"
#include "sampler.h"

struct sampler_vocab {
    smp_references references;
    sampler_allocator allocator;
    size_t size;
    size_t piece_count;      /* 0 if the vocabulary has no bytes */
    uint32_t *piece_offsets; /* piece_count + 1 of them, into piece_bytes */
    uint8_t *piece_bytes;
    size_t longest_piece;      /* in bytes, special tokens included */
    uint8_t *special;          /* a bit for each token; null if no token is special */
    sampler_token *end_tokens; /* ascending and distinct */
    size_t end_token_count;
    uint64_t fingerprint;  /* of all the above, so that a snapshot can tell vocabularies apart */
    unsigned cpu_features; /* asked once here, since asking traps in a virtual machine */

    /* What pieces that were given as plain bytes seem to be written in. */
    sampler_piece_format unclaimed_format;
};

/* An object that keeps a vocabulary is one of its owners, until it lets go. */
static inline const sampler_vocab *smp_vocab_share(const sampler_vocab *vocab) {
    smp_add_owner(&vocab->references);
    return vocab;
}

static inline void smp_vocab_let_go(const sampler_vocab *vocab) {
    sampler_vocab_destroy((sampler_vocab *)vocab);
}

typedef struct smp_piece {
    const uint8_t *bytes;
    size_t length;
} smp_piece;

static inline bool smp_vocab_has_bytes(const sampler_vocab *vocab) {
    return vocab->piece_count > 0;
}

/* This and the two below take -1, for no token, as one without bytes. */
static inline bool smp_vocab_is_special(const sampler_vocab *vocab, sampler_token token) {
    const size_t id = (size_t)token;
    return vocab->special != NULL && id < vocab->size && (vocab->special[id / 8] >> id % 8 & 1);
}

/* The bytes that stop strings and markers match: a special token's too. */
static inline smp_piece smp_vocab_spelling(const sampler_vocab *vocab, sampler_token token) {
    smp_piece piece = {vocab->piece_bytes, 0};
    if ((size_t)token < vocab->piece_count) {
        piece.bytes += vocab->piece_offsets[token];
        piece.length = vocab->piece_offsets[token + 1] - vocab->piece_offsets[token];
    }
    return piece;
}

/* The bytes that a token adds to the text: none if it is special. */
static inline smp_piece smp_vocab_piece(const sampler_vocab *vocab, sampler_token token) {
    smp_piece piece = smp_vocab_spelling(vocab, token);
    piece.length = smp_vocab_is_special(vocab, token) ? 0 : piece.length;
    return piece;
}

/* The message names `what` holds the id: "output token", "logit_bias id". */
SMP_INTERNAL sampler_status smp_vocab_check_ids(const sampler_vocab *vocab,
                                                const sampler_token *ids, size_t count,
                                                const char *what, sampler_error *error);

/* A prompt may hold ids past the vocabulary, such as an image's placeholder. */
SMP_INTERNAL sampler_status smp_vocab_check_prompt(const sampler_token *ids, size_t count,
                                                   sampler_error *error);

#endif
