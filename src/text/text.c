#include "text/text.h"

#include "base/bits.h"
#include "base/memory.h"
#include "text/decoder.h"

#include <string.h>

bool smp_text_reserve(smp_text *text, size_t length, size_t capacity) {
    if (!smp_vocab_has_bytes(text->vocab)) {
        return true;
    }
    if (!smp_grow(&text->vocab->allocator, &text->ends, &text->capacity,
                  text->ends != NULL ? length + 1 : 0, capacity + 1, sizeof *text->ends)) {
        return false;
    }
    text->ends[0] = 0;
    return true;
}

size_t smp_text_tokens_within(const smp_text *text, size_t length, uint64_t offset) {
    if (offset >= smp_text_end(text, length)) {
        return length;
    }
    /* A reader who streams asks about the last token. */
    size_t high = length - 1;
    size_t low = text->ends[high] <= offset ? high : 0;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (text->ends[middle + 1] > offset) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    return low;
}

/* The character that is incomplete after `length` tokens, found from their last three bytes. */
static smp_decoder decoder_after(const smp_text *text, const sampler_token *output, size_t length) {
    uint8_t last[SMP_UTF8_MAX_LENGTH - 1];
    size_t start = sizeof last;
    smp_decoder decoder = {{0}, 0};
    while (start > 0 && text->ends[length] > 0) {
        length = smp_text_tokens_within(text, length, text->ends[length] - 1);
        const smp_piece piece = smp_vocab_spelling(text->vocab, output[length]);
        if (start == sizeof last && piece.bytes[piece.length - 1] < 0x80) {
            return decoder;
        }
        const size_t count = smp_min_size(piece.length, start);
        start -= count;
        memcpy(last + start, piece.bytes + piece.length - count, count);
    }
    decoder.length = smp_utf8_partial_length(last + start, sizeof last - start);
    memcpy(decoder.bytes, last + sizeof last - decoder.length, decoder.length);
    return decoder;
}

/* The offset after `piece`, which is the beginning of output[index]. */
static uint64_t offset_after(const smp_text *text, const sampler_token *output, size_t index,
                             smp_piece piece) {
    smp_decoder decoder = decoder_after(text, output, index);
    uint64_t offset = text->ends[index] - decoder.length;
    for (size_t at = 0; at < piece.length; at++) {
        uint8_t unused[SMP_DECODED_MAX];
        const bool is_ascii = decoder.length == 0 && piece.bytes[at] < 0x80;
        offset += is_ascii ? 1 : smp_decode_byte(&decoder, piece.bytes[at], unused);
    }
    return offset + decoder.length;
}

void smp_text_show(smp_text *text, const sampler_token *output, size_t from, size_t to) {
    for (size_t at = from; text->ends != NULL && at < to; at++) {
        text->ends[at + 1] =
            offset_after(text, output, at, smp_vocab_piece(text->vocab, output[at]));
    }
}

void smp_text_hide(smp_text *text, size_t from, size_t to) {
    for (size_t at = from; text->ends != NULL && at < to; at++) {
        text->ends[at + 1] = text->ends[at];
    }
}

uint64_t smp_text_offset_before(const smp_text *text, const sampler_token *output, size_t length,
                                size_t spelled) {
    for (; spelled > 0 && length > 0; length--) {
        smp_piece piece = smp_vocab_spelling(text->vocab, output[length - 1]);
        if (piece.length > spelled) {
            const bool has_text = text->ends[length] > text->ends[length - 1];
            piece.length = has_text ? piece.length - spelled : 0;
            return offset_after(text, output, length - 1, piece);
        }
        spelled -= piece.length;
    }
    return smp_text_end(text, length);
}

size_t smp_text_copy(const smp_text *text, const sampler_token *output, size_t length,
                     uint64_t offset, size_t count, uint8_t *to) {
    if (text->ends == NULL) {
        return 0;
    }
    size_t token = smp_text_tokens_within(text, length, offset);
    smp_decoder decoder = decoder_after(text, output, token);
    uint64_t position = text->ends[token] - decoder.length;
    smp_piece rest = {NULL, 0};
    size_t copied = 0;
    for (bool is_over = false; copied < count && !is_over;) {
        if (rest.length == 0 && text->ends[token] < text->ends[length]) {
            if (text->ends[token + 1] == text->ends[token]) {
                token = smp_text_tokens_within(text, length, text->ends[token]);
            }
            rest = smp_vocab_spelling(text->vocab, output[token++]);
        }
        uint8_t decoded[SMP_DECODED_MAX];
        is_over = rest.length == 0;
        rest.length -= !is_over;
        const size_t size = is_over ? smp_decode_end(&decoder, decoded)
                                    : smp_decode_byte(&decoder, *rest.bytes++, decoded);
        for (size_t at = 0; at < size && copied < count; at++) {
            if (position++ >= offset) {
                to[copied++] = decoded[at];
            }
        }
    }
    return copied;
}

uint64_t smp_text_complete_before(const smp_text *text, const sampler_token *output, size_t length,
                                  size_t spelled) {
    if (text->ends == NULL) {
        return 0;
    }
    const uint64_t complete = text->ends[length] - decoder_after(text, output, length).length;
    const uint64_t offset = smp_text_offset_before(text, output, length, spelled);
    if (offset >= complete) {
        return complete;
    }
    uint8_t last[SMP_UTF8_MAX_LENGTH - 1];
    const size_t count = (size_t)smp_min_u64(offset, sizeof last);
    return offset - smp_utf8_partial_length(
                        last, smp_text_copy(text, output, length, offset - count, count, last));
}

uint64_t smp_text_round_up(const smp_text *text, const sampler_token *output, size_t length,
                           uint64_t offset) {
    uint8_t next[SMP_UTF8_MAX_LENGTH - 1];
    const size_t count = smp_text_copy(text, output, length, offset, sizeof next, next);
    size_t inside = 0;
    while (inside < count && (next[inside] & 0xC0) == 0x80) {
        inside++;
    }
    return offset + inside;
}
