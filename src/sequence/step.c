#include "sequence/step.h"

#include "base/error.h"
#include "base/random.h"
#include "base/sized_struct.h"
#include "settings/decimal.h"
#include "stages/custom.h"
#include "stages/edit_list.h"

sampler_status smp_read_row(const sampler_row *given, const char *name, sampler_row *row,
                            sampler_error *error) {
    return SMP_READ_STRUCT(sampler_row, ids, given, row, name, error);
}

/* Within this, a float holds every q - zero_point exactly. */
enum { MOST_ZERO_POINT = 1 << 23 };

static sampler_status check_quantization(const sampler_row *row, sampler_error *error) {
    const double scale = (double)row->scale;
    if (smp_is_nan(scale) || scale <= 0 || scale > DBL_MAX) {
        return SMP_FAIL(
            error, SAMPLER_ERROR_ARGUMENT,
            "a row with an integer dtype needs a scale that is finite and above 0; its scale is %s",
            smp_double_text(scale).text);
    }
    if (row->zero_point < -MOST_ZERO_POINT || row->zero_point > MOST_ZERO_POINT) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "the row's zero_point is %ld, further from 0 than %ld",
                        (long)row->zero_point, (long)MOST_ZERO_POINT);
    }
    return SAMPLER_OK;
}

sampler_status smp_check_row(const sampler_vocab *vocab, const sampler_row *row,
                             sampler_error *error) {
    SMP_REQUIRE(row->logits, error);
    if ((unsigned)row->dtype > SAMPLER_U16) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "the row's dtype %d is unknown",
                        (int)row->dtype);
    }
    if (smp_dtype_is_integer(row->dtype)) {
        SMP_TRY(check_quantization(row, error));
    }
    if (row->mask == NULL && row->mask_words > 0) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "the row has mask_words, but its mask is null");
    }
    if (row->ids != NULL ? row->length > vocab->size : row->length < vocab->size) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "the %s has %zu logits, and the vocabulary's size is %zu",
                        row->ids != NULL ? "sparse row" : "row", row->length, vocab->size);
    }
    return smp_vocab_check_ids(vocab, row->ids, row->ids != NULL ? row->length : 0,
                               "the sparse row's token", error);
}

/* Finds the best of the candidates that the first `done` stages left, and fails if there are none.
 */
static sampler_status check_candidates(const sampler_chain *chain, size_t done,
                                       const smp_step *step) {
    if (smp_candidates_update_max(step->candidates)) {
        return SAMPLER_OK;
    }
    if (done == 0) {
        return SMP_FAIL(step->error, SAMPLER_ERROR_NO_CANDIDATES,
                        "no candidate is left: every token is banned by the mask or at -inf");
    }
    return SMP_FAIL(
        step->error, SAMPLER_ERROR_NO_CANDIDATES,
        "no candidate is left: every token is banned by the mask, at -inf, or banned by "
        "a stage up to %.200s",
        smp_stage_name(smp_chain_stage_at(chain, done - 1)));
}

/* Makes a forced token the only candidate, whatever the row, the mask and the stages say. */
static sampler_status leave_only(const sampler_chain *chain, sampler_token token, size_t *kept,
                                 smp_step *step) {
    static const float logit = 0;
    sampler_row row = sampler_row_f32(&logit, 1);
    row.ids = &token;
    SMP_TRY(smp_candidates_load(step->candidates, chain->kernels, &row, false, step->error));
    for (size_t at = 0; kept != NULL && at < chain->slot_count; at++) {
        kept[at] = 1;
    }
    return check_candidates(chain, 0, step);
}

void smp_apply_guard_edits(const smp_guard_edits *edits, size_t tier, const smp_step *step) {
    for (size_t at = 0; at < edits->ban_counts[tier]; at++) {
        smp_step_ban(step, edits->bans[at]);
    }
    if (edits->end_bonus > 0 && tier < SMP_BANS_FIRM) {
        for (size_t at = 0; at < step->stopping->end_tokens.count; at++) {
            smp_step_add(step, step->stopping->end_tokens.ids[at], edits->end_bonus);
        }
    }
}

/* One try at a step. Only `tier` and `banned` change from one to the next. */
typedef struct step_try {
    const sampler_state *sampler;
    sampler_workspace *workspace;
    const sampler_row *row;
    size_t *kept;
    smp_guard_edits edits;
    size_t tier;
    const smp_banned *banned; /* the strings whose last tokens are masked out, or null */
} step_try;

/* `only_filters` is for a forced first or last token: no ban or penalty touches those, but the
 * filters choose among them. */
