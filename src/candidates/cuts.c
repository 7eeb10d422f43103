/* The filters, which put their cuts off: draw first, cut later.
 *
 * Finding where a cut falls takes exact sums over the whole row. But the draw is a race, in which
 * removing a loser never changes the winner. So the race can be run among all the candidates, and
 * then only its winner must be tested against the cuts (membership.c), which is far cheaper.
 *
 * The winner is tested against the same, uncut candidates for every cut. That is right for the
 * first. It is right for a later one only if all of them keep the best-first prefix, and the later
 * one does not depend on what is left, as top-k and min-p do not. So before the draw, cuts are made
 * from the front until the rest are of that form. Any edit or question makes them all.
 *
 * Even a cut that is cheap to make waits until then, since min-p may overrule it (overrule.c). */
#include "candidates/store.h"

/* A top-k of up to this many is cheaper to make than to test. */
enum { CHEAP_TOP_K = 256 };

/* Stored logits stay far from overflow, even squared. Past these a softmax no longer changes. */
#define LOWEST_TEMPERATURE 1e-100
#define HIGHEST_TEMPERATURE 1e100

/* Typical's order is that of distance from the mean logit. */
static void find_center(smp_candidates *c, smp_cut *cut) {
    const smp_mass mass = smp_candidates_sum_exp(c, true);
    const double share = smp_mul(cut->value, mass.total);
    cut->kind = SMP_CUT_MASS;
    cut->order = (smp_ranking){true, smp_logit_of_weight(c, mass.mean)};
    cut->total = mass.total;

    /* To exceed a number is to reach the next one. */
    cut->target =
        cut->min_keep.keeps_ties ? share : smp_double_from_bits(smp_double_bits(share + 0.0) + 1);
}

static void make_cut(smp_candidates *c, smp_cut *cut) {
    if (cut->kind == SMP_CUT_COUNT) {
        smp_cut_to_best(c, cut->min_keep.count, cut->min_keep.keeps_ties);
    } else if (cut->kind == SMP_CUT_LOGIT) {
        smp_cut_below(c, cut->value, cut->min_keep);
        /* Later sums must not show whether the cuts before this one were made or overruled. */
        c->shuffled = true;
    } else if (cut->kind == SMP_CUT_CUTOFF) {
        const double least = cut->cutoff(cut->value, smp_candidates_sum_exp(c, cut->needs_entropy));
        smp_cut_below(c, smp_logit_of_weight(c, smp_log(least)), cut->min_keep);
    } else {
        if (cut->total == 0) {
            cut->total = smp_candidates_sum_exp(c, false).total;
            cut->target = smp_mul(cut->value, cut->total);
        }
        smp_cut_by_mass(c, cut);
    }
}

/* Whether testing a winner against these cuts is right, and cheaper than making the first. */
static bool are_worth_testing(const smp_candidates *c, const smp_cut *cuts, size_t count) {
    for (size_t at = 1; at < count; at++) {
        if (cuts->order.by_distance || cuts[at].kind > SMP_CUT_LOGIT) {
            return false;
        }
    }
    const bool is_cheap = cuts->kind == SMP_CUT_LOGIT ||
                          (cuts->kind == SMP_CUT_COUNT && cuts->min_keep.count <= CHEAP_TOP_K);
    return c->has_dense && !is_cheap && smp_kernels_suit_temperature(c);
}

void smp_make_cuts(smp_candidates *c, smp_forcing forcing) {
    size_t left = c->deferred_count;
    const double temperature = c->temperature;
    c->deferred_count = 0;
    smp_cut *cut = c->deferred;
    for (; left > 0; cut++, left--) {
        c->temperature = cut->temperature;
        const bool may_wait =
            forcing == SMP_FORCE_UNTESTABLE && left == 1 && are_worth_testing(c, cut, left);
        if (cut->kind == SMP_CUT_TYPICAL && !may_wait) {
            find_center(c, cut);
        }
        if (forcing != SMP_FORCE_EVERY_CUT && are_worth_testing(c, cut, left)) {
            memmove(c->deferred, cut, left * sizeof *cut);
            break;
        }
        make_cut(c, cut);
    }
    c->deferred_count = left;
    c->temperature = temperature;
}

