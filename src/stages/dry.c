/* "Don't repeat yourself" (p-e-w, 2024). A token that would extend a repeat of length L, counted no
 * further back than the last breaker, gets
 *     l -= multiplier * base^(L - allowed_length)     if L >= allowed_length */
#include "stages/breakers.h"
#include "stages/edit_list.h"
#include "stages/registry.h"
#include "stages/repeats_state.h"

static bool dry_is_on(const sampler_settings *settings) {
    return smp_settings_number(settings, SMP_SET_DRY_MULTIPLIER) > 0 &&
           smp_settings_window(settings, SMP_SET_DRY_WINDOW) > 0;
}

static sampler_status prepare_dry(smp_stage *stage, sampler_error *error) {
    return smp_breakers_build(stage->tables, stage->vocab, stage->settings, error);
}

static void release_dry_tables(smp_stage *stage) {
    smp_breakers_release(stage->tables, &stage->vocab->allocator);
}

static bool reserve_dry(const smp_stage *stage, void *state, const smp_history *history,
                        size_t capacity) {
    return !dry_is_on(stage->settings) ||
           smp_repeats_reserve(state, stage->vocab, history, capacity,
                               smp_stage_count(stage, SMP_SET_DRY_ALLOWED_LENGTH));
}

static sampler_status apply_dry(const smp_stage *stage, const smp_step *step) {
    if (!dry_is_on(stage->settings)) {
        return SAMPLER_OK;
    }
    const bool sees_prompt = smp_stage_count(stage, SMP_SET_PENALIZE_PROMPT) != 0 ||
                             smp_settings_edge_rules(stage->settings).dry_always_sees_prompt;
    const size_t begin = smp_max_size(
        smp_window_start(step->history, smp_settings_window(stage->settings, SMP_SET_DRY_WINDOW)),
        sees_prompt ? 0 : step->history->output_start);
    const smp_counts *found = smp_repeats_find(step->state, step->history, begin, begin + 1);
    size_t longest = 0;
    for (size_t at = 0; at < found->distinct; at++) {
        longest = smp_max_size(longest, found->tokens[at].count);
    }
    const size_t allowed = smp_stage_count(stage, SMP_SET_DRY_ALLOWED_LENGTH);
    const double multiplier = smp_stage_number(stage, SMP_SET_DRY_MULTIPLIER);
    const double base = smp_stage_number(stage, SMP_SET_DRY_BASE);

    /* Past this length the power overflows, so breakers further back make no difference. */
    const double overflow = base > 1 ? 710 / smp_log(base) + 2 : 0;
    if ((double)longest > (double)allowed + overflow) {
        longest = allowed + (size_t)overflow;
    }
    const size_t limit = smp_breakers_limit(stage->tables, step->history, begin, longest);
    size_t last_length = allowed;
    double penalty = multiplier; /* for that length: most matches are as long as the one before */
    for (size_t at = 0; at < found->distinct; at++) {
        const sampler_token id = found->tokens[at].id;
        const size_t length = smp_min_size(found->tokens[at].count, limit);
        if (length >= allowed && !smp_is_breaker(stage->tables, id)) {
            if (length != last_length) {
                penalty = smp_mul(multiplier, smp_pow(base, (double)(length - allowed)));
                last_length = length;
            }
            smp_step_add(step, id, -smp_min(penalty, DBL_MAX));
        }
    }
    return SAMPLER_OK;
}

static smp_stage_work dry_work(const sampler_settings *settings, size_t history) {
    /* Each token that it edits has followed a copy of its own of the history's last tokens. */
    const size_t window = smp_min_size(smp_settings_window(settings, SMP_SET_DRY_WINDOW), history);
    const size_t allowed = smp_settings_count(settings, SMP_SET_DRY_ALLOWED_LENGTH);
    return (smp_stage_work){.edits = window / (allowed + 1), .each = 5};
}

const smp_stage_kind *smp_dry_stage(void) {
    static const smp_stage_kind kind = {
        .name = "dry",
        .role = SAMPLER_STAGE_PENALTY,
        .letter = 'd',
        .by_name = {SMP_SET_DRY_MULTIPLIER, 2},
        .is_on = dry_is_on,
        .apply = apply_dry,
        .work = dry_work,
        .table_size = sizeof(smp_breakers),
        .prepare = prepare_dry,
        .release_tables = release_dry_tables,
        .state_size = sizeof(smp_repeats),
        .reserve = reserve_dry,
        .sync = smp_sync_repeats,
        .release_state = smp_release_repeats,
    };
    return &kind;
}
