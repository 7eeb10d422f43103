/* Drawing a token, for one row or a batch, and scoring a row without a draw. */
#include "base/error.h"
#include "base/sized_struct.h"
#include "sequence/details.h"
#include "sequence/step.h"

/* `workspace` and `given_details` may be null. */
static sampler_status sample_in(sampler_state *sampler, sampler_workspace *workspace,
                                const sampler_row *given_row, const sampler_details *given_details,
                                sampler_token *token, sampler_error *error) {
    smp_details whole;
    smp_details *details = given_details != NULL ? &whole : NULL;
    if (details != NULL) {
        SMP_REQUIRE(sampler, error);
        SMP_TRY(smp_read_details(smp_chain_of(sampler), given_details, details, error));
    }
    SMP_TRY(smp_check_running(sampler, error));
    if (details == NULL || details->wanted.final_mask == NULL ||
        details->wanted.raw_logprobs != NULL || details->wanted.final_logprobs != NULL) {
        SMP_REQUIRE(token, error);
    }
    sampler_row row;
    SMP_TRY(smp_read_row(given_row, "row", &row, error));
    SMP_TRY(smp_check_row(smp_chain_of(sampler)->vocab, &row, error));
    SMP_TRY(smp_check_workspace(sampler, workspace, error));
    if (workspace == NULL) {
        SMP_TRY(smp_need_workspace(sampler, error));
        workspace = sampler->buffers.workspace;
    }
    smp_step step;
    SMP_TRY(smp_run_chain(sampler, workspace, &row, details != NULL ? details->wanted.kept : NULL,
                          &step, error));
    if (details != NULL && smp_details_want_final(details)) {
        smp_candidates_force(step.candidates);
    }
    if (token != NULL) {
        *token = smp_step_draw(&step);
        smp_step_choose(sampler, &step, *token);
    }
    if (details != NULL) {
        smp_write_details(step.candidates, &row, token != NULL ? *token : -1, details);
    }
    return SAMPLER_OK;
}

sampler_status sampler_sample(sampler_state *sampler, const sampler_row *row, sampler_token *token,
                              sampler_error *error) {
    return sample_in(sampler, NULL, row, NULL, token, error);
}

sampler_status sampler_sample_details(sampler_state *sampler, const sampler_row *row,
                                      const sampler_details *details, sampler_token *token,
                                      sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    SMP_REQUIRE(details, error);
    return sample_in(sampler, NULL, row, details, token, error);
}

sampler_status sampler_score(sampler_state *sampler, const sampler_row *row,
                             sampler_logprobs *raw_logprobs, sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    SMP_REQUIRE(raw_logprobs, error);
    const sampler_chain *chain = smp_chain_of(sampler);
    sampler_row whole_row;
    sampler_logprobs raw;
    SMP_TRY(smp_read_row(row, "row", &whole_row, error));
    SMP_TRY(smp_check_row(chain->vocab, &whole_row, error));
    SMP_TRY(smp_read_logprobs(chain->vocab, raw_logprobs, &raw, "raw_logprobs", error));
    SMP_TRY(smp_need_workspace(sampler, error));
    smp_candidates *c = sampler->buffers.workspace->candidates;
    SMP_TRY(smp_candidates_load(c, chain->kernels, &whole_row, smp_bans_nan(chain), error));
    smp_write_raw_logprobs(c, &whole_row, -1, &raw);
    smp_write_struct(raw_logprobs, &raw, sizeof raw);
    return SAMPLER_OK;
}

/* Copies the batch's first row to `first_row`, unless the batch is empty. */
static sampler_status check_batch(const sampler_batch *batch, const sampler_token *tokens,
                                  sampler_row *first_row, sampler_error *error) {
    if (batch->count == 0) {
        return SAMPLER_OK;
    }
    SMP_REQUIRE(tokens, error);
    SMP_REQUIRE(batch->samplers, error);
    SMP_TRY(smp_read_row(batch->first_row, "batch->first_row", first_row, error));
    SMP_REQUIRE(batch->first_row->logits, error);
    if (first_row->ids != NULL) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "a batch takes dense rows, not sparse ones");
    }
    const size_t item_size = smp_dtype_size(first_row->dtype);
    if (batch->row_stride != 0 && batch->row_stride / item_size < first_row->length) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "row_stride is %zu bytes, less than a row of %zu logits takes",
                        batch->row_stride, first_row->length);
    }
    if (batch->mask_stride % sizeof(uint32_t) != 0 ||
        (batch->mask_stride != 0 &&
         batch->mask_stride / sizeof(uint32_t) < first_row->mask_words)) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "mask_stride is %zu bytes, not a whole number of words that holds a mask",
                        batch->mask_stride);
    }
    return SAMPLER_OK;
}

sampler_status sampler_sample_batch(const sampler_batch *batch, sampler_token *tokens,
                                    sampler_error *row_errors, sampler_error *error) {
    sampler_batch whole;
    sampler_row first_row;
    SMP_TRY(SMP_READ_STRUCT(sampler_batch, workspace, batch, &whole, "batch", error));
    batch = &whole;
    SMP_TRY(check_batch(batch, tokens, &first_row, error));
    sampler_status first_failure = SAMPLER_OK;
    for (size_t at = 0; at < batch->count; at++) {
        sampler_row row = first_row;
        row.logits = (const uint8_t *)row.logits + at * batch->row_stride;
        if (row.mask != NULL) {
            row.mask += at * (batch->mask_stride / sizeof *row.mask);
        }
        sampler_error unwanted;
        sampler_error *cause = row_errors != NULL ? &row_errors[at] : &unwanted;
        cause->status = SAMPLER_OK;
        cause->message[0] = '\0';
        tokens[at] = -1;
        if (batch->skip_finished &&
            sampler_finish_reason(batch->samplers[at]) != SAMPLER_FINISH_NONE) {
            continue;
        }
        const sampler_status status =
            sample_in(batch->samplers[at], batch->workspace, &row,
                      batch->details != NULL ? batch->details[at] : NULL, &tokens[at], cause);
        if (status != SAMPLER_OK && first_failure == SAMPLER_OK) {
            first_failure = SMP_FAIL(error, status, "row %zu: %.440s", at, cause->message);
        }
    }
    return first_failure;
}
