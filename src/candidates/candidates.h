/* The tokens still in play, and all that a stage may ask of them. store.h says how they are kept.
 *
 * Logits are stored before temperature: the true logit is the stored one over the temperature. A
 * candidate's *weight* is its unnormalized probability, where the best candidate's is 1.
 *
 * A step loads a row, runs the stages and draws. Loading and editing leave the best logit unknown,
 * so smp_candidates_update_max must follow them before a question, a filter or the draw; debug
 * builds assert that. Penalties and filters may be put off until their result is needed, which no
 * caller can see. */
#ifndef SMP_CANDIDATES_H
#define SMP_CANDIDATES_H

#include "base/bits.h"
#include "base/id_set.h"
#include "history/counts.h"
#include "kernels/kernels.h"

typedef struct smp_candidates smp_candidates;

/* There are no candidates until a row is loaded. Null if there is no memory. */
SMP_INTERNAL smp_candidates *smp_candidates_create(const sampler_allocator *allocator,
                                                   size_t vocab_size);
SMP_INTERNAL void smp_candidates_destroy(const sampler_allocator *allocator, smp_candidates *c);
SMP_INTERNAL size_t smp_candidates_vocab_size(const smp_candidates *c);

/* Starts from a row whose pointers, type, scale and length have been checked. */
SMP_INTERNAL sampler_status smp_candidates_load(smp_candidates *c, const smp_kernels *kernels,
                                                const sampler_row *row, bool ban_nan,
                                                sampler_error *error);

/* Starts again from the row that was last loaded, without its mask and with any NaN banned. */
SMP_INTERNAL void smp_candidates_reload_unmasked(smp_candidates *c, const sampler_row *row);

/* ---- Edits ---- */

SMP_INTERNAL void smp_candidates_ban(smp_candidates *c, sampler_token id);

/* Adds to a token's true logit, saturating at FLT_MAX. An infinite amount sets the logit to that
 * infinity, and a token that is out stays out. */
SMP_INTERNAL void smp_candidates_add(smp_candidates *c, sampler_token id, double amount);

/* For each counted token that is not exempt: l = l > 0 ? l / repetition : l * repetition, and
 * then l -= count * frequency + presence. */
typedef struct smp_penalty {
    const smp_counts *counts;
    smp_ids exempt;
    double repetition;
    double frequency;
    double presence;
} smp_penalty;

/* What `penalty` points at must stay unchanged for as long as these candidates are in use. */
SMP_INTERNAL void smp_candidates_penalize(smp_candidates *c, const smp_penalty *penalty);

/* Changes the true logits of the `count` tokens in `ids`, and returns false if it fails. */
typedef bool smp_rewriter(void *context, const sampler_token *ids, double *logits, size_t count);

/* Hands every candidate to `rewrite`, in id order. Returns SAMPLER_ERROR_CUSTOM_STAGE if
 * that fails, and SAMPLER_ERROR_NAN, with the token in `nan_id`, if it writes a NaN. */
SMP_INTERNAL sampler_status smp_candidates_rewrite(smp_candidates *c, smp_rewriter *rewrite,
                                                   void *context, sampler_token *nan_id);

/* Finds the best logit after edits. If that is +inf, only the tokens there stay, with equal logits.
 * False if no candidate is left. */
SMP_INTERNAL bool smp_candidates_update_max(smp_candidates *c);

/* How many candidates there are. Unlike the questions below, it may follow an edit directly. */
SMP_INTERNAL size_t smp_candidates_count(smp_candidates *c);

/* ---- Questions ---- */

typedef struct smp_mass {
    double total; /* of the weights: the softmax's denominator */
    double mean;  /* of the weights' logarithms, weighted; 0 unless entropy was asked for */
} smp_mass;

SMP_INTERNAL smp_mass smp_candidates_sum_exp(smp_candidates *c, bool with_entropy);

static inline double smp_entropy(smp_mass mass) {
    return smp_log(mass.total) - mass.mean;
}

/* Writes the softmax by id, over the whole vocabulary. */
SMP_INTERNAL void smp_candidates_write_probabilities(smp_candidates *c, float *probabilities);

/* Sets bit t % 32 of word t / 32 for each candidate t, and clears the others, in as many words as
 * the vocabulary needs. */
SMP_INTERNAL void smp_candidates_write_mask(smp_candidates *c, uint32_t *mask);

