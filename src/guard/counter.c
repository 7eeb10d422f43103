#include "guard/counter.h"

#include "base/bits.h"
#include "base/memory.h"
#include "text/boundary.h"

/* A number may fall this soon after another of its block rose, as seconds do from 0:59 to 1:00. */
enum { CARRY_SYMBOLS = 2 };

/* After a fall, numbers must keep rising for a period, and for long enough that chance cannot do
 * it. */
enum { LEAST_RISING_SYMBOLS = 8 };

bool smp_counter_reserve(smp_counter *counter, const sampler_allocator *allocator, size_t used,
                         size_t capacity) {
    return smp_grow(allocator, &counter->symbols, &counter->symbol_capacity, used, capacity,
                    sizeof *counter->symbols) &&
           smp_grow(allocator, &counter->values, &counter->value_capacity, used, capacity,
                    sizeof *counter->values) &&
           smp_pattern_reserve(&counter->two_copies, allocator, capacity);
}

void smp_counter_release(smp_counter *counter, const sampler_allocator *allocator) {
    smp_pattern_release(&counter->two_copies, allocator);
    smp_release(allocator, counter->symbols);
    smp_release(allocator, counter->values);
}

/* The last symbol is complete, so its value can be compared. */
static void end_symbol(smp_counter *counter, smp_counter_mark *mark) {
    counter->values[mark->symbols - 1] = mark->value;
    const uint32_t earlier = counter->values[mark->symbols - 1 - mark->period];
    if (mark->value > earlier) {
        mark->rose_at = mark->symbols;
    } else if (mark->value < earlier &&
               (mark->symbols - mark->rose_at > CARRY_SYMBOLS || mark->period <= CARRY_SYMBOLS)) {
        mark->fell_at = mark->symbols;
    }
    mark->value = 0;
}

bool smp_counter_push(smp_counter *counter, smp_counter_mark *mark, sampler_token token,
                      smp_piece piece) {
    /* A piece with digits stands as a negative hash, in which each run of them counts alike. */
    uint64_t hash = 0;
    size_t digits = 0;
    bool after_digit = false;
    for (size_t at = 0; at < piece.length; at++) {
        const bool is_digit = smp_is_ascii_digit(piece.bytes[at]);
        if (!is_digit || !after_digit) {
            hash = (hash + (is_digit ? '0' : piece.bytes[at]) + 1) * SMP_GOLDEN_RATIO;
        }
        digits += is_digit;
        after_digit = is_digit;
    }
    if (!mark->in_number || digits == 0 || digits < piece.length) {
        if (mark->symbols > 0) {
            end_symbol(counter, mark);
        }
        counter->symbols[mark->symbols++] = digits > 0 ? -1 - (sampler_token)(hash >> 34) : token;
        mark->period =
            (uint16_t)smp_pattern_find(&counter->two_copies, counter->symbols, mark->symbols);
    }
    for (size_t at = 0; digits > 0 && at < piece.length; at++) {
        if (smp_is_ascii_digit(piece.bytes[at])) {
            mark->value = mark->value * 10 + piece.bytes[at] - '0';
        }
    }
    mark->in_number = after_digit;
    return mark->period > 0 &&
           mark->symbols - mark->fell_at > smp_max_size(mark->period, LEAST_RISING_SYMBOLS);
}
