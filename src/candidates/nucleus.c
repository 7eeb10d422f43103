/* Cutting an order where its mass reaches a target, without sorting the vocabulary.
 *
 * Only the tokens near the cut need ordering, so they are lifted and the cut is found in the list.
 * Usually they are among the best few. If not, a sample of the row guesses the cut, one pass weighs
 * all that precedes the guess, and a ring of tokens just wide enough to hold the error is lifted.
 * The guess decides only the speed: a cut that falls outside the ring is found again from scratch.
 */
#include "candidates/list.h"
#include "candidates/plain.h"

enum { SAMPLE_SIZE = 1024, RING_MARGIN = 7 };

typedef struct cut {
    smp_ranking order;
    double target;
    smp_floor floor;
} cut;

/* The floats whose key is at most some radius. */
typedef struct band {
    float low;
    float high;
} band;

/* Of the floats from `inside` toward `outside`, the last that is within the radius. */
static float band_edge(smp_ranking order, double radius, int64_t inside, int64_t outside) {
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

static band band_within(smp_ranking order, double radius) {
    if (!order.by_distance) {
        return (band){smp_float_at_least(-radius), FLT_MAX};
    }
    /* Each side starts from the other's first float, so that a side with none comes out empty. */
    const int64_t above = smp_float_ordinal(smp_float_at_least(order.center));
    const int64_t infinity = smp_float_ordinal(INFINITY);
    return (band){band_edge(order, radius, above, -infinity),
                  band_edge(order, radius, above - 1, infinity)};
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

static double listed_weight_within(const smp_candidates *c, smp_ranking order, double radius) {
    double weight = 0;
    for (size_t at = 0; at < c->listed; at++) {
        const bool within = smp_ranking_key(order, c->list[at].logit) <= radius;
        weight += within ? c->list[at].weight : 0;
    }
    return weight;
}

/* Applies a cut after `taken` entries, with `plain` tokens before it. False if too few stay. */
static bool cut_list_at(smp_candidates *c, const cut *wanted, size_t taken, size_t plain) {
    if (taken + plain < wanted->floor.min_keep) {
        return false;
    }
    if (wanted->floor.keeps_ties) {
        taken = smp_list_take_ties(c->list, c->listed, wanted->order, taken);
    }
    smp_list_changed(c, taken);
    return true;
}

static void cut_whole_list(smp_candidates *c, const cut *wanted) {
    const size_t first_lifted = c->listed;
    smp_candidates_lift_from(c, -SMP_INFINITY);
    smp_weigh_entries(c, c->list + first_lifted, c->listed - first_lifted);
    const size_t taken = smp_list_take_mass(c->list, c->listed, wanted->order, wanted->target);
    if (taken > 0 && !cut_list_at(c, wanted, taken, 0) && wanted->floor.min_keep < c->listed) {
        smp_list_take_count(c->list, c->listed, wanted->order, wanted->floor.min_keep);
        cut_list_at(c, wanted, wanted->floor.min_keep, 0);
    }
}

/* Lifts the best `count` tokens, and cuts if no plain token can come before the cut. */
static bool cut_in_head(smp_candidates *c, const cut *wanted, size_t count, double *missing) {
    const size_t first_lifted = c->listed;
    smp_plain_lift_best(c, smp_max_size(count, wanted->floor.min_keep), false, false);
    smp_weigh_entries(c, c->list + first_lifted, c->listed - first_lifted);
    const smp_ranking order = wanted->order;
    if (!c->has_plain || (order.by_distance && c->plain_max >= order.center)) {
        return false;
    }
    const double nearest_plain = smp_ranking_key(order, c->plain_max);
    *missing = wanted->target - listed_weight_within(c, order, nearest_plain);
    if (*missing > 0) {
        return false;
    }
    size_t taken = smp_list_take_mass(c->list, c->listed, order, wanted->target);
    if (taken > 0 && taken < wanted->floor.min_keep && wanted->floor.min_keep <= c->listed) {
        taken = wanted->floor.min_keep;
        smp_list_take_count(c->list, c->listed, order, taken);
    }
    if (taken == 0 || smp_ranking_key(order, c->list[taken - 1].logit) >= nearest_plain ||
        !cut_list_at(c, wanted, taken, 0)) {
        return false;
    }
    c->has_plain = false;
    return true;
}

/* The list, and one token from every `stride` ids that stands for them all. */
typedef struct census {
    smp_entry *entries;
    size_t count;
    size_t stride;
    double weight;
} census;

static census take_census(const smp_candidates *c) {
    census sample = {c->spare, 0, c->vocab_size / SAMPLE_SIZE + 1, 0};
    for (size_t first = 0; first < c->vocab_size; first += sample.stride) {
        const size_t id = first + (size_t)((smp_mix(first) >> 32) * sample.stride >> 32);
        if (id < c->vocab_size && smp_is_plain(c, (sampler_token)id)) {
            smp_entry *entry = &sample.entries[sample.count];
            entry->logit = smp_logit_at(c->row.bytes, c->row.dtype, id);
            entry->id = (sampler_token)id;
            sample.count += entry->logit > -SMP_INFINITY;
        }
    }
    smp_weigh_entries(c, sample.entries, sample.count);
    for (size_t at = 0; at < sample.count; at++) {
        sample.entries[at].weight *= (float)sample.stride;
    }
    memcpy(sample.entries + sample.count, c->list, c->listed * sizeof *c->list);
    sample.count += c->listed;
    sample.weight = running_weight(sample.entries, sample.count);
    return sample;
}

/* The radius at which the entries' weight reaches `target`, or just past either end. */
static double radius_reaching(smp_entry *entries, size_t count, smp_ranking order, double target) {
    if (target <= 0) {
        return -SMP_INFINITY;
    }
    const size_t taken = smp_list_take_mass(entries, count, order, target);
    return taken > 0 ? smp_ranking_key(order, entries[taken - 1].logit) : SMP_INFINITY;
}

/* Lifts the plain tokens in `outer` but not in `inner`, and returns their weight. */
static double lift_ring(smp_candidates *c, band inner, band outer) {
    const size_t first_lifted = c->listed;
    const band sides[2] = {{outer.low, float_after(inner.low, -1)},
                           {float_after(inner.high, 1), outer.high}};
    for (size_t side = 0; side < 2; side++) {
        if (sides[side].low <= sides[side].high && sides[side].low <= c->plain_max) {
            smp_plain_select(c, sides[side].low, sides[side].high, &c->selections[0]);
            smp_plain_lift(c, &c->selections[0]);
        }
    }
    return smp_weigh_entries(c, c->list + first_lifted, c->listed - first_lifted).first;
}

static bool cut_in_ring(smp_candidates *c, const cut *wanted, double total) {
    const smp_ranking order = wanted->order;

    /* Guess from the far end, where weights are small and a sample is at its most reliable. */
    const census sample = take_census(c);
    const double sample_target = sample.weight - (total - wanted->target);
    size_t guessed = smp_list_take_mass(sample.entries, sample.count, order, sample_target);
    if (guessed == 0) {
        return false;
    }
    const smp_entry guess = sample.entries[guessed - 1];
    guessed = smp_list_take_ties(sample.entries, sample.count, order, guessed);
    const double radius = smp_ranking_key(order, guess.logit);
    const band before_guess = band_within(order, radius);

    smp_selection *inside = &c->selections[1];
    size_t plain_count = smp_plain_select(c, before_guess.low, before_guess.high, inside);
    double plain_weight = smp_plain_weigh(c, inside, SMP_TERMS_MASS).first;
    const double missing = wanted->target - plain_weight - listed_weight_within(c, order, radius);

    const double light_logit = order.by_distance ? order.center - radius : guess.logit;
    const double margin =
        smp_mul(smp_exp(smp_log_weight(c, light_logit)), (double)(RING_MARGIN * sample.stride));
    const double width = smp_mul(smp_abs(missing), 1.5) + margin;
    double inner = radius;
    double outer = radius;
    if (missing > 0) {
        outer = radius_reaching(sample.entries + guessed, sample.count - guessed, order, width);
        lift_ring(c, before_guess, band_within(order, outer));
    } else {
        const double before = running_weight(sample.entries, guessed);
        inner = smp_min(radius_reaching(sample.entries, guessed, order, before - width), radius);
        inner -= smp_mul(smp_abs(inner), DBL_EPSILON) + DBL_MIN; /* its equals belong to the ring */
        const size_t first_lifted = c->listed;
        plain_weight -= lift_ring(c, band_within(order, inner), before_guess);
        plain_count -= c->listed - first_lifted;
    }

    const double listed_target = wanted->target - (plain_count > 0 ? plain_weight : 0);
    const size_t taken = smp_list_take_mass(c->list, c->listed, order, listed_target);
    const double key = taken > 0 ? smp_ranking_key(order, c->list[taken - 1].logit) : SMP_INFINITY;
    if (taken == 0 || key > outer || (plain_count > 0 && (key <= inner || listed_target <= 0)) ||
        !cut_list_at(c, wanted, taken, plain_count)) {
        return false;
    }
    smp_plain_keep(c, inside, before_guess.high < c->plain_max);
    return true;
}

static bool cut_among_plain(smp_candidates *c, const cut *wanted, double total) {
    double missing = wanted->target;
    for (size_t count = 32; count <= 512 && c->has_plain; count *= 4) {
        const double best_plain = smp_exp(smp_log_weight(c, c->plain_max));
        /* Down a Zipf tail, the next tokens add about a quarter of what equal ones would. */
        const bool hopeless = count > 32 && 4 * missing > smp_mul((double)count, best_plain);
        if (!hopeless && cut_in_head(c, wanted, count, &missing)) {
            return true;
        }
    }
    return c->has_plain && cut_in_ring(c, wanted, total);
}

void smp_keep_mass(smp_candidates *c, smp_ranking order, double target, double total,
                   smp_floor floor) {
    if (floor.min_keep >= c->vocab_size) {
        return;
    }
    const cut wanted = {order, target, floor};
    if (!c->has_plain || !cut_among_plain(c, &wanted, total)) {
        cut_whole_list(c, &wanted);
    }
    smp_list_changed(c, c->listed);
    if (order.by_distance) {
        c->settled = false;
        smp_candidates_settle(c);
    }
}
