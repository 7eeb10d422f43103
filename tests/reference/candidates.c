/* The candidates are a plain array. Settling it sorts it, best first, and takes its softmax. */
#include "reference/reference.h"

#include <math.h>
#include <stdlib.h>

static int best_first(const void *left, const void *right) {
    const ref_candidate *a = left;
    const ref_candidate *b = right;
    if (a->logit != b->logit) {
        return a->logit > b->logit ? -1 : 1;
    }
    return a->id < b->id ? -1 : a->id > b->id;
}

void ref_load(ref_candidates *candidates, const double *logits, size_t vocab_size) {
    for (size_t id = 0; id < vocab_size; id++) {
        candidates->at[id] = (ref_candidate){.id = (int32_t)id, .logit = logits[id]};
    }
    candidates->count = vocab_size;
}

size_t ref_count(const ref_candidates *candidates) {
    size_t finite = 0;
    size_t infinite = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        finite += isfinite(candidates->at[i].logit) != 0;
        infinite += candidates->at[i].logit == INFINITY;
    }
    return infinite > 0 ? infinite : finite;
}

/* Drops the banned and the NaNs. Tokens at +inf, if there are any, stay alone and equal. */
void ref_settle(ref_candidates *candidates) {
    bool any_infinite = false;
    for (size_t i = 0; i < candidates->count; i++) {
        any_infinite |= candidates->at[i].logit == INFINITY;
    }
    size_t kept = 0;
    bool sorted = true;
    for (size_t i = 0; i < candidates->count; i++) {
        ref_candidate candidate = candidates->at[i];
        if (any_infinite) {
            candidate.logit = candidate.logit == INFINITY ? 0 : -INFINITY;
        }
        if (isfinite(candidate.logit)) {
            sorted &= kept == 0 || best_first(&candidates->at[kept - 1], &candidate) < 0;
            candidates->at[kept++] = candidate;
        }
    }
    candidates->count = kept;
    if (!sorted) {
        qsort(candidates->at, kept, sizeof(ref_candidate), best_first);
    }
    ref_softmax(candidates);
}

void ref_softmax(ref_candidates *candidates) {
    double sum = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        candidates->at[i].p = exp(candidates->at[i].logit - candidates->at[0].logit);
        sum += candidates->at[i].p;
    }
    const double log_sum = log(sum);
    for (size_t i = 0; i < candidates->count; i++) {
        candidates->at[i].p /= sum;
        candidates->at[i].log_p = candidates->at[i].logit - candidates->at[0].logit - log_sum;
    }
}

double ref_entropy(const ref_candidates *candidates) {
    double entropy = 0;
    for (size_t i = 0; i < candidates->count; i++) {
        entropy -= candidates->at[i].p * candidates->at[i].log_p;
    }
    return entropy;
}

bool ref_contains(const ref_ids *ids, int32_t id) {
    for (size_t i = 0; i < ids->count; i++) {
        if (ids->at[i] == id) {
            return true;
        }
    }
    return false;
}
