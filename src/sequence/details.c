#include "sequence/details.h"

#include "base/error.h"
#include "base/sized_struct.h"

/* Up to this many candidates are summed in double and in id order, so that the figures depend on
 * the distribution alone, and not on how the stages happened to store it. */
enum { SUMMED_EXACTLY = 4096 };

static sampler_status read_logprobs(const sampler_logprobs *given, sampler_logprobs *logprobs,
                                    const char *name, sampler_error *error) {
    if (given == NULL) {
        return SAMPLER_OK;
    }
    SMP_TRY(SMP_READ_STRUCT(sampler_logprobs, token_logprob, given, logprobs, name, error));
    if (logprobs->top_capacity > 0 &&
        (logprobs->top_ids == NULL || logprobs->top_logprobs == NULL)) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "%s has a top_capacity, but %s is null",
                        name, logprobs->top_ids == NULL ? "top_ids" : "top_logprobs");
    }
    return SAMPLER_OK;
}

sampler_status smp_read_details(const sampler_chain *chain, const sampler_details *given,
                                smp_details *whole, sampler_error *error) {
    sampler_details *details = &whole->wanted;
    SMP_TRY(SMP_READ_STRUCT(sampler_details, kept_count, given, details, "details", error));
    SMP_TRY(read_logprobs(details->raw_logprobs, &whole->raw, "raw_logprobs", error));
    SMP_TRY(read_logprobs(details->final_logprobs, &whole->final, "final_logprobs", error));
    if (details->probabilities != NULL && details->probability_count < chain->vocab->size) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "probability_count is %zu, and the vocabulary's size is %zu",
                        details->probability_count, chain->vocab->size);
    }
    if (details->kept != NULL && details->kept_count < chain->slot_count) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "kept_count is %zu, and the chain has %zu stages", details->kept_count,
                        chain->slot_count);
    }
    return SAMPLER_OK;
}

static void write_logprobs(smp_candidates *c, sampler_token token, sampler_logprobs *logprobs) {
    const double log_total = smp_log(smp_candidates_sum_exp(c, false).total);
    logprobs->token_logprob = smp_log_weight(c, smp_candidates_logit(c, token)) - log_total;
    const smp_entries best = smp_candidates_rank(c, logprobs->top_capacity);
    logprobs->top_count = best.count;
    for (size_t at = 0; at < logprobs->top_count; at++) {
        logprobs->top_ids[at] = best.at[at].id;
        logprobs->top_logprobs[at] = smp_log_weight(c, best.at[at].logit) - log_total;
    }
}

static void write_final(smp_candidates *c, sampler_token token, smp_details *whole) {
    const sampler_details *details = &whole->wanted;
    sampler_logprobs *final = details->final_logprobs != NULL ? &whole->final : NULL;
    if (smp_candidates_count(c) <=
        smp_max_size(SUMMED_EXACTLY, final != NULL ? final->top_capacity : 0)) {
        smp_candidates_materialize_all(c);
    }
    if (details->probabilities != NULL) {
        smp_candidates_write_probabilities(c, details->probabilities);
        memset(details->probabilities + smp_candidates_vocab_size(c), 0,
               (details->probability_count - smp_candidates_vocab_size(c)) * sizeof(float));
    }
    if (final != NULL) {
        write_logprobs(c, token, final);
        smp_write_struct(details->final_logprobs, final, sizeof *final);
    }
}

void smp_write_details(smp_candidates *c, const sampler_row *row, sampler_token token,
                       smp_details *whole) {
    const sampler_details *details = &whole->wanted;
    if (smp_details_want_final(whole)) {
        write_final(c, token, whole);
    }
    if (details->raw_logprobs != NULL) {
        smp_candidates_reload_unmasked(c, row);
        if (smp_candidates_settle(c)) {
            write_logprobs(c, token, &whole->raw);
        } else {
            /* Only a forced token can come from a row that bans everything. */
            whole->raw.token_logprob = -SMP_INFINITY;
            whole->raw.top_count = 0;
        }
        smp_write_struct(details->raw_logprobs, &whole->raw, sizeof whole->raw);
    }
}
