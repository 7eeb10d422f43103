/* Top-p and typical: finding the *cutoff* at which an order's weight reaches a target, and dropping
 * what comes after it, without sorting the vocabulary.
 *
 * Only the tokens near the cutoff need ranking. Usually they are among the best thousand or two, so
 * those are tried first. On a flat row the cutoff lies among tens of thousands of tokens, and is
 * found in three steps:
 *
 * 1. A subsample of about 1,024 tokens, each standing for its neighbours, guesses the cutoff. It
 *    counts from the far end of the order, where weights are small and alike, so that a subsample
 *    is at its most reliable.
 * 2. One exact pass sums the tokens before the guess. That says by how much weight, and to which
 *    side, the guess is off.
 * 3. On that side, the subsample marks off a band that holds half as much weight again, plus a
 *    margin for its own error. The band is materialized and ranked. The tokens before it stay
 *    dense and count as one lump, and those after it are dropped.
 *
 *        best first:  | stay dense, summed | band: ranked | dropped
 *                                          ^ guess   ^ cutoff
 *
 * The guess decides only the speed. It misses where the weight near the cutoff is in a few heavy
 * tokens, which a subsample overlooks. Then the band is found by bisection, with an exact pass for
 * each probe. */
#include "candidates/entries.h"
#include "candidates/store.h"

enum { LONGEST_LIKELY_HEAD = 2048, SUBSAMPLE_SIZE = 1024, BAND_MARGIN = 7, MANY_SAMPLED_TIES = 8 };

/* A wider band than the first costs more to rank than bisection does. Bisection stops at the
 * second, or when so many probes have failed to part the tokens that they must be ties. */
enum { WIDEST_GUESSED_BAND = 8192, WIDEST_BISECTED_BAND = 2048, MOST_PROBES = 18 };

/* Bisection starts from this log-weight, below which a whole vocabulary weighs next to nothing. */
#define FARTHEST_LOG_WEIGHT (-32.0)

static size_t subsample_stride(const smp_candidates *c) {
    return c->vocab_size / SUBSAMPLE_SIZE + 1;
}

static smp_softmax softmax_of(const smp_candidates *c, const smp_filter *filter) {
    return (smp_softmax){c->max, 1 / filter->temperature, (float)subsample_stride(c)};
}

static size_t take_mass(const smp_candidates *c, const smp_filter *filter, smp_entry *entries,
                        size_t count, double target) {
    const smp_softmax softmax = softmax_of(c, filter);
    return smp_entries_take_mass(entries, count, filter->order, &softmax, target);
}

static double weight_of_logit(const smp_candidates *c, const smp_filter *filter, double logit) {
    return smp_exp(smp_log_weight_at(c, filter->temperature, logit));
}

static double sparse_weight_within(const smp_candidates *c, const smp_filter *filter,
                                   double radius) {
    const smp_softmax softmax = softmax_of(c, filter);
    double weight = 0;
    for (size_t at = 0; at < c->sparse_count; at++) {
        if (smp_ranking_key(filter->order, c->sparse[at].logit) <= radius) {
            weight += smp_entries_weight(&c->sparse[at], 1, &softmax);
        }
    }
    return weight;
}

/* Drops all but `taken` entries, unless with `dense` more tokens that would leave too few. */
static bool keep_first_entries(smp_candidates *c, const smp_filter *filter, size_t taken,
                               size_t dense) {
    if (taken + dense < filter->min_keep.count) {
        return false;
    }
    if (filter->min_keep.keeps_ties) {
        taken = smp_entries_take_ties(c->sparse, c->sparse_count, filter->order, taken);
    }
    smp_sparse_changed(c, taken);
    return true;
}

static void cutoff_among_all(smp_candidates *c, const smp_filter *filter) {
    smp_dense_materialize_from(c, -SMP_INFINITY);
    const size_t taken = take_mass(c, filter, c->sparse, c->sparse_count, filter->target);
    if (taken > 0 && !keep_first_entries(c, filter, taken, 0) &&
        filter->min_keep.count < c->sparse_count) {
        smp_entries_take_count(c->sparse, c->sparse_count, filter->order, filter->min_keep.count);
        keep_first_entries(c, filter, filter->min_keep.count, 0);
    }
}

