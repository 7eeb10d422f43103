/* Log-probabilities, ranks and the whole distribution: checking what is asked for, and writing it.
 */
#include "sequence/details.h"

#include "base/error.h"
#include "base/sized_struct.h"

/* Up to this many candidates are summed in double and in id order, so that the figures depend on
 * the distribution alone, and not on how the stages happened to store it. */
enum { SUMMED_EXACTLY = 4096 };

sampler_status smp_read_logprobs(const sampler_vocab *vocab, const sampler_logprobs *given,
                                 sampler_logprobs *logprobs, const char *name,
                                 sampler_error *error) {
    if (given == NULL) {
        return SAMPLER_OK;
    }
    SMP_TRY(SMP_READ_STRUCT(sampler_logprobs, token_logprob, given, logprobs, name, error));
    if (logprobs->top_capacity > 0 &&
        (logprobs->top_ids == NULL || logprobs->top_logprobs == NULL)) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "%s has a top_capacity, but %s is null",
                        name, logprobs->top_ids == NULL ? "top_ids" : "top_logprobs");
    }
    if (logprobs->scored_count > 0 &&
        (logprobs->scored_ids == NULL || logprobs->scored_logprobs == NULL)) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "%s has a scored_count, but %s is null",
                        name, logprobs->scored_ids == NULL ? "scored_ids" : "scored_logprobs");
    }
    return smp_vocab_check_ids(vocab, logprobs->scored_ids, logprobs->scored_count, "scored token",
                               error);
}

sampler_status smp_read_details(const sampler_chain *chain, const sampler_details *given,
                                smp_details *whole, sampler_error *error) {
    sampler_details *details = &whole->wanted;
    SMP_TRY(SMP_READ_STRUCT(sampler_details, kept_count, given, details, "details", error));
    SMP_TRY(
        smp_read_logprobs(chain->vocab, details->raw_logprobs, &whole->raw, "raw_logprobs", error));
    SMP_TRY(smp_read_logprobs(chain->vocab, details->final_logprobs, &whole->final,
                              "final_logprobs", error));
    if (details->probabilities != NULL && details->probability_count < chain->vocab->size) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "probability_count is %zu, and the vocabulary's size is %zu",
                        details->probability_count, chain->vocab->size);
    }
    if (details->final_mask != NULL && details->final_mask_words < (chain->vocab->size + 31) / 32) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "final_mask_words is %zu, too few for a vocabulary of %zu tokens",
                        details->final_mask_words, chain->vocab->size);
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
    if (token >= 0) {
        logprobs->token_logprob = smp_log_weight(c, smp_candidates_logit(c, token)) - log_total;
    }
    for (size_t at = 0; at < logprobs->scored_count; at++) {
        logprobs->scored_logprobs[at] =
            smp_log_weight(c, smp_candidates_logit(c, logprobs->scored_ids[at])) - log_total;
    }
    if (logprobs->scored_ranks != NULL) {
        smp_candidates_ranks_of(c, logprobs->scored_ids, logprobs->scored_count,
                                logprobs->scored_ranks);
    }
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

void smp_write_raw_logprobs(smp_candidates *c, const sampler_row *row, sampler_token token,
                            sampler_logprobs *raw) {
    smp_candidates_reload_unmasked(c, row);
    if (smp_candidates_update_max(c)) {
        write_logprobs(c, token, raw);
        return;
    }
    /* The row bans everything, which a forced token or a score need not fail for. */
    raw->token_logprob = token >= 0 ? -SMP_INFINITY : raw->token_logprob;
    raw->top_count = 0;
    for (size_t at = 0; at < raw->scored_count; at++) {
        raw->scored_logprobs[at] = -SMP_INFINITY;
        if (raw->scored_ranks != NULL) {
            raw->scored_ranks[at] = 0;
        }
    }
}

void smp_write_details(smp_candidates *c, const sampler_row *row, sampler_token token,
                       smp_details *whole) {
    if (whole->wanted.final_mask != NULL) {
        const size_t words = (smp_candidates_vocab_size(c) + 31) / 32;
        smp_candidates_write_mask(c, whole->wanted.final_mask);
        memset(whole->wanted.final_mask + words, 0,
               (whole->wanted.final_mask_words - words) * sizeof(uint32_t));
    }
    if (smp_details_want_final(whole)) {
        write_final(c, token, whole);
    }
    if (whole->wanted.raw_logprobs != NULL) {
        smp_write_raw_logprobs(c, row, token, &whole->raw);
        smp_write_struct(whole->wanted.raw_logprobs, &whole->raw, sizeof whole->raw);
    }
}
