/* Adaptive-p, which gives every candidate a new logit that depends on its probability p alone:
 *     x = |p - aim| / 0.3,   l = 5 - 10 x^2 / (1 + x)
 * Once the best few tokens are entries, every dense one has p near 0, and so nearly the same new
 * logit. One bound then serves for them all, and the draw works out only those that might win. */
#include "candidates/store.h"

#define AIM_WIDTH 0.3

enum { AIMED_HEAD = 128 };

static double probability_before_aim(const smp_candidates *c, double logit) {
    const float weight = (float)smp_exp(smp_mul(logit - c->max, 1 / c->temperature));
    return smp_mul((double)weight, c->aim.per_weight);
}

static double logit_at_distance(double distance) {
    const double x = smp_mul(distance, 1 / AIM_WIDTH);
    return SMP_AIMED_PEAK - 10 * x * x / (1 + x);
}

double smp_aimed_logit(const smp_candidates *c, double logit) {
    return logit_at_distance(smp_abs(probability_before_aim(c, logit) - c->aim.probability));
}

double smp_aimed_dense_bound(const smp_candidates *c) {
    const double highest = probability_before_aim(c, (double)c->dense_max);
    return logit_at_distance(smp_max(c->aim.probability - highest, 0));
}

void smp_candidates_aim_at(smp_candidates *c, double aim) {
    smp_candidates_force(c);
    if (c->has_dense) {
        smp_dense_materialize_best(c, AIMED_HEAD);
    }
    c->shuffled = true;
    c->aim = (smp_aim){true, aim, 1 / smp_sum_exp(c, c->temperature, false).total};
}

/* The idle bitmap records which tokens lay above the aim, so that p can be recovered. */
void smp_force_aim(smp_candidates *c) {
    if (!c->aim.is_deferred) {
        return;
    }
    c->aim.is_deferred = false;
    smp_dense_materialize_from(c, -SMP_INFINITY);
    smp_sparse_put_in_id_order(c);
    smp_borrow_bitmap(c);
    for (smp_entry *entry = c->sparse; entry < c->sparse + c->sparse_count; entry++) {
        const double above = probability_before_aim(c, entry->logit) - c->aim.probability;
        if (above > 0) {
            smp_flip_bit(c->words, entry->id);
        }
        entry->logit = logit_at_distance(smp_abs(above));
    }
    c->temperature = 1;
    c->has_max = false;
    smp_candidates_update_max(c);
}

double smp_candidates_prior(smp_candidates *c, sampler_token id) {
    const double logit = smp_is_dense(c, id) ? (double)smp_row_logit(&c->row, (size_t)id)
                                             : smp_sparse_find(c, id)->logit;
    if (c->aim.is_deferred) {
        return (double)(float)probability_before_aim(c, logit);
    }
    /* x is the positive root of x^2 = drop (1 + x). */
    const double drop = (SMP_AIMED_PEAK - logit) / 10;
    const double distance = smp_mul(drop + smp_sqrt(drop * (drop + 4)), AIM_WIDTH / 2);
    const double p = c->aim.probability + (smp_bit_is_set(c->words, id) ? distance : -distance);
    return (double)(float)smp_max(p, 0);
}
