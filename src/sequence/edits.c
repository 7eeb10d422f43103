/* Serving a host that keeps the row and draws itself: following its tokens, and listing the edits.
 */
#include "base/error.h"
#include "base/memory.h"
#include "sequence/sequence.h"
#include "stages/edit_list.h"

sampler_status sampler_sync(sampler_state *sampler, size_t start, const sampler_token *tokens,
                            size_t count, sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    const smp_history *history = &sampler->record.history;
    const size_t length = smp_output_length(history);
    if (start > length) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "cannot sync from index %zu: the output has %zu tokens", start, length);
    }
    size_t same = 0;
    if (count > 0) {
        SMP_REQUIRE(tokens, error);
        while (same < smp_min_size(count, length - start) &&
               tokens[same] == smp_output(history)[start + same]) {
            same++;
        }
    }
    /* Growing the history would move the tokens, and accepting would write over them. */
    if (same < count &&
        (uintptr_t)tokens - (uintptr_t)history->tokens < sampler->capacity * sizeof *tokens) {
        return SMP_FAIL(
            error, SAMPLER_ERROR_ARGUMENT,
            "cannot sync to the sampler's own tokens from another place; copy them first");
    }
    SMP_TRY(smp_make_room(sampler, count - smp_min_size(count, length - start), error));
    if (same < count) {
        SMP_TRY(smp_vocab_check_ids(smp_chain_of(sampler)->vocab, tokens + same, count - same,
                                    "output token", error));
    }
    smp_rewind_to(sampler, history->output_start + start + same);
    for (; same < count && sampler->record.outcome.finish == SAMPLER_FINISH_NONE; same++) {
        smp_accept(sampler, tokens[same]);
    }
    return SAMPLER_OK;
}

static sampler_status list_edits(const sampler_state *sampler, smp_edit_list *list,
                                 sampler_error *error) {
    const sampler_chain *chain = smp_chain_of(sampler);
    const smp_control control = smp_control_of(sampler);
    const sampler_token forced = smp_control_forced_token(&control);
    sampler_row row = {.length = 1, .ids = &forced};
    if (forced >= 0 ||
        smp_row_rules_force(&chain->row_rules, chain->stopping, control.history, &row)) {
        smp_edit_list_start(list, SAMPLER_EDIT_FORCE, (smp_ids){row.ids, row.length});
        return SAMPLER_OK;
    }
    const smp_ids allowed = smp_settings_id_set(chain->resolved[0], SMP_SET_ALLOWED_TOKEN_IDS);
    smp_edit_list_start(list, allowed.count > 0 ? SAMPLER_EDIT_ALLOW : SAMPLER_EDIT_LISTED,
                        allowed);
    smp_step step = {.edit_list = list,
                     .history = control.history,
                     .stopping = chain->stopping,
                     .mask = chain->row_rules.mask,
                     .mask_words = chain->row_rules.mask_words,
                     .error = error};
    list->bans_yield = true;
    smp_control_constrain(&control, smp_control_constraint(&control), &step);
    list->bans_yield = false;
    const smp_stage_slot *slots = smp_chain_slots(chain, sampler_open_span(sampler));
    for (size_t at = 0; at < chain->slot_count; at++) {
        const smp_stage *stage = &chain->stages[slots[at].stage];
        step.state = sampler->derived.states[slots[at].stage];
        SMP_TRY(smp_only_edits(stage->kind) ? stage->kind->apply(stage, &step) : SAMPLER_OK);
    }
    return SAMPLER_OK;
}

sampler_status sampler_get_edits(sampler_state *sampler, const sampler_edits **edits,
                                 sampler_error *error) {
    SMP_REQUIRE(edits, error);
    *edits = NULL;
    SMP_TRY(smp_check_running(sampler, error));
    if (sampler->edit_list == NULL) {
        const smp_edit_list empty = {.allocator = smp_allocator_of(sampler)};
        sampler->edit_list = smp_duplicate(empty.allocator, &empty, 1, sizeof empty);
    }
    smp_edit_list *list = sampler->edit_list;
    if (list != NULL) {
        SMP_TRY(list_edits(sampler, list, error));
    }
    if (list == NULL || list->lacks_memory) {
        return smp_out_of_memory(error, "the list of edits");
    }
    if (list->cannot_fold) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "the chain has two repetition penalties with another edit between them, "
                        "which a list of edits cannot hold");
    }
    *edits = &list->edits;
    return SAMPLER_OK;
}
