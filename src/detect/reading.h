/* What the detector has made of a reply so far. It is one small struct, with no pointers, so a
 * checkpoint is a copy of it. Each word passes through these files in turn:
 *
 *     recent, runs   what the word repeats            prompt, request   what excuses that
 *     signs          both, as numbers                 scorer            how fast that fills the sum
 *     verdict        the rules, and the report        gibberish         two sums of its own
 *     hold           what is not yet safe to show
 *
 * A *sum* rises on evidence of a failure, falls on sound text and never goes below 0: the CUSUM
 * test (Page, 1954). The reply has failed when one reaches SMP_SUM_FULL, scaled by patience. */
#ifndef SMP_DETECT_READING_H
#define SMP_DETECT_READING_H

#include "detect/detect.h"
#include "detect/prompt.h"
#include "detect/request.h"
#include "detect/runs.h"

enum { SMP_SUM_FULL = 1 << 20 };

typedef struct smp_sum {
    uint64_t start; /* the position at which it left 0 */
    int32_t value;
} smp_sum;

static inline void smp_sum_add(smp_sum *sum, int32_t gain, int32_t most, uint64_t position) {
    sum->start = sum->value == 0 ? position : sum->start;
    gain += sum->value;
    sum->value = gain < 0 ? 0 : gain > most ? most : gain;
}

/* What one word shows, from 0 to SMP_SIGN_FULL. */
enum { SMP_SIGN_FULL = 4 };
typedef enum smp_sign {
    /* These can only raise the score. */
    SMP_SIGN_OLD_WORD,
    SMP_SIGN_OLD_PHRASE,
    SMP_SIGN_OLD_PASSAGE,
    SMP_SIGN_OLD_SHAPE,
    SMP_SIGN_PHRASE_COPIES, /* the logarithm of how often it came before */
    SMP_SIGN_PASSAGE_COPIES,
    SMP_SIGN_PERIODIC,

    /* These can only lower it. */
    SMP_SIGN_SLOT_CHANGED,
    SMP_SIGN_COPIES_PROMPT,
    SMP_SIGN_FIRST_USE, /* of a word or phrase of the prompt */

    /* These tell what sort of text it is. */
    SMP_SIGN_SLOT_COUNTED,
    SMP_SIGN_NEAR_WORD, /* it was among the last few words */
    SMP_SIGN_FOREIGN,
    SMP_SIGN_PROSE,
    SMP_SIGN_IDEOGRAPH,
    SMP_SIGN_SLOT,
    SMP_SIGN_SYMBOLS,
    SMP_SIGN_SYNTAX,
    SMP_SIGN_LINE,
    SMP_SIGN_SENTENCE,
    SMP_SIGN_ID,
    SMP_SIGN_STUTTER,
    SMP_SIGN_COUNT
} smp_sign;

/* The words since something last happened, or many if it has not. */
typedef enum smp_age {
    SMP_AGE_NEW_WORD,
    SMP_AGE_NEW_PHRASE,

    SMP_AGE_FIRST_USE,  /* of something in the prompt, in the midst of a repeat */
    SMP_AGE_THIRD_COPY, /* of a phrase, or of a block whose numbers count */
    SMP_AGE_CAME_ROUND, /* a block twice in a row, or four times if its numbers count */
    SMP_AGE_LONG_MATCH,
    SMP_AGE_SYNTAX,
    SMP_AGE_COUNT
} smp_age;

/* Moving averages reach back about 32, 256 and 1,024 words. */
enum {
    SMP_RECENT_AVERAGE,
    SMP_LONG_AVERAGE,
    SMP_LONGEST_AVERAGE,
    SMP_AVERAGE_COUNT,
    SMP_AVERAGE_FULL = 1 << 15
};

typedef struct smp_signs {
    uint8_t block[SMP_SIGN_COUNT];
    uint16_t averages[SMP_AVERAGE_COUNT][SMP_SIGN_COUNT];
    uint32_t ages[SMP_AGE_COUNT];
    uint32_t words;
    uint32_t new_words; /* but for numbers */
    uint32_t old_phrases;
    uint32_t lines;
    uint32_t stutter;       /* letters of a syllable that is said again and again */
    uint8_t counters_drawn; /* a bit for each of the latest: it was a first use */
    uint8_t copying; /* rises while a quarter of the words or more copy the prompt's phrases */
} smp_signs;

typedef struct smp_gibberish {
    smp_sum salad;
    smp_sum garbage;

    /* A bit for each script, and for each gap's hash, in this stretch of words and in the last. */
    uint64_t scripts[2];
    uint64_t gaps[2];
    uint32_t unspaced; /* words since the last blank */
    uint8_t last_script;
} smp_gibberish;

typedef struct smp_text_hold {
    uint64_t from;
    uint32_t words;     /* 0 if nothing is held */
    uint32_t unexcused; /* the last so many of those */
    uint8_t boundary;
    uint8_t slips;
} smp_text_hold;

/* All that a restart forgets. Zero it to start. */
typedef struct smp_judgement {
    smp_runs runs;
    smp_signs signs;
    smp_sum repeat;
    smp_gibberish gibberish;
    smp_text_hold hold;
    smp_detect_report loop;
    uint32_t evidence; /* what speaks against a loop at the last word */
    uint8_t span;
    bool is_in_loop;
    bool is_at_limit; /* a fixed limit, and not the scorer, last raised the sum */
    bool is_blank;    /* the last word was */
} smp_judgement;

/* Zero it to start. */
typedef struct smp_reading {
    smp_splitter splitter;
    smp_recent_cursor cursor;
    smp_drawing drawing;
    uint32_t first_restart; /* the words before it, if `drawing` has restarted */
    uint64_t position;      /* the end of the last word */
    smp_judgement judgement;
} smp_reading;

/* One word, and what was found out about it. */
typedef struct smp_sighting {
    const smp_word *word;
    const smp_recent_word *entry;
    uint64_t start; /* of its gap */
    uint64_t end;
    const uint32_t *distances; /* the cursor's */
    unsigned drew;
    bool is_prose;
    bool is_foreign;
} smp_sighting;

#endif
