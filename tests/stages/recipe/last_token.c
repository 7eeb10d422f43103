/* l -= last_token_penalty for the token that the history ends with. test_recipe.py adds this stage
 * to a copy of the library. */
#include "history/history.h"
#include "stages/edit_list.h"
#include "stages/registry.h"

static bool last_token_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_LAST_TOKEN_PENALTY) > 0;
}

static sampler_status apply_last_token(const smp_stage *stage, const smp_step *step) {
    if (smp_output_length(step->history) > 0) {
        smp_step_add(step, step->history->tokens[step->history->length - 1],
                     -smp_stage_number(stage, SMP_SET_LAST_TOKEN_PENALTY));
    }
    return SAMPLER_OK;
}

const smp_stage_kind *smp_last_token_stage(void) {
    static const smp_stage_kind kind = {
        .name = "last_token",
        .role = SAMPLER_STAGE_PENALTY,
        .is_on = last_token_is_on,
        .apply = apply_last_token,
    };
    return &kind;
}
