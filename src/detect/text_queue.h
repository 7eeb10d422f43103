/* The reply's bytes that a host has fed and not yet taken, each with its span. They come out as
 * valid UTF-8, in pieces of one span. */
#ifndef SMP_DETECT_TEXT_QUEUE_H
#define SMP_DETECT_TEXT_QUEUE_H

#include "base/memory.h"

enum { SMP_TEXT_PIECE_BYTES = 1024 };

typedef struct smp_queued_byte {
    uint8_t byte;
    uint8_t span;
} smp_queued_byte;

/* Zero it to start. The queue is bytes[first..end). */
typedef struct smp_text_queue {
    smp_queued_byte *bytes;
    size_t capacity;
    size_t first;
    size_t end;
    size_t end_offset; /* in the reply */
    uint8_t piece[SMP_TEXT_PIECE_BYTES + 1];
} smp_text_queue;

typedef struct smp_text_piece {
    const char *text; /* null if there is none */
    size_t length;
    sampler_span span;
} smp_text_piece;

/* These change nothing if they fail. `clone` must be new. */
SMP_INTERNAL bool smp_text_queue_push(smp_text_queue *queue, const sampler_allocator *allocator,
                                      sampler_span span, const char *text, size_t length);
SMP_INTERNAL bool smp_text_queue_clone(smp_text_queue *clone, const smp_text_queue *queue,
                                       const sampler_allocator *allocator);

SMP_INTERNAL void smp_text_queue_clear(smp_text_queue *queue);
SMP_INTERNAL void smp_text_queue_release(smp_text_queue *queue, const sampler_allocator *allocator);

/* Drops the bytes from offset `from` on. The next that is pushed has offset `to`. */
SMP_INTERNAL void smp_text_queue_skip(smp_text_queue *queue, size_t from, size_t to);

/* The next piece of the bytes before offset `safe`. */
SMP_INTERNAL smp_text_piece smp_text_queue_take(smp_text_queue *queue, size_t safe);

#endif
