/* One row going through a sampler's chain. */
#ifndef SMP_STEP_H
#define SMP_STEP_H

#include "sequence/sequence.h"

/* Copies a caller's row, of any release, into `row`. It looks at none of its fields. */
SMP_INTERNAL sampler_status smp_read_row(const sampler_row *given, const char *name,
                                         sampler_row *row, sampler_error *error);

/* Checks the pointers, type and length of a row from smp_read_row. */
SMP_INTERNAL sampler_status smp_check_row(const sampler_vocab *vocab, const sampler_row *row,
                                          sampler_error *error);

static inline bool smp_bans_nan(const sampler_chain *chain) {
    return smp_settings_integer(chain->resolved[0], SMP_SET_NAN_POLICY) == SMP_NAN_BAN;
}

/* Applies one tier of the guard's edits to the step's candidates, or adds it to its list. */
SMP_INTERNAL void smp_apply_guard_edits(const smp_guard_edits *edits, size_t tier,
                                        const smp_step *step);

/* Lists all that the history alone does to the next row. If `only` is given, it lists just that
 * token, with its biases and its bans other than banned strings, or nothing if it cannot come. */
SMP_INTERNAL sampler_status smp_list_edits(const sampler_state *sampler, smp_edit_list *list,
                                           const sampler_token *only, sampler_error *error);

/* Leaves the final distribution, with its maximum known, in `step->candidates`, and changes nothing
 * else. The row has been checked. `kept`, if it is given, receives what each stage left. */
SMP_INTERNAL sampler_status smp_run_chain(const sampler_state *sampler,
                                          sampler_workspace *workspace, const sampler_row *row,
                                          size_t *kept, smp_step *step, sampler_error *error);

SMP_INTERNAL sampler_token smp_step_draw(const smp_step *step);

/* Notes that `token`, a final candidate, is this step's choice, for a stage that learns. */
SMP_INTERNAL void smp_step_choose(sampler_state *sampler, const smp_step *step,
                                  sampler_token token);

#endif
