/* Cutting an order where its weight reaches a target, without sorting the vocabulary.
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
 * The guess decides only the speed. If the cutoff lies outside the band, a wider one is tried. Two
 * misses mostly mean that the cutoff is so near the top that few sampled tokens lie around it, so
 * then ever more of the best tokens are ranked. */
#include "candidates/entries.h"
#include "candidates/store.h"

enum { LONGEST_LIKELY_HEAD = 2048, SUBSAMPLE_SIZE = 1024, BAND_MARGIN = 7, MANY_SAMPLED_TIES = 8 };

static size_t subsample_stride(const smp_candidates *c) {
    return c->vocab_size / SUBSAMPLE_SIZE + 1;
}

static smp_softmax softmax_of(const smp_candidates *c) {
    return (smp_softmax){c->max, 1 / c->temperature, (float)subsample_stride(c)};
}

static size_t take_mass(const smp_candidates *c, smp_entry *entries, size_t count,
                        smp_ranking order, double target) {
    const smp_softmax softmax = softmax_of(c);
    return smp_entries_take_mass(entries, count, order, &softmax, target);
}

static double weight_of(const smp_candidates *c, const smp_entry *entries, size_t count) {
    const smp_softmax softmax = softmax_of(c);
    return smp_entries_weight(entries, count, &softmax);
}

static double sparse_weight_within(const smp_candidates *c, smp_ranking order, double radius) {
    double weight = 0;
    for (size_t at = 0; at < c->sparse_count; at++) {
        if (smp_ranking_key(order, c->sparse[at].logit) <= radius) {
            weight += weight_of(c, &c->sparse[at], 1);
        }
    }
    return weight;
}

/* Cuts after `taken` entries, with `dense` tokens before them. False if too few would stay. */
static bool cut_entries_at(smp_candidates *c, const smp_cut *cut, size_t taken, size_t dense) {
    if (taken + dense < cut->min_keep.count) {
        return false;
    }
    if (cut->min_keep.keeps_ties) {
        taken = smp_entries_take_ties(c->sparse, c->sparse_count, cut->order, taken);
    }
    smp_sparse_changed(c, taken);
    return true;
}

static void cut_among_all(smp_candidates *c, const smp_cut *cut) {
    smp_dense_materialize_from(c, -SMP_INFINITY);
    const size_t taken = take_mass(c, c->sparse, c->sparse_count, cut->order, cut->target);
    if (taken > 0 && !cut_entries_at(c, cut, taken, 0) && cut->min_keep.count < c->sparse_count) {
        smp_entries_take_count(c->sparse, c->sparse_count, cut->order, cut->min_keep.count);
        cut_entries_at(c, cut, cut->min_keep.count, 0);
    }
}

/* Materializes the best `count` tokens, and cuts if no dense token can come before the cutoff.
 * Otherwise `missing` is the weight by which the entries fall short. */
