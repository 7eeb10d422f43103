/* Serving a host that keeps the row and draws itself: following its tokens, and listing the edits.
 */
#include "base/error.h"
#include "sequence/step.h"
#include "stages/edit_list.h"

sampler_status sampler_sync(sampler_state *sampler, size_t start, const sampler_token *tokens,
                            size_t count, sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    const smp_history *history = smp_history_of(sampler);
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
        (uintptr_t)tokens - (uintptr_t)history->tokens < sampler->guard.capacity * sizeof *tokens) {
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
    for (; same < count && !smp_has_finished(sampler); same++) {
        smp_accept(sampler, tokens[same]);
    }
    return SAMPLER_OK;
}

sampler_status smp_list_edits(const sampler_state *sampler, smp_edit_list *list,
                              const sampler_token *only, sampler_error *error) {
    const sampler_chain *chain = smp_chain_of(sampler);
    const smp_guard_edits edits = smp_guard_list_edits(&sampler->guard);
    sampler_row row = {.length = 1, .ids = &edits.forced};
    if (edits.forced >= 0 ||
        smp_row_rules_force(&chain->row_rules, chain->stopping, smp_history_of(sampler), &row)) {
        smp_edit_list_start(list, SAMPLER_EDIT_FORCE,
                            (smp_ids){row.ids, only != NULL ? 1 : row.length});
        return SAMPLER_OK;
    }
    smp_ids ids = smp_settings_id_set(chain->resolved[0], SMP_SET_ALLOWED_TOKEN_IDS);
    const sampler_edit_mode mode =
        ids.count > 0 || only != NULL ? SAMPLER_EDIT_ALLOW : SAMPLER_EDIT_LISTED;
    if (only != NULL) {
        ids = (smp_ids){only, ids.count == 0 || smp_id_set_has(ids, *only)};
    }
    smp_edit_list_start(list, mode, ids);
    smp_step step = {.edit_list = list,
                     .history = smp_history_of(sampler),
                     .stopping = chain->stopping,
                     .mask = chain->row_rules.mask,
                     .mask_words = chain->row_rules.mask_words,
                     .rewinds_strings = edits.rewinds_strings,
                     .error = error};
    list->bans_yield = true;
    smp_apply_guard_edits(&edits, SMP_BANS_ALL, &step);
    list->bans_yield = false;
    const smp_stage_slot *slots = smp_chain_slots(chain, smp_spans_open(&sampler->guard.spans));
    for (size_t at = 0; at < chain->slot_count; at++) {
        const smp_stage *stage = &chain->stages[slots[at].stage];
        step.state = sampler->indexes.states[slots[at].stage];
        if (only != NULL ? stage->kind->role == SAMPLER_STAGE_BAN && !stage->kind->masks_row
                         : smp_only_edits(stage->kind)) {
            SMP_TRY(stage->kind->apply(stage, &step));
        }
    }
    return SAMPLER_OK;
}

sampler_status sampler_get_edits(sampler_state *sampler, const sampler_edits **edits,
                                 sampler_error *error) {
    SMP_REQUIRE(edits, error);
    *edits = NULL;
    SMP_TRY(smp_check_running(sampler, error));
    smp_edit_list *list = &sampler->buffers.edit_list;
    SMP_TRY(smp_list_edits(sampler, list, NULL, error));
    if (list->lacks_memory) {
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
