/* The output's text: its tokens' bytes, made valid UTF-8, less any hidden tokens.
 *
 * The bytes stay in the vocabulary, and only each token's end is stored. So the text needs no
 * memory that a step could outgrow, and a rewind needs no call.
 *
 *     token     "a"   E2   82 AC   E2    <special>   "b"
 *     text       a    [ euro  ]    [ U+FFFD          ] b
 *     ends    0   1    2       4    5            5      8
 *
 * An incomplete character counts as its own bytes. If a later token breaks it, that token adds what
 * U+FFFD needs beyond them, so earlier ends never move. An offset may thus lie inside a character.
 */
#ifndef SMP_TEXT_H
#define SMP_TEXT_H

#include "vocab/vocab.h"

typedef struct smp_text {
    const sampler_vocab *vocab;
    uint64_t *ends; /* ends[n] is the length after n tokens; null if the vocabulary has no bytes */
    size_t capacity;
} smp_text;

/* Some of one token's spelling. */
typedef struct smp_byte_range {
    size_t from;
    size_t to;
} smp_byte_range;

/* Makes room for `capacity` tokens, keeping the first `length`. If it fails, nothing changes. */
SMP_INTERNAL bool smp_text_reserve(smp_text *text, size_t length, size_t capacity);

/* Each takes in the tokens from `from` up to `to`: as text, or leaving them out of it. */
SMP_INTERNAL void smp_text_show(smp_text *text, const sampler_token *output, size_t from,
                                size_t to);
SMP_INTERNAL void smp_text_hide(smp_text *text, size_t from, size_t to);

/* The bytes in the first `length` tokens. */
static inline uint64_t smp_text_end(const smp_text *text, size_t length) {
    return text->ends != NULL ? text->ends[length] : 0;
}

/* The offset in the text of the point that lies `spelled` bytes of spelling before the end of the
 * first `length` tokens. Special and hidden tokens have a spelling but no text. */
SMP_INTERNAL uint64_t smp_text_offset_before(const smp_text *text, const sampler_token *output,
                                             size_t length, size_t spelled);

/* That offset, moved back to the end of a complete character. */
SMP_INTERNAL uint64_t smp_text_complete_before(const smp_text *text, const sampler_token *output,
                                               size_t length, size_t spelled);

/* The first offset from `offset` on that lies between characters, if the text ends after `length`
 * tokens. */
SMP_INTERNAL uint64_t smp_text_round_up(const smp_text *text, const sampler_token *output,
                                        size_t length, uint64_t offset);

/* How many of the first `length` tokens end at or before `offset`. */
SMP_INTERNAL size_t smp_text_tokens_within(const smp_text *text, size_t length, uint64_t offset);

/* Copies at most `count` bytes from `offset` on, of the text that ends after `length` tokens, and
 * returns how many. */
SMP_INTERNAL size_t smp_text_copy(const smp_text *text, const sampler_token *output, size_t length,
                                  uint64_t offset, size_t count, uint8_t *to);

#endif
