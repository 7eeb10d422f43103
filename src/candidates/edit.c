/* Finding and changing single tokens, and taking stock afterwards. */
#include "candidates/entries.h"
#include "candidates/store.h"

_Static_assert(SAMPLER_MAX_VOCAB_SIZE <= 1L << 8 * SMP_SLOT_BYTES,
               "a slot holds any entry's index");

smp_entry *smp_sparse_find(smp_candidates *c, sampler_token id) {
    for (size_t at = c->indexed; at < c->sparse_count; at++) {
        const uint8_t index[SMP_SLOT_BYTES] = {(uint8_t)at, (uint8_t)(at >> 8),
                                               (uint8_t)(at >> 16)};
        memcpy(c->slots + (size_t)c->sparse[at].id * SMP_SLOT_BYTES, index, sizeof index);
    }
    c->indexed = c->sparse_count;
    const uint8_t *slot = c->slots + (size_t)id * SMP_SLOT_BYTES;
    const size_t at = slot[0] | (size_t)slot[1] << 8 | (size_t)slot[2] << 16;
    return at < c->sparse_count && c->sparse[at].id == id ? &c->sparse[at] : NULL;
}

smp_entry *smp_touch(smp_candidates *c, sampler_token id) {
    if (!smp_is_dense(c, id)) {
        return smp_sparse_find(c, id);
    }
    const float logit = smp_row_logit(&c->row, (size_t)id);
    smp_flip_bit(c->words, id);
    c->is_pristine = false;
    if (logit >= c->maxima[(size_t)id / SMP_BLOCK]) {
        smp_mark_stale(c, (size_t)id / SMP_BLOCK);
    }
    c->has_bans |= logit == -INFINITY;
    c->shuffled = true;
    smp_entry *entry = &c->sparse[c->sparse_count++];
    entry->logit = (double)logit;
    entry->id = id;
    if (c->owed_count > 0) {
        smp_penalize_new_entries(c, entry, 1);
    }
    return entry;
}

void smp_candidates_add(smp_candidates *c, sampler_token id, double amount) {
    if (c->deferred_count > 0) {
        smp_force_cuts(c);
    }
    c->settled = false;
    smp_entry *entry = smp_touch(c, id);
    if (entry == NULL || entry->logit == -SMP_INFINITY) {
        return;
    }
    if (smp_abs(amount) > DBL_MAX) {
        entry->logit = amount;
        c->has_bans = true;
    } else {
        const double logit = c->temperature != 1 ? entry->logit / c->temperature : entry->logit;
        smp_move_logit(entry, logit, logit + amount, c->temperature);
    }
}

void smp_candidates_ban(smp_candidates *c, sampler_token id) {
    smp_candidates_add(c, id, -SMP_INFINITY);
}

void smp_candidates_ban_entry(smp_candidates *c, const smp_entry *entry) {
    SMP_ASSERT(c->deferred_count == 0 && entry >= c->sparse && entry < c->sparse + c->sparse_count);
    c->sparse[entry - c->sparse].logit = -SMP_INFINITY;
    c->has_bans = true;
    c->settled = false;
}

static double highest_logit(const smp_candidates *c) {
    double lanes[4] = {c->has_dense ? (double)c->dense_max : -SMP_INFINITY, -SMP_INFINITY,
                       -SMP_INFINITY, -SMP_INFINITY};
    size_t at = 0;
    for (; at + 4 <= c->sparse_count; at += 4) {
        SMP_UNROLL
        for (size_t lane = 0; lane < 4; lane++) {
            lanes[lane] = smp_max(lanes[lane], c->sparse[at + lane].logit);
        }
    }
    for (; at < c->sparse_count; at++) {
        lanes[0] = smp_max(lanes[0], c->sparse[at].logit);
    }
    return smp_max(smp_max(lanes[0], lanes[1]), smp_max(lanes[2], lanes[3])) + 0.0;
}

static void keep_only_infinite(smp_candidates *c) {
    smp_dense_materialize_from(c, SMP_INFINITY);
    c->has_dense = false;
    smp_sparse_changed(c, smp_entries_keep_from(c->sparse, c->sparse_count, SMP_INFINITY));
    for (size_t at = 0; at < c->sparse_count; at++) {
        c->sparse[at].logit = 0;
    }
    c->max = 0;
}

bool smp_candidates_settle(smp_candidates *c) {
    if (c->settled) {
        return true;
    }
    if (c->has_bans) {
        smp_sparse_changed(c, smp_entries_keep_from(c->sparse, c->sparse_count, -DBL_MAX));
        c->has_bans = false;
    }
    smp_dense_refresh(c);
    smp_penalize_best(c, 1);
    c->max = highest_logit(c);
    if (c->max == SMP_INFINITY) {
        keep_only_infinite(c);
    }
    c->settled = c->max > -SMP_INFINITY;
    return c->settled;
}

/* Neither a penalty nor adaptive-p changes the count, so they stay outstanding. */
size_t smp_candidates_count(smp_candidates *c) {
    smp_force_cuts(c);
    smp_dense_refresh(c);
    const float low = highest_logit(c) == SMP_INFINITY ? INFINITY : -FLT_MAX;
    size_t count = c->has_dense ? smp_dense_select(c, low, INFINITY, &c->selections[0]) : 0;
    for (size_t at = 0; at < c->sparse_count; at++) {
        count += c->sparse[at].logit >= (low > 0 ? SMP_INFINITY : -DBL_MAX);
    }
    return count;
}

double smp_candidates_logit(smp_candidates *c, sampler_token id) {
    smp_force_all(c);
    if (smp_is_dense(c, id)) {
        return (double)smp_row_logit(&c->row, (size_t)id);
    }
    const smp_entry *entry = smp_sparse_find(c, id);
    return entry != NULL ? entry->logit : -SMP_INFINITY;
}

double smp_candidates_max(const smp_candidates *c) {
    SMP_ASSERT(c->settled && c->deferred_count == 0 && !c->aim.is_deferred);
    return c->max;
}

double smp_candidates_temperature(const smp_candidates *c) {
    SMP_ASSERT(!c->aim.is_deferred);
    return c->temperature;
}

double smp_log_weight(const smp_candidates *c, double logit) {
    return (logit - smp_candidates_max(c)) / c->temperature;
}

double smp_logit_of_weight(const smp_candidates *c, double log_weight) {
    return smp_candidates_max(c) + smp_mul(log_weight, c->temperature);
}

smp_entries smp_candidates_reaching(smp_candidates *c, double low) {
    SMP_ASSERT(c->settled && !c->aim.is_deferred);
    smp_force_cuts(c);
    smp_dense_materialize_from(c, low);
    return (smp_entries){c->sparse, c->sparse_count};
}

void smp_sparse_put_in_id_order(smp_candidates *c) {
    smp_entries_sort_by_id(c->sparse, c->sparse_count, c->vocab_size);
    smp_sparse_changed(c, c->sparse_count);
    c->shuffled = false;
}

smp_entries smp_candidates_materialize_all(smp_candidates *c) {
    smp_force_all(c);
    smp_dense_materialize_from(c, -SMP_INFINITY);
    smp_sparse_put_in_id_order(c);
    return (smp_entries){c->sparse, c->sparse_count};
}
