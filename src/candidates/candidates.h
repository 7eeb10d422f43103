/* The tokens still in play, and all that a stage may ask of them.
 *
 * A candidate is either *plain*, a bit that says "as in the caller's row", or *listed*, an entry
 * with a logit of its own. Lifting a plain token into the list changes nothing that a stage can
 * see, so each operation lifts the few tokens that it must look at and leaves the rest alone.
 *
 * Logits are stored before temperature: the true logit is the stored one over `temperature`. */
#ifndef SMP_CANDIDATES_H
#define SMP_CANDIDATES_H

#include "base/bits.h"
#include "kernels/kernels.h"

typedef struct smp_candidates {
    const smp_kernels *kernels;
    size_t vocab_size;
    size_t block_count;
    smp_row row;
    double temperature;
    bool is_heated; /* false only if the temperature is 1 */

    /* The plain tokens. A bit may be set for one at -inf, which is no candidate. */
    bool has_plain;
    uint64_t *words;
    float *maxima;   /* of each block's plain tokens, padded for the kernels */
    uint64_t *stale; /* a bit for each block whose maximum has been lifted */
    float plain_max;

    smp_entry *list;
    size_t listed;
    uint32_t *slots; /* where an id is in the list, for the first `indexed` entries */
    size_t indexed;
    bool shuffled; /* the list's order depends on past rewinds, so sums must wait for a sort */
    bool has_bans; /* some entries are at -inf */

    bool settled;
    double max; /* of the stored logits, while settled */

    /* Scratch, each with room for the whole vocabulary. */
    smp_selection selections[2];
    smp_entry *spare;
    uint32_t *tally; /* by id; whoever uses it leaves it all zero */
    float *prior;    /* by id; for a stage that learns, from its run to the end of the step */
} smp_candidates;

/* Uninitialized apart from the scratch, until a row is loaded. Null if there is no memory. */
SMP_INTERNAL smp_candidates *smp_candidates_create(const sampler_allocator *allocator,
                                                   size_t vocab_size);
SMP_INTERNAL void smp_candidates_destroy(const sampler_allocator *allocator, smp_candidates *c);

/* Starts from a row whose pointers, type and length have been checked. */
SMP_INTERNAL sampler_status smp_candidates_load(smp_candidates *c, const smp_kernels *kernels,
                                                const sampler_row *row, bool ban_nan,
                                                sampler_error *error);

/* ---- Editing single tokens. These need no settling, and unsettle. ---- */

static inline bool smp_is_plain(const smp_candidates *c, sampler_token id) {
    return c->has_plain && (c->words[(size_t)id / SMP_BLOCK] >> ((size_t)id % SMP_BLOCK) & 1);
}

/* The token's entry, lifted if need be, or null if it is out. The entry may be at -inf. */
SMP_INTERNAL smp_entry *smp_candidates_touch(smp_candidates *c, sampler_token id);

enum { SMP_TOUCH_BATCH = 128 };

/* The same for up to SMP_TOUCH_BATCH ids that lie `stride` bytes apart, several times as fast. */
SMP_INTERNAL void smp_candidates_touch_many(smp_candidates *c, const sampler_token *first_id,
                                            size_t stride, size_t count, smp_entry **entries);

static inline double smp_true_logit(const smp_candidates *c, const smp_entry *entry) {
    return c->is_heated ? entry->logit / c->temperature : entry->logit;
}

SMP_INTERNAL void smp_move_logit_with_care(const smp_candidates *c, smp_entry *entry, double old,
                                           double moved);

/* Moves a touched entry's true logit from `old`, saturating at FLT_MAX. An infinite one, from which
 * `moved` cannot have come out finite, stays as it is. */
static inline void smp_move_logit(const smp_candidates *c, smp_entry *entry, double old,
                                  double moved) {
    if (smp_abs(moved) <= FLT_MAX && !c->is_heated) {
        entry->logit = moved;
    } else {
        smp_move_logit_with_care(c, entry, old, moved);
    }
}

