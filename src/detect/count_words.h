/* The few words that the detector knows: those that spell a number, or say what a number counts. */
#ifndef SMP_DETECT_COUNT_WORDS_H
#define SMP_DETECT_COUNT_WORDS_H

#include "text/words.h"

/* A word's meaning is 0 if it has none, the number that it spells, or one of these. */
enum {
    SMP_MEANS_TIMES = 60000, /* "100 times" */
    SMP_MEANS_LINES,         /* "300 rows" */
    SMP_MEANS_WORDS,         /* "800 words" */
    SMP_MEANS_MEASURE,       /* "500 metres" */
    SMP_MEANS_LABEL,         /* "port 8080" */
    SMP_MEANS_ASKING,        /* "write", "repeat" */
    SMP_MEANS_EACH,          /* "every day" */
    SMP_MEANS_DAY,
    SMP_MEANS_LIMIT, /* "at most 2000" */
    SMP_MEANS_TO     /* only links others: "up to 2000", "a hundred and ten" */
};

enum { SMP_COUNT_WORD_SLOTS = 1024 };

typedef struct smp_count_words {
    uint32_t values[SMP_COUNT_WORD_SLOTS];
    uint16_t meanings[SMP_COUNT_WORD_SLOTS];
} smp_count_words;

SMP_INTERNAL void smp_count_words_load(smp_count_words *lexicon);
SMP_INTERNAL uint16_t smp_count_words_mean(const smp_count_words *lexicon, uint32_t value);

#endif
