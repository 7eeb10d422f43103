/* The draw, as a race: each token has an exponential waiting time E, fixed by the key and its id,
 * and the winner has the largest ln(weight) - ln E (the Gumbel-max trick). It needs no sum, so the
 * way that candidates are stored cannot change it, and removing a loser never changes the winner.
 *
 * Times are made top down, so that most are never made at all: a block's earliest time is
 * exponential at rate 64 and falls on a random token, and the others wait an exponential time
 * longer. With the block's maximum logit, that one number rules out nearly every block.
 *
 * If filters have been deferred, the winner is then tested against them. A filter keeps a prefix of
 * an order, so if it drops the winner it drops all that follow, and the race is run again among
 * those that come before. Each round removes a random share of the rest, so few are needed. */
#include "base/random.h"
#include "candidates/entries.h"
#include "candidates/store.h"

#define LOG_BLOCK 4.1588830833596715 /* ln 64 */

/* Covers the rounding in a bound, so that bounds change the time taken and never the winner. */
#define BOUND_SLACK 1e-6

/* A block is *rare* if its random bits start with this many zeros. Any other has so little noise
 * that most entries in it can be passed over by their logit alone. */
enum { RARE_ZEROS = 6 };

/* After this many winners have been dropped, the filters are applied. */
enum { MOST_ROUNDS = 20 };

/* Below this score, rounding would swallow some of the noise, so the filters are applied too. */
#define LOWEST_TRUSTED_SCORE (-1000.0)

typedef struct race {
    const smp_candidates *c;
    uint64_t block_key;
    uint64_t token_key;

    /* A score is (logit - max) / temperature plus noise, where the logit is the final one. */
    double max;
    double temperature;
    double inverse_temperature;

    /* Only stored logits of at least `low` may run, and only before `limit` unless its id is -1. */
    double low;
    smp_ranking order;
    smp_entry limit;

    double best_score;
    smp_entry winner;
} race;

static double waiting_time(uint64_t bits) {
    return -smp_log(1 - smp_random_uniform(bits));
}

/* An upper bound on -ln(waiting_time), from E >= u and the chord below log2 in each octave. */
static inline double gumbel_bound(uint64_t bits) {
    const int64_t below_one =
        (int64_t)(smp_double_bits(1.0) - smp_double_bits(smp_random_uniform(bits)));
    return smp_mul((double)below_one, SMP_LN2 / 0x1p52) + BOUND_SLACK;
}

static inline bool is_rare(uint64_t block_bits) {
    return block_bits >> (64 - RARE_ZEROS) == 0;
}

static inline double scaled_logit(const race *run, double logit) {
    return smp_mul(logit - run->max, run->inverse_temperature);
}

/* No stored logit below this can take the lead with so much noise. */
static double logit_to_lead(const race *run, double noise) {
    return run->max + smp_mul(run->best_score - noise - BOUND_SLACK, run->temperature);
}

static double least_contender(const race *run, double noise) {
    return run->c->aim.is_deferred ? -SMP_INFINITY : smp_max(run->low, logit_to_lead(run, noise));
}

/* A finite float that is at most `value`, if there is one. */
static float float_below(double value) {
    return -smp_float_at_least(smp_min(-value, SMP_FLOAT_MAX));
}

static double least_contender_unless_rare(const race *run) {
    return least_contender(run, LOG_BLOCK + (double)RARE_ZEROS * SMP_LN2 + BOUND_SLACK);
}

/* Returns whether the entry takes the lead. */
static bool enter(race *run, const smp_entry *entry, uint64_t block_bits) {
    const double scaled = scaled_logit(
        run, run->c->aim.is_deferred ? smp_aimed_logit(run->c, entry->logit) : entry->logit);
    const bool is_earliest = (uint64_t)entry->id % SMP_BLOCK == block_bits % SMP_BLOCK;
    const uint64_t bits = smp_random_at(run->token_key, (uint64_t)entry->id);
    if ((!is_earliest && scaled + gumbel_bound(bits) < run->best_score) ||
        scaled + (LOG_BLOCK + gumbel_bound(block_bits)) < run->best_score ||
        entry->logit < run->low ||
        (run->limit.id >= 0 && !smp_comes_before(run->order, entry, &run->limit))) {
        return false;
    }
    const double time = smp_mul(waiting_time(block_bits), 1 / (double)SMP_BLOCK) +
                        (is_earliest ? 0 : waiting_time(bits));
    const double score = scaled - smp_log(time);
    if (score > run->best_score || (score == run->best_score && entry->id < run->winner.id)) {
        run->best_score = score;
        run->winner = *entry;
        return true;
    }
    return false;
}

/* `bound` is at least the final logit of each of the block's dense tokens. */
static void enter_block(race *run, size_t block, double bound) {
    const smp_candidates *c = run->c;
    const uint64_t block_bits = smp_random_at(run->block_key, block);
    const double noise = LOG_BLOCK + gumbel_bound(block_bits);

    /* Among equals, which a flat row has in plenty, only ids below the limit's may run. */
    const bool is_past_limit = run->limit.id >= 0 && !run->order.by_distance &&
                               bound <= run->limit.logit &&
                               block * SMP_BLOCK > (size_t)run->limit.id;
    if (is_past_limit || scaled_logit(run, bound) + noise < run->best_score) {
        return;
    }
    smp_part part = {c->words[block], (uint32_t)block};
    smp_selection selection = {&part, 1};
    c->kernels->narrow(&c->row, &selection, smp_float_at_least(least_contender(run, noise)),
                       INFINITY, &selection);
    smp_entry entries[SMP_BLOCK];
    const size_t count = smp_dense_gather(c, &selection, entries);
    for (size_t at = 0; at < count; at++) {
        enter(run, &entries[at], block_bits);
    }
}

