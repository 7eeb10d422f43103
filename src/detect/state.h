/* The detector's memory, for the files that make up detect.h. */
#ifndef SMP_DETECT_STATE_H
#define SMP_DETECT_STATE_H

#include "detect/reading.h"
#include "detect/stuck.h"

/* Zero it to start. */
typedef struct smp_conversation {
    smp_prompt_index index;
    smp_request request;
    smp_stuck stuck;
    smp_splitter splitter;
    uint8_t role;
    uint8_t span;
    bool has_words; /* the open message has */
} smp_conversation;

struct smp_detect {
    sampler_allocator allocator;
    smp_detect_config config;
    smp_conversation conversation;
    smp_recent recent;
    smp_reading reading;
    bool has_reply;

    /* A ring of readings. Checkpoint n is the one before piece n * SMP_CHECKPOINT_PIECES. */
    smp_reading *checkpoints;
    size_t checkpoint_capacity;
    size_t oldest_checkpoint;
    size_t pieces;
};

enum { SMP_CHECKPOINT_PIECES = 32 };

/* Takes in the prompt's open word. There is always room for it. */
SMP_INTERNAL void smp_detect_end_part(smp_detect *detect);

SMP_INTERNAL void smp_detect_drop_reply(smp_detect *detect);

/* Room for one more part of a message, so that smp_detect_prompt_bytes cannot fail on it. */
SMP_INTERNAL bool smp_detect_reserve_part(smp_detect *detect, const uint8_t *bytes, size_t length);

/* Reads from `*at` up to `end`, but stops just past a loop, and returns whether it did. These bytes
 * are no piece, and cannot be rewound. */
SMP_INTERNAL bool smp_detect_read(smp_detect *detect, sampler_span span, const uint8_t **at,
                                  const uint8_t *end);

#endif
