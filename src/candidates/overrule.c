/* Min-p overrules the cuts before it: if they would keep all that it does, they are never made.
 *
 * In llama.cpp's default chain, min-p leaves a handful of tokens, and top-k, typical and top-p
 * nearly always leave more. That can be shown from the *head*, the tokens down to a little below
 * min-p's threshold, with no ranking and no entropy.
 *
 * Each cut in turn is shown to keep a best-first prefix, of at least some weight:
 * - top-p keeps its share of what it is given;
 * - top-k keeps min-p's tokens, and then some that are no lighter than the head's others are on
 *   average;
 * - typical keeps a range of logits that holds its share. A token that alone outweighs the rest of
 *   the probability cannot be left out, and if that is the best token, the range is a prefix.
 * The last token that min-p keeps is in that prefix if those before it weigh less. */
#include "candidates/entries.h"
#include "candidates/store.h"

/* How far the head reaches below min-p's threshold, as a log-weight. */
#define HEAD_DEPTH 2.5

enum { LONGEST_HEAD = 256 };

typedef struct head_part {
    double count;
    double weight;
} head_part;

typedef struct weighed_head {
    head_part kept; /* by min-p */
    head_part others;
    double lightest_kept;
    double heaviest_outside;
} weighed_head;

static weighed_head weigh_head(const smp_candidates *c, size_t count, double low, double bottom) {
    const double *table = smp_exp_table();
    const double inverse_temperature = 1 / c->temperature;
    const double least_kept = smp_mul(low - c->max, inverse_temperature) - SMP_VERDICT_MARGIN;
    weighed_head head = {.lightest_kept = 1,
                         .heaviest_outside =
                             smp_exp(smp_mul(bottom - c->max, inverse_temperature))};
    for (const smp_entry *entry = c->sparse; entry < c->sparse + count; entry++) {
        if (entry->logit >= bottom) {
            const double log_weight = smp_mul(entry->logit - c->max, inverse_temperature);
            const double weight = smp_exp_with(table, log_weight);
            const bool is_kept = log_weight >= least_kept;
            head_part *part = is_kept ? &head.kept : &head.others;
            part->count++;
            part->weight += weight;
            head.lightest_kept = smp_min(head.lightest_kept, is_kept ? weight : 1);
        }
    }
    return head;
}

static bool cuts_keep_head(smp_candidates *c, const weighed_head *head) {
    const double head_weight = head->kept.weight + head->others.weight;
    double least = head_weight;
    double most = SMP_INFINITY;
    for (const smp_cut *cut = c->deferred; cut < c->deferred + c->deferred_count; cut++) {
        if (cut->kind == SMP_CUT_COUNT) {
            const double room = (double)cut->min_keep.count - head->kept.count;
            if (room < 0) {
                return false;
            }
            least = smp_min(least, head->kept.weight +
                                       head->others.weight * room / smp_max(head->others.count, 1));
            if (!cut->min_keep.keeps_ties) {
                most = head_weight + smp_mul(room, head->heaviest_outside);
            }
            continue;
        }
        if (cut->kind == SMP_CUT_TYPICAL) {
            const double heaviest = 1 / (1 - cut->value + SMP_VERDICT_MARGIN);
            if (most >= heaviest && !smp_weighs_under(c, heaviest)) {
                return false;
            }
        }
        least *= cut->value - SMP_VERDICT_MARGIN;
    }
    return head->kept.weight - head->lightest_kept < least;
}

bool smp_overrule_cuts(smp_candidates *c, double low) {
    for (const smp_cut *cut = c->deferred; cut < c->deferred + c->deferred_count; cut++) {
        if (cut->kind == SMP_CUT_LOGIT || cut->kind == SMP_CUT_CUTOFF ||
            cut->temperature != c->temperature) {
            return false;
        }
    }
    /* The dense part of the head goes after the entries, and joins them only if it is wanted. */
    const double bottom = low - smp_mul(HEAD_DEPTH, c->temperature);
    size_t count = c->sparse_count;
    if (c->has_dense) {
        smp_selection *dense = &c->selections[0];
        if (smp_dense_select(c, smp_float_at_least(bottom), INFINITY, dense) > LONGEST_HEAD) {
            return false;
        }
        count += c->kernels->gather(&c->row, dense, c->sparse + count);
        smp_penalize_new_entries(c, c->sparse + c->sparse_count, count - c->sparse_count);
    }
    const weighed_head head = weigh_head(c, count, low, bottom);
    if (!cuts_keep_head(c, &head)) {
        return false;
    }
    c->deferred_count = 0;
    c->has_dense = false;
    smp_sparse_changed(c, smp_entries_keep_from(c->sparse, count, low));
    return true;
}
