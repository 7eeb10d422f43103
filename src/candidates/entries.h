/* Ordering arrays of entries, no further than is needed: quickselect, by count or by weight. */
#ifndef SMP_ENTRIES_H
#define SMP_ENTRIES_H

#include "candidates/candidates.h"

/* Smaller keys come first. */
static inline double smp_ranking_key(smp_ranking order, double logit) {
    return order.by_distance ? smp_abs(logit - order.center) : -logit;
}

/* Bitwise operators keep this free of branches, which would be mispredicted half the time. */
static inline bool smp_comes_before(smp_ranking order, const smp_entry *a, const smp_entry *b) {
    const double key_a = smp_ranking_key(order, a->logit);
    const double key_b = smp_ranking_key(order, b->logit);
    return (int)(key_a < key_b) | ((int)(key_a <= key_b) & (int)(a->id < b->id));
}

/* The smallest double above a finite one. */
static inline double smp_next_double(double value) {
    const uint64_t bits = smp_double_bits(value + 0.0);
    return value == 0 ? DBL_MIN : smp_double_from_bits(value > 0 ? bits + 1 : bits - 1);
}

typedef struct smp_interval {
    float low;
    float high;
} smp_interval;

/* The finite floats whose key is below `radius`, or at it too if `inclusive`. */
SMP_INTERNAL smp_interval smp_interval_within(smp_ranking order, double radius, bool inclusive);

/* Entries have no room for their weights, so these are worked out on demand. */
typedef struct smp_softmax {
    double max;
    double inverse_temperature;
    float stride; /* an entry with a negative id is from a subsample, and counts this many times */
} smp_softmax;

/* The weight of these entries, each rounded to a float. */
SMP_INTERNAL double smp_entries_weight(const smp_entry *entries, size_t count,
                                       const smp_softmax *softmax);

/* Moves the first `wanted` entries of the order to the front, with the last of them last. */
SMP_INTERNAL void smp_entries_take_count(smp_entry *entries, size_t count, smp_ranking order,
                                         size_t wanted);

/* Moves the shortest prefix whose weight reaches `target` to the front, with its last entry last.
 * Returns its length, or 0 if all the entries fall short. */
SMP_INTERNAL size_t smp_entries_take_mass(smp_entry *entries, size_t count, smp_ranking order,
                                          const smp_softmax *softmax, double target);

SMP_INTERNAL void smp_entries_sort(smp_entry *entries, size_t count, smp_ranking order);

/* The ids are distinct and below `capacity`, and the array has room for that many entries. */
SMP_INTERNAL void smp_entries_sort_by_id(smp_entry *entries, size_t count, size_t capacity);

/* Drops the entries below `low`, keeping the others' order, and returns how many are left. */
SMP_INTERNAL size_t smp_entries_keep_from(smp_entry *entries, size_t count, double low);

/* Extends a prefix that was just taken by the equals of its last entry, and returns its length. */
SMP_INTERNAL size_t smp_entries_take_ties(smp_entry *entries, size_t count, smp_ranking order,
                                          size_t taken);

#endif