static bool cut_in_head(smp_candidates *c, const smp_cut *cut, size_t count, double *missing) {
    const smp_ranking order = cut->order;
    smp_dense_materialize_best(c, smp_max_size(count, cut->min_keep.count));
    if (!c->has_dense || (order.by_distance && (double)c->dense_max >= order.center)) {
        return false;
    }
    const double nearest_dense = smp_ranking_key(order, (double)c->dense_max);
    *missing = cut->target - sparse_weight_within(c, order, nearest_dense);
    if (*missing > 0) {
        return false;
    }
    size_t taken = take_mass(c, c->sparse, c->sparse_count, order, cut->target);
    if (taken > 0 && taken < cut->min_keep.count && cut->min_keep.count <= c->sparse_count) {
        taken = cut->min_keep.count;
        smp_entries_take_count(c->sparse, c->sparse_count, order, taken);
    }
    if (taken == 0 || smp_ranking_key(order, c->sparse[taken - 1].logit) >= nearest_dense ||
        !cut_entries_at(c, cut, taken, 0)) {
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
static double radius_reaching(const smp_candidates *c, smp_entry *entries, size_t count,
                              smp_ranking order, double target) {
    if (target <= 0) {
        return -SMP_INFINITY;
    }
    const size_t taken = take_mass(c, entries, count, order, target);
    return taken > 0 ? smp_ranking_key(order, entries[taken - 1].logit) : SMP_INFINITY;
}

static float float_after(float value, int steps) {
    return smp_float_at_ordinal(smp_float_ordinal(value) + steps);
}

/* Materializes the dense tokens that are in `outer` but not in `inner`. */
static void materialize_band(smp_candidates *c, smp_interval inner, smp_interval outer) {
    const smp_interval sides[2] = {{outer.low, float_after(inner.low, -1)},
                                   {float_after(inner.high, 1), outer.high}};
    for (size_t side = 0; side < 2; side++) {
        if (sides[side].low <= sides[side].high && sides[side].low <= c->dense_max) {
            smp_dense_select(c, sides[side].low, sides[side].high, &c->selections[0]);
            smp_dense_materialize(c, &c->selections[0]);
        }
    }
}

/* If the cutoff lies among many tokens at one logit, they all weigh the same, so a division says
 * how many stay and no band is needed. The order's prefix that ends with those tokens holds
 * `dense_count` dense ones, and weighs `excess` more than the target. */
static bool cut_among_equals(smp_candidates *c, const smp_cut *cut, double logit,
                             size_t dense_count, double excess) {
    const double radius = smp_ranking_key(cut->order, logit);
    size_t ties = smp_dense_select(c, (float)logit, (float)logit, &c->selections[0]);
    size_t reaching = smp_dense_select(c, (float)logit, INFINITY, &c->selections[0]);

    /* The prefix must be the best so many, which in an order by distance it need not be. */
    bool is_best_first = reaching == dense_count &&
                         (c->max == logit || smp_ranking_key(cut->order, c->max) < radius);
    for (const smp_entry *entry = c->sparse; entry < c->sparse + c->sparse_count; entry++) {
        ties += entry->logit == logit;
        reaching += entry->logit >= logit;
        is_best_first &=
            entry->logit >= logit || smp_ranking_key(cut->order, entry->logit) > radius;
    }
    const double spare = excess / smp_exp(smp_log_weight(c, logit));
    if (!is_best_first || !(spare < (double)ties) ||
        reaching - (size_t)spare < cut->min_keep.count) {
        return false;
    }
    smp_cut_among_ties(c, (float)logit, reaching - (size_t)spare, cut->min_keep.keeps_ties);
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
static bool cut_in_band(smp_candidates *c, const smp_cut *cut, bool is_second_try) {
    const smp_ranking order = cut->order;

    /* Step 1: the guess is the last of the subsample's first `guessed` entries. */
    smp_entry *sample = c->sparse + c->sparse_count;
    const size_t sample_count = take_subsample(c, sample);
    const double sample_target = weight_of(c, sample, sample_count) - (cut->total - cut->target);
    size_t guessed = take_mass(c, sample, sample_count, order, sample_target);
    if (guessed == 0) {
        return false;
    }
    const double guess = sample[guessed - 1].logit;
    guessed = smp_entries_take_ties(sample, sample_count, order, guessed);
    const double radius = smp_ranking_key(order, guess);
    const smp_interval before_guess = smp_interval_within(order, radius, true);

    /* Step 2: `missing` is positive if the cutoff lies after the guess. */
    smp_selection *inside = &c->selections[1];
    size_t dense_count = smp_dense_select(c, before_guess.low, before_guess.high, inside);
    double dense_weight = smp_dense_sum_exp(c, inside, SMP_TERMS_MASS).first;
    const double missing = cut->target - dense_weight - sparse_weight_within(c, order, radius);
    if (missing <= 0 && is_common(sample, guessed, guess) &&
        cut_among_equals(c, cut, guess, dense_count, -missing)) {
        return true;
    }

    /* Step 3: the band holds the keys above `inner` and up to `outer`. */
    double typical_logit = guess;
    if (order.by_distance) {
        /* Such a band has two sides. Most of it lies on the light one, unless that has no tokens.
         */
        typical_logit = is_second_try ? smp_min(order.center + radius, (double)c->dense_max)
                                      : order.center - radius;
    }
    const double margin = smp_mul(smp_exp(smp_log_weight(c, typical_logit)),
                                  (double)(BAND_MARGIN * subsample_stride(c)));
    const double width = smp_mul(smp_abs(missing), is_second_try ? 3 : 1.5) + margin;
    double inner = radius;
    double outer = radius;
    if (missing > 0) {
        outer = radius_reaching(c, sample + guessed, sample_count - guessed, order, width);
        materialize_band(c, before_guess, smp_interval_within(order, outer, true));
    } else {
        const double before = weight_of(c, sample, guessed);
        inner = smp_min(radius_reaching(c, sample, guessed, order, before - width), radius);
        inner -= smp_mul(smp_abs(inner), DBL_EPSILON) + DBL_MIN; /* its equals belong to the band */
        const size_t first_new = c->sparse_count;
        materialize_band(c, smp_interval_within(order, inner, true), before_guess);
        dense_weight -=
            smp_entries_sum_exp(c, c->sparse + first_new, c->sparse_count - first_new).first;
        dense_count -= c->sparse_count - first_new;
    }

    /* The cutoff that the entries give is the true one only if it lies within the band. */
    const double sparse_target = cut->target - (dense_count > 0 ? dense_weight : 0);
    const size_t taken = take_mass(c, c->sparse, c->sparse_count, order, sparse_target);
    const double key =
        taken > 0 ? smp_ranking_key(order, c->sparse[taken - 1].logit) : SMP_INFINITY;
    if (taken == 0 || key > outer || (dense_count > 0 && (key <= inner || sparse_target <= 0)) ||
        !cut_entries_at(c, cut, taken, dense_count)) {
        return false;
    }
    smp_dense_keep(c, inside, before_guess.high < c->dense_max);
    return true;
}

static bool cut_among_dense(smp_candidates *c, const smp_cut *cut) {
    double missing = cut->target;
    for (size_t count = 32; count <= LONGEST_LIKELY_HEAD && c->has_dense; count *= 4) {
        const double best_dense = smp_exp(smp_log_weight(c, (double)c->dense_max));
        /* Down a Zipf tail, the next tokens add about a quarter of what equal ones would. */
        const bool hopeless = count > 32 && 4 * missing > smp_mul((double)count, best_dense);
        if (!hopeless && cut_in_head(c, cut, count, &missing)) {
            return true;
        }
    }
    for (unsigned tries = 0; tries < 2 && c->has_dense; tries++) {
        if (cut_in_band(c, cut, tries > 0)) {
            return true;
        }
        smp_dense_refresh(c);
    }
    for (size_t count = LONGEST_LIKELY_HEAD; count < c->vocab_size / 4 && c->has_dense;
         count *= 4) {
        if (cut_in_head(c, cut, count, &missing)) {
            return true;
        }
    }
    return false;
}

void smp_cut_by_mass(smp_candidates *c, const smp_cut *cut) {
    SMP_ASSERT(c->settled && cut->total > 0 && !smp_owes_penalties(c));
    if (!c->has_dense || !cut_among_dense(c, cut)) {
        cut_among_all(c, cut);
    }
    smp_sparse_changed(c, c->sparse_count);
    if (cut->order.by_distance) {
        /* The best candidate may be gone. */
        c->settled = false;
        smp_candidates_settle(c);
    }
}
