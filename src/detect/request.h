/* The request: the start of the last user message and the end of what users wrote. It says which
 * words the user has just used, and how many copies of something they may have asked for. */
#ifndef SMP_DETECT_REQUEST_H
#define SMP_DETECT_REQUEST_H

#include "detect/tuning.h"
#include "text/words.h"

/* What a number in the request may count, from the least that it excuses to the most. A port, a
 * distance, a limit and a length in words are none of these. */
typedef enum smp_count_kind {
    SMP_COUNT_OF_DAYS,   /* "a row for each day" may be a year's */
    SMP_COUNT_OF_ECHOES, /* "to 500", or any count of an earlier message */
    SMP_COUNT_OF_THINGS, /* "50 users", "16x16" */
    SMP_COUNT_OF_LINES,  /* "300 rows" */
    SMP_COUNT_OF_TIMES,  /* "100 times", "x100" */
    SMP_COUNT_KINDS
} smp_count_kind;

typedef struct smp_asked_counts {
    uint32_t most[SMP_COUNT_KINDS]; /* the largest of that kind, or of a later one */
    uint32_t things; /* the largest count of things, among however many other numbers */
    uint32_t words;  /* the largest length in words */
} smp_asked_counts;

typedef struct smp_request_word {
    uint32_t value;
    uint8_t kind;
    uint8_t width;
    uint8_t gap;
    uint8_t gap_length;
} smp_request_word;

enum { SMP_REQUEST_FILTER_BITS = 4096 };

/* Zero it to start. */
typedef struct smp_request {
    smp_request_word head[SMP_REQUEST_HEAD];
    smp_request_word tail[SMP_REQUEST_TAIL]; /* a ring */
    uint32_t words;

    /* Of the last message. */
    uint32_t first_word;
    uint32_t lines;
    uint32_t repeats; /* the length of its last stretch of old phrases, unless that was long ago */
    uint32_t repeats_end;
    uint32_t stretch; /* of the open one, less the new phrases in it */

    /* These follow from the above, and are worked out when they are first needed. */
    bool has_filter;
    bool has_counts;
    uint8_t filter[SMP_REQUEST_FILTER_BITS / 8];
    smp_asked_counts counts;
} smp_request;

/* `begins_message` is for a message's first word. */
SMP_INTERNAL void smp_request_add(smp_request *request, const smp_word *word, bool begins_message,
                                  bool is_repeat);

/* It errs toward true, for one word in 25 at worst. */
SMP_INTERNAL bool smp_request_has_word(smp_request *request, uint32_t value);
SMP_INTERNAL const smp_asked_counts *smp_request_counts(smp_request *request);

#endif
