/* From a tokenizer's way of writing a token to the token's bytes. */
#ifndef SMP_PIECE_FORMAT_H
#define SMP_PIECE_FORMAT_H

#include "base/linkage.h"
#include "sampler.h"

/* Writes the piece's bytes to `to`, and returns how many. They are never more than `length`, so
 * `to` may be `piece`, or lie before it. */
SMP_INTERNAL size_t smp_decode_piece(sampler_piece_format format, const uint8_t *piece,
                                     size_t length, uint8_t *to);

/* The format whose mark for a space begins the piece, or else SAMPLER_PIECES_BYTES. */
SMP_INTERNAL sampler_piece_format smp_format_of_space(const uint8_t *piece, size_t length);

#endif
