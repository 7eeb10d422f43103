#include "sequence/step.h"

#include "base/error.h"
#include "base/random.h"
#include "base/sized_struct.h"
#include "settings/decimal.h"
#include "stages/custom.h"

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

/* Settles the candidates as the first `done` stages left them. */
static sampler_status settle_after(const sampler_chain *chain, size_t done, const smp_step *step) {
    if (smp_candidates_settle(step->candidates)) {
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
    return settle_after(chain, 0, step);
}

static sampler_status run_under(const sampler_state *sampler, smp_constraint constraint,
                                sampler_workspace *workspace, const sampler_row *row, size_t *kept,
                                smp_step *step, sampler_error *error) {
    const sampler_chain *chain = smp_chain_of(sampler);
    const smp_record *record = &sampler->record;
    const size_t position = record->earlier_output + smp_output_length(&record->history);
    *step = (smp_step){
        .candidates = workspace->candidates,
        .history = &record->history,
        .stopping = chain->stopping,
        .random_key = smp_random_of_step(record->seed, position),
        .learned = record->learned != NULL ? record->learned[record->history.length] : 0,
        .error = error,
    };
    sampler_row ruled = *row;
    smp_row_rules_mask(&chain->row_rules, &ruled, workspace->mask);
    step->mask = ruled.mask;
    step->mask_words = ruled.mask_words;
    SMP_TRY(
        smp_candidates_load(step->candidates, chain->kernels, &ruled, smp_bans_nan(chain), error));
    const smp_control control = smp_control_of(sampler);
    const sampler_token forced = smp_control_forced_token(&control);
    if (forced >= 0) {
        return leave_only(chain, forced, kept, step);
    }
    /* No ban or penalty touches a forced first or last token, but the filters choose among them. */
    const bool is_forced =
        smp_row_rules_force(&chain->row_rules, chain->stopping, step->history, &ruled);
    if (is_forced) {
        SMP_TRY(smp_candidates_load(step->candidates, chain->kernels, &ruled, false, error));
    } else {
        smp_control_constrain(&control, constraint, step);
    }
    const smp_stage_slot *slots = smp_chain_slots(chain, sampler_open_span(sampler));
    for (size_t at = 0; at < chain->slot_count; at++) {
        const smp_stage *stage = &chain->stages[slots[at].stage];
        if (!smp_only_edits(stage->kind)) {
            SMP_TRY(settle_after(chain, at, step));
        }
        step->state = sampler->derived.states[slots[at].stage];
        step->substream = slots[at].substream;
        SMP_TRY(is_forced && smp_only_edits(stage->kind) ? SAMPLER_OK
                                                         : stage->kind->apply(stage, step));
        if (kept != NULL) {
            kept[at] = smp_candidates_count(step->candidates);
        }
    }
    return settle_after(chain, chain->slot_count, step);
}

sampler_status smp_run_chain(const sampler_state *sampler, sampler_workspace *workspace,
                             const sampler_row *row, size_t *kept, smp_step *step,
                             sampler_error *error) {
    /* The caller's error is written only if the call fails, and a constrained try that fails is not
     * the last. */
    const smp_control control = smp_control_of(sampler);
    for (int level = (int)smp_control_constraint(&control); level > SMP_CONSTRAINT_NONE; level--) {
        sampler_error cause;
        const sampler_status status =
            run_under(sampler, (smp_constraint)level, workspace, row, kept, step, &cause);
        step->error = error;
        if (status != SAMPLER_ERROR_NO_CANDIDATES) {
            return status == SAMPLER_OK ? status : SMP_FAIL(error, status, "%s", cause.message);
        }
    }
    return run_under(sampler, SMP_CONSTRAINT_NONE, workspace, row, kept, step, error);
}

sampler_token smp_step_draw(const smp_step *step) {
    return smp_candidates_draw(step->candidates, smp_random_at(step->random_key, SMP_STREAM_DRAW));
}

void smp_step_choose(sampler_state *sampler, const smp_step *step, sampler_token token) {
    const smp_stage *adaptive = smp_chain_adaptive_stage(smp_chain_of(sampler));
    const smp_control control = smp_control_of(sampler);
    if (adaptive != NULL) {
        /* A forced token was not drawn, so there is nothing to learn from it. */
        sampler->record.pending =
            smp_control_forced_token(&control) >= 0
                ? SMP_NO_UPDATE
                : (smp_pending_update){token, adaptive->kind->learn(adaptive, step, token)};
    }
}
