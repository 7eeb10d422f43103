/* Bans each token that would complete an n-gram that the history already holds
 * (Paulus, Xiong and Socher, 2017). */
#include "candidates/candidates.h"
#include "stages/registry.h"
#include "stages/repeats_state.h"

static bool no_repeat_ngram_is_on(const sampler_settings *settings) {
    return smp_settings_count(settings, SMP_SET_NO_REPEAT_NGRAM_SIZE) > 0;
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
    const smp_counts *found = smp_repeats_find(step->state, step->history, 0, 0);
    for (size_t at = 0; at < found->distinct; at++) {
        smp_candidates_ban(step->candidates, found->tokens[at].id);
    }
    return SAMPLER_OK;
}

const smp_stage_kind *smp_no_repeat_ngram_stage(void) {
    static const smp_stage_kind kind = {
        .name = "no_repeat_ngram",
        .is_on = no_repeat_ngram_is_on,
        .apply = apply_no_repeat_ngram,
        .only_edits = true,
        .state_size = sizeof(smp_repeats),
        .reserve = reserve_no_repeat_ngram,
        .sync = smp_sync_repeats,
        .release_state = smp_release_repeats,
    };
    return &kind;
}
