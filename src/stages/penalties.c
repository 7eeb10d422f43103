/* For each distinct token that the window holds c times:
 *     l = l > 0 ? l / r : l * r     once, whatever c is (Keskar and others, 2019)
 *     l -= c * frequency + presence */
#include "base/error.h"
#include "history/counts.h"
#include "history/history.h"
#include "stages/edit_list.h"
#include "stages/registry.h"

enum { PENALTY_KINDS = 3 };

/* The penalties that look at the same stretch of the history. */
typedef struct penalty_group {
    size_t window;
    bool spares_prompt;
    double repetition;
    double frequency;
    double presence;
} penalty_group;

typedef struct penalty_tables {
    penalty_group groups[PENALTY_KINDS];
    size_t group_count;
} penalty_tables;

static void add_penalty(penalty_tables *tables, penalty_group added) {
    if (added.window == 0 ||
        (added.repetition == 1 && added.frequency == 0 && added.presence == 0)) {
        return;
    }
    penalty_group *last = &tables->groups[tables->group_count > 0 ? tables->group_count - 1 : 0];
    if (last->window == added.window && last->spares_prompt == added.spares_prompt) {
        last->frequency += added.frequency;
        last->presence += added.presence;
    } else {
        tables->groups[tables->group_count++] = added;
    }
}

static size_t own_window(const sampler_settings *settings, smp_setting window) {
    return smp_settings_window(settings, smp_window_in_force(settings, window));
}

static penalty_tables group_penalties(const sampler_settings *settings) {
    const bool spares = smp_settings_integer(settings, SMP_SET_PENALIZE_PROMPT) == 0;
    const bool counts_spare = spares || smp_settings_edge_rules(settings).counts_spare_prompt;
    penalty_tables tables = {0};
    add_penalty(&tables,
                (penalty_group){own_window(settings, SMP_SET_PENALTY_WINDOW), spares,
                                smp_settings_number(settings, SMP_SET_REPETITION_PENALTY), 0, 0});
    add_penalty(&tables,
                (penalty_group){own_window(settings, SMP_SET_FREQUENCY_WINDOW), counts_spare, 1,
                                smp_settings_number(settings, SMP_SET_FREQUENCY_PENALTY), 0});
    add_penalty(&tables,
                (penalty_group){own_window(settings, SMP_SET_PRESENCE_WINDOW), counts_spare, 1, 0,
                                smp_settings_number(settings, SMP_SET_PRESENCE_PENALTY)});
    return tables;
}

static bool penalties_is_on(const sampler_settings *settings) {
    return group_penalties(settings).group_count > 0;
}

static sampler_status prepare_penalties(smp_stage *stage, sampler_error *error) {
    *(penalty_tables *)stage->tables = group_penalties(stage->settings);
    return smp_check_setting(stage->vocab, stage->settings, SMP_SET_PENALTY_EXEMPT, error);
}

static bool reserve_penalties(const smp_stage *stage, void *state, const smp_history *history,
                              size_t capacity) {
    (void)history;
    const penalty_tables *tables = stage->tables;
    capacity = smp_min_size(capacity, stage->vocab->size);
    for (size_t at = 0; at < tables->group_count; at++) {
        if (!smp_counts_reserve((smp_counts *)state + at, &stage->vocab->allocator,
                                smp_min_size(capacity, tables->groups[at].window))) {
            return false;
        }
    }
    return true;
}

static void sync_penalties(const smp_stage *stage, void *state, const smp_history *history) {
    const penalty_tables *tables = stage->tables;
    for (size_t at = 0; at < tables->group_count; at++) {
        const penalty_group *group = &tables->groups[at];
        const size_t begin = smp_max_size(smp_window_start(history, group->window),
                                          group->spares_prompt ? history->output_start : 0);
        smp_counts_cover((smp_counts *)state + at, history->tokens, begin, history->length,
                         stage->vocab->size);
    }
}

static void release_penalties(const smp_stage *stage, void *state) {
    for (size_t at = 0; at < PENALTY_KINDS; at++) {
        smp_counts_release((smp_counts *)state + at, &stage->vocab->allocator);
    }
}

static sampler_status apply_penalties(const smp_stage *stage, const smp_step *step) {
    const penalty_tables *tables = stage->tables;
    for (size_t at = 0; at < tables->group_count; at++) {
        const penalty_group *group = &tables->groups[at];
        const smp_penalty penalty = {(const smp_counts *)step->state + at,
                                     smp_settings_id_set(stage->settings, SMP_SET_PENALTY_EXEMPT),
                                     group->repetition, group->frequency, group->presence};
        smp_step_penalize(step, &penalty);
    }
    return SAMPLER_OK;
}

static smp_stage_work penalties_work(const sampler_settings *settings, size_t history) {
    const penalty_tables tables = group_penalties(settings);
    smp_stage_work work = {.each = 2};
    for (const penalty_group *group = tables.groups; group < tables.groups + tables.group_count;
         group++) {
        work.edits += group->spares_prompt ? 0 : smp_min_size(group->window, history);
        /* Only a penalty that lowers logits can be put off until a token matters. */
        work.each =
            group->repetition < 1 || group->frequency < 0 || group->presence < 0 ? 4 : work.each;
    }
    return work;
}

const smp_stage_kind *smp_penalties_stage(void) {
    static const smp_stage_kind kind = {
        .name = "penalties",
        .role = SAMPLER_STAGE_PENALTY,
        .letter = 'e',
        .is_on = penalties_is_on,
        .apply = apply_penalties,
        .work = penalties_work,
        .table_size = sizeof(penalty_tables),
        .prepare = prepare_penalties,
        .state_size = PENALTY_KINDS * sizeof(smp_counts),
        .reserve = reserve_penalties,
        .sync = sync_penalties,
        .release_state = release_penalties,
    };
    return &kind;
}
