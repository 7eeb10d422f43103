/* Selecting dense tokens, and materializing or dropping them. */
#include "candidates/store.h"

void smp_dense_select_blocks(const smp_candidates *c, float low, smp_selection *selection) {
    SMP_ASSERT(c->has_dense && low >= -FLT_MAX);
    c->kernels->select_reaching(c->maxima, smp_padded_blocks(c->block_count), low, c->words,
                                selection);
}

size_t smp_dense_narrow(const smp_candidates *c, const smp_selection *from, float low, float high,
                        smp_selection *to) {
    return c->kernels->narrow(&c->row, from, low, high < c->dense_max ? high : INFINITY, to);
}

size_t smp_dense_select(const smp_candidates *c, float low, float high, smp_selection *selection) {
    smp_dense_select_blocks(c, low, selection);
    return smp_dense_narrow(c, selection, low, high, selection);
}

void smp_dense_refresh(smp_candidates *c) {
    if (!c->has_dense) {
        return;
    }
    const size_t padded = smp_padded_blocks(c->block_count);
    for (size_t group = 0; group < padded / 64; group++) {
        uint64_t left = c->stale[group];
        if (left == 0) {
            continue;
        }
        if (smp_count_ones(left) > 24) { /* one scan of all 64 is then faster */
            c->kernels->scan(&c->row, c->words, group * 64,
                             smp_min_size(group * 64 + 64, c->block_count), c->maxima);
            left = 0;
        }
        for (; left != 0; left &= left - 1) {
            const size_t block = group * 64 + smp_trailing_zeros(left);
            c->kernels->scan(&c->row, c->words, block, block + 1, c->maxima);
        }
        c->stale[group] = 0;
    }
    c->dense_max = c->kernels->largest(c->maxima, padded);
    c->has_dense = c->dense_max > -INFINITY;
}

void smp_dense_materialize(smp_candidates *c, const smp_selection *selection) {
    smp_entry *first = c->sparse + c->sparse_count;
    const size_t count = c->kernels->gather(&c->row, selection, first);
    c->sparse_count += count;
    c->row_is_unmodified = false;
    for (const smp_entry *entry = first; entry < first + count; entry++) {
        const size_t block = (size_t)entry->id / SMP_BLOCK;

        if (entry->logit >= (double)c->maxima[block]) {
            smp_mark_stale(c, block);
        }
    }
    for (size_t at = 0; at < selection->count; at++) {
        c->words[selection->parts[at].block] &= ~selection->parts[at].word;
    }
    smp_apply_pending_penalties(c, first, count);
}

void smp_dense_materialize_only(smp_candidates *c, const smp_selection *selection) {
    c->sparse_count += smp_dense_gather(c, selection, c->sparse + c->sparse_count);
    c->has_dense = false;
}

void smp_dense_keep(smp_candidates *c, const smp_selection *selection, bool lowers_maxima) {
    c->row_is_unmodified = false;
    size_t block = 0;
    for (size_t at = 0; at <= selection->count; at++) {
        const size_t next = at < selection->count ? selection->parts[at].block : c->block_count;
        for (; block < next; block++) {
            c->words[block] = 0;
            c->maxima[block] = -INFINITY;
        }
        if (at < selection->count) {
            if (lowers_maxima && c->words[block] != selection->parts[at].word) {
                smp_mark_stale(c, block);
            }
            c->words[block++] &= selection->parts[at].word;
        }
    }
    smp_dense_refresh(c);
}

void smp_dense_materialize_from(smp_candidates *c, double low) {
    if (!c->has_dense || low > (double)c->dense_max) {
        return;
    }
    smp_dense_select(c, smp_float_at_least(low), INFINITY, &c->scratch);
    if (low <= -SMP_FLOAT_MAX) {
        smp_dense_materialize_only(c, &c->scratch);
    } else {
        smp_dense_materialize(c, &c->scratch);
        smp_dense_refresh(c);
    }
}