/* Materializes the best `count` tokens, and finishes if the cutoff is among them and no dense token
 * can come before it. Otherwise `missing` is the weight by which the entries fall short. */
static bool cutoff_in_head(smp_candidates *c, const smp_filter *filter, size_t count,
                           double *missing) {
    const smp_ranking order = filter->order;
    smp_dense_materialize_best(c, smp_max_size(count, filter->min_keep.count));
    if (!c->has_dense || (order.by_distance && (double)c->dense_max >= order.center)) {
        return false;
    }
    const double nearest_dense = smp_ranking_key(order, (double)c->dense_max);
    *missing = filter->target - sparse_weight_within(c, filter, nearest_dense);
    if (*missing > 0) {
        return false;
    }
    size_t taken = take_mass(c, filter, c->sparse, c->sparse_count, filter->target);
    if (taken > 0 && taken < filter->min_keep.count && filter->min_keep.count <= c->sparse_count) {
        taken = filter->min_keep.count;
        smp_entries_take_count(c->sparse, c->sparse_count, order, taken);
    }
    if (taken == 0 || smp_ranking_key(order, c->sparse[taken - 1].logit) >= nearest_dense ||
        !keep_first_entries(c, filter, taken, 0)) {
        return false;
    }
    c->has_dense = false;
    return true;
}

/* Writes a copy of the entries, and one dense token from each stride of ids, after the entries.
 * Returns how many, or 0 if there is no room. */
static size_t take_subsample(const smp_candidates *c, smp_entry *sample) {
    const size_t stride = subsample_stride(c);
    if (2 * c->sparse_count + c->vocab_size / stride + 1 > c->vocab_size) {
        return 0;
    }
    memcpy(sample, c->sparse, c->sparse_count * sizeof *sample);
    size_t count = c->sparse_count;
    for (size_t first = 0; first < c->vocab_size; first += stride) {
        const size_t id = first + (size_t)((smp_mix(first) >> 32) * stride >> 32);
        if (id < c->vocab_size && smp_is_dense(c, (sampler_token)id)) {
            sample[count] = (smp_entry){(double)smp_row_logit(&c->row, id), -1 - (sampler_token)id};
            count += sample[count].logit > -SMP_INFINITY;
        }
    }
    return count;
}

/* The key at which the entries' weight reaches `target`, or just past either end. */
static double radius_reaching(const smp_candidates *c, const smp_filter *filter, smp_entry *entries,
                              size_t count, double target) {
    if (target <= 0) {
        return -SMP_INFINITY;
    }
    const size_t taken = take_mass(c, filter, entries, count, target);
    return taken > 0 ? smp_ranking_key(filter->order, entries[taken - 1].logit) : SMP_INFINITY;
}

static float float_after(float value, int steps) {
    return smp_float_at_ordinal(smp_float_ordinal(value) + steps);
}

/* The keys above `inner` and up to `outer`, and the dense tokens that come before them. */
typedef struct cutoff_band {
    double inner;
    double outer;
    smp_selection *dense;
    size_t dense_count;
    double dense_weight;
} cutoff_band;

/* A band by distance has a side above the center and one below. False, with perhaps one side done,
 * if a side has over `most` dense tokens. */
static bool materialize_band(smp_candidates *c, smp_ranking order, const cutoff_band *band,
                             size_t most) {
    const smp_interval inner = smp_interval_within(order, band->inner, true);
    const smp_interval outer = smp_interval_within(order, band->outer, true);
    const smp_interval sides[2] = {{outer.low, float_after(inner.low, -1)},
                                   {float_after(inner.high, 1), outer.high}};
    for (size_t side = 0; side < 2; side++) {
        if (sides[side].low <= sides[side].high && sides[side].low <= c->dense_max) {
            if (smp_dense_select(c, sides[side].low, sides[side].high, &c->scratch) > most) {
                return false;
            }
            smp_dense_materialize(c, &c->scratch);
        }
    }
    return true;
}

/* Selects the dense tokens with keys up to `radius`, and counts them. */
static size_t select_within(const smp_candidates *c, smp_ranking order, double radius,
                            smp_selection *selection) {
    const smp_interval within = smp_interval_within(order, radius, true);
    return smp_dense_select(c, within.low, within.high, selection);
}

