/* Drawing without accepting: log-probabilities, batches and speculation. Part of
 * <libsampler/sampler.h>. */
#ifndef LIBSAMPLER_DECODE_H
#define LIBSAMPLER_DECODE_H

#include "state.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Runs the chain and draws a token. The history does not change until a token is accepted, and
 * the draw depends only on the seed, the count of output tokens and the final distribution.
 *
 * It fails, leaving `token` unwritten, with
 * - SAMPLER_ERROR_FINISHED once the output has finished;
 * - SAMPLER_ERROR_NAN for a NaN that the mask does not hide, unless `nan_policy` is `ban`;
 * - SAMPLER_ERROR_NO_CANDIDATES if the mask, the row and the stages ban every token;
 * - SAMPLER_ERROR_ARGUMENT for a null pointer, a short row, an unknown dtype, a bad scale or zero
 *   point, an id that comes twice in a sparse row, or a chain that has since gained a stage;
 * - SAMPLER_ERROR_TOKEN for a sparse row's id outside the vocabulary;
 * - SAMPLER_ERROR_CUSTOM_STAGE if a caller's own stage fails;
 * - SAMPLER_ERROR_MEMORY if the first call cannot make its workspace. */
SAMPLER_API sampler_status sampler_sample(sampler_state *sampler, const sampler_row *row,
                                          sampler_token *token, sampler_error *error);

/* ---- Log-probabilities ---- */

/* One distribution's report. Point at what is wanted; the rest costs nothing. */
typedef struct sampler_logprobs {
    size_t struct_size;
    size_t top_capacity;    /* in: the length of the two arrays below, which may be 0 */
    sampler_token *top_ids; /* out: the most likely first, and the lower id among equals */
    double *top_logprobs;   /* out: natural logarithms */
    size_t top_count;       /* out: how many were written */
    double token_logprob;   /* out: that of the token drawn */

    /* Optional: tokens to score. Rank 1 is the first of `top_ids`, and a token that is out gets
     * -INFINITY and rank 0. A rank can take a pass over the row. */
    const sampler_token *scored_ids;
    size_t scored_count;
    double *scored_logprobs; /* out */
    size_t *scored_ranks;    /* out, optional */
} sampler_logprobs;

static inline sampler_logprobs sampler_logprobs_init(size_t top_capacity, sampler_token *top_ids,
                                                     double *top_logprobs) {
    sampler_logprobs logprobs = {
        sizeof(sampler_logprobs), top_capacity, top_ids, top_logprobs, 0, 0.0, NULL, 0, NULL, NULL};
    return logprobs;
}

/* What to report beside the token. Null fields are skipped. */
typedef struct sampler_details {
    size_t struct_size;
    sampler_logprobs *raw_logprobs;   /* the model's row, before the mask and every stage */
    sampler_logprobs *final_logprobs; /* after the chain */

    /* The whole final distribution, by id. It is 0 for tokens that are out, and for padding. */
    float *probabilities;
    size_t probability_count; /* at least the vocabulary's size */

    /* How many candidates each stage left. */
    size_t *kept;
    size_t kept_count; /* at least the chain's stage count */

    /* The final candidates, in the layout of a row's mask. This costs far less than
     * `probabilities`. */
    uint32_t *final_mask;
    size_t final_mask_words; /* enough for the vocabulary */
} sampler_details;

static inline sampler_details sampler_details_init(void) {
    sampler_details details = {sizeof(sampler_details), NULL, NULL, NULL, 0, NULL, 0, NULL, 0};
    return details;
}

/* As sampler_sample, and with the same token. A host that draws for itself from `final_mask`, and
 * wants no log-probabilities, may pass a null `token` to skip the draw. */
SAMPLER_API sampler_status sampler_sample_details(sampler_state *sampler, const sampler_row *row,
                                                  const sampler_details *details,
                                                  sampler_token *token, sampler_error *error);

/* Fills `raw_logprobs` from a row without running the chain or drawing, as for a prompt's own
 * tokens. The sampler may have finished, and only lends its vocabulary, `nan_policy` and workspace.
 * The mask only hides NaN, and `token_logprob` is left as it is. */
SAMPLER_API sampler_status sampler_score(sampler_state *sampler, const sampler_row *row,
                                         sampler_logprobs *raw_logprobs, sampler_error *error);

/* ---- Batches ---- */

/* One dense row for each sampler. All have the dtype, length, scale and zero point of the first. */
typedef struct sampler_batch {
    size_t struct_size;
    sampler_state *const *samplers;
    size_t count;
    const sampler_row *first_row;
    size_t row_stride;            /* bytes from one row's logits to the next row's */
    size_t mask_stride;           /* bytes from one row's mask to the next row's; 0 shares one */
    sampler_workspace *workspace; /* optional: used for this call instead of the samplers' own */
    bool skip_finished; /* a sampler that has finished gets the token -1, and is no error */

    /* Optional: what to report for each row, as for sampler_sample_details, or null for none. */
    const sampler_details *const *details;
} sampler_batch;

static inline sampler_batch sampler_batch_init(sampler_state *const *samplers, size_t count,
                                               const sampler_row *first_row, size_t row_stride) {
    sampler_batch batch = {
        sizeof(sampler_batch), samplers, count, first_row, row_stride, 0, NULL, false, NULL};
    return batch;
}

/* Samples every row on the calling thread. A row that fails does so alone: its token is -1, and
 * its entry in `row_errors` (optional, one per row) has the cause, where the others have the status
 * SAMPLER_OK. The result and `error` are those of the first row that failed. */
SAMPLER_API sampler_status sampler_sample_batch(const sampler_batch *batch, sampler_token *tokens,
                                                sampler_error *row_errors, sampler_error *error);

/* ---- Speculative decoding ---- */

typedef struct sampler_draft {
    size_t struct_size;
    const sampler_token *tokens;
    size_t count;

    /* The target's count + 1 rows: rows[i] follows the first i drafted tokens. */
    const sampler_row *rows;

    /* Optional: the `count` distributions that the tokens were drawn from, by id, each as long as
     * the vocabulary. Without them the result is token for token that of plain decoding. */
    const float *const *probabilities;
} sampler_draft;

static inline sampler_draft sampler_draft_init(const sampler_token *tokens, size_t count,
                                               const sampler_row *rows) {
    sampler_draft draft = {sizeof(sampler_draft), tokens, count, rows, NULL};
    return draft;
}

/* Guesses the next tokens from the history, for sampler_speculate, and changes nothing. The setting
 * `draft_cost` turns this on. That is what one more token adds to a model pass of 1, and the draft
 * goes only as far as pays. A `draft_cost` of 0 or more here takes the setting's place, for a host
 * that measures it. With a negative one, drafts that are off give a count of 0.
 *
 * Forced tokens are proposed, and tokens that the chain bans are not. A capacity of 16 is enough.
 * It does not allocate while the history and the draft fit what was reserved. */
SAMPLER_API sampler_status sampler_propose(sampler_state *sampler, double draft_cost,
                                           sampler_token *tokens, size_t capacity, size_t *count,
                                           sampler_error *error);

/* Accepts a prefix of the draft, then draws one more token and accepts that too, stopping early at
 * a finish, or where sampler_rewind_loop may have tokens to take back. `tokens`, with room for the
 * draft's count + 1, receives all that were accepted. */
SAMPLER_API sampler_status sampler_speculate(sampler_state *sampler, const sampler_draft *draft,
                                             sampler_token *tokens, size_t *count,
                                             sampler_error *error);

#ifdef __cplusplus
}
#endif
#endif
