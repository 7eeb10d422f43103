/* The debug check of the store. It reads no logit of the row, so that tests stay fast. */
#include "candidates/store.h"

#ifdef SAMPLER_DEBUG
void smp_check_store(const smp_candidates *c) {
    SMP_ASSERT(c->indexed <= c->sparse_count && c->sparse_count <= c->vocab_size);
    SMP_ASSERT(c->pending_count <= SMP_MOST_PENDING && c->deferred_count <= SMP_MOST_DEFERRED);
    SMP_ASSERT(!c->aim.is_deferred || (c->deferred_count == 0 && !smp_has_pending_penalties(c)));
    double best = c->has_dense ? (double)c->dense_max : -SMP_INFINITY;
    for (const smp_entry *entry = c->sparse; entry < c->sparse + c->sparse_count; entry++) {
        SMP_ASSERT((size_t)entry->id < c->vocab_size && !smp_is_dense(c, entry->id));
        SMP_ASSERT(c->has_bans || entry->logit > -SMP_INFINITY);
        best = smp_max(best, entry->logit);
    }
    SMP_ASSERT(!c->has_max || c->max == best);
    for (size_t block = 0; c->has_dense && c->has_max && block < c->block_count; block++) {
        SMP_ASSERT(!smp_bit_is_set(c->stale, (sampler_token)block));
        SMP_ASSERT(c->maxima[block] <= c->dense_max);
        SMP_ASSERT(c->words[block] != 0 || c->maxima[block] == -INFINITY);
        SMP_ASSERT(!c->row_is_unmodified || block >= c->row.whole_blocks || ~c->words[block] == 0);
    }
}
#endif
