#include "spans/named_tokens.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/sort.h"

#include <string.h>

typedef struct smp_named_token {
    const uint8_t *bytes;
    unsigned length : 31;
    unsigned is_special : 1;
    sampler_token id;
} named_token;

/* Every token in chat_formats.c has one of these at each end: a bracket, or a byte of U+FF5C. A
 * test holds the table to that. */
static bool looks_like_a_marker(smp_piece piece) {
    const uint8_t first = piece.bytes[0];
    const uint8_t last = piece.bytes[piece.length - 1];
    return (first == '<' || first == '[' || first == ']' || first == 0xEF) &&
           (last == '>' || last == ']' || last == 0x9C);
}

static int compare_spelling(const named_token *token, smp_piece text) {
    const int order = memcmp(token->bytes, text.bytes, smp_min_size(token->length, text.length));
    return order != 0 ? order : (token->length > text.length) - (token->length < text.length);
}

static bool named_token_is_less(const void *a, const void *b) {
    const named_token *first = a;
    const named_token *second = b;
    const int order = compare_spelling(first, (smp_piece){second->bytes, second->length});
    /* Of tokens that are spelt alike, the last is the one that is found. */
    return order != 0                                ? order < 0
           : first->is_special != second->is_special ? second->is_special
                                                     : first->id < second->id;
}

bool smp_named_tokens_collect(smp_named_tokens *named, const sampler_vocab *vocab) {
    size_t capacity = 0;
    for (sampler_token id = 0; (size_t)id < vocab->piece_count; id++) {
        const smp_piece piece = smp_vocab_spelling(vocab, id);
        const bool is_special = smp_vocab_is_special(vocab, id);
        if (piece.length > 0 && (is_special || looks_like_a_marker(piece))) {
            if (!smp_grow(&vocab->allocator, &named->sorted, &capacity, named->count,
                          named->count + 1, sizeof *named->sorted)) {
                return false;
            }
            named->sorted[named->count++] =
                (named_token){piece.bytes, piece.length & INT32_MAX, is_special, id};
        }
    }
    smp_sort(named->sorted, named->count, sizeof *named->sorted, named_token_is_less);
    return true;
}

/* How many tokens sort before `text`, or are spelt like it. */
static size_t named_tokens_up_to(const smp_named_tokens *named, smp_piece text) {
    size_t low = 0;
    for (size_t high = named->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (compare_spelling(&named->sorted[middle], text) <= 0) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

sampler_token smp_named_token_spelt(const smp_named_tokens *named, smp_piece name) {
    const uint8_t *star = memchr(name.bytes, '*', name.length);
    name.length = star != NULL ? (size_t)(star - name.bytes) : name.length;
    const size_t at = named_tokens_up_to(named, name) - (star == NULL);
    if (at >= named->count) {
        return -1;
    }
    const named_token *token = &named->sorted[at];
    const bool fits = star != NULL ? token->length > name.length : token->length == name.length;
    return fits && memcmp(token->bytes, name.bytes, name.length) == 0 ? token->id : -1;
}

sampler_token smp_named_token_at(const smp_named_tokens *named, smp_piece text) {
    const size_t count = named_tokens_up_to(named, text);
    if (count == 0) {
        return -1;
    }
    const named_token *token = &named->sorted[count - 1];
    text.length = smp_min_size(text.length, token->length);
    return compare_spelling(token, text) == 0 ? token->id : -1;
}
