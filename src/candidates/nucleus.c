/* Cutting an order where its mass reaches a target, without sorting the vocabulary.
 *
 * Only the tokens near the cut need ordering, so they are materialized and the cut is found in the
 * list. Usually they are among the best few. If not, a sample of the row guesses the cut, one pass
 * weighs all that precedes the guess, and a band of tokens just wide enough to hold the error is
 * materialized. The guess decides only the speed: a cut that falls outside the band is found again
 * from scratch.
 */
#include "candidates/dense.h"
#include "candidates/entries.h"

enum { SAMPLE_SIZE = 1024, BAND_MARGIN = 7 };

typedef struct cut {
    smp_ranking order;
    double target;
    smp_min_keep min_keep;
} cut;

/* The floats whose key is at most some radius. */
typedef struct interval {
    float low;
    float high;
} interval;

/* Of the floats from `inside` toward `outside`, the last that is within the radius. */
static float interval_edge(smp_ranking order, double radius, int64_t inside, int64_t outside) {
    while (inside - outside > 1 || outside - inside > 1) {
        const int64_t middle = inside + (outside - inside) / 2;
        if (smp_ranking_key(order, smp_float_at_ordinal(middle)) <= radius) {
            inside = middle;
        } else {
            outside = middle;
        }
    }
    return smp_float_at_ordinal(inside);
}

static interval interval_within(smp_ranking order, double radius) {
    if (!order.by_distance) {
        return (interval){smp_float_at_least(-radius), FLT_MAX};
    }
    /* Each side starts from the other's first float, so that a side with none comes out empty. */
    const int64_t above = smp_float_ordinal(smp_float_at_least(order.center));
    const int64_t infinity = smp_float_ordinal(INFINITY);
    return (interval){interval_edge(order, radius, above, -infinity),
                      interval_edge(order, radius, above - 1, infinity)};
}

static float float_after(float value, int steps) {
    return smp_float_at_ordinal(smp_float_ordinal(value) + steps);
}

static double running_weight(const smp_entry *entries, size_t count) {
    double weight = 0;
    for (size_t at = 0; at < count; at++) {
        weight += entries[at].weight;
    }
    return weight;
}

static double sparse_weight_within(const smp_candidates *c, smp_ranking order, double radius) {
    double weight = 0;
    for (size_t at = 0; at < c->sparse_count; at++) {
        const bool within = smp_ranking_key(order, c->sparse[at].logit) <= radius;
        weight += within ? c->sparse[at].weight : 0;
    }
    return weight;
}

/* Applies a cut after `taken` entries, with `dense` tokens before it. False if too few stay. */
static bool cut_list_at(smp_candidates *c, const cut *wanted, size_t taken, size_t dense) {
    if (taken + dense < wanted->min_keep.count) {
        return false;
    }
    if (wanted->min_keep.keeps_ties) {
        taken = smp_entries_take_ties(c->sparse, c->sparse_count, wanted->order, taken);
    }
    smp_sparse_changed(c, taken);
    return true;
}

static void cut_whole_list(smp_candidates *c, const cut *wanted) {
    const size_t first_new = c->sparse_count;
    smp_candidates_materialize_from(c, -SMP_INFINITY);
    smp_entries_sum_exp(c, c->sparse + first_new, c->sparse_count - first_new);
    const size_t taken =
        smp_entries_take_mass(c->sparse, c->sparse_count, wanted->order, wanted->target);
    if (taken > 0 && !cut_list_at(c, wanted, taken, 0) &&
        wanted->min_keep.count < c->sparse_count) {
        smp_entries_take_count(c->sparse, c->sparse_count, wanted->order, wanted->min_keep.count);
        cut_list_at(c, wanted, wanted->min_keep.count, 0);
    }
}

/* Materializes the best `count` tokens, and cuts if no dense token can come before the cut. */
static bool cut_in_head(smp_candidates *c, const cut *wanted, size_t count, double *missing) {
    const size_t first_new = c->sparse_count;
    smp_dense_materialize_best(c, smp_max_size(count, wanted->min_keep.count), false, false);
    smp_entries_sum_exp(c, c->sparse + first_new, c->sparse_count - first_new);
    const smp_ranking order = wanted->order;
    if (!c->has_dense || (order.by_distance && c->dense_max >= order.center)) {
        return false;
    }
    const double nearest_dense = smp_ranking_key(order, c->dense_max);
    *missing = wanted->target - sparse_weight_within(c, order, nearest_dense);
    if (*missing > 0) {
        return false;
    }
    size_t taken = smp_entries_take_mass(c->sparse, c->sparse_count, order, wanted->target);
    if (taken > 0 && taken < wanted->min_keep.count && wanted->min_keep.count <= c->sparse_count) {
        taken = wanted->min_keep.count;
        smp_entries_take_count(c->sparse, c->sparse_count, order, taken);
    }
    if (taken == 0 || smp_ranking_key(order, c->sparse[taken - 1].logit) >= nearest_dense ||
        !cut_list_at(c, wanted, taken, 0)) {
        return false;
    }
    c->has_dense = false;
    return true;
}

/* The list, and one token from every `stride` ids that stands for them all. */
typedef struct subsample {
    smp_entry *entries;
    size_t count;
    size_t stride;
    double weight;
} subsample;

