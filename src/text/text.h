/* The output's text: where each token's bytes end, and how far a stop string has matched. The bytes
 * themselves stay in the vocabulary, so the text needs no memory that a step could outgrow. */
#ifndef SMP_TEXT_H
#define SMP_TEXT_H

#include "history/matcher.h"
#include "vocab/vocab.h"

typedef struct smp_text_mark {
    uint64_t end;
    uint32_t stop_node;
    uint32_t partial_stop; /* the bytes of text, at its end, that may begin a stop string */
} smp_text_mark;

typedef struct smp_stop_rule {
    bool ending_first_wins; /* and not the one that starts first */
    bool stays_in_text;
} smp_stop_rule;

typedef struct smp_text {
    const sampler_vocab *vocab;
    const smp_matcher *stop_strings;
    smp_text_mark *marks; /* marks[n] is the state after n tokens; null without the bytes */
    size_t capacity;
    smp_stop_rule stop_rule;
} smp_text;

#define SMP_NO_STOP_STRING UINT64_MAX

/* Makes room for `capacity` tokens, keeping the first `length`. If it fails, nothing changes. */
SMP_INTERNAL bool smp_text_reserve(smp_text *text, size_t length, size_t capacity);

/* Some of one token's spelling. */
typedef struct smp_byte_range {
    size_t from;
    size_t to;
} smp_byte_range;

/* Takes in output[length - 1]; a rewind needs no call. Stop strings are sought in the `searched`
 * part of its spelling. Returns where the text ends by those that end in this token, or
 * SMP_NO_STOP_STRING. */
SMP_INTERNAL uint64_t smp_text_push(smp_text *text, const sampler_token *output, size_t length,
                                    smp_byte_range searched);

/* Leaves the tokens from `from` up to `length`, the last that was pushed, out of the text. */
SMP_INTERNAL void smp_text_hide(smp_text *text, size_t from, size_t length);

/* The offset in the text of the point that lies `spelled` bytes of spelling before the end of the
 * first `length` tokens. Special and hidden tokens have a spelling but no text. */
SMP_INTERNAL uint64_t smp_text_offset_before(const smp_text *text, const sampler_token *output,
                                             size_t length, size_t spelled);

/* The bytes in the first `length` tokens. */
static inline uint64_t smp_text_end(const smp_text *text, size_t length) {
    return text->marks != NULL ? text->marks[length].end : 0;
}

/* The bytes in the first `length` tokens, less a partial stop string and a partial character. */
SMP_INTERNAL uint64_t smp_text_safe_end(const smp_text *text, const sampler_token *output,
                                        size_t length);

/* How many of the first `length` tokens end at or before `offset`. */
SMP_INTERNAL size_t smp_text_tokens_within(const smp_text *text, size_t length, uint64_t offset);

/* Copies `count` bytes from `offset` on, all of which lie in the first `length` tokens. */
SMP_INTERNAL void smp_text_copy(const smp_text *text, const sampler_token *output, size_t length,
                                uint64_t offset, size_t count, uint8_t *to);

#endif
