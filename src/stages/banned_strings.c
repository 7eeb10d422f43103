/* Bans each token that would make the output's text contain one of the strings.
 *
 * There can be tens of thousands of such tokens, too many to ban one by one. So where the library
 * reads the row, the sampler takes this stage's tables from the chain, and joins the bans to the
 * row's mask before any stage runs. If that leaves no candidate, it tries again without them. */
#include "guard/stopping.h"
#include "history/history.h"
#include "spans/markers.h"
#include "stages/edit_list.h"
#include "stages/registry.h"
#include "text/banned.h"

static bool banned_strings_is_on(const sampler_settings *settings) {
    return smp_settings_list(settings, SMP_SET_BANNED_STRINGS).count > 0;
}

/* Banning "end" must not keep the output from ending on a token that is spelt <|end|>, nor banning
 * "think" a thought from closing. */
static bool is_control_token(const void *context, sampler_token token) {
    const smp_stage *stage = context;
    return smp_stopping_ends_on(stage->stopping, token) ||
           (stage->markers != NULL && stage->markers->has_spans &&
            smp_goes_by_id(stage->markers, token));
}

static sampler_status prepare_banned_strings(smp_stage *stage, sampler_error *error) {
    SMP_TRY(smp_check_setting(stage->vocab, stage->settings, SMP_SET_BANNED_STRINGS, error));
    const smp_banned_def def = {stage->vocab,
                                smp_settings_list(stage->settings, SMP_SET_BANNED_STRINGS), false,
                                is_control_token, stage};
    return smp_banned_compile(stage->tables, &def) ? SAMPLER_OK
                                                   : smp_out_of_memory(error, "banned strings");
}

static void release_banned_strings(smp_stage *stage) {
    smp_banned_release(stage->tables);
}

static sampler_status apply_banned_strings(const smp_stage *stage, const smp_step *step) {
    if (step->edit_list != NULL) {
        const smp_ids output = {smp_output(step->history),
                                step->rewinds_strings ? 0 : smp_output_length(step->history)};
        const bool bans_yield = step->edit_list->bans_yield;
        step->edit_list->bans_yield = true;
        smp_banned_visit(stage->tables, output, smp_step_ban_all, step);
        step->edit_list->bans_yield = bans_yield;
    }
    return SAMPLER_OK;
}

const smp_stage_kind *smp_banned_strings_stage(void) {
    static const smp_stage_kind kind = {
        .name = "banned_strings",
        .role = SAMPLER_STAGE_BAN,
        .is_on = banned_strings_is_on,
        .apply = apply_banned_strings,
        .masks_row = true,
        .table_size = sizeof(smp_banned),
        .prepare = prepare_banned_strings,
        .release_tables = release_banned_strings,
    };
    return &kind;
}
