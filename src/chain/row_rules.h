/* The settings that change a row before any stage sees it: allowed ids, and a forced first or last
 * token. */
#ifndef SMP_ROW_RULES_H
#define SMP_ROW_RULES_H

#include "guard/stopping.h"
#include "history/history.h"
#include "settings/settings.h"
#include "vocab/vocab.h"

typedef struct smp_row_rules {
    uint32_t *mask; /* of allowed_token_ids, or null */
    size_t mask_words;
    smp_ids forced_first;
    smp_ids forced_last;
    float *zeros; /* the logits of forced tokens, or null if there are none */
} smp_row_rules;

/* `rules` starts zeroed, points into `settings`, and is to be released even after a failure. */
SMP_INTERNAL sampler_status smp_row_rules_create(smp_row_rules *rules,
                                                 const sampler_settings *settings,
                                                 const sampler_vocab *vocab, sampler_error *error);
SMP_INTERNAL void smp_row_rules_release(smp_row_rules *rules, const sampler_allocator *allocator);

/* Joins the allowed ids to the row's mask. `scratch` has a bit for each token, and must last as
 * long as the row. */
SMP_INTERNAL void smp_row_rules_mask(const smp_row_rules *rules, sampler_row *row,
                                     uint32_t *scratch);

/* If the next token is forced, makes `row` hold just the forced ones, with equal logits. */
SMP_INTERNAL bool smp_row_rules_force(const smp_row_rules *rules, const smp_stopping *stopping,
                                      const smp_history *history, sampler_row *row);

#endif
