/* A stage that the caller wrote: it is shown every candidate, and may change any logit. */
#include "stages/custom.h"

#include "base/error.h"
#include "candidates/candidates.h"
#include "history/history.h"

typedef struct custom_call {
    const sampler_stage_def *def;
    const smp_step *step;
} custom_call;

static bool call_custom(void *context, const sampler_token *ids, double *logits, size_t count) {
    const custom_call *call = context;
    const smp_history *history = call->step->history;
    const sampler_stage_view view = {
        ids, logits, count, history->tokens, history->length, smp_output_length(history)};
    return call->def->apply(call->def->context, call->step->state, &view);
}

static sampler_status apply_custom(const smp_stage *stage, const smp_step *step) {
    custom_call call = {stage->tables, step};
    sampler_token nan_id = -1;
    const sampler_status status =
        smp_candidates_rewrite(step->candidates, call_custom, &call, &nan_id);
    if (status == SAMPLER_ERROR_NAN) {
        return SMP_FAIL(step->error, status, "the stage \"%.200s\" made the logit of token %ld NaN",
                        call.def->name, (long)nan_id);
    }
    return status == SAMPLER_OK
               ? status
               : SMP_FAIL(step->error, status, "the stage \"%.200s\" failed", call.def->name);
}

const smp_stage_kind *smp_custom_stage(void) {
    static const smp_stage_kind kind = {
        .name = "custom", .role = SAMPLER_STAGE_CUSTOM, .apply = apply_custom};
    return &kind;
}
