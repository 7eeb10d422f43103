/* Min-p skips the filters before it, if they would keep all that it does.
 *
 * In llama.cpp's default chain, min-p leaves a handful of tokens, and top-k, typical and top-p
 * nearly always leave more. That can be shown from the *head*, the tokens down to a little below
 * min-p's threshold, with no ranking and no entropy.
 *
 * Each filter in turn is shown to keep a best-first prefix, of at least some weight:
 * - top-p keeps its share of what it is given;
 * - top-k keeps min-p's tokens, and then some that are no lighter than the head's others are on
 *   average;
 * - typical keeps a range of logits that holds its share. A token that alone outweighs the rest of
 *   the probability cannot be left out, and if that is the best token, the range is a prefix.
 * The last token that min-p keeps is in that prefix if those before it weigh less. */
#include "candidates/entries.h"
#include "candidates/store.h"

/* How far the head reaches below min-p's threshold, as a log-weight. */
#define HEAD_DEPTH 2.0

enum { LONGEST_HEAD = 256 };

typedef struct weighed_head {
    size_t count;
    double weight;
    size_t kept_count; /* by min-p */
    double kept_weight;
    double lightest_kept;
} weighed_head;

static weighed_head weigh_head(const smp_candidates *c, size_t count, double low, double bottom) {
    const double *table = smp_exp_table();
    const double inverse_temperature = 1 / c->temperature;

    /* Typical's rounding may rank a token that is a hair below `low` before one that reaches it. */
    const double least_kept = low - smp_mul(SMP_BOUND_MARGIN, c->temperature);
    weighed_head head = {.lightest_kept = 1};
    for (const smp_entry *entry = c->sparse; entry < c->sparse + count; entry++) {
        if (entry->logit < bottom) {
            continue;
        }
        const double weight =
            smp_exp_with(table, smp_mul(entry->logit - c->max, inverse_temperature));
        head.count++;
        head.weight += weight;
        if (entry->logit >= least_kept) {
            head.kept_count++;
            head.kept_weight += weight;
            head.lightest_kept = smp_min(head.lightest_kept, weight);
        }
    }
    return head;
}

static bool filters_keep_head(smp_candidates *c, const weighed_head *head) {
    /* Bounds on the weight that the filters so far leave. */
    double least = head->weight;
    double most = SMP_INFINITY;
    smp_known_sums known = {.temperature = c->temperature};
    for (const smp_filter *filter = c->deferred; filter < c->deferred + c->deferred_count;
         filter++) {
        if (filter->kind == SMP_FILTER_COUNT) {
            if (filter->min_keep.count < head->kept_count) {
                return false;
            }
            const double room = (double)(filter->min_keep.count - head->kept_count);
            const double others = (double)smp_max_size(head->count - head->kept_count, 1);
            least = smp_min(least,
                            head->kept_weight + (head->weight - head->kept_weight) * room / others);
            if (!filter->min_keep.keeps_ties) {
                most = head->kept_weight + smp_mul(room, head->lightest_kept);
            }
            continue;
        }
        if (filter->kind == SMP_FILTER_TYPICAL &&
            !smp_typical_keeps_best(c, filter->value, most, &known)) {
            return false;
        }
        least *= filter->value - SMP_BOUND_MARGIN;
    }
    return head->kept_weight - head->lightest_kept < least;
}

bool smp_skip_filters(smp_candidates *c, double low) {
    for (const smp_filter *filter = c->deferred; filter < c->deferred + c->deferred_count;
         filter++) {
        if (filter->kind == SMP_FILTER_LOGIT || filter->kind == SMP_FILTER_CUTOFF ||
            filter->temperature != c->temperature) {
            return false;
        }
    }
    /* The dense part of the head goes after the entries, and joins them only if it is wanted. */
    const double bottom = low - smp_mul(HEAD_DEPTH, c->temperature);
    size_t count = c->sparse_count;
    if (c->has_dense) {
        smp_selection *dense = &c->scratch;
        const float least = smp_float_at_least(bottom);
        smp_dense_select_blocks(c, least, dense);
        if (dense->count > LONGEST_HEAD / 2 ||
            c->kernels->narrow(&c->row, dense, least, INFINITY, dense) > LONGEST_HEAD) {
            return false;
        }
        count += smp_dense_gather(c, dense, c->sparse + count);
    }
    const weighed_head head = weigh_head(c, count, low, bottom);
    const bool skips = filters_keep_head(c, &head);
    /* If the filters must be applied after all, a first top-k need not look past the head. */
    const bool holds_top_k =
        c->deferred[0].kind == SMP_FILTER_COUNT && c->deferred[0].min_keep.count <= head.count;
    if (skips || holds_top_k) {
        c->has_dense = false;
        c->shuffled |= skips;
        smp_sparse_changed(c, smp_entries_keep_from(c->sparse, count, skips ? low : bottom));
    }
    c->deferred_count = skips ? 0 : c->deferred_count;
    return skips;
}
