/* Bans each token that would complete an n-gram that the window already holds
 * (Paulus, Xiong and Socher, 2017), unless it is exempt. */
#include "stages/edit_list.h"
#include "stages/registry.h"
#include "stages/repeats_state.h"

static bool no_repeat_ngram_is_on(const sampler_settings *settings) {
    return smp_settings_count(settings, SMP_SET_NO_REPEAT_NGRAM_SIZE) > 0 &&
           smp_settings_window(settings, SMP_SET_NO_REPEAT_NGRAM_WINDOW) > 0;
}

static sampler_status prepare_no_repeat_ngram(smp_stage *stage, sampler_error *error) {
    return smp_check_setting(stage->vocab, stage->settings, SMP_SET_NO_REPEAT_NGRAM_EXEMPT, error);
}

static bool reserve_no_repeat_ngram(const smp_stage *stage, void *state, const smp_history *history,
                                    size_t capacity) {
    return !no_repeat_ngram_is_on(stage->settings) ||
           smp_repeats_reserve(state, stage->vocab, history, capacity,
                               smp_stage_count(stage, SMP_SET_NO_REPEAT_NGRAM_SIZE) - 1);
}

static sampler_status apply_no_repeat_ngram(const smp_stage *stage, const smp_step *step) {
    if (!no_repeat_ngram_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    const size_t begin = smp_window_start(
        step->history, smp_settings_window(stage->settings, SMP_SET_NO_REPEAT_NGRAM_WINDOW));
    const smp_ids exempt = smp_settings_id_set(stage->settings, SMP_SET_NO_REPEAT_NGRAM_EXEMPT);
    const smp_counts *found = smp_repeats_find(step->state, step->history, begin, begin);
    for (size_t at = 0; at < found->distinct; at++) {
        if (!smp_id_set_has(exempt, found->tokens[at].id)) {
            smp_step_ban(step, found->tokens[at].id);
        }
    }
    return SAMPLER_OK;
}

static smp_stage_work no_repeat_ngram_work(const sampler_settings *settings, size_t history) {
    const size_t window = smp_settings_window(settings, SMP_SET_NO_REPEAT_NGRAM_WINDOW);
    const size_t size = smp_settings_count(settings, SMP_SET_NO_REPEAT_NGRAM_SIZE);
    return (smp_stage_work){.edits = smp_min_size(window, history) / size, .each = 4};
}

const smp_stage_kind *smp_no_repeat_ngram_stage(void) {
    static const smp_stage_kind kind = {
        .name = "no_repeat_ngram",
        .role = SAMPLER_STAGE_BAN,
        .is_on = no_repeat_ngram_is_on,
        .apply = apply_no_repeat_ngram,
        .work = no_repeat_ngram_work,
        .prepare = prepare_no_repeat_ngram,
        .state_size = sizeof(smp_repeats),
        .reserve = reserve_no_repeat_ngram,
        .sync = smp_sync_repeats,
        .release_state = smp_release_repeats,
    };
    return &kind;
}
