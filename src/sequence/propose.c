/* A draft from the history. The index guesses, and each guess is then tried against what would
 * force or ban a token at its place, on a history that has the guesses before it for the moment. */
#include "base/error.h"
#include "sequence/step.h"
#include "settings/decimal.h"
#include "spans/thought.h"

/* A ban that yields is listed as a penalty of this much. */
#define LEAST_BAN 1e4F

static void sync_bans(sampler_state *sampler) {
    const sampler_chain *chain = smp_chain_of(sampler);
    for (size_t at = 0; at < chain->stage_count; at++) {
        const smp_stage *stage = &chain->stages[at];
        if (stage->kind->role == SAMPLER_STAGE_BAN && stage->kind->sync != NULL) {
            stage->kind->sync(stage, sampler->indexes.states[at], smp_history_of(sampler));
        }
    }
}

/* A list that allows only this token gathers what is done to it alone. */
static bool may_come_next(sampler_state *sampler, sampler_token token) {
    smp_edit_list *probe = &sampler->buffers.probe;
    if (smp_list_edits(sampler, probe, &token, NULL) != SAMPLER_OK || probe->edits.count == 0) {
        return false;
    }
    const sampler_edits *edits = &probe->edits;
    return edits->ids[0] == token && edits->before[0] + edits->after[0] > -LEAST_BAN;
}

/* How many of the tokens could be drawn, one after the other. An end token ends the draft. */
static size_t count_drawable(sampler_state *sampler, const sampler_token *tokens, size_t forced,
                             size_t count) {
    smp_guard *guard = &sampler->guard;
    smp_history *history = &guard->transcript.history;
    const smp_spans spans = guard->spans;
    size_t kept = 0;
    while (kept < count && !smp_stopping_ends_on(guard->rules, tokens[kept]) &&
           may_come_next(sampler, tokens[kept])) {
        const bool close_requested = smp_guard_close_requested(guard, smp_guard_length(guard));
        const smp_banned *banned = smp_chain_of(sampler)->banned[smp_spans_open(&guard->spans)];
        history->tokens[history->length] = tokens[kept];
        const smp_ids output = {smp_output(history), smp_output_length(history) + 1};
        if (kept >= forced && banned != NULL && smp_banned_read(banned, output).match_tokens > 0) {
            break;
        }
        history->length++;
        kept++;
        smp_spans_push(&guard->spans, history, close_requested);
        sync_bans(sampler);
    }
    history->length -= kept;
    guard->spans = spans;
    sync_bans(sampler);
    return kept;
}

/* The pass that checks a draft draws one more token, so a draft stops one short of a limit. */
static size_t room_for_draft(const sampler_state *sampler, size_t capacity) {
    const smp_history *history = smp_history_of(sampler);
    const smp_stopping *rules = sampler->guard.rules;
    const size_t limits[][2] = {{rules->max_tokens, smp_output_length(history)},
                                {rules->max_length, history->length},
                                {SAMPLER_MAX_HISTORY, history->length}};
    for (size_t at = 0; at < SMP_COUNT_OF(limits); at++) {
        if (limits[at][0] > 0) {
            capacity = smp_min_size(capacity,
                                    limits[at][0] - smp_min_size(limits[at][0], limits[at][1] + 1));
        }
    }
    return capacity;
}

sampler_status sampler_propose(sampler_state *sampler, double draft_cost, sampler_token *tokens,
                               size_t capacity, size_t *count, sampler_error *error) {
    SMP_REQUIRE(count, error);
    *count = 0;
    SMP_TRY(smp_check_sampler(sampler, error));
    if (capacity > 0) {
        SMP_REQUIRE(tokens, error);
    }
    if (smp_is_nan(draft_cost) || draft_cost > DBL_MAX) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "draft_cost must be finite; it is %s",
                        smp_double_text(draft_cost).text);
    }
    const bool is_on = sampler->indexes.drafts.capacity > 0;
    if (!is_on && draft_cost >= 0) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "drafts are off: the setting draft_cost turns them on");
    }
    capacity = room_for_draft(sampler, capacity);
    if (!is_on || capacity == 0 || smp_has_finished(sampler)) {
        return SAMPLER_OK;
    }
    const smp_guard *guard = &sampler->guard;
    const smp_history *history = smp_history_of(sampler);
    const size_t forced = smp_thought_forced(
        &guard->spans, history, smp_guard_close_requested(guard, smp_guard_length(guard)), tokens,
        capacity);
    size_t drafted = forced;
    /* An escape that is waiting would ban the guesses, which are its loop, from some place on. */
    const smp_event *steering = smp_guard_latest(guard, SMP_EVENTS_ESCAPES);
    if (steering == NULL || steering->state == SMP_EVENT_BEGUN) {
        const double cost =
            draft_cost >= 0
                ? draft_cost
                : smp_settings_number(smp_chain_of(sampler)->resolved[0], SMP_SET_DRAFT_COST);
        drafted = smp_drafts_propose(&sampler->indexes.drafts, history, guard->vocab->size, cost,
                                     tokens, forced, capacity);
    }
    SMP_TRY(smp_make_room(sampler, drafted, error));
    SMP_TRY(smp_need_probe(sampler, error));
    *count = count_drawable(sampler, tokens, forced, drafted);
    return SAMPLER_OK;
}
