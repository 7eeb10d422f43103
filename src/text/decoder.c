#include "text/decoder.h"

#include <string.h>

size_t smp_decode_end(smp_decoder *decoder, uint8_t *text) {
    static const uint8_t replacement[] = {0xEF, 0xBF, 0xBD};
    const size_t length = decoder->length > 0 ? sizeof replacement : 0;
    memcpy(text, replacement, length);
    decoder->length = 0;
    return length;
}

size_t smp_decode_byte(smp_decoder *decoder, uint8_t byte, uint8_t text[SMP_DECODED_MAX]) {
    size_t written = 0;
    decoder->bytes[decoder->length++] = byte;
    if (decoder->length > 1 && smp_utf8_character_length(decoder->bytes, decoder->length) == 0) {
        written = smp_decode_end(decoder, text);
        *decoder = (smp_decoder){{byte}, 1};
    }
    const size_t whole = smp_utf8_character_length(decoder->bytes, decoder->length);
    if (whole == 0) {
        return written + smp_decode_end(decoder, text + written);
    }
    if (whole > decoder->length) {
        return written;
    }
    memcpy(text + written, decoder->bytes, whole);
    decoder->length = 0;
    return written + whole;
}
