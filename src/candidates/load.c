/* The candidates' memory, and the first pass over a row: mask, blocks' maxima and NaN. */
#include "base/error.h"
#include "base/memory.h"
#include "candidates/store.h"

smp_candidates *smp_candidates_create(const sampler_allocator *allocator, size_t vocab_size) {
    smp_candidates *c = smp_allocate_zeroed(allocator, 1, sizeof *c);
    if (c == NULL) {
        return NULL;
    }
    c->vocab_size = vocab_size;
    c->block_count = (vocab_size + SMP_BLOCK - 1) / SMP_BLOCK;
    const size_t padded = smp_padded_blocks(c->block_count);
    c->words = smp_allocate(allocator, c->block_count, sizeof *c->words);
    c->maxima = smp_allocate(allocator, padded, sizeof *c->maxima);
    c->stale = smp_allocate(allocator, padded / 64, sizeof *c->stale);
    c->scratch.parts = smp_allocate(allocator, c->block_count + 1, sizeof(smp_part));
    c->spare.parts = smp_allocate(allocator, c->block_count + 1, sizeof(smp_part));
    c->sparse = smp_allocate(allocator, vocab_size, sizeof *c->sparse);
    c->slots = smp_allocate_zeroed(allocator, vocab_size, SMP_SLOT_BYTES);
    if (!c->words || !c->maxima || !c->stale || !c->scratch.parts || !c->spare.parts ||
        !c->sparse || !c->slots) {
        smp_candidates_destroy(allocator, c);
        return NULL;
    }
    for (size_t block = c->block_count; block < padded; block++) {
        c->maxima[block] = -INFINITY;
    }
    return c;
}

void smp_candidates_destroy(const sampler_allocator *allocator, smp_candidates *c) {
    if (c == NULL) {
        return;
    }
    void *const parts[] = {c->words,       c->maxima, c->stale, c->scratch.parts,
                           c->spare.parts, c->sparse, c->slots, c};
    for (size_t at = 0; at < SMP_COUNT_OF(parts); at++) {
        smp_release(allocator, parts[at]);
    }
}

size_t smp_candidates_vocab_size(const smp_candidates *c) {
    return c->vocab_size;
}

static sampler_status refuse_nan(size_t id, sampler_error *error) {
    return SMP_FAIL(error, SAMPLER_ERROR_NAN,
                    "the logit of token %zu is NaN; nan_policy \"ban\" would ban such tokens", id);
}

static void read_mask(smp_candidates *c, const sampler_row *row) {
    uint64_t *words = c->words;
    if (row->mask == NULL) {
        memset(words, 0xFF, c->block_count * sizeof *words);
    } else {
        const size_t halves = smp_min_size(row->mask_words, 2 * c->block_count);
        const uint32_t *mask = row->mask;
        for (size_t block = 0; block < halves / 2; block++) {
            words[block] = mask[2 * block] | (uint64_t)mask[2 * block + 1] << 32;
        }
        memset(words + halves / 2, 0, (c->block_count - halves / 2) * sizeof *words);
        if (halves % 2 == 1) {
            words[halves / 2] = mask[halves - 1];
        }
    }
    if (c->vocab_size % SMP_BLOCK > 0) {
        words[c->block_count - 1] &= (UINT64_C(1) << c->vocab_size % SMP_BLOCK) - 1;
    }
}

static sampler_status handle_nan(smp_candidates *c, bool ban_nan, sampler_error *error) {
    for (size_t block = 0; block < c->block_count; block++) {
        smp_part part = {c->words[block], (uint32_t)block};
        smp_selection numbers = {&part, 1};
        c->kernels->narrow(&c->row, &numbers, -INFINITY, INFINITY, &numbers);
        const uint64_t nans = c->words[block] & ~part.word;
        if (nans != 0 && !ban_nan) {
            return refuse_nan(block * SMP_BLOCK + smp_trailing_zeros(nans), error);
        }
        c->words[block] &= ~nans;
    }
    c->kernels->scan(&c->row, c->words, 0, c->block_count, c->maxima);
    return SAMPLER_OK;
}

