/* Finding and changing single tokens, and taking stock afterwards. */
#include "candidates/list.h"
#include "candidates/plain.h"

/* Stored logits stay far from overflow, even squared. Past these a softmax no longer changes. */
#define COLDEST 1e-100
#define HOTTEST 1e100

smp_entry *smp_candidates_find(smp_candidates *c, sampler_token id) {
    for (; c->indexed < c->listed; c->indexed++) {
        c->slots[c->list[c->indexed].id] = (uint32_t)c->indexed;
    }
    const size_t slot = c->slots[id];
    return slot < c->listed && c->list[slot].id == id ? &c->list[slot] : NULL;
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
    const smp_entry *entry = smp_candidates_find(c, id);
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

void smp_candidates_list_all(smp_candidates *c) {
    smp_candidates_lift_from(c, -SMP_INFINITY);
    smp_list_sort_by_id(c->list, c->listed, c->spare);
    smp_list_changed(c, c->listed);
    c->shuffled = false;
}

void smp_candidates_heat(smp_candidates *c, double temperature) {
    if (temperature > 0) {
        c->temperature = smp_clamp(c->temperature * temperature, COLDEST, HOTTEST);
    } else {
        smp_keep_best(c, 1, false);
    }
}
