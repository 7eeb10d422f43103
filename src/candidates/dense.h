/* Selecting dense tokens, and moving them into the list. For this folder's own use. */
#ifndef SMP_DENSE_H
#define SMP_DENSE_H

#include "candidates/store.h"

/* Up to this many candidates, a list is faster than a bitmap. */
enum { SMP_FEW = 1024 };

static inline size_t smp_padded_blocks(size_t block_count) {
    return (block_count + SMP_BLOCK - 1) / SMP_BLOCK * SMP_BLOCK;
}

/* Selects the blocks that hold a dense token of at least `low`, with all their dense tokens. */
SMP_INTERNAL void smp_dense_select_blocks(const smp_candidates *c, float low,
                                          smp_selection *selection);

/* Selects the dense tokens from `low` to `high`, and returns how many. `low` is finite. */
SMP_INTERNAL size_t smp_dense_select(const smp_candidates *c, float low, float high,
                                     smp_selection *selection);

static inline void smp_mark_stale(smp_candidates *c, size_t block) {
    c->stale[block / 64] |= UINT64_C(1) << block % 64;
}

/* Brings the maxima up to date after tokens were materialized. */
SMP_INTERNAL void smp_dense_refresh(smp_candidates *c);

/* Materializes the selected tokens. The maxima are stale until they are refreshed. */
SMP_INTERNAL void smp_dense_materialize(smp_candidates *c, const smp_selection *selection);

/* Materializes them and drops every other dense token. */
SMP_INTERNAL void smp_dense_materialize_only(smp_candidates *c, const smp_selection *selection);

/* Drops the dense tokens that are not selected. `lowers_maxima` if a block may lose its best. */
SMP_INTERNAL void smp_dense_keep(smp_candidates *c, const smp_selection *selection,
                                 bool lowers_maxima);

/* Materializes the best `count` dense tokens and a few more. Returns a logit that `count` of them
 * reach, or -inf if there are not that many. With `drop_rest`, no dense token is left. */
SMP_INTERNAL double smp_dense_materialize_best(smp_candidates *c, size_t count, bool with_ties,
                                               bool drop_rest);

/* The weight of the selected dense tokens, and of the entries from `first` on, which it sets. */
SMP_INTERNAL smp_sums smp_dense_sum_exp(const smp_candidates *c, const smp_selection *selection,
                                        smp_terms terms);
SMP_INTERNAL smp_sums smp_entries_sum_exp(const smp_candidates *c, smp_entry *entries,
                                          size_t count);

SMP_INTERNAL void smp_sparse_put_in_id_order(smp_candidates *c);

/* Every change to the list but appending goes through here, which keeps `slots` honest. */
static inline void smp_sparse_changed(smp_candidates *c, size_t kept) {
    c->sparse_count = kept;
    c->indexed = 0;
}

#endif
