#include "text/boundary.h"

#include "base/bits.h"
#include "base/utf8.h"
#include "text/words.h"

#include <string.h>

enum { TAIL_BYTES = 24, TAIL_TOKENS = 8 };

/* The last bytes of the text, of which those from `start` up to `end` are still to be looked at. */
typedef struct text_tail {
    uint8_t bytes[TAIL_BYTES];
    size_t start;
    size_t end;
} text_tail;

static text_tail tail_of(const sampler_vocab *vocab, const smp_history *history, size_t length) {
    text_tail tail = {.start = TAIL_BYTES, .end = TAIL_BYTES};
    const size_t first =
        smp_max_size(history->output_start, length - smp_min_size(length, TAIL_TOKENS));
    for (; length > first && tail.start > 0; length--) {
        const smp_piece piece = smp_vocab_piece(vocab, history->tokens[length - 1]);
        const size_t count = smp_min_size(piece.length, tail.start);
        tail.start -= count;
        memcpy(tail.bytes + tail.start, piece.bytes + piece.length - count, count);
    }
    return tail;
}

/* Takes one of `endings`, which have spaces between them, off the tail. */
static bool strip_ending(text_tail *tail, const char *endings) {
    for (size_t length = 0; (length = strcspn(endings, " ")) > 0; endings += length + 1) {
        if (length <= tail->end - tail->start &&
            memcmp(tail->bytes + tail->end - length, endings, length) == 0) {
            tail->end -= length;
            return true;
        }
    }
    return false;
}

/* Returns whether there was a line's end among them. */
static bool strip_blanks(text_tail *tail) {
    bool has_newline = false;
    while (tail->end > tail->start && smp_is_blank(tail->bytes[tail->end - 1])) {
        has_newline |= tail->bytes[--tail->end] == '\n';
    }
    return has_newline;
}

/* Whether the tail ends in digits that open a line, as the 12 of "12. Oak" does. */
static bool ends_in_item_number(text_tail tail) {
    const size_t end = tail.end;
    while (tail.end > tail.start && smp_is_ascii_digit(tail.bytes[tail.end - 1])) {
        tail.end--;
    }
    return tail.end < end && (strip_blanks(&tail) || tail.end == tail.start);
}

/* `next` is the byte that follows, or a blank. */
static bool ends_sentence(text_tail tail, uint8_t next) {
    /* Closing quotes and brackets, with U+201D, U+2019, U+00BB and U+300D. */
    static const char closers[] = "\" ' ) * \xE2\x80\x9D \xE2\x80\x99 \xC2\xBB \xE3\x80\x8D ";
    /* The full stops and marks of Chinese and Japanese, and the danda: no space follows them. */
    static const char wide_stops[] = "\xE3\x80\x82 \xEF\xBC\x81 \xEF\xBC\x9F \xE0\xA5\xA4 ";
    /* With the ellipsis, and the Arabic question mark. */
    static const char stops[] = ". ! ? \xE2\x80\xA6 \xD8\x9F ";
    while (strip_ending(&tail, closers)) {
    }
    if (strip_ending(&tail, wide_stops)) {
        return true;
    }
    return (smp_is_blank(next) || (unsigned)(next - 'A') < 26) && strip_ending(&tail, stops) &&
           !ends_in_item_number(tail);
}

smp_boundary smp_text_boundary(const sampler_vocab *vocab, const smp_history *history,
                               size_t length, sampler_token next) {
    text_tail tail = tail_of(vocab, history, length);
    if (smp_utf8_partial_length(tail.bytes + tail.start, tail.end - tail.start) > 0) {
        return SMP_BOUNDARY_NONE;
    }
    if (strip_blanks(&tail)) {
        return SMP_BOUNDARY_LINE;
    }
    const smp_piece following = smp_vocab_piece(vocab, next);
    const uint8_t next_byte = following.length > 0 ? following.bytes[0] : '\0';
    const bool ends_blank = tail.end < TAIL_BYTES;
    if (ends_sentence(tail, ends_blank ? ' ' : next_byte)) {
        return SMP_BOUNDARY_SENTENCE;
    }
    /* With the commas of Chinese and Japanese. */
    const bool after_comma = strip_ending(&tail, ", ; \xE3\x80\x81 \xEF\xBC\x8C ");
    if ((after_comma || next_byte == ',') && strip_ending(&tail, "} ")) {
        return SMP_BOUNDARY_OBJECT;
    }
    if (after_comma || (next_byte == ',' && strip_ending(&tail, "\" ] "))) {
        return SMP_BOUNDARY_VALUE;
    }
    return ends_blank || (following.length > 0 && smp_is_blank(next_byte)) ? SMP_BOUNDARY_WORD
                                                                           : SMP_BOUNDARY_CHARACTER;
}

uint8_t smp_last_visible_byte(const sampler_vocab *vocab, const smp_history *history) {
    text_tail tail = tail_of(vocab, history, history->length);
    strip_blanks(&tail);
    return tail.end > tail.start ? tail.bytes[tail.end - 1] : ' ';
}
