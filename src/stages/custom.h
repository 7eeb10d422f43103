/* A caller's own stage. */
#ifndef SMP_CUSTOM_H
#define SMP_CUSTOM_H

#include "stages/stage.h"

/* Its tables are a sampler_stage_def, followed by its name. Its state is the caller's pointer. */
SMP_INTERNAL const smp_stage_kind *smp_custom_stage(void);

/* Null for a built-in stage. */
static inline const sampler_stage_def *smp_custom_def(const smp_stage *stage) {
    return stage->kind == smp_custom_stage() ? stage->tables : NULL;
}

static inline const char *smp_stage_name(const smp_stage *stage) {
    const sampler_stage_def *def = smp_custom_def(stage);
    return def != NULL ? def->name : stage->kind->name;
}

#endif
