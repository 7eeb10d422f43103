/* Ordering arrays of entries, no further than is needed. */
#ifndef SMP_ENTRIES_H
#define SMP_ENTRIES_H

#include "candidates/candidates.h"

/* Smaller keys come first. */
static inline double smp_ranking_key(smp_ranking order, double logit) {
    return order.by_distance ? smp_abs(logit - order.center) : -logit;
}

/* Each moves a prefix of the order to the front, with its last entry last. The second takes the
 * shortest whose weight reaches `target`, and returns its length, or 0 if all fall short. */
SMP_INTERNAL void smp_entries_take_count(smp_entry *entries, size_t count, smp_ranking order,
                                         size_t wanted);
SMP_INTERNAL size_t smp_entries_take_mass(smp_entry *entries, size_t count, smp_ranking order,
                                          double target);

SMP_INTERNAL void smp_entries_sort(smp_entry *entries, size_t count, smp_ranking order);
SMP_INTERNAL void smp_entries_sort_by_id(smp_entry *entries, size_t count, smp_entry *spare);

/* Drops the entries below `low`, keeping the others' order, and returns how many are left. */
SMP_INTERNAL size_t smp_entries_keep_from(smp_entry *entries, size_t count, double low);

/* Extends a prefix that was just taken by the equals of its last entry, and returns its length. */
SMP_INTERNAL size_t smp_entries_take_ties(smp_entry *entries, size_t count, smp_ranking order,
                                          size_t taken);

#endif
