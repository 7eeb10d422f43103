/* Bans the end tokens and stop_token_ids until the output has min_tokens tokens, and the whole
 * history min_length. */
#include "guard/stopping.h"
#include "history/history.h"
#include "stages/edit_list.h"
#include "stages/registry.h"

static bool min_tokens_is_on(const sampler_settings *settings) {
    return smp_settings_count(settings, SMP_SET_MIN_TOKENS) > 0 ||
           smp_settings_count(settings, SMP_SET_MIN_LENGTH) > 0;
}

static bool mask_allows_only_ends(const smp_stage *stage, const smp_step *step) {
    for (size_t word = 0; word < step->mask_words; word++) {
        size_t id = word * 32;
        for (uint32_t bits = step->mask[word]; bits != 0 && id < stage->vocab->size;
             bits >>= 1, id++) {
            if ((bits & 1) != 0 && !smp_id_set_has(step->stopping->end_tokens, (sampler_token)id) &&
                !smp_id_set_has(step->stopping->stop_tokens, (sampler_token)id)) {
                return false;
            }
        }
    }
    return step->mask != NULL;
}

static sampler_status apply_min_tokens(const smp_stage *stage, const smp_step *step) {
    const bool is_short =
        smp_output_length(step->history) < smp_stage_count(stage, SMP_SET_MIN_TOKENS) ||
        step->history->length < smp_stage_count(stage, SMP_SET_MIN_LENGTH);
    if (is_short && !(smp_settings_edge_rules(stage->settings).min_tokens_gives_way &&
                      mask_allows_only_ends(stage, step))) {
        smp_step_ban_all(step, step->stopping->end_tokens);
        smp_step_ban_all(step, step->stopping->stop_tokens);
    }
    return SAMPLER_OK;
}

const smp_stage_kind *smp_min_tokens_stage(void) {
    static const smp_stage_kind kind = {
        .name = "min_tokens",
        .role = SAMPLER_STAGE_BAN,
        .is_on = min_tokens_is_on,
        .apply = apply_min_tokens,
    };
    return &kind;
}