static subsample take_subsample(const smp_candidates *c) {
    subsample sample = {c->spare, 0, c->vocab_size / SAMPLE_SIZE + 1, 0};
    for (size_t first = 0; first < c->vocab_size; first += sample.stride) {
        const size_t id = first + (size_t)((smp_mix(first) >> 32) * sample.stride >> 32);
        if (id < c->vocab_size && smp_is_dense(c, (sampler_token)id)) {
            smp_entry *entry = &sample.entries[sample.count];
            entry->logit = smp_logit_at(c->row.bytes, c->row.dtype, id);
            entry->id = (sampler_token)id;
            sample.count += entry->logit > -SMP_INFINITY;
        }
    }
    smp_entries_sum_exp(c, sample.entries, sample.count);
    for (size_t at = 0; at < sample.count; at++) {
        sample.entries[at].weight *= (float)sample.stride;
    }
    memcpy(sample.entries + sample.count, c->sparse, c->sparse_count * sizeof *c->sparse);
    sample.count += c->sparse_count;
    sample.weight = running_weight(sample.entries, sample.count);
    return sample;
}

/* The radius at which the entries' weight reaches `target`, or just past either end. */
static double radius_reaching(smp_entry *entries, size_t count, smp_ranking order, double target) {
    if (target <= 0) {
        return -SMP_INFINITY;
    }
    const size_t taken = smp_entries_take_mass(entries, count, order, target);
    return taken > 0 ? smp_ranking_key(order, entries[taken - 1].logit) : SMP_INFINITY;
}

/* Materializes the dense tokens in `outer` but not in `inner`, and returns their weight. */
static double materialize_band(smp_candidates *c, interval inner, interval outer) {
    const size_t first_new = c->sparse_count;
    const interval sides[2] = {{outer.low, float_after(inner.low, -1)},
                               {float_after(inner.high, 1), outer.high}};
    for (size_t side = 0; side < 2; side++) {
        if (sides[side].low <= sides[side].high && sides[side].low <= c->dense_max) {
            smp_dense_select(c, sides[side].low, sides[side].high, &c->selections[0]);
            smp_dense_materialize(c, &c->selections[0]);
        }
    }
    return smp_entries_sum_exp(c, c->sparse + first_new, c->sparse_count - first_new).first;
}

static bool cut_in_band(smp_candidates *c, const cut *wanted, double total) {
    const smp_ranking order = wanted->order;

    /* Guess from the far end, where weights are small and a sample is at its most reliable. */
    const subsample sample = take_subsample(c);
    const double sample_target = sample.weight - (total - wanted->target);
    size_t guessed = smp_entries_take_mass(sample.entries, sample.count, order, sample_target);
    if (guessed == 0) {
        return false;
    }
    const smp_entry guess = sample.entries[guessed - 1];
    guessed = smp_entries_take_ties(sample.entries, sample.count, order, guessed);
    const double radius = smp_ranking_key(order, guess.logit);
    const interval before_guess = interval_within(order, radius);

    smp_selection *inside = &c->selections[1];
    size_t dense_count = smp_dense_select(c, before_guess.low, before_guess.high, inside);
    double dense_weight = smp_dense_sum_exp(c, inside, SMP_TERMS_MASS).first;
    const double missing = wanted->target - dense_weight - sparse_weight_within(c, order, radius);

    const double light_logit = order.by_distance ? order.center - radius : guess.logit;
    const double margin =
        smp_mul(smp_exp(smp_log_weight(c, light_logit)), (double)(BAND_MARGIN * sample.stride));
    const double width = smp_mul(smp_abs(missing), 1.5) + margin;
    double inner = radius;
    double outer = radius;
    if (missing > 0) {
        outer = radius_reaching(sample.entries + guessed, sample.count - guessed, order, width);
        materialize_band(c, before_guess, interval_within(order, outer));
    } else {
        const double before = running_weight(sample.entries, guessed);
        inner = smp_min(radius_reaching(sample.entries, guessed, order, before - width), radius);
        inner -= smp_mul(smp_abs(inner), DBL_EPSILON) + DBL_MIN; /* its equals belong to the band */
        const size_t first_new = c->sparse_count;
        dense_weight -= materialize_band(c, interval_within(order, inner), before_guess);
        dense_count -= c->sparse_count - first_new;
    }

    const double sparse_target = wanted->target - (dense_count > 0 ? dense_weight : 0);
    const size_t taken = smp_entries_take_mass(c->sparse, c->sparse_count, order, sparse_target);
    const double key =
        taken > 0 ? smp_ranking_key(order, c->sparse[taken - 1].logit) : SMP_INFINITY;
    if (taken == 0 || key > outer || (dense_count > 0 && (key <= inner || sparse_target <= 0)) ||
        !cut_list_at(c, wanted, taken, dense_count)) {
        return false;
    }
    smp_dense_keep(c, inside, before_guess.high < c->dense_max);
    return true;
}

static bool cut_among_dense(smp_candidates *c, const cut *wanted, double total) {
    double missing = wanted->target;
    for (size_t count = 32; count <= 512 && c->has_dense; count *= 4) {
        const double best_dense = smp_exp(smp_log_weight(c, c->dense_max));
        /* Down a Zipf tail, the next tokens add about a quarter of what equal ones would. */
        const bool hopeless = count > 32 && 4 * missing > smp_mul((double)count, best_dense);
        if (!hopeless && cut_in_head(c, wanted, count, &missing)) {
            return true;
        }
    }
    return c->has_dense && cut_in_band(c, wanted, total);
}

void smp_keep_mass(smp_candidates *c, smp_ranking order, double target, double total,
                   smp_min_keep min_keep) {
    SMP_ASSERT(c->settled);
    if (min_keep.count >= c->vocab_size) {
        return;
    }
    const cut wanted = {order, target, min_keep};
    if (!c->has_dense || !cut_among_dense(c, &wanted, total)) {
        cut_whole_list(c, &wanted);
    }
    smp_sparse_changed(c, c->sparse_count);
    if (order.by_distance) {
        c->settled = false;
        smp_candidates_settle(c);
    }
}
