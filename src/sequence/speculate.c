/* Speculative decoding (Leviathan, Kalman and Matias, 2023; Chen and others, 2023). With p the
 * target's final distribution and q the draft's, a drafted token stands with probability p / q, and
 * is otherwise replaced by a draw from max(0, p - q). */
#include "base/error.h"
#include "base/random.h"
#include "base/sized_struct.h"
#include "sequence/step.h"

enum { RESIDUAL_TRIES = 16 };

/* The caller's rows lie as far apart as they are long in the release that it was built for. */
static sampler_status read_draft_row(const sampler_draft *draft, size_t index, sampler_row *row,
                                     sampler_error *error) {
    const void *given = (const char *)draft->rows + index * draft->rows->struct_size;
    return smp_read_row(given, "row", row, error);
}

static sampler_status check_draft(const sampler_vocab *vocab, const sampler_draft *draft,
                                  sampler_error *error) {
    SMP_REQUIRE(draft->rows, error);
    if (draft->count > 0) {
        SMP_REQUIRE(draft->tokens, error);
    }
    SMP_TRY(smp_vocab_check_ids(vocab, draft->tokens, draft->count, "drafted token", error));
    for (size_t at = 0; at <= draft->count; at++) {
        sampler_row row;
        SMP_TRY(read_draft_row(draft, at, &row, error));
        SMP_TRY(smp_check_row(vocab, &row, error));
    }
    for (size_t at = 0; draft->probabilities != NULL && at < draft->count; at++) {
        SMP_REQUIRE(draft->probabilities[at], error);
        const float q = draft->probabilities[at][draft->tokens[at]];
        if (!(q > 0 && q <= 1.001F)) {
            return SMP_FAIL(
                error, SAMPLER_ERROR_ARGUMENT,
                "the probability of drafted token %ld, at index %zu, is not above 0 and "
                "at most 1",
                (long)draft->tokens[at], at);
        }
    }
    return SAMPLER_OK;
}

static double probability_of(smp_candidates *c, double total, sampler_token token) {
    return smp_exp(smp_log_weight(c, smp_candidates_logit(c, token))) / total;
}

static double excess_of(const smp_candidates *c, const smp_entry *entry, double total,
                        const float *q) {
    const float weight = (float)smp_exp(smp_log_weight(c, entry->logit));
    return smp_max((double)weight / total - smp_max((double)q[entry->id], 0), 0);
}

static sampler_token walk_residual(smp_candidates *c, const float *q, uint64_t key) {
    const smp_entries all = smp_candidates_materialize_all(c);
    const double total = smp_candidates_sum_exp(c, false).total;
    double residual = 0;
    for (size_t at = 0; at < all.count; at++) {
        residual += excess_of(c, &all.at[at], total, q);
    }
    const double target = smp_mul(smp_random_uniform(key), residual);
    double reached = 0;
    for (size_t at = 0; at < all.count; at++) {
        reached += excess_of(c, &all.at[at], total, q);
        if (reached > target) {
            return all.at[at].id;
        }
    }
    /* p and q differ by rounding alone. */
    return smp_candidates_draw(c, key);
}

/* A draw from p that is kept with probability 1 - q / p is a draw from the residual. That lists
 * no candidates, and takes one try a position on average; the walk is for when p and q are close.
 */
static sampler_token draw_residual(smp_candidates *c, double total, const float *q, uint64_t key) {
    for (uint64_t attempt = 0; attempt < RESIDUAL_TRIES; attempt++) {
        const sampler_token token = smp_candidates_draw(c, smp_random_at(key, 2 * attempt));
        const double uniform = smp_random_uniform(smp_random_at(key, 2 * attempt + 1));
        if (uniform * probability_of(c, total, token) > smp_max((double)q[token], 0)) {
            return token;
        }
    }
    return walk_residual(c, q, smp_random_at(key, 2 * RESIDUAL_TRIES));
}

static sampler_token verify(const smp_step *step, sampler_token drafted, const float *q) {
    smp_candidates *c = step->candidates;
    const double total = smp_candidates_sum_exp(c, false).total;
    const double uniform = smp_random_uniform(smp_random_at(step->random_key, SMP_STREAM_DRAFT));
    if (uniform * (double)q[drafted] < probability_of(c, total, drafted)) {
        return drafted;
    }
    return draw_residual(c, total, q, smp_random_at(step->random_key, SMP_STREAM_RESIDUAL));
}

static sampler_status accept_draft(sampler_state *sampler, const sampler_draft *draft,
                                   sampler_error *error) {
    for (size_t at = 0;; at++) {
        smp_step step;
        sampler_row row;
        SMP_TRY(read_draft_row(draft, at, &row, error));
        SMP_TRY(smp_run_chain(sampler, sampler->buffers.workspace, &row, NULL, &step, error));
        const bool is_drafted = at < draft->count;
        const sampler_token token = is_drafted && draft->probabilities != NULL
                                        ? verify(&step, draft->tokens[at], draft->probabilities[at])
                                        : smp_step_draw(&step);
        smp_step_choose(sampler, &step, token);
        smp_accept(sampler, token);
        if (!is_drafted || token != draft->tokens[at] ||
            smp_guard_new_steering(&sampler->guard) != NULL || smp_has_finished(sampler)) {
            return SAMPLER_OK;
        }
    }
}

sampler_status sampler_speculate(sampler_state *sampler, const sampler_draft *draft,
                                 sampler_token *tokens, size_t *count, sampler_error *error) {
    SMP_REQUIRE(count, error);
    *count = 0;
    SMP_REQUIRE(tokens, error);
    SMP_TRY(smp_check_running(sampler, error));
    sampler_draft whole;
    SMP_TRY(SMP_READ_STRUCT(sampler_draft, probabilities, draft, &whole, "draft", error));
    draft = &whole;
    SMP_TRY(smp_make_room(sampler, smp_min_size(draft->count, SAMPLER_MAX_HISTORY) + 1, error));
    SMP_TRY(check_draft(smp_chain_of(sampler)->vocab, draft, error));
    SMP_TRY(smp_need_workspace(sampler, error));

    const smp_history *history = smp_history_of(sampler);
    const size_t start = history->length;
    const smp_pending_update pending = sampler->pending;
    const sampler_status status = accept_draft(sampler, draft, error);
    if (status != SAMPLER_OK) {
        smp_rewind_to(sampler, start);
        sampler->pending = pending;
        return status;
    }
    *count = history->length - start;
    memcpy(tokens, history->tokens + start, *count * sizeof *tokens);
    return SAMPLER_OK;
}