static sampler_status run_stages(const step_try *attempt, bool only_filters, smp_step *step) {
    const sampler_state *sampler = attempt->sampler;
    const sampler_chain *chain = smp_chain_of(sampler);
    const smp_stage_slot *slots = smp_chain_slots(chain, smp_spans_open(&sampler->guard.spans));
    for (size_t at = 0; at < chain->slot_count; at++) {
        const smp_stage *stage = &chain->stages[slots[at].stage];
        const bool only_edits = smp_only_edits(stage->kind);
        if (!only_edits) {
            SMP_TRY(check_candidates(chain, at, step));
        }
        step->state = sampler->indexes.states[slots[at].stage];
        step->substream = slots[at].substream;
        if (!only_edits || !only_filters) {
            SMP_TRY(stage->kind->apply(stage, step));
        }
        if (attempt->kept != NULL) {
            attempt->kept[at] = smp_candidates_count(step->candidates);
        }
    }
    return check_candidates(chain, chain->slot_count, step);
}

static sampler_status try_step(const step_try *attempt, smp_step *step, sampler_error *error) {
    const sampler_state *sampler = attempt->sampler;
    const sampler_chain *chain = smp_chain_of(sampler);
    const smp_history *history = smp_history_of(sampler);
    const size_t position = sampler->guard.transcript.earlier_output + smp_output_length(history);
    *step = (smp_step){
        .candidates = attempt->workspace->candidates,
        .history = history,
        .stopping = chain->stopping,
        .random_key = smp_random_of_step(sampler->seed, position),
        .learned = sampler->learned != NULL ? sampler->learned[history->length] : 0,
        .error = error,
    };
    sampler_row ruled = *attempt->row;
    smp_row_rules_mask(&chain->row_rules, &ruled, attempt->workspace->mask);
    step->mask = ruled.mask;
    step->mask_words = ruled.mask_words;
    if (attempt->banned != NULL) {
        const smp_ids output = {smp_output(history),
                                attempt->edits.rewinds_strings ? 0 : smp_output_length(history)};
        smp_banned_mask(attempt->banned, output, &ruled, attempt->workspace->mask);
    }
    SMP_TRY(
        smp_candidates_load(step->candidates, chain->kernels, &ruled, smp_bans_nan(chain), error));
    if (attempt->edits.forced >= 0) {
        return leave_only(chain, attempt->edits.forced, attempt->kept, step);
    }
    const bool is_forced = smp_row_rules_force(&chain->row_rules, chain->stopping, history, &ruled);
    if (is_forced) {
        SMP_TRY(smp_candidates_load(step->candidates, chain->kernels, &ruled, false, error));
    } else if (attempt->edits.ban_counts[attempt->tier] > 0 || attempt->edits.end_bonus > 0) {
        smp_apply_guard_edits(&attempt->edits, attempt->tier, step);
    }
    return run_stages(attempt, is_forced, step);
}

/* Gives up the next tier of the guard's bans that has any of its own, and then banned strings. */
static void yield_bans(step_try *attempt) {
    const size_t *counts = attempt->edits.ban_counts;
    const size_t count = counts[attempt->tier];
    attempt->banned = count > 0 ? attempt->banned : NULL;
    while (count > 0 && counts[attempt->tier] == count) {
        attempt->tier++;
    }
}

sampler_status smp_run_chain(const sampler_state *sampler, sampler_workspace *workspace,
                             const sampler_row *row, size_t *kept, smp_step *step,
                             sampler_error *error) {
    const smp_guard *guard = &sampler->guard;
    step_try attempt = {sampler,
                        workspace,
                        row,
                        kept,
                        smp_guard_list_edits(guard),
                        SMP_BANS_ALL,
                        smp_chain_of(sampler)->banned[smp_spans_open(&guard->spans)]};
    for (; attempt.edits.ban_counts[attempt.tier] > 0 || attempt.banned != NULL;
         yield_bans(&attempt)) {
        /* The caller's error is written only if the call fails, and this try is not the last. */
        sampler_error cause;
        const sampler_status status = try_step(&attempt, step, &cause);
        if (status != SAMPLER_ERROR_NO_CANDIDATES) {
            step->error = error;
            return status == SAMPLER_OK ? status : SMP_FAIL(error, status, "%s", cause.message);
        }
    }
    return try_step(&attempt, step, error);
}

sampler_token smp_step_draw(const smp_step *step) {
    return smp_candidates_draw(step->candidates, smp_random_at(step->random_key, SMP_STREAM_DRAW));
}

void smp_step_choose(sampler_state *sampler, const smp_step *step, sampler_token token) {
    const smp_stage *adaptive = smp_chain_adaptive_stage(smp_chain_of(sampler));
    if (adaptive != NULL) {
        /* A forced token was not drawn, so there is nothing to learn from it. */
        sampler->pending =
            smp_guard_forced(&sampler->guard) >= 0
                ? SMP_NO_UPDATE
                : (smp_pending_update){token, adaptive->kind->learn(adaptive, step, token)};
    }
}
