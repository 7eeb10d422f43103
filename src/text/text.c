#include "text/text.h"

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
    text->marks[0] = (smp_text_mark){0};
    return true;
}

uint64_t smp_text_offset_before(const smp_text *text, const sampler_token *output, size_t length,
                                size_t spelled) {
    for (; spelled > 0 && length > 0; length--) {
        const size_t size = smp_vocab_spelling(text->vocab, output[length - 1]).length;
        if (size > spelled) {
            const bool has_text = text->marks[length].end > text->marks[length - 1].end;
            return text->marks[length].end - (has_text ? spelled : 0);
        }
        spelled -= size;
    }
    return smp_text_end(text, length);
}

uint64_t smp_text_push(smp_text *text, const sampler_token *output, size_t length,
                       smp_byte_range searched) {
    if (text->marks == NULL) {
        return SMP_NO_STOP_STRING;
    }
    smp_text_mark *mark = &text->marks[length];
    *mark = mark[-1];
    mark->end += smp_vocab_piece(text->vocab, output[length - 1]).length;
    const smp_match_node *nodes = text->stop_strings->nodes;
    const smp_piece spelling = smp_vocab_spelling(text->vocab, output[length - 1]);
    if (nodes == NULL || spelling.length == 0) {
        return SMP_NO_STOP_STRING;
    }
    uint32_t node = searched.from == 0 ? mark->stop_node : 0;
    const smp_stop_rule rule = text->stop_rule;
    size_t stop_from_end = 0;
    size_t after_stop = 0;
    for (size_t at = searched.from; at < smp_min_size(searched.to, spelling.length); at++) {
        node = smp_matcher_step(text->stop_strings, node, spelling.bytes[at]);
        const size_t after = spelling.length - 1 - at;
        if (nodes[node].matched > 0 &&
            (rule.ending_first_wins ? stop_from_end == 0
                                    : after + nodes[node].matched > stop_from_end)) {
            stop_from_end = after + nodes[node].matched;
            after_stop = after;
        }
    }
    mark->stop_node = searched.to >= spelling.length ? node : 0;
    const size_t held = rule.stays_in_text ? 0 : nodes[mark->stop_node].partial;
    mark->partial_stop = (uint32_t)(mark->end - smp_text_offset_before(text, output, length, held));
    return stop_from_end > 0
               ? smp_text_offset_before(text, output, length,
                                        rule.stays_in_text ? after_stop : stop_from_end)
               : SMP_NO_STOP_STRING;
}

void smp_text_hide(smp_text *text, size_t from, size_t length) {
    for (size_t at = from + 1; text->marks != NULL && at <= length; at++) {
        text->marks[at] = text->marks[from];
    }
}

uint64_t smp_text_safe_end(const smp_text *text, const sampler_token *output, size_t length) {
    if (text->marks == NULL) {
        return 0;
    }
    const uint64_t end = text->marks[length].end - text->marks[length].partial_stop;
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

size_t smp_text_tokens_within(const smp_text *text, size_t length, uint64_t offset) {
    return offset >= smp_text_end(text, length) ? length : token_holding(text, 0, length, offset);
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