static void enter_sparse(race *run) {
    const smp_candidates *c = run->c;
    double least = least_contender_unless_rare(run);
    for (const smp_entry *entry = c->sparse; entry < c->sparse + c->sparse_count; entry++) {
        const uint64_t block_bits = smp_random_at(run->block_key, (uint64_t)entry->id / SMP_BLOCK);
        if ((entry->logit >= least || is_rare(block_bits)) && enter(run, entry, block_bits)) {
            least = least_contender_unless_rare(run);
        }
    }
}

static void enter_dense(race *run, smp_selection *blocks) {
    const smp_candidates *c = run->c;
    if (c->aim.is_deferred) {
        const double bound = smp_aimed_dense_bound(c);
        for (size_t block = 0; block < c->block_count; block++) {
            enter_block(run, block, bound);
        }
        return;
    }
    /* The favourite runs first, which sets a score that rules out most of the field. */
    smp_dense_select_blocks(c, c->dense_max, blocks);
    const size_t favourite = blocks->parts[0].block;
    enter_block(run, favourite, (double)c->dense_max);

    const bool is_bounded = smp_kernels_suit(c->temperature);
    const float temperature = is_bounded ? (float)run->temperature : 1;
    const float low = smp_float_at_least(run->low);
    float reach = -FLT_MAX;
    uint64_t entered = is_bounded;
    for (size_t first = 0; first < c->block_count; first += 64) {
        if (entered != 0 && is_bounded) {
            reach = float_below(logit_to_lead(run, LOG_BLOCK + BOUND_SLACK));
        }
        entered = c->kernels->contenders(c->maxima, first, run->block_key, temperature, low, reach);
        for (uint64_t left = entered; left != 0; left &= left - 1) {
            const size_t block = first + smp_trailing_zeros(left);
            if (block != favourite) {
                enter_block(run, block, (double)c->maxima[block]);
            }
        }
    }
}

static void run_race(race *run, smp_candidates *c) {
    /* No waiting time reaches 40, so the best candidate, if it runs, scores more than -ln 40. */
    const bool best_runs = !c->aim.is_deferred && !run->order.by_distance;
    run->best_score = best_runs ? -4 : -SMP_INFINITY;
    run->winner.id = -1;
    enter_sparse(run);
    if (c->has_dense && (double)c->dense_max >= run->low) {
        enter_dense(run, &c->scratch);
    }
    SMP_ASSERT(run->winner.id >= 0);
}

static race open_race(const smp_candidates *c, uint64_t key) {
    const double temperature = c->aim.is_deferred ? 1 : c->temperature;
    race run = {.c = c,
                .block_key = smp_random_at(key, 0),
                .token_key = smp_random_at(key, 1),
                .max = c->aim.is_deferred ? SMP_AIMED_PEAK : c->max,
                .temperature = temperature,
                .inverse_temperature = 1 / temperature,
                .low = -SMP_INFINITY,
                .limit = {0, -1}};
    for (const smp_filter *filter = c->deferred; filter < c->deferred + c->deferred_count;
         filter++) {
        run.order = filter->order;
        if (filter->kind == SMP_FILTER_LOGIT && filter->min_keep.count == 1) {
            run.low = smp_max(run.low, smp_min(filter->value, c->max));
        }
    }
    return run;
}

/* The winner among the candidates that the deferred filters keep, or -1 if the filters must be
 * applied. */
static sampler_token draw_before_filtering(smp_candidates *c, uint64_t key) {
    race run = open_race(c, key);
    smp_known_sums known = {.temperature = c->deferred[0].temperature};
    for (unsigned round = 0; round < MOST_ROUNDS; round++) {
        run_race(&run, c);
        smp_membership membership =
            run.best_score > LOWEST_TRUSTED_SCORE ? SMP_KEPT : SMP_TOO_CLOSE;

        /* Only the first filter can need sums, so it is asked last. */
        for (size_t at = c->deferred_count; at-- > 0 && membership == SMP_KEPT;) {
            membership = smp_membership_of(c, &c->deferred[at], run.winner, &known);
        }
        if (membership != SMP_DROPPED) {
            return membership == SMP_KEPT ? run.winner.id : -1;
        }
        run.limit = run.winner;
        run.low = smp_max(run.low, run.order.by_distance ? run.low : run.winner.logit);
    }
    return -1;
}

sampler_token smp_candidates_draw(smp_candidates *c, uint64_t key) {
    SMP_ASSERT(c->has_max);
    smp_apply_filters(c, SMP_FORCE_UNTESTABLE);
    sampler_token token = c->deferred_count > 0 ? draw_before_filtering(c, key) : -1;
    if (token < 0 && c->deferred_count > 0 && c->deferred[0].kind == SMP_FILTER_TYPICAL) {
        smp_apply_filters(c, SMP_FORCE_CENTER);
        token = c->deferred_count > 0 ? draw_before_filtering(c, key) : -1;
    }
    if (token >= 0) {
        return token;
    }
    smp_force_filters(c);
    if (!c->has_dense && c->sparse_count == 1) {
        return c->sparse[0].id;
    }
    race run = open_race(c, key);
    run_race(&run, c);
    return run.winner.id;
}