/* The population deviation of the stored logits. */
SMP_INTERNAL double smp_candidates_deviation(smp_candidates *c);

/* A token's stored logit, or -inf if it is out. */
SMP_INTERNAL double smp_candidates_logit(smp_candidates *c, sampler_token id);

/* A stored logit that parts the candidates as the probability `p` does: those above it are more
 * likely than that, and those below it less. */
SMP_INTERNAL double smp_candidates_logit_parting(smp_candidates *c, double p);

/* Some candidates written out. Counting the candidates, and banning one of these, leave them in
 * place; any other call may move them. */
typedef struct smp_entries {
    const smp_entry *at;
    size_t count;
} smp_entries;

/* The best `count` candidates, best first. */
SMP_INTERNAL smp_entries smp_candidates_rank(smp_candidates *c, size_t count);

/* Writes each token's place in the best-first order, from 1, or 0 if it is out. */
SMP_INTERNAL void smp_candidates_ranks_of(smp_candidates *c, const sampler_token *ids, size_t count,
                                          size_t *ranks);

/* Every candidate, in id order. Summing their exponentials leaves them in place too. */
SMP_INTERNAL smp_entries smp_candidates_materialize_all(smp_candidates *c);

/* Every candidate whose stored logit is at least `low`, and perhaps others, in no order. */
SMP_INTERNAL smp_entries smp_candidates_reaching(smp_candidates *c, double low);

/* As smp_candidates_ban, for one of the entries that were just returned. */
SMP_INTERNAL void smp_candidates_ban_entry(smp_candidates *c, const smp_entry *entry);

/* These four are for use after one of the questions above, with no filter in between. The first two
 * go from a stored logit to the logarithm of its weight, and back. */
SMP_INTERNAL double smp_log_weight(const smp_candidates *c, double logit);
SMP_INTERNAL double smp_logit_of_weight(const smp_candidates *c, double log_weight);
SMP_INTERNAL double smp_candidates_max(const smp_candidates *c);
SMP_INTERNAL double smp_candidates_temperature(const smp_candidates *c);

/* ---- Filters. Each leaves at least one candidate, and needs no update of the maximum. ---- */

/* How few a filter may leave, and whether the equals of the last one that it keeps stay too. */
typedef struct smp_min_keep {
    size_t count;
    bool keeps_ties;
} smp_min_keep;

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
SMP_INTERNAL void smp_keep_at_least(smp_candidates *c, double stored_logit, smp_min_keep min_keep);
SMP_INTERNAL void smp_keep_weight(smp_candidates *c, double least, smp_min_keep min_keep);

/* The least weight that stays, given the mass. So that bounds on the mass give bounds on it, it
 * must not fall as the mean rises, and must move only one way as the total does. */
typedef double smp_cutoff(double setting, smp_mass mass);

SMP_INTERNAL void smp_keep_by_cutoff(smp_candidates *c, smp_cutoff *cutoff, double setting,
                                     bool needs_entropy, smp_min_keep min_keep);

/* Keeps the shortest prefix, best first, whose probability reaches `share`. */
SMP_INTERNAL void smp_keep_nucleus(smp_candidates *c, double share, smp_min_keep min_keep);

/* Keeps the shortest prefix, nearest to the mean logit first, whose probability exceeds `share`, or
 * with `keeps_ties` reaches it. */
SMP_INTERNAL void smp_keep_typical(smp_candidates *c, double share, smp_min_keep min_keep);

/* Divides the true logits by `temperature`, where 0 keeps the best candidate. */
SMP_INTERNAL void smp_candidates_apply_temperature(smp_candidates *c, double temperature);

/* ---- Adaptive-p, which no stage may follow ---- */

/* Gives each candidate the logit that stages/adaptive_p.c assigns to its probability. */
SMP_INTERNAL void smp_candidates_aim_at(smp_candidates *c, double aim);

/* A candidate's probability before smp_candidates_aim_at. */
SMP_INTERNAL double smp_candidates_prior(smp_candidates *c, sampler_token id);

/* ---- The draw ---- */

/* A token drawn from the softmax, as a pure function of `key` and the distribution. */
SMP_INTERNAL sampler_token smp_candidates_draw(smp_candidates *c, uint64_t key);

/* Applies the penalties and filters that have been put off. Call it before a draw that questions
 * will follow: that saves time, and keeps their answers' last bits from depending on the key. */
SMP_INTERNAL void smp_candidates_force(smp_candidates *c);

#endif
