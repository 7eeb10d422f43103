/* Byte-level BPE (GPT-2, Llama 3, Qwen) writes each byte as one visible character. The visible
 * Latin-1 bytes stand for themselves, and the other 68 take U+0100 onward, in order: a space is
 * U+0120. SentencePiece (Llama 2, Gemma, T5) writes a space as U+2581, and a lone byte as <0xNN>.
 */
#include "vocab/piece_format.h"

#include <string.h>

static const char BYTE_LEVEL_SPACE[] = "\xC4\xA0";
static const char SENTENCEPIECE_SPACE[] = "\xE2\x96\x81";

static bool piece_starts_with(const uint8_t *piece, size_t length, const char *start) {
    return length >= strlen(start) && memcmp(piece, start, strlen(start)) == 0;
}

/* Reads the character at `*at`, and returns the byte that it stands for, or -1 if there is none. */
static int next_byte_level_byte(const uint8_t *piece, size_t length, size_t *at) {
    int code = piece[(*at)++];
    if (code >= 0x80) {
        if (code < 0xC2 || code > 0xC5 || *at == length || piece[*at] >> 6 != 2) {
            return -1;
        }
        code = (code & 0x1F) << 6 | (piece[(*at)++] & 0x3F);
    }
    if (code < 0x100) {
        return code <= 0x20 || (code >= 0x7F && code <= 0xA0) || code == 0xAD ? -1 : code;
    }
    const int rank = code - 0x100;
    return rank <= 32 ? rank : rank <= 66 ? rank - 33 + 0x7F : rank == 67 ? 0xAD : -1;
}

/* Tokens that were added to a tokenizer by hand are plain text, and may not be. */
static bool is_byte_level(const uint8_t *piece, size_t length) {
    for (size_t at = 0; at < length;) {
        if (next_byte_level_byte(piece, length, &at) < 0) {
            return false;
        }
    }
    return true;
}

static int value_of_hex_digit(uint8_t digit) {
    const int letter = digit | 0x20;
    return digit >= '0' && digit <= '9'     ? digit - '0'
           : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10
                                            : -1;
}

static size_t decode_sentencepiece(const uint8_t *piece, size_t length, uint8_t *to) {
    if (length == 6 && piece_starts_with(piece, length, "<0x") && piece[5] == '>') {
        const int high = value_of_hex_digit(piece[3]);
        const int low = value_of_hex_digit(piece[4]);
        if (high >= 0 && low >= 0) {
            *to = (uint8_t)(high << 4 | low);
            return 1;
        }
    }
    size_t written = 0;
    for (size_t at = 0; at < length; at++) {
        const bool is_space = piece_starts_with(piece + at, length - at, SENTENCEPIECE_SPACE);
        to[written++] = is_space ? (uint8_t)' ' : piece[at];
        at += is_space ? 2 : 0;
    }
    return written;
}

size_t smp_decode_piece(sampler_piece_format format, const uint8_t *piece, size_t length,
                        uint8_t *to) {
    if (format == SAMPLER_PIECES_SENTENCEPIECE) {
        return decode_sentencepiece(piece, length, to);
    }
    if (format != SAMPLER_PIECES_BYTE_LEVEL || !is_byte_level(piece, length)) {
        memmove(to, piece, length);
        return length;
    }
    size_t written = 0;
    for (size_t at = 0; at < length;) {
        to[written++] = (uint8_t)next_byte_level_byte(piece, length, &at);
    }
    return written;
}

sampler_piece_format smp_format_of_space(const uint8_t *piece, size_t length) {
    return piece_starts_with(piece, length, BYTE_LEVEL_SPACE)      ? SAMPLER_PIECES_BYTE_LEVEL
           : piece_starts_with(piece, length, SENTENCEPIECE_SPACE) ? SAMPLER_PIECES_SENTENCEPIECE
                                                                   : SAMPLER_PIECES_BYTES;
}
