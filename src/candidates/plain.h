/* Selecting plain tokens, and moving them into the list. For this folder's own use. */
#ifndef SMP_PLAIN_H
#define SMP_PLAIN_H

#include "candidates/candidates.h"

/* Up to this many candidates, a list is faster than a bitmap. */
enum { SMP_FEW = 1024 };

static inline size_t smp_padded_blocks(size_t block_count) {
    return (block_count + SMP_BLOCK - 1) / SMP_BLOCK * SMP_BLOCK;
}

/* Selects the blocks that hold a plain token of at least `low`, with all their plain tokens. */
SMP_INTERNAL void smp_plain_select_blocks(const smp_candidates *c, float low,
                                          smp_selection *selection);

/* Selects the plain tokens from `low` to `high`, and returns how many. `low` is finite. */
SMP_INTERNAL size_t smp_plain_select(const smp_candidates *c, float low, float high,
                                     smp_selection *selection);

static inline void smp_mark_stale(smp_candidates *c, size_t block) {
    c->stale[block / 64] |= UINT64_C(1) << block % 64;
}

/* Brings the maxima up to date after tokens were lifted. */
SMP_INTERNAL void smp_plain_refresh(smp_candidates *c);

/* Lifts the selected tokens. The maxima are stale until they are refreshed. */
SMP_INTERNAL void smp_plain_lift(smp_candidates *c, const smp_selection *selection);

/* Lifts them and drops every other plain token. */
SMP_INTERNAL void smp_plain_lift_only(smp_candidates *c, const smp_selection *selection);

/* Drops the plain tokens that are not selected. `lowers_maxima` if a block may lose its best. */
SMP_INTERNAL void smp_plain_keep(smp_candidates *c, const smp_selection *selection,
                                 bool lowers_maxima);

/* Lifts the best `count` plain tokens and a few more. Returns a logit that `count` of them reach,
 * or -inf if there are not that many. With `drop_rest`, no plain token is left. */
SMP_INTERNAL double smp_plain_lift_best(smp_candidates *c, size_t count, bool with_ties,
                                        bool drop_rest);

/* The weight of the selected plain tokens, and of the entries from `first` on, which it sets. */
SMP_INTERNAL smp_sums smp_plain_weigh(const smp_candidates *c, const smp_selection *selection,
                                      smp_terms terms);
SMP_INTERNAL smp_sums smp_weigh_entries(const smp_candidates *c, smp_entry *entries, size_t count);

SMP_INTERNAL void smp_list_put_in_id_order(smp_candidates *c);

/* Every change to the list but appending goes through here, which keeps `slots` honest. */
static inline void smp_list_changed(smp_candidates *c, size_t listed) {
    c->listed = listed;
    c->indexed = 0;
}

#endif