void smp_force_cuts(smp_candidates *c) {
    smp_make_cuts(c, SMP_FORCE_EVERY_CUT);
}

void smp_candidates_force(smp_candidates *c) {
    SMP_ASSERT(c->settled);
    smp_force_cuts(c);
    smp_force_penalties(c);
}

void smp_force_all(smp_candidates *c) {
    smp_candidates_force(c);
    smp_force_aim(c);
}

/* Only typical can drop the best candidate, so afterwards the maximum is what the cuts leave. */
static void force_if_best_may_go(smp_candidates *c) {
    for (size_t at = 0; at < c->deferred_count; at++) {
        if (c->deferred[at].kind == SMP_CUT_TYPICAL) {
            smp_force_cuts(c);
        }
    }
}

/* The cut that is returned may be changed until the next call. */
static smp_cut *defer_cut(smp_candidates *c, smp_cut_kind kind, double value,
                          smp_min_keep min_keep) {
    SMP_ASSERT(c->settled && !c->aim.is_deferred && min_keep.count > 0);
    if (c->deferred_count == SMP_MOST_DEFERRED) {
        smp_force_cuts(c);
    }
    smp_cut *cut = &c->deferred[c->deferred_count];
    *cut = (smp_cut){
        .kind = kind, .value = value, .min_keep = min_keep, .temperature = c->temperature};
    c->deferred_count += min_keep.count < c->vocab_size;
    return cut;
}

void smp_keep_best(smp_candidates *c, size_t count, bool keeps_ties) {
    if (count == 1 && !keeps_ties) {
        force_if_best_may_go(c);
        c->deferred_count = 0;
    }
    defer_cut(c, SMP_CUT_COUNT, 0, (smp_min_keep){count, keeps_ties});
}

void smp_keep_at_least(smp_candidates *c, double stored_logit, smp_min_keep min_keep) {
    defer_cut(c, SMP_CUT_LOGIT, stored_logit, min_keep);
    if (c->deferred_count == 1) {
        smp_force_cuts(c);
    }
}

void smp_keep_weight(smp_candidates *c, double least, smp_min_keep min_keep) {
    const double depth = smp_mul(smp_log(least), c->temperature);
    if (c->deferred_count > 0 && min_keep.count == 1 && depth <= 0 &&
        smp_kernels_suit_temperature(c) && smp_overrule_cuts(c, c->max + depth)) {
        return;
    }
    force_if_best_may_go(c);
    smp_keep_at_least(c, c->max + depth, min_keep);
}

void smp_keep_by_cutoff(smp_candidates *c, smp_cutoff *cutoff, double setting, bool needs_entropy,
                        smp_min_keep min_keep) {
    smp_cut *cut = defer_cut(c, SMP_CUT_CUTOFF, setting, min_keep);
    cut->cutoff = cutoff;
    cut->needs_entropy = needs_entropy;
}

void smp_keep_nucleus(smp_candidates *c, double share, smp_min_keep min_keep) {
    defer_cut(c, SMP_CUT_MASS, share, min_keep);
}

void smp_keep_typical(smp_candidates *c, double share, smp_min_keep min_keep) {
    defer_cut(c, SMP_CUT_TYPICAL, share, min_keep);
}

void smp_candidates_apply_temperature(smp_candidates *c, double temperature) {
    if (temperature > 0) {
        c->temperature =
            smp_clamp(c->temperature * temperature, LOWEST_TEMPERATURE, HIGHEST_TEMPERATURE);
    } else {
        smp_keep_best(c, 1, false);
    }
}