static sampler_status scan_row(smp_candidates *c, const sampler_row *row, bool ban_nan,
                               sampler_error *error) {
    smp_row_open(&c->row, row, c->vocab_size);
    if (!c->row_is_unmodified || row->mask != NULL) {
        read_mask(c, row);
    }
    memset(c->stale, 0, smp_padded_blocks(c->block_count) / 64 * sizeof *c->stale);
    const size_t unmasked = row->mask == NULL ? c->row.whole_blocks : 0;
    bool may_have_nan = c->kernels->scan(&c->row, NULL, 0, unmasked, c->maxima);
    may_have_nan |= c->kernels->scan(&c->row, c->words, unmasked, c->block_count, c->maxima);
    c->row_is_unmodified = row->mask == NULL && !may_have_nan;
    return may_have_nan ? handle_nan(c, ban_nan, error) : SAMPLER_OK;
}

static sampler_status load_dense(smp_candidates *c, const sampler_row *row, bool ban_nan,
                                 sampler_error *error) {
    SMP_TRY(scan_row(c, row, ban_nan, error));
    c->has_dense = true;
    if (c->vocab_size <= SMP_FEW) {
        smp_dense_refresh(c);
        smp_dense_materialize_from(c, -SMP_INFINITY);
    }
    return SAMPLER_OK;
}

static bool mask_allows(const sampler_row *row, size_t id) {
    return row->mask == NULL || (id / 32 < row->mask_words && (row->mask[id / 32] >> id % 32 & 1));
}

static sampler_status load_sparse(smp_candidates *c, const sampler_row *row, bool ban_nan,
                                  sampler_error *error) {
    c->row_is_unmodified = false;
    smp_row_open(&c->row, row, row->length);
    for (size_t at = 0; at < row->length; at++) {
        if (smp_sparse_find(c, row->ids[at]) != NULL) {
            return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "the sparse row has token %ld twice",
                            (long)row->ids[at]);
        }
        c->sparse[c->sparse_count++] =
            (smp_entry){(double)smp_row_logit(&c->row, at), row->ids[at]};
    }
    smp_sparse_put_in_id_order(c);
    smp_sparse_changed(c, 0);
    for (size_t at = 0; at < row->length; at++) {
        const smp_entry entry = c->sparse[at];
        if (!mask_allows(row, (size_t)entry.id)) {
            continue;
        }
        if (smp_is_nan(entry.logit) && !ban_nan) {
            return refuse_nan((size_t)entry.id, error);
        }
        if (entry.logit > -SMP_INFINITY) {
            c->sparse[c->sparse_count++] = entry;
        }
    }
    return SAMPLER_OK;
}

static void clear_candidates(smp_candidates *c) {
    c->temperature = 1;
    c->has_dense = false;
    c->shuffled = false;
    c->has_bans = false;
    c->has_max = false;
    c->pending_count = 0;
    c->deferred_count = 0;
    c->aim.is_deferred = false;
    smp_sparse_changed(c, 0);
}

sampler_status smp_candidates_load(smp_candidates *c, const smp_kernels *kernels,
                                   const sampler_row *row, bool ban_nan, sampler_error *error) {
    c->kernels = kernels;
    clear_candidates(c);
    return row->ids != NULL ? load_sparse(c, row, ban_nan, error)
                            : load_dense(c, row, ban_nan, error);
}

void smp_candidates_reload_unmasked(smp_candidates *c, const sampler_row *row) {
    if (c->row_is_unmodified && c->vocab_size > SMP_FEW) {
        clear_candidates(c);
        c->has_dense = true;
        return;
    }
    sampler_row unmasked = *row;
    unmasked.mask = NULL;
    smp_candidates_load(c, c->kernels, &unmasked, true, NULL);
}
