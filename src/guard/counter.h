/* Tells whether the output ends in two copies of a block whose numbers stay or rise, as those of a
 * numbered list or a run of timestamps do. The numbers in a table of data soon fall. */
#ifndef SMP_COUNTER_H
#define SMP_COUNTER_H

#include "loop/pattern.h"

/* The state after some number of tokens. It counts symbols: tokens, but a whole number is one. */
typedef struct smp_counter_mark {
    uint32_t symbols;
    uint32_t value;   /* of the last symbol, which more digits may yet extend */
    uint32_t fell_at; /* the count when a number was last below the one a period before it */
    uint32_t rose_at; /* and when one was last above it */
    uint16_t period;  /* of the two copies, or 0 */
    bool in_number;
} smp_counter_mark;

typedef struct smp_counter {
    smp_pattern two_copies;
    sampler_token *symbols;
    uint32_t *values;
    size_t symbol_capacity;
    size_t value_capacity;
} smp_counter;

/* Makes room for `capacity` tokens, keeping `used` symbols. If it fails, it goes on as it was. */
SMP_INTERNAL bool smp_counter_reserve(smp_counter *counter, const sampler_allocator *allocator,
                                      size_t used, size_t capacity);
SMP_INTERNAL void smp_counter_release(smp_counter *counter, const sampler_allocator *allocator);

/* Moves `mark` on by one token, and returns whether the output now ends in such copies. */
SMP_INTERNAL bool smp_counter_push(smp_counter *counter, smp_counter_mark *mark,
                                   sampler_token token, smp_piece piece);

static inline void smp_counter_rewind(smp_counter *counter, const smp_counter_mark *mark) {
    smp_pattern_rewind(&counter->two_copies, counter->symbols, mark->symbols);
}

#endif
