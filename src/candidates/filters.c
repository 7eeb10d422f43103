/* The filters, which are deferred: draw first, and filter later if at all.
 *
 * Finding where top-p ends takes exact sums over the whole row. But the draw is a race, in which
 * removing a loser never changes the winner. So the race can be run among all the candidates, and
 * then only its winner must be tested against the filters (membership.c), which is far cheaper.
 *
 * Every filter tests the winner against the same, unfiltered candidates. That is right for the
 * first. It is right for a later one only if all of them keep a best-first prefix, and the later
 * one does not depend on what is left, as top-k and min-p do not. So before the draw, filters are
 * applied from the front of the queue until the rest are of that form:
 *
 *     queue       top-k 5,000 | top-p | min-p
 *     the draw      applies   | tests its winner against these
 *
 * An edit or a question applies them all. Even a cheap filter waits until then, since a min-p after
 * it may show that it can be skipped (skip.c). */
#include "candidates/store.h"

/* A top-k of up to this many is cheaper to apply than to test. */
enum { CHEAP_TOP_K = 256 };

/* These limits keep stored logits far from overflow. Past them a softmax no longer changes. */
#define LOWEST_TEMPERATURE 1e-100
#define HIGHEST_TEMPERATURE 1e100

/* Typical's order is that of distance from the mean logit. */
static void find_center(smp_candidates *c, smp_filter *filter) {
    const smp_mass mass = smp_sum_exp(c, filter->temperature, true);
    const double share = smp_mul(filter->value, mass.total);
    filter->kind = SMP_FILTER_MASS;
    filter->order = (smp_ranking){true, smp_logit_at(c, filter->temperature, mass.mean)};
    filter->total = mass.total;

    /* Typical needs mass > share, but the search tests >=, so it gets the next double above. */
    filter->target = filter->min_keep.keeps_ties
                         ? share
                         : smp_double_from_bits(smp_double_bits(share + 0.0) + 1);
}

static void apply_filter(smp_candidates *c, smp_filter *filter) {
    if (filter->kind == SMP_FILTER_COUNT) {
        smp_filter_to_best(c, filter->min_keep.count, filter->min_keep.keeps_ties);
    } else if (filter->kind == SMP_FILTER_LOGIT) {
        smp_filter_below(c, filter->value, filter->min_keep);
        /* skip.c would have left the same entries in another order, which no later sum may show. */
        c->shuffled = true;
    } else if (filter->kind == SMP_FILTER_CUTOFF) {
        const double least = filter->cutoff(
            filter->value, smp_sum_exp(c, filter->temperature, filter->needs_entropy));
        smp_filter_below(c, smp_logit_at(c, filter->temperature, smp_log(least)), filter->min_keep);
    } else {
        if (filter->total == 0) {
            filter->total = smp_sum_exp(c, filter->temperature, false).total;
            filter->target = smp_mul(filter->value, filter->total);
        }
        smp_filter_by_mass(c, filter);
    }
}

/* Whether testing a winner against these filters is right, and cheaper than applying the first. */
static bool are_worth_testing(const smp_candidates *c, const smp_filter *filters, size_t count) {
    for (size_t at = 1; at < count; at++) {
        if (filters->order.by_distance || filters[at].kind > SMP_FILTER_LOGIT) {
            return false;
        }
    }
    const bool is_cheap =
        filters->kind == SMP_FILTER_LOGIT ||
        (filters->kind == SMP_FILTER_COUNT && filters->min_keep.count <= CHEAP_TOP_K);
    return c->has_dense && !is_cheap && smp_kernels_suit(filters->temperature);
}

void smp_apply_filters(smp_candidates *c, smp_forcing forcing) {
    size_t left = c->deferred_count;

    smp_filter *filter = c->deferred;
    for (; left > 0; filter++, left--) {

        const bool may_wait =
            forcing == SMP_FORCE_UNTESTABLE && left == 1 && are_worth_testing(c, filter, left);
        if (filter->kind == SMP_FILTER_TYPICAL && !may_wait) {
            find_center(c, filter);
        }
        if (forcing != SMP_FORCE_EVERY_FILTER && are_worth_testing(c, filter, left)) {
            memmove(c->deferred, filter, left * sizeof *filter);
            break;
        }
        apply_filter(c, filter);
    }
    c->deferred_count = left;
    smp_check_store(c);
}

void smp_candidates_force(smp_candidates *c) {
    SMP_ASSERT(c->has_max);
    smp_force_filters(c);
    smp_force_penalties(c);
}

/* Only typical can drop the best candidate. So after this, no deferred filter changes `max`. */
static void force_if_best_may_go(smp_candidates *c) {
    for (size_t at = 0; at < c->deferred_count; at++) {
        if (c->deferred[at].kind == SMP_FILTER_TYPICAL) {
            smp_force_filters(c);
        }
    }
}

/* Queues a filter, unless it must keep everything. The caller may fill in more of its fields. */
static smp_filter *defer_filter(smp_candidates *c, smp_filter_kind kind, double value,
                                smp_min_keep min_keep) {
    SMP_ASSERT(c->has_max && !c->aim.is_deferred && min_keep.count > 0);
    if (c->deferred_count == SMP_MOST_DEFERRED) {
        smp_force_filters(c);
    }
    smp_filter *filter = &c->deferred[c->deferred_count];
    *filter = (smp_filter){
        .kind = kind, .value = value, .min_keep = min_keep, .temperature = c->temperature};
    c->deferred_count += min_keep.count < c->vocab_size;
    return filter;
}

void smp_keep_best(smp_candidates *c, size_t count, bool keeps_ties) {
    if (count == 1 && !keeps_ties) { /* the filters before it all keep the best candidate */
        force_if_best_may_go(c);
        c->deferred_count = 0;
    }
    defer_filter(c, SMP_FILTER_COUNT, 0, (smp_min_keep){count, keeps_ties});
}

void smp_keep_at_least(smp_candidates *c, double stored_logit, smp_min_keep min_keep) {
    defer_filter(c, SMP_FILTER_LOGIT, stored_logit, min_keep);
    if (c->deferred_count == 1) {
        smp_force_filters(c);
    }
}

void smp_keep_weight(smp_candidates *c, double least, smp_min_keep min_keep) {
    const double depth = smp_mul(smp_log(least), c->temperature);
    if (c->deferred_count > 0 && min_keep.count == 1 && depth <= 0 &&
        smp_kernels_suit(c->temperature) && smp_skip_filters(c, c->max + depth)) {
        return;
    }
    force_if_best_may_go(c);
    smp_keep_at_least(c, c->max + depth, min_keep);
}

void smp_keep_by_cutoff(smp_candidates *c, smp_cutoff *cutoff, double setting, bool needs_entropy,
                        smp_min_keep min_keep) {
    smp_filter *filter = defer_filter(c, SMP_FILTER_CUTOFF, setting, min_keep);
    filter->cutoff = cutoff;
    filter->needs_entropy = needs_entropy;
}

void smp_keep_nucleus(smp_candidates *c, double share, smp_min_keep min_keep) {
    defer_filter(c, SMP_FILTER_MASS, share, min_keep);
}

void smp_keep_typical(smp_candidates *c, double share, smp_min_keep min_keep) {
    defer_filter(c, SMP_FILTER_TYPICAL, share, min_keep);
}

void smp_candidates_apply_temperature(smp_candidates *c, double temperature) {
    if (temperature > 0) {
        c->temperature =
            smp_clamp(c->temperature * temperature, LOWEST_TEMPERATURE, HIGHEST_TEMPERATURE);
    } else {
        smp_keep_best(c, 1, false);
    }
}
