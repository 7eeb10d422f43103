/* Where the edits of single tokens go: to a row's candidates, or into a list for a host that keeps
 * the row. The list folds all that is done to one token into a sum, a scaling and a sum. */
#ifndef SMP_EDIT_LIST_H
#define SMP_EDIT_LIST_H

#include "candidates/candidates.h"
#include "stages/stage.h"

/* Set the allocator and zero the rest. */
struct smp_edit_list {
    sampler_edits edits;
    const sampler_allocator *allocator;
    smp_counts places; /* each id's index plus 1 */
    float *columns;    /* the arrays of `edits`, each `capacity` long */
    size_t capacity;
    bool bans_yield; /* a ban is then only a large penalty */

    /* Noted as they happen, so that stages need not check. */
    bool lacks_memory;
    bool cannot_fold;
};

/* Starts a list with these ids, unedited. In any mode but the first, it takes no others. */
SMP_INTERNAL void smp_edit_list_start(smp_edit_list *list, sampler_edit_mode mode, smp_ids ids);
SMP_INTERNAL void smp_edit_list_release(smp_edit_list *list);

SMP_INTERNAL void smp_edit_list_add(smp_edit_list *list, sampler_token id, double amount);
SMP_INTERNAL void smp_edit_list_penalize(smp_edit_list *list, const smp_penalty *penalty);

static inline void smp_step_add(const smp_step *step, sampler_token id, double amount) {
    if (step->edit_list != NULL) {
        smp_edit_list_add(step->edit_list, id, amount);
    } else {
        smp_candidates_add(step->candidates, id, amount);
    }
}

static inline void smp_step_ban(const smp_step *step, sampler_token id) {
    if (step->edit_list != NULL) {
        smp_edit_list_add(step->edit_list, id, -SMP_INFINITY);
    } else {
        smp_candidates_ban(step->candidates, id);
    }
}

/* `step` is an smp_step, untyped so that this can be a visitor. */
static inline void smp_step_ban_all(const void *step, smp_ids tokens) {
    for (size_t at = 0; at < tokens.count; at++) {
        smp_step_ban(step, tokens.ids[at]);
    }
}

static inline void smp_step_penalize(const smp_step *step, const smp_penalty *penalty) {
    if (step->edit_list != NULL) {
        smp_edit_list_penalize(step->edit_list, penalty);
    } else {
        smp_candidates_penalize(step->candidates, penalty);
    }
}

#endif
