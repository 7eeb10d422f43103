#include "stages/custom.h"

#include "base/error.h"
#include "candidates/candidates.h"
#include "history/history.h"

static sampler_status apply_custom(const smp_stage *stage, const smp_step *step) {
    const sampler_stage_def *def = stage->tables;
    smp_candidates *c = step->candidates;
    smp_candidates_list_all(c);
    double *logits = (double *)c->spare;
    sampler_token *ids = (sampler_token *)(logits + c->listed);
    for (size_t at = 0; at < c->listed; at++) {
        logits[at] = smp_true_logit(c, &c->list[at]);
        ids[at] = c->list[at].id;
    }
    const smp_history *history = step->history;
    const sampler_stage_view view = {
        ids, logits, c->listed, history->tokens, history->length, smp_output_length(history)};
    if (!def->apply(def->context, step->state, &view)) {
        return SMP_FAIL(step->error, SAMPLER_ERROR_CUSTOM_STAGE, "the stage \"%.200s\" failed",
                        def->name);
    }
    c->settled = false;
    for (size_t at = 0; at < c->listed; at++) {
        smp_entry *entry = &c->list[at];
        if (smp_is_nan(logits[at])) {
            return SMP_FAIL(step->error, SAMPLER_ERROR_NAN,
                            "the stage \"%.200s\" made the logit of token %ld NaN", def->name,
                            (long)entry->id);
        }
        if (smp_abs(logits[at]) > DBL_MAX) {
            smp_set_infinite(c, entry, logits[at]);
        } else {
            smp_move_logit(c, entry, smp_true_logit(c, entry), logits[at]);
        }
    }
    return SAMPLER_OK;
}

const smp_stage_kind *smp_custom_stage(void) {
    static const smp_stage_kind kind = {.name = "custom", .apply = apply_custom};
    return &kind;
}