/* Finishes in a band that has been materialized. The cutoff that the entries give is the true one
 * only if it lies within the band. */
static bool cutoff_in_band(smp_candidates *c, const smp_filter *filter, const cutoff_band *band) {
    const bool has_dense = band->dense_count > 0;
    const double sparse_target = filter->target - (has_dense ? band->dense_weight : 0);
    const size_t taken = take_mass(c, filter, c->sparse, c->sparse_count, sparse_target);
    const double key =
        taken > 0 ? smp_ranking_key(filter->order, c->sparse[taken - 1].logit) : SMP_INFINITY;
    if (taken == 0 || key > band->outer ||
        (has_dense && (key <= band->inner || sparse_target <= 0)) ||
        !keep_first_entries(c, filter, taken, band->dense_count)) {
        return false;
    }
    const smp_interval before = smp_interval_within(filter->order, band->inner, true);
    smp_dense_keep(c, band->dense, before.high < c->dense_max);
    return true;
}

/* If the cutoff lies among many tokens at one logit, they all weigh the same, so a division says
 * how many stay and no band is needed. The order's prefix that ends with those tokens holds
 * `dense_count` dense ones, and weighs `excess` more than the target. */
static bool cutoff_among_equals(smp_candidates *c, const smp_filter *filter, double logit,
                                size_t dense_count, double excess) {
    const double radius = smp_ranking_key(filter->order, logit);
    size_t ties = smp_dense_select(c, (float)logit, (float)logit, &c->scratch);
    size_t reaching = smp_dense_select(c, (float)logit, INFINITY, &c->scratch);

    /* The prefix must be the best so many, which in an order by distance it need not be. */
    bool is_best_first = reaching == dense_count &&
                         (c->max == logit || smp_ranking_key(filter->order, c->max) < radius);
    for (const smp_entry *entry = c->sparse; entry < c->sparse + c->sparse_count; entry++) {
        ties += entry->logit == logit;
        reaching += entry->logit >= logit;
        is_best_first &=
            entry->logit >= logit || smp_ranking_key(filter->order, entry->logit) > radius;
    }
    const double spare = excess / weight_of_logit(c, filter, logit);
    if (!is_best_first || !(spare < (double)ties) ||
        reaching - (size_t)spare < filter->min_keep.count) {
        return false;
    }
    smp_filter_among_ties(c, (float)logit, reaching - (size_t)spare, filter->min_keep.keeps_ties);
    return true;
}

static bool is_common(const smp_entry *sample, size_t count, double logit) {
    size_t ties = 0;
    for (size_t at = 0; at < count; at++) {
        ties += sample[at].id < 0 && sample[at].logit == logit;
    }
    return ties >= MANY_SAMPLED_TIES;
}

/* The three steps of this file's head comment. False, with no candidate dropped, if they miss. */
static bool cutoff_near_guess(smp_candidates *c, const smp_filter *filter) {
    const smp_ranking order = filter->order;

    /* Step 1: the guess is the last of the subsample's first `guessed` entries. */
    smp_entry *sample = c->sparse + c->sparse_count;
    const size_t sample_count = take_subsample(c, sample);
    const smp_softmax softmax = softmax_of(c, filter);
    const double sample_target =
        smp_entries_weight(sample, sample_count, &softmax) - (filter->total - filter->target);
    size_t guessed = take_mass(c, filter, sample, sample_count, sample_target);
    if (guessed == 0) {
        return false;
    }
    const double guess = sample[guessed - 1].logit;
    guessed = smp_entries_take_ties(sample, sample_count, order, guessed);
    const double radius = smp_ranking_key(order, guess);

    /* Step 2: `missing` is positive if the cutoff lies after the guess. */
    cutoff_band band = {radius, radius, &c->spare, select_within(c, order, radius, &c->spare), 0};
    band.dense_weight = smp_dense_sum_exp(c, filter->temperature, band.dense, SMP_TERMS_MASS).first;
    const double missing =
        filter->target - band.dense_weight - sparse_weight_within(c, filter, radius);
    if (missing <= 0 && is_common(sample, guessed, guess) &&
        cutoff_among_equals(c, filter, guess, band.dense_count, -missing)) {
        return true;
    }

    /* Step 3. A band by distance has two sides, and most of it lies on the light one. */
    const double typical_logit = order.by_distance ? order.center - radius : guess;
    const double margin = smp_mul(weight_of_logit(c, filter, typical_logit),
                                  (double)(BAND_MARGIN * subsample_stride(c)));
    const double width = smp_mul(smp_abs(missing), 1.5) + margin;
    if (missing > 0) {
        band.outer = radius_reaching(c, filter, sample + guessed, sample_count - guessed, width);
    } else {
        const double before = smp_entries_weight(sample, guessed, &softmax);
        const double inner =
            smp_min(radius_reaching(c, filter, sample, guessed, before - width), radius);
        band.inner = inner - (smp_mul(smp_abs(inner), DBL_EPSILON) + DBL_MIN); /* with its equals */
    }
    const size_t first_new = c->sparse_count;
    if (!materialize_band(c, order, &band, WIDEST_GUESSED_BAND)) {
        return false;
    }
    if (missing <= 0) {
        const size_t moved = c->sparse_count - first_new;
        band.dense_weight -=
            smp_entries_sum_exp(c, filter->temperature, c->sparse + first_new, moved).first;
        band.dense_count -= moved;
    }
    return cutoff_in_band(c, filter, &band);
}

