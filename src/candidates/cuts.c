/* The filters, which put their cuts off while many candidates are dense: draw first, cut later.
 *
 * Finding where a cut falls takes exact sums over the whole row. But the draw is a race, in which
 * removing a loser never changes the winner. So the race can be run among all the candidates, and
 * then only its winner must be tested against the cuts (membership.c), which is far cheaper.
 *
 * Every deferred cut is judged against the same, uncut candidates. That is right for the first. It
 * is right for a later one only if all of them keep the best-first prefix, and the later one does
 * not depend on what is left, as top-k and min-p do not. Any other filter, and any edit or
 * question, forces the deferred cuts first. */
#include "candidates/store.h"

/* A top-k of up to this many is cheaper to make than to test. */
enum { CHEAP_TOP_K = 256 };

/* Stored logits stay far from overflow, even squared. Past these a softmax no longer changes. */
#define LOWEST_TEMPERATURE 1e-100
#define HIGHEST_TEMPERATURE 1e100

static void make_cut(smp_candidates *c, smp_cut *cut) {
    if (cut->kind == SMP_CUT_COUNT) {
        smp_cut_to_best(c, cut->min_keep.count, cut->min_keep.keeps_ties);
    } else if (cut->kind == SMP_CUT_LOGIT) {
        smp_cut_below(c, cut->value, cut->min_keep);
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

void smp_force_cuts(smp_candidates *c) {
    const size_t count = c->deferred_count;
    const double temperature = c->temperature;
    c->deferred_count = 0;
    for (size_t at = 0; at < count; at++) {
        c->temperature = c->deferred[at].temperature;
        make_cut(c, &c->deferred[at]);
    }
    c->temperature = temperature;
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

/* Forces the deferred cuts unless a top-k or a min-p can join them. */
static void make_room_for_a_cut(smp_candidates *c) {
    if (c->deferred_count == SMP_MOST_DEFERRED ||
        (c->deferred_count > 0 && c->deferred[0].order.by_distance)) {
        smp_force_cuts(c);
    }
}

static void add_cut(smp_candidates *c, smp_cut cut, bool is_cheap) {
    SMP_ASSERT(c->settled && !c->aim.is_deferred && cut.min_keep.count > 0);
    if (cut.min_keep.count >= c->vocab_size) {
        return;
    }
    if (c->deferred_count > 0 || (c->has_dense && !is_cheap && smp_kernels_suit_temperature(c))) {
        cut.temperature = c->temperature;
        c->deferred[c->deferred_count++] = cut;
    } else {
        make_cut(c, &cut);
    }
}

void smp_keep_best(smp_candidates *c, size_t count, bool keeps_ties) {
    make_room_for_a_cut(c);
    if (count == 1 && !keeps_ties) {
        c->deferred_count = 0; /* none of them drops the best candidate */
    }
    add_cut(c, (smp_cut){.kind = SMP_CUT_COUNT, .min_keep = {count, keeps_ties}},
            count <= CHEAP_TOP_K);
}

void smp_keep_at_least(smp_candidates *c, double stored_logit, smp_min_keep min_keep) {
    make_room_for_a_cut(c);
    add_cut(c, (smp_cut){.kind = SMP_CUT_LOGIT, .value = stored_logit, .min_keep = min_keep}, true);
}

void smp_keep_weight(smp_candidates *c, double least, smp_min_keep min_keep) {
    make_room_for_a_cut(c);
    smp_keep_at_least(c, c->max + smp_mul(smp_log(least), c->temperature), min_keep);
}

void smp_keep_by_cutoff(smp_candidates *c, smp_cutoff *cutoff, double setting, bool needs_entropy,
                        smp_min_keep min_keep) {
    smp_force_cuts(c);
    add_cut(c,
            (smp_cut){.kind = SMP_CUT_CUTOFF,
                      .value = setting,
                      .min_keep = min_keep,
                      .cutoff = cutoff,
                      .needs_entropy = needs_entropy},
            false);
}

void smp_keep_nucleus(smp_candidates *c, double share, smp_min_keep min_keep) {
    smp_force_cuts(c);
    add_cut(c, (smp_cut){.kind = SMP_CUT_MASS, .value = share, .min_keep = min_keep}, false);
}

void smp_keep_mass(smp_candidates *c, smp_ranking order, double target, double total,
                   smp_min_keep min_keep) {
    SMP_ASSERT(c->deferred_count == 0 && !smp_owes_penalties(c));
    add_cut(c,
            (smp_cut){.kind = SMP_CUT_MASS,
                      .value = target / total,
                      .min_keep = min_keep,
                      .order = order,
                      .total = total,
                      .target = target},
            false);
}

void smp_candidates_apply_temperature(smp_candidates *c, double temperature) {
    if (temperature > 0) {
        c->temperature =
            smp_clamp(c->temperature * temperature, LOWEST_TEMPERATURE, HIGHEST_TEMPERATURE);
    } else {
        smp_keep_best(c, 1, false);
    }
}
