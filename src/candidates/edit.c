/* Finding and changing single tokens, and taking stock afterwards. */
#include "candidates/dense.h"
#include "candidates/entries.h"

/* Stored logits stay far from overflow, even squared. Past these a softmax no longer changes. */
#define LOWEST_TEMPERATURE 1e-100
#define HIGHEST_TEMPERATURE 1e100

static smp_entry *find_sparse(smp_candidates *c, sampler_token id) {
    for (; c->indexed < c->sparse_count; c->indexed++) {
        c->slots[c->sparse[c->indexed].id] = (uint32_t)c->indexed;
    }
    const size_t slot = c->slots[id];
    return slot < c->sparse_count && c->sparse[slot].id == id ? &c->sparse[slot] : NULL;
}

/* The token's entry, materialized if need be, or null if it is out. The entry may be at -inf. */
static smp_entry *touch(smp_candidates *c, sampler_token id) {
    c->settled = false;
    if (!smp_is_dense(c, id)) {
        return find_sparse(c, id);
    }
    const size_t block = (size_t)id / SMP_BLOCK;
    const float logit = smp_logit_at(c->row.bytes, c->row.dtype, (size_t)id);
    c->words[block] ^= UINT64_C(1) << (size_t)id % SMP_BLOCK;
    if (logit >= c->maxima[block]) {
        smp_mark_stale(c, block);
    }
    c->has_bans |= logit == -INFINITY;
    c->shuffled = true;
    smp_entry *entry = &c->sparse[c->sparse_count++];
    entry->logit = logit;
    entry->id = id;
    return entry;
}

static double true_logit(const smp_candidates *c, const smp_entry *entry) {
    return c->has_temperature ? entry->logit / c->temperature : entry->logit;
}

/* Moves an entry's true logit from `old`, saturating at FLT_MAX. An infinite one stays. */
static void move_logit(const smp_candidates *c, smp_entry *entry, double old, double moved) {
    if (smp_abs(moved) <= FLT_MAX && !c->has_temperature) {
        entry->logit = moved;
    } else if (moved != old && smp_abs(old) <= DBL_MAX) {
        /* A tiny temperature may have taken it past FLT_MAX already. */
        const double bound = smp_max(FLT_MAX, smp_abs(old));
        entry->logit = smp_clamp(moved, -bound, bound) * c->temperature;
    }
}

static void set_infinite(smp_candidates *c, smp_entry *entry, double infinity) {
    if (entry->logit != -SMP_INFINITY) {
        entry->logit = infinity;
        c->has_bans = true;
    }
}

void smp_candidates_add(smp_candidates *c, sampler_token id, double amount) {
    smp_entry *entry = touch(c, id);
    if (entry != NULL && smp_abs(amount) > DBL_MAX) {
        set_infinite(c, entry, amount);
    } else if (entry != NULL) {
        const double logit = true_logit(c, entry);
        move_logit(c, entry, logit, logit + amount);
    }
}

void smp_candidates_ban(smp_candidates *c, sampler_token id) {
    smp_candidates_add(c, id, -SMP_INFINITY);
}

void smp_candidates_penalize(smp_candidates *c, const smp_penalty *penalty) {
    for (size_t at = 0; at < penalty->counts->distinct; at++) {
        const smp_count seen = penalty->counts->tokens[at];
        smp_entry *entry = touch(c, seen.id);
        if (entry == NULL || smp_id_set_has(penalty->exempt, seen.id)) {
            continue;
        }
        const double logit = true_logit(c, entry);
        const double scaled =
            logit > 0 ? logit / penalty->repetition : smp_mul(logit, penalty->repetition);
        move_logit(c, entry, logit,
                   scaled - (smp_mul(seen.count, penalty->frequency) + penalty->presence));
    }
}