static bool cutoff_by_bisection(smp_candidates *c, const smp_filter *filter) {
    const smp_ranking order = filter->order;
    cutoff_band band = {-SMP_INFINITY, SMP_INFINITY, &c->spare, 0, 0};
    size_t through_band = SIZE_MAX;
    double weight_through_band = 0;
    double nearest = order.by_distance ? 0 : -c->max;
    double farthest =
        smp_ranking_key(order, smp_logit_at(c, filter->temperature, FARTHEST_LOG_WEIGHT));
    for (unsigned probes = 0;
         probes < MOST_PROBES && through_band - band.dense_count > WIDEST_BISECTED_BAND; probes++) {
        const double radius = smp_mul(nearest + farthest, 0.5);
        const size_t count = select_within(c, order, radius, band.dense);
        const double weight =
            count == band.dense_count ? band.dense_weight
            : count == through_band
                ? weight_through_band
                : smp_dense_sum_exp(c, filter->temperature, band.dense, SMP_TERMS_MASS).first;
        if (weight + sparse_weight_within(c, filter, radius) >= filter->target) {
            band.outer = farthest = radius;
            through_band = count;
            weight_through_band = weight;
        } else {
            nearest = radius;
            band = (cutoff_band){radius, band.outer, band.dense, count, weight};
        }
    }
    select_within(c, order, band.inner, band.dense);
    materialize_band(c, order, &band, c->vocab_size);
    return cutoff_in_band(c, filter, &band);
}

static bool cutoff_among_dense(smp_candidates *c, const smp_filter *filter) {
    double missing = filter->target;
    for (size_t count = 32; count <= LONGEST_LIKELY_HEAD && c->has_dense; count *= 4) {
        const double best_dense = weight_of_logit(c, filter, (double)c->dense_max);
        /* Down a Zipf tail, the next tokens add about a quarter of what equal ones would. */
        const bool hopeless = count > 32 && 4 * missing > smp_mul((double)count, best_dense);
        if (!hopeless && cutoff_in_head(c, filter, count, &missing)) {
            return true;
        }
    }
    if (c->has_dense && cutoff_near_guess(c, filter)) {
        return true;
    }
    smp_dense_refresh(c);
    if (c->has_dense && cutoff_by_bisection(c, filter)) {
        return true;
    }
    smp_dense_refresh(c);
    return false;
}

void smp_filter_by_mass(smp_candidates *c, const smp_filter *filter) {
    SMP_ASSERT(c->has_max && filter->total > 0 && !smp_has_pending_penalties(c));
    if (!c->has_dense || !cutoff_among_dense(c, filter)) {
        cutoff_among_all(c, filter);
    }
    smp_sparse_changed(c, c->sparse_count);
    if (filter->order.by_distance) {
        /* Typical may have dropped the best candidate. */
        c->has_max = false;
        smp_candidates_update_max(c);
    }
}
