/* What `auto` knows of an output, as integers: sums that take constant time a unit, and the
 * features that the fitted trees read from them at the end of each block. */
#ifndef SMP_LOOP_AUTO_FEATURES_H
#define SMP_LOOP_AUTO_FEATURES_H

#include "loop/auto/matches.h"
#include "loop/auto/purse.h"

enum { SMP_BLOCK_UNITS = 16, SMP_OPENING_LINES = 4 };

/* Each unit gives each signal a value from 0 to SMP_SIGNAL_FULL. */
enum { SMP_SIGNAL_FULL = 8 };
typedef enum smp_signal {
    SMP_SIGNAL_SEEN,                                    /* for each n-gram: it is not new */
    SMP_SIGNAL_WEAR = SMP_SIGNAL_SEEN + SMP_GRAM_COUNT, /* for each: the log of its count */
    SMP_SIGNAL_FORESEEN = SMP_SIGNAL_WEAR + SMP_GRAM_COUNT,
    SMP_SIGNAL_THIRD_COPY, /* it ends a phrase that has been seen twice before */
    SMP_SIGNAL_PAID_WORD,
    SMP_SIGNAL_PAID_PHRASE,
    SMP_SIGNAL_TAKEN,    /* a name or row of the prompt, used for the first time */
    SMP_SIGNAL_RECALLED, /* a word of the prompt, used again after a long while */
    SMP_SIGNAL_FOREIGN,  /* a word that the request lacks */
    SMP_SIGNAL_WORDING,
    SMP_SIGNAL_COUNTS_ON,
    SMP_SIGNAL_PROSE, /* a word that follows a word */
    SMP_SIGNAL_NUMBER,
    SMP_SIGNAL_IDEOGRAPH,
    SMP_SIGNAL_SYNTAX,
    SMP_SIGNAL_BLANK,
    SMP_SIGNAL_FULL_GAP,
    SMP_SIGNAL_FULL_WORD, /* part of a word or number that is too long to be one */
    SMP_SIGNAL_LINE,
    SMP_SIGNAL_COUNT
} smp_signal;

/* Moving averages reach back about 64, 256 and 1,024 units. */
enum { SMP_SCALE_COUNT = 3 };

/* The units since something last happened. */
typedef enum smp_age {
    SMP_AGE_NEW, /* for each n-gram */
    SMP_AGE_SURPRISE = SMP_AGE_NEW + SMP_GRAM_COUNT,
    SMP_AGE_PAID_WORD,
    SMP_AGE_PAID_PHRASE,
    SMP_AGE_TAKEN,
    SMP_AGE_RECALLED,
    SMP_AGE_TEXT, /* anything but a gap */
    SMP_AGE_INK,  /* anything but a blank */
    SMP_AGE_COUNT
} smp_age;

/* Sums that gain 1 on a repeat, lose more on a miss and never fall below 0: the CUSUM test (Page,
 * 1954). The lenient ones let a template's slots change. */
typedef enum smp_cusum {
    SMP_CUSUM_FORESEEN_LENIENT,
    SMP_CUSUM_FORESEEN,
    SMP_CUSUM_THIRD_COPY_LENIENT,
    SMP_CUSUM_THIRD_COPY,
    SMP_CUSUM_PASSAGE,
    SMP_CUSUM_VOCABULARY,
    SMP_CUSUM_COUNT
} smp_cusum;

/* Zero it to start. */
typedef struct smp_tallies {
    uint8_t block[SMP_SIGNAL_COUNT]; /* over the block being read */
    uint8_t last_blocks[2][SMP_SIGNAL_COUNT];
    uint16_t averages[SMP_SCALE_COUNT][SMP_SIGNAL_COUNT];
    uint32_t ages[SMP_AGE_COUNT];
    uint32_t cusums[SMP_CUSUM_COUNT];
    uint32_t lines;
    uint32_t opening;      /* the units of the first SMP_OPENING_LINES */
    uint32_t passages;     /* units that ended 16 seen before */
    uint32_t longest_left; /* the longest foreseen stretch that came to an end */
    uint32_t item;         /* how far the output's numbers have counted from 1 */
    uint32_t since_item;
    uint8_t last_kind;
} smp_tallies;

SMP_INTERNAL void smp_tallies_add(smp_tallies *tallies, const smp_matches *matches,
                                  const smp_unit *unit, const smp_match *match,
                                  smp_payment payment);
SMP_INTERNAL void smp_tallies_end_block(smp_tallies *tallies);

/* How many units of the last two blocks had a signal that is all or nothing. */
static inline uint32_t smp_tallies_lately(const smp_tallies *tallies, smp_signal signal) {
    return (uint32_t)(tallies->last_blocks[0][signal] + tallies->last_blocks[1][signal]) /
           SMP_SIGNAL_FULL;
}

/* The features that are neither a moving average, an age nor a CUSUM. */
typedef enum smp_measure {
    SMP_MEASURE_EXACT_LENGTH,
    SMP_MEASURE_EXACT_COPIES,
    SMP_MEASURE_MASKED_LENGTH,
    SMP_MEASURE_MASKED_COPIES,
    SMP_MEASURE_STALE_COPIES,
    SMP_MEASURE_STALE_SHARE,
    SMP_MEASURE_PASSAGE_SHARE,
    SMP_MEASURE_COPIES_OVER_ASKED,
    SMP_MEASURE_LINES_OVER_ASKED,
    SMP_MEASURE_COPIES_OVER_PROMPT_LINES,
    SMP_MEASURE_STALE_OVER_PROMPT,
    SMP_MEASURE_ROUNDS_SINCE_TAKEN,
    SMP_MEASURE_PASSAGES,
    SMP_MEASURE_PASSAGES_OVER_NEW,
    SMP_MEASURE_COPIES_OF_PASSAGE,
    SMP_MEASURE_COPIES_OF_TEMPLATE,
    SMP_MEASURE_STALE_OVER_PROMPT_REPEATS,
    SMP_MEASURE_OVER_LONGEST_LEFT,
    SMP_MEASURE_STALE_OVER_REFRAIN,
    SMP_MEASURE_COPIES_OVER_PROMPT_GAPS,
    SMP_MEASURE_ITEM_OVER_ASKED,
    SMP_MEASURE_ITEM_OVER_PROMPT_GAPS,
    SMP_MEASURE_EXACT_DISTANCE,
    SMP_MEASURE_MASKED_DISTANCE,
    SMP_MEASURE_POSITION,
    SMP_MEASURE_PROMPT,
    SMP_MEASURE_ASKED,
    SMP_MEASURE_ITEM,
    SMP_MEASURE_SINCE_ITEM,
    SMP_MEASURE_COUNT
} smp_measure;

/* Where each group of features begins. All are on a log scale. */
enum {
    SMP_FEATURE_AVERAGES = 0,
    SMP_FEATURE_AGES = SMP_FEATURE_AVERAGES + SMP_SCALE_COUNT * SMP_SIGNAL_COUNT,
    SMP_FEATURE_CUSUMS = SMP_FEATURE_AGES + SMP_AGE_COUNT,
    SMP_FEATURE_MEASURES = SMP_FEATURE_CUSUMS + SMP_CUSUM_COUNT,
    SMP_FEATURE_COUNT = SMP_FEATURE_MEASURES + SMP_MEASURE_COUNT
};

SMP_INTERNAL void smp_features_read(const smp_tallies *tallies, const smp_matches *matches,
                                    const smp_purse *purse, uint8_t features[SMP_FEATURE_COUNT]);

#endif
