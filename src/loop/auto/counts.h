/* Finds in a prompt the numbers that may be a count of copies: "50 times", "a hundred lines". */
#ifndef SMP_LOOP_AUTO_COUNTS_H
#define SMP_LOOP_AUTO_COUNTS_H

#include "loop/auto/units.h"

enum { SMP_NUMBER_WORD_SLOTS = 256 };

typedef struct smp_count_reader {
    /* A hash table of the words for numbers. A slot holds a word's index plus 1. */
    uint8_t slots[SMP_NUMBER_WORD_SLOTS];
    uint32_t hashes[SMP_NUMBER_WORD_SLOTS];

    uint32_t number;    /* the one being read, which may come in groups of three digits */
    uint32_t spelt;     /* the one being read in words, or 0 */
    smp_unit before[2]; /* the latest first */
    bool follows_word;

    uint32_t first_window; /* the largest count in each */
    uint32_t last_window;
    uint32_t this_window;
    bool is_past_first_window;

    uint32_t number_count; /* of those in digits, wherever they stand */
    uint32_t largest_number;
} smp_count_reader;

SMP_INTERNAL void smp_counts_begin(smp_count_reader *reader);
SMP_INTERNAL void smp_counts_read(smp_count_reader *reader, const smp_unit *unit);

/* A count is looked for in a prompt's first window and in its last two. */
SMP_INTERNAL void smp_counts_next_window(smp_count_reader *reader);

/* The largest, or 0. */
SMP_INTERNAL uint32_t smp_counts_asked(const smp_count_reader *reader);

#endif
