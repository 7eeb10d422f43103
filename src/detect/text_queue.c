#include "detect/text_queue.h"

#include "text/decoder.h"

#include <string.h>

bool smp_text_queue_push(smp_text_queue *queue, const sampler_allocator *allocator,
                         sampler_span span, const char *text, size_t length) {
    if (queue->first > queue->end - queue->first) {
        queue->end -= queue->first;
        memmove(queue->bytes, queue->bytes + queue->first, queue->end * sizeof *queue->bytes);
        queue->first = 0;
    }
    if (!smp_grow(allocator, &queue->bytes, &queue->capacity, queue->end, queue->end + length,
                  sizeof *queue->bytes)) {
        return false;
    }
    for (size_t at = 0; at < length; at++) {
        queue->bytes[queue->end++] = (smp_queued_byte){(uint8_t)text[at], (uint8_t)span};
    }
    queue->end_offset += length;
    return true;
}

bool smp_text_queue_clone(smp_text_queue *clone, const smp_text_queue *queue,
                          const sampler_allocator *allocator) {
    const size_t count = queue->end - queue->first;
    if (count > 0) {
        clone->bytes =
            smp_duplicate(allocator, queue->bytes + queue->first, count, sizeof *queue->bytes);
        if (clone->bytes == NULL) {
            return false;
        }
    }
    clone->capacity = clone->end = count;
    clone->end_offset = queue->end_offset;
    return true;
}

void smp_text_queue_clear(smp_text_queue *queue) {
    queue->first = queue->end = queue->end_offset = 0;
}

void smp_text_queue_release(smp_text_queue *queue, const sampler_allocator *allocator) {
    smp_release(allocator, queue->bytes);
}

/* The index of the byte at an offset that is past every skip. */
static size_t index_of_offset(const smp_text_queue *queue, size_t offset) {
    return offset < queue->end_offset ? queue->end - (queue->end_offset - offset) : queue->end;
}

void smp_text_queue_skip(smp_text_queue *queue, size_t from, size_t to) {
    queue->end = index_of_offset(queue, from);
    queue->end_offset = to;
}

/* A piece ends at the first character that begins in another span, or that might not fit. */
smp_text_piece smp_text_queue_take(smp_text_queue *queue, size_t safe) {
    const size_t end = index_of_offset(queue, safe);
    if (queue->first >= end) {
        return (smp_text_piece){0};
    }
    smp_text_piece piece = {(char *)queue->piece, 0, (sampler_span)queue->bytes[queue->first].span};
    smp_decoder decoder = {0};
    for (; queue->first < end; queue->first++) {
        const smp_queued_byte next = queue->bytes[queue->first];
        const bool may_end = decoder.length == 0 || (next.byte & 0xC0) != 0x80;
        if (may_end && (next.span != piece.span ||
                        piece.length + 3 * SMP_DECODED_MAX > SMP_TEXT_PIECE_BYTES)) {
            break;
        }
        piece.length += smp_decode_byte(&decoder, next.byte, queue->piece + piece.length);
    }
    piece.length += smp_decode_end(&decoder, queue->piece + piece.length);
    queue->piece[piece.length] = 0;
    return piece;
}