sampler_status smp_candidates_rewrite(smp_candidates *c, smp_rewriter *rewrite, void *context,
                                      sampler_token *nan_id) {
    const size_t count = smp_candidates_materialize_all(c).count;
    double *logits = (double *)c->spare;
    sampler_token *ids = (sampler_token *)(logits + count);
    for (size_t at = 0; at < count; at++) {
        logits[at] = true_logit(c, &c->sparse[at]);
        ids[at] = c->sparse[at].id;
    }
    if (!rewrite(context, ids, logits, count)) {
        return SAMPLER_ERROR_CUSTOM_STAGE;
    }
    c->settled = false;
    for (size_t at = 0; at < count; at++) {
        smp_entry *entry = &c->sparse[at];
        if (smp_is_nan(logits[at])) {
            *nan_id = entry->id;
            return SAMPLER_ERROR_NAN;
        }
        if (smp_abs(logits[at]) > DBL_MAX) {
            set_infinite(c, entry, logits[at]);
        } else {
            move_logit(c, entry, true_logit(c, entry), logits[at]);
        }
    }
    return SAMPLER_OK;
}

void smp_candidates_aim_at(smp_candidates *c, double aim) {
    smp_candidates_materialize_all(c);
    const double per_weight = 1 / smp_candidates_sum_exp(c, false).total;
    for (smp_entry *entry = c->sparse; entry < c->sparse + c->sparse_count; entry++) {
        const double p = smp_mul(entry->weight, per_weight);
        const double x = smp_mul(smp_abs(p - aim), 1 / 0.3);
        c->prior[entry->id] = (float)p;
        entry->logit = 5 - 10 * x * x / (1 + x);
    }
    c->temperature = 1;
    c->settled = false;
}

double smp_candidates_prior(smp_candidates *c, sampler_token id) {
    return c->prior[id];
}

double smp_log_weight(const smp_candidates *c, double logit) {
    SMP_ASSERT(c->settled);
    return (logit - c->max) / c->temperature;
}

double smp_logit_of_weight(const smp_candidates *c, double log_weight) {
    SMP_ASSERT(c->settled);
    return c->max + smp_mul(log_weight, c->temperature);
}

double smp_candidates_max(const smp_candidates *c) {
    SMP_ASSERT(c->settled);
    return c->max;
}

double smp_candidates_temperature(const smp_candidates *c) {
    return c->temperature;
}

smp_entries smp_candidates_reaching(smp_candidates *c, double low) {
    SMP_ASSERT(c->settled);
    smp_candidates_materialize_from(c, low);
    return (smp_entries){c->sparse, c->sparse_count};
}

double smp_candidates_logit(smp_candidates *c, sampler_token id) {
    if (smp_is_dense(c, id)) {
        return smp_logit_at(c->row.bytes, c->row.dtype, (size_t)id);
    }
    const smp_entry *entry = find_sparse(c, id);
    return entry != NULL ? entry->logit : -SMP_INFINITY;
}

static double highest_logit(const smp_candidates *c) {
    double lanes[4] = {c->has_dense ? c->dense_max : -SMP_INFINITY, -SMP_INFINITY, -SMP_INFINITY,
                       -SMP_INFINITY};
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
    smp_candidates_materialize_from(c, SMP_INFINITY);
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
    c->max = highest_logit(c);
    if (c->max == SMP_INFINITY) {
        keep_only_infinite(c);
    }
    c->settled = c->max > -SMP_INFINITY;
    return c->settled;
}

size_t smp_candidates_count(smp_candidates *c) {
    smp_dense_refresh(c);
    const float low = highest_logit(c) == SMP_INFINITY ? INFINITY : -FLT_MAX;
    size_t count = c->has_dense ? smp_dense_select(c, low, INFINITY, &c->selections[0]) : 0;
    for (size_t at = 0; at < c->sparse_count; at++) {
        count += c->sparse[at].logit >= (low > 0 ? SMP_INFINITY : -DBL_MAX);
    }
    return count;
}

void smp_sparse_put_in_id_order(smp_candidates *c) {
    smp_entries_sort_by_id(c->sparse, c->sparse_count, c->spare);
    smp_sparse_changed(c, c->sparse_count);
    c->shuffled = false;
}

smp_entries smp_candidates_materialize_all(smp_candidates *c) {
    smp_candidates_materialize_from(c, -SMP_INFINITY);
    smp_sparse_put_in_id_order(c);
    return (smp_entries){c->sparse, c->sparse_count};
}

void smp_candidates_apply_temperature(smp_candidates *c, double temperature) {
    if (temperature > 0) {
        c->temperature =
            smp_clamp(c->temperature * temperature, LOWEST_TEMPERATURE, HIGHEST_TEMPERATURE);
        c->has_temperature = true;
    } else {
        smp_keep_best(c, 1, false);
    }
}
