/* Lists of stages: a dialect's, or the one that the `order` setting spells. */
#ifndef SMP_ORDER_H
#define SMP_ORDER_H

#include "settings/words.h"
#include "stages/stage.h"

typedef struct smp_stage_list {
    const smp_stage_kind *kinds[SAMPLER_MAX_STAGES];
    size_t count;
} smp_stage_list;

/* The order that the settings give, stages that are off included. It warns of a name that is not
 * supported. */
SMP_INTERNAL sampler_status smp_list_stages(sampler_settings *resolved, smp_stage_list *listed,
                                            sampler_error *error);

/* `key` is the setting to blame for a list that is too long. */
SMP_INTERNAL sampler_status smp_too_many_stages(const char *key, sampler_error *error);

SMP_INTERNAL bool smp_stage_list_has(const smp_stage_list *order, const smp_stage_kind *kind);

/* By its own name or llama.cpp's. Null for an unknown one. */
SMP_INTERNAL const smp_stage_kind *smp_stage_kind_called(smp_word name);

/* `names` has spaces between them. */
SMP_INTERNAL bool smp_stage_kind_is_among(const smp_stage_kind *kind, const char *names);

#endif
