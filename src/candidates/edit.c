/* Finding and changing single tokens, and taking stock afterwards. */
#include "candidates/list.h"
#include "candidates/plain.h"

/* Stored logits stay far from overflow, even squared. Past these a softmax no longer changes. */
#define COLDEST 1e-100
#define HOTTEST 1e100

static smp_entry *find_listed(smp_candidates *c, sampler_token id) {
    for (; c->indexed < c->listed; c->indexed++) {
        c->slots[c->list[c->indexed].id] = (uint32_t)c->indexed;
    }
    const size_t slot = c->slots[id];
    return slot < c->listed && c->list[slot].id == id ? &c->list[slot] : NULL;
}

static inline sampler_token id_at(const sampler_token *first_id, size_t stride, size_t index) {
    return *(const sampler_token *)(const void *)((const char *)first_id + index * stride);
}

/* Lifts the plain ones among the ids, and gives null for the others. Returns how many it lifted. */
SMP_ALWAYS_INLINE size_t lift_ids(smp_candidates *c, const sampler_token *first_id, size_t stride,
                                  size_t count, smp_entry **entries, sampler_dtype dtype) {
    const uint8_t *row = c->row.bytes;
    const float *maxima = c->maxima;
    uint64_t *words = c->words;
    smp_entry *const first = c->list + c->listed;
    smp_entry *entry = first;
    float lowest = 0;
    for (size_t at = 0; at < count; at++) {
        const uint32_t id = (uint32_t)id_at(first_id, stride, at);
        const uint64_t word = words[id / SMP_BLOCK];
        entries[at] = NULL;
        if (word >> id % SMP_BLOCK & 1) {
            words[id / SMP_BLOCK] = word ^ UINT64_C(1) << id % SMP_BLOCK;
            const float logit = smp_logit_at(row, dtype, id);
            lowest = lowest < logit ? lowest : logit;
            if (logit >= maxima[id / SMP_BLOCK]) {
                smp_mark_stale(c, id / SMP_BLOCK);
            }
            entry->logit = logit;
            entry->id = (sampler_token)id;
            entries[at] = entry++;
        }
    }
    c->has_bans |= lowest == -INFINITY;
    return (size_t)(entry - first);
}

void smp_candidates_touch_many(smp_candidates *c, const sampler_token *first_id, size_t stride,
                               size_t count, smp_entry **entries) {
    size_t lifted = 0;
    if (c->has_plain) {
        lifted = c->row.dtype == SAMPLER_F32
                     ? lift_ids(c, first_id, stride, count, entries, SAMPLER_F32)
                     : lift_ids(c, first_id, stride, count, entries, c->row.dtype);
        c->listed += lifted;
        c->shuffled |= lifted > 0;
    }
    c->settled = false;
    for (size_t at = 0; lifted < count && at < count; at++) {
        if (!c->has_plain || entries[at] == NULL) {
            entries[at] = find_listed(c, id_at(first_id, stride, at));
        }
    }
}

smp_entry *smp_candidates_touch(smp_candidates *c, sampler_token id) {
    smp_entry *entry = NULL;
    smp_candidates_touch_many(c, &id, 0, 1, &entry);
    return entry;
}

void smp_move_logit_with_care(const smp_candidates *c, smp_entry *entry, double old, double moved) {
    if (moved != old && smp_abs(old) <= DBL_MAX) {
        /* A tiny temperature may have taken it past FLT_MAX already. */
        const double bound = smp_max(FLT_MAX, smp_abs(old));
        entry->logit = smp_clamp(moved, -bound, bound) * c->temperature;
    }
}

void smp_candidates_ban(smp_candidates *c, sampler_token id) {
    smp_entry *entry = smp_candidates_touch(c, id);
    if (entry != NULL) {
        smp_set_infinite(c, entry, -SMP_INFINITY);
    }
}

double smp_candidates_logit(smp_candidates *c, sampler_token id) {
    if (smp_is_plain(c, id)) {
        return smp_logit_at(c->row.bytes, c->row.dtype, (size_t)id);
    }
    const smp_entry *entry = find_listed(c, id);
    return entry != NULL ? entry->logit : -SMP_INFINITY;
}

static double highest_logit(const smp_candidates *c) {
    double lanes[4] = {c->has_plain ? c->plain_max : -SMP_INFINITY, -SMP_INFINITY, -SMP_INFINITY,
                       -SMP_INFINITY};
    size_t at = 0;
    for (; at + 4 <= c->listed; at += 4) {
        SMP_UNROLL
        for (size_t lane = 0; lane < 4; lane++) {
            lanes[lane] = smp_max(lanes[lane], c->list[at + lane].logit);
        }
    }
    for (; at < c->listed; at++) {
        lanes[0] = smp_max(lanes[0], c->list[at].logit);
    }
    return smp_max(smp_max(lanes[0], lanes[1]), smp_max(lanes[2], lanes[3])) + 0.0;
}

static void keep_only_infinite(smp_candidates *c) {
    smp_candidates_lift_from(c, SMP_INFINITY);
    c->has_plain = false;
    smp_list_changed(c, smp_list_keep_from(c->list, c->listed, SMP_INFINITY));
    for (size_t at = 0; at < c->listed; at++) {
        c->list[at].logit = 0;
    }
    c->max = 0;
}

bool smp_candidates_settle(smp_candidates *c) {
    if (c->settled) {
        return true;
    }
    if (c->has_bans) {
        smp_list_changed(c, smp_list_keep_from(c->list, c->listed, -DBL_MAX));
        c->has_bans = false;
    }
    smp_plain_refresh(c);
    c->max = highest_logit(c);
    if (c->max == SMP_INFINITY) {
        keep_only_infinite(c);
    }
    c->settled = c->max > -SMP_INFINITY;
    return c->settled;
}

size_t smp_candidates_count(smp_candidates *c) {
    smp_plain_refresh(c);
    const float low = highest_logit(c) == SMP_INFINITY ? INFINITY : -FLT_MAX;
    size_t count = c->has_plain ? smp_plain_select(c, low, INFINITY, &c->selections[0]) : 0;
    for (size_t at = 0; at < c->listed; at++) {
        count += c->list[at].logit >= (low > 0 ? SMP_INFINITY : -DBL_MAX);
    }
    return count;
}

void smp_list_put_in_id_order(smp_candidates *c) {
    smp_list_sort_by_id(c->list, c->listed, c->spare);
    smp_list_changed(c, c->listed);
    c->shuffled = false;
}

void smp_candidates_list_all(smp_candidates *c) {
    smp_candidates_lift_from(c, -SMP_INFINITY);
    smp_list_put_in_id_order(c);
}

void smp_candidates_heat(smp_candidates *c, double temperature) {
    if (temperature > 0) {
        c->temperature = smp_clamp(c->temperature * temperature, COLDEST, HOTTEST);
        c->is_heated = true;
    } else {
        smp_keep_best(c, 1, false);
    }
}
