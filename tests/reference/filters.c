/* Each filter keeps a prefix of the sorted candidates, and returns its length. */
#include "reference/reference.h"

#include <math.h>
#include <stdlib.h>

/* Small probabilities get less than the full slack, or it would swallow them. */
static double lowered(double probability, double slack) {
    return probability - slack * fmin(1, 10 * probability);
}

static size_t count_logits_from(const ref_candidates *c, double lowest) {
    size_t count = 0;
    while (count < c->count && c->at[count].logit >= lowest) {
        count++;
    }
    return count;
}

static size_t count_probabilities_from(const ref_candidates *c, double lowest) {
    size_t count = 0;
    while (count < c->count && c->at[count].p >= lowest) {
        count++;
    }
    return count;
}

static size_t top_n_sigma(const ref_candidates *c, double n) {
    double mean = 0;
    double variance = 0;
    for (size_t i = 0; i < c->count; i++) {
        mean += (c->at[i].logit - c->at[0].logit) / (double)c->count;
    }
    for (size_t i = 0; i < c->count; i++) {
        variance += pow(c->at[i].logit - c->at[0].logit - mean, 2) / (double)c->count;
    }
    return count_logits_from(c, c->at[0].logit - n * sqrt(variance));
}

static size_t top_h(ref_candidates *c, double share) {
    ref_candidates best = {c->at, c->count < 100 ? c->count : 100};
    ref_softmax(&best);
    const double budget = share * ref_entropy(&best);
    double spent = 0;
    for (size_t i = 0; i < best.count; i++) {
        spent -= best.at[i].p * best.at[i].log_p;
        if (spent > budget) {
            return i;
        }
    }
    return best.count;
}

static size_t shortest_prefix(const ref_candidates *c, double mass, bool must_exceed) {
    double sum = 0;
    for (size_t i = 0; i < c->count; i++) {
        sum += c->at[i].p;
        if (must_exceed ? sum > mass : sum >= mass) {
            return i + 1;
        }
    }
    return c->count;
}

static int most_typical_first(const void *left, const void *right) {
    const ref_candidate *a = left;
    const ref_candidate *b = right;
    if (a->distance != b->distance) {
        return a->distance < b->distance ? -1 : 1;
    }
    return a->id < b->id ? -1 : a->id > b->id;
}

static size_t with_ties(const ref_candidates *c, size_t count) {
    while (count < c->count && c->at[count].logit == c->at[count - 1].logit) {
        count++;
    }
    return count;
}

static size_t typical(ref_candidates *c, double mass, bool as_transformers) {
    const double entropy = ref_entropy(c);
    for (size_t i = 0; i < c->count; i++) {
        c->at[i].distance = fabs(-c->at[i].log_p - entropy);
    }
    qsort(c->at, c->count, sizeof(ref_candidate), most_typical_first);
    return shortest_prefix(c, mass, !as_transformers);
}

static size_t mirostat_1(const ref_candidates *c, double mu, double vocab_size) {
    double products = 0;
    double squares = 0;
    for (size_t i = 0; i < 99 && i + 1 < c->count; i++) {
        const double t = log((double)(i + 2) / (double)(i + 1));
        products += t * (c->at[i].logit - c->at[i + 1].logit);
        squares += t * t;
    }
    const double s = products / squares;
    const double k = pow((s - 1) * pow(2, mu) / (1 - pow(vocab_size, 1 - s)), 1 / s);
    return k < (double)c->count ? (size_t)k : c->count;
}

static size_t count_by_rule(ref_kind kind, const ref_settings *s, const ref_sequence *q,
                            ref_candidates *c, double slack) {
    const double eta = s->eta_cutoff;
    const double mu = q->learned + 10 * slack; /* mu sums the roundings of every earlier step */
    switch (kind) {
    case REF_TOP_N_SIGMA:
        return top_n_sigma(c, s->top_n_sigma + slack);
    case REF_TOP_H:
        return top_h(c, s->top_h + slack);
    case REF_TOP_K:
        return (size_t)s->top_k;
    case REF_TYPICAL:
        return typical(c, s->typical_p + slack, s->dialect == REF_TRANSFORMERS);
    case REF_TOP_P:
        return shortest_prefix(c, s->top_p + slack, false);
    case REF_MIN_P:
        return count_logits_from(c, c->at[0].logit + log(lowered(s->min_p, slack)));
    case REF_TOP_A:
        return count_probabilities_from(c, lowered(s->top_a, slack) * c->at[0].p * c->at[0].p);
    case REF_EPSILON:
        return count_probabilities_from(c, lowered(s->epsilon_cutoff, slack));
    case REF_ETA:
        return count_probabilities_from(
            c, lowered(fmin(eta, sqrt(eta) * exp(-ref_entropy(c))), slack));
    default:
        return s->mirostat == 1 ? mirostat_1(c, mu, (double)q->vocab_size)
                                : count_probabilities_from(c, pow(2, -mu));
    }
}

static bool keeps_ties(ref_kind kind, ref_dialect dialect) {
    if (dialect == REF_TRANSFORMERS) {
        return kind == REF_TOP_K || kind == REF_TYPICAL || kind == REF_EPSILON || kind == REF_ETA;
    }
    return dialect == REF_VLLM && kind == REF_TOP_K;
}

size_t ref_filter(ref_kind kind, const ref_settings *settings, const ref_sequence *sequence,
                  ref_candidates *candidates, double slack) {
    const double by_rule = (double)count_by_rule(kind, settings, sequence, candidates, slack);
    const size_t count = (size_t)fmin(fmax(by_rule, settings->min_keep), (double)candidates->count);
    return keeps_ties(kind, settings->dialect) ? with_ties(candidates, count) : count;
}
