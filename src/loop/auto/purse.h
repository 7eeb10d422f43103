/* The prompt as a purse. A word or phrase of the output is paid for while the output has used it
 * fewer times than the prompt holds it. A loop empties the purse; a table made from the user's own
 * rows does not. */
#ifndef SMP_LOOP_AUTO_PURSE_H
#define SMP_LOOP_AUTO_PURSE_H

#include "loop/auto/cells.h"
#include "loop/auto/units.h"

enum { SMP_REQUEST_FILTER_WORDS = 16 };

typedef struct smp_purse {
    size_t cell_count; /* a power of two, or 0 without a prompt */
    uint32_t units;
    uint32_t lines;
    uint32_t gaps; /* a list has no more items than this */
    uint32_t repeated_phrases;
    uint32_t refrain;     /* how long it repeats itself for, near its end */
    uint32_t asked_count; /* the largest number that may be a count of copies, or 0 */

    /* A Bloom filter of the words of the request: the prompt's last lines, after all context. */
    uint64_t request[SMP_REQUEST_FILTER_WORDS];
} smp_purse;

/* The latest words of a text. Zero it to start. */
typedef struct smp_phrase {
    uint64_t hash;
    uint32_t ideograph; /* the unit before, if it was one */
} smp_phrase;

typedef struct smp_payment {
    bool is_wording; /* false for a gap, which is free */
    bool is_in_prompt;
    bool is_in_request;
    bool word_is_paid;
    bool phrase_is_paid;
} smp_payment;

/* The cells that a prompt of up to so many tokens takes. */
SMP_INTERNAL size_t smp_purse_cells(size_t token_count);

/* Writes its cells without the journal. */
SMP_INTERNAL smp_purse smp_purse_fill(smp_cells *cells, const sampler_vocab *vocab,
                                      const sampler_token *prompt, size_t prompt_length);

SMP_INTERNAL smp_payment smp_purse_pay(const smp_purse *purse, smp_cells *cells, smp_phrase *phrase,
                                       const smp_unit *unit);

#endif
