/* The draw, as a race: each token has an exponential waiting time E, fixed by the key and its id,
 * and the winner has the largest ln(weight) - ln E (the Gumbel-max trick). It needs no sum, so the
 * way that candidates are stored cannot change it, and removing a loser never changes the winner.
 *
 * Times are made top down, so that most are never made at all: a block's earliest time is
 * exponential at rate 64 and falls on a random token, and the others wait an exponential time
 * longer. With the block's maximum logit, that one number rules out nearly every block. */
#include "base/random.h"
#include "candidates/dense.h"

#define LOG_BLOCK 4.1588830833596715

/* Covers the rounding in a bound, so that bounds change the time taken and never the winner. */
#define BOUND_SLACK 1e-6

typedef struct race {
    uint64_t block_key;
    uint64_t token_key;
    double max;
    double inverse_temperature;
    double best_score;
    sampler_token winner;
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

static inline double scaled_logit(const race *run, double logit) {
    return smp_mul(logit - run->max, run->inverse_temperature);
}

static inline void enter(race *run, const smp_entry *entry, uint64_t block_bits,
                         double block_noise) {
    const double start = scaled_logit(run, entry->logit);
    if (start + block_noise < run->best_score) {
        return;
    }
    const bool is_earliest = (uint64_t)entry->id % SMP_BLOCK == block_bits % SMP_BLOCK;
    const uint64_t bits = smp_random_at(run->token_key, (uint64_t)entry->id);
    if (!is_earliest && start + gumbel_bound(bits) < run->best_score) {
        return;
    }
    const double time = smp_mul(waiting_time(block_bits), 1 / (double)SMP_BLOCK) +
                        (is_earliest ? 0 : waiting_time(bits));
    const double score = start - smp_log(time);
    if (score > run->best_score || (score == run->best_score && entry->id < run->winner)) {
        run->best_score = score;
        run->winner = entry->id;
    }
}

static void enter_block(race *run, const smp_candidates *c, smp_part part) {
    const uint64_t block_bits = smp_random_at(run->block_key, part.block);
    const double block_noise = LOG_BLOCK + gumbel_bound(block_bits);
    smp_selection selection = {&part, 1};
    const double low = smp_logit_of_weight(c, run->best_score - block_noise - BOUND_SLACK);
    c->kernels->narrow(&c->row, &selection, smp_float_at_least(low), INFINITY, &selection);
    smp_entry entries[SMP_BLOCK];
    const size_t count = c->kernels->gather(&c->row, &selection, entries);
    for (size_t at = 0; at < count; at++) {
        enter(run, &entries[at], block_bits, block_noise);
    }
}

static void enter_dense(race *run, smp_candidates *c) {
    /* The favourite runs first, which sets a score that rules out most of the field. */
    smp_selection *favourites = &c->selections[0];
    smp_dense_select_blocks(c, c->dense_max, favourites);
    const size_t favourite = favourites->parts[0].block;
    enter_block(run, c, favourites->parts[0]);

    for (size_t block = 0; block < c->block_count; block++) {
        const double noise = LOG_BLOCK + gumbel_bound(smp_random_at(run->block_key, block));
        if (scaled_logit(run, c->maxima[block]) + noise >= run->best_score && block != favourite) {
            enter_block(run, c, (smp_part){c->words[block], (uint32_t)block});
        }
    }
}

sampler_token smp_candidates_draw(smp_candidates *c, uint64_t key) {
    SMP_ASSERT(c->settled);
    if (!c->has_dense && c->sparse_count == 1) {
        return c->sparse[0].id;
    }
    /* No waiting time reaches 40, so the best candidate scores more than -ln 40. */
    race run = {smp_random_at(key, 0), smp_random_at(key, 1), c->max, 1 / c->temperature, -4, -1};
    if (c->has_dense) {
        enter_dense(&run, c);
    }
    for (size_t at = 0; at < c->sparse_count; at++) {
        const uint64_t block_bits =
            smp_random_at(run.block_key, (uint64_t)c->sparse[at].id / SMP_BLOCK);
        enter(&run, &c->sparse[at], block_bits, LOG_BLOCK + gumbel_bound(block_bits));
    }
    SMP_ASSERT(run.winner >= 0);
    return run.winner;
}
