#include "stopping/text.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/utf8.h"

#include <string.h>

bool smp_text_reserve(smp_text *text, size_t length, size_t capacity) {
    if (!smp_vocab_has_bytes(text->vocab)) {
        return true;
    }
    if (!smp_grow(&text->vocab->allocator, &text->marks, &text->capacity,
                  text->marks != NULL ? length + 1 : 0, capacity + 1, sizeof *text->marks)) {
        return false;
    }
    text->marks[0] = (smp_text_mark){0, 0};
    return true;
}

uint64_t smp_text_push(smp_text *text, const sampler_token *output, size_t length) {
    uint64_t stop = SMP_NO_STOP_STRING;
    if (text->marks == NULL) {
        return stop;
    }
    smp_text_mark mark = text->marks[length - 1];
    const smp_piece piece = smp_vocab_piece(text->vocab, output[length - 1]);
    const smp_match_node *nodes = text->stop_strings->nodes;
    for (size_t at = 0; nodes != NULL && at < piece.length; at++) {
        mark.stop_node = smp_matcher_step(text->stop_strings, mark.stop_node, piece.bytes[at]);
        const size_t matched = nodes[mark.stop_node].matched;
        if (matched > 0 && mark.end + at + 1 - matched < stop) {
            stop = mark.end + at + 1 - matched;
        }
    }
    mark.end += piece.length;
    text->marks[length] = mark;
    return stop;
}

uint64_t smp_text_safe_end(const smp_text *text, const sampler_token *output, size_t length) {
    if (text->marks == NULL) {
        return 0;
    }
    const smp_match_node *nodes = text->stop_strings->nodes;
    const smp_text_mark mark = text->marks[length];
    const uint64_t end = mark.end - (nodes != NULL ? nodes[mark.stop_node].partial : 0);
    uint8_t last[SMP_UTF8_MAX_LENGTH - 1];
    const size_t count = end < sizeof last ? (size_t)end : sizeof last;
    smp_text_copy(text, output, length, end - count, count, last);
    return end - smp_utf8_partial_length(last, count);
}

/* The token that holds the byte at `offset`, searching from the token `low` on. */
static size_t token_holding(const smp_text *text, size_t low, size_t length, uint64_t offset) {
    size_t high = text->marks[low + 1].end > offset ? low : length - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (text->marks[middle + 1].end > offset) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

void smp_text_copy(const smp_text *text, const sampler_token *output, size_t length,
                   uint64_t offset, size_t count, uint8_t *to) {
    for (size_t token = 0; count > 0; token++) {
        token = token_holding(text, token, length, offset);
        const smp_piece piece = smp_vocab_piece(text->vocab, output[token]);
        const size_t skipped = (size_t)(offset - text->marks[token].end);
        const size_t copied = smp_min_size(piece.length - skipped, count);
        memcpy(to, piece.bytes + skipped, copied);
        to += copied;
        offset += copied;
        count -= copied;
    }
}