/* Sets an entry to either infinity, unless it is banned. */
static inline void smp_set_infinite(smp_candidates *c, smp_entry *entry, double infinity) {
    if (entry->logit != -SMP_INFINITY) {
        entry->logit = infinity;
        c->has_bans = true;
        c->settled = false;
    }
}

SMP_INTERNAL void smp_candidates_ban(smp_candidates *c, sampler_token id);

/* Takes stock after edits, and lets tokens at +inf take over. False if no candidate is left. */
SMP_INTERNAL bool smp_candidates_settle(smp_candidates *c);

/* As settling and counting would give, but without settling. */
SMP_INTERNAL size_t smp_candidates_count(smp_candidates *c);

/* ---- Questions. These, and all below, need settled candidates. ---- */

typedef struct smp_mass {
    double total; /* of the weights, where the best candidate's is 1 */
    double mean;  /* of the weights' logarithms, weighted; 0 unless entropy was asked for */
} smp_mass;

/* Also sets the weight of every entry. */
SMP_INTERNAL smp_mass smp_candidates_weigh(smp_candidates *c, bool with_entropy);

static inline double smp_entropy(smp_mass mass) {
    return smp_log(mass.total) - mass.mean;
}

static inline double smp_log_weight(const smp_candidates *c, double logit) {
    return (logit - c->max) / c->temperature;
}

/* The stored logit of a candidate with this log-weight. */
static inline double smp_logit_of_weight(const smp_candidates *c, double log_weight) {
    return c->max + smp_mul(log_weight, c->temperature);
}

/* Writes the softmax by id, over the whole vocabulary. */
SMP_INTERNAL void smp_candidates_write_probabilities(smp_candidates *c, float *probabilities);

/* The population deviation of the stored logits. */
SMP_INTERNAL double smp_candidates_deviation(smp_candidates *c);

/* A token's stored logit, or -inf if it is out. */
SMP_INTERNAL double smp_candidates_logit(smp_candidates *c, sampler_token id);

/* Puts the best `count` candidates in order at the front of the list, and returns how many. */
SMP_INTERNAL size_t smp_candidates_rank(smp_candidates *c, size_t count);

/* Lists every candidate whose stored logit is at least `low`. */
SMP_INTERNAL void smp_candidates_lift_from(smp_candidates *c, double low);

/* Lists every candidate, in id order. */
SMP_INTERNAL void smp_candidates_list_all(smp_candidates *c);

/* A token drawn from the softmax, as a pure function of `key` and the distribution. */
SMP_INTERNAL sampler_token smp_candidates_draw(smp_candidates *c, uint64_t key);

/* ---- Filters. Each leaves at least one candidate, and leaves them settled. ---- */

/* How few a filter may leave, and whether its last candidate's equals stay too. */
typedef struct smp_floor {
    size_t min_keep;
    bool keeps_ties;
} smp_floor;

/* An order of the candidates, with the lower id first among equals. */
typedef struct smp_ranking {
    bool by_distance; /* nearest to `center` first, and not the highest logit first */
    double center;
} smp_ranking;

static inline smp_ranking smp_by_logit(void) {
    const smp_ranking order = {false, 0};
    return order;
}

SMP_INTERNAL void smp_keep_best(smp_candidates *c, size_t count, bool keeps_ties);
SMP_INTERNAL void smp_keep_at_least(smp_candidates *c, double stored_logit, smp_floor floor);

static inline void smp_keep_weight(smp_candidates *c, double least, smp_floor floor) {
    smp_keep_at_least(c, smp_logit_of_weight(c, smp_log(least)), floor);
}

/* Keeps the shortest prefix whose weight reaches `target`. The candidates have just been weighed,
 * and `total` is the result. */
SMP_INTERNAL void smp_keep_mass(smp_candidates *c, smp_ranking order, double target, double total,
                                smp_floor floor);

/* Divides the true logits by `temperature`, where 0 keeps the best candidate. */
SMP_INTERNAL void smp_candidates_heat(smp_candidates *c, double temperature);

#endif
