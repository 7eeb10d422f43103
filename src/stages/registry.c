#include "stages/registry.h"

#define SMP_STAGE_GETTER(name) smp_##name##_stage,

const smp_stage_kind *smp_stage_kind_at(size_t index) {
    static const smp_stage_kind *(*const getters[])(void) = {SMP_EACH_STAGE(SMP_STAGE_GETTER)};
    return index < SMP_COUNT_OF(getters) ? getters[index]() : NULL;
}

const smp_stage_kind *smp_stage_kind_named(smp_slice name) {
    const smp_stage_kind *kind = NULL;
    for (size_t index = 0; (kind = smp_stage_kind_at(index)) != NULL; index++) {
        if (smp_name_is_among(name, kind->name) ||
            (kind->aliases != NULL && smp_name_is_among(name, kind->aliases))) {
            break;
        }
    }
    return kind;
}

sampler_stage_role sampler_stage_role_of(const char *name) {
    const smp_stage_kind *kind =
        name != NULL ? smp_stage_kind_named(smp_slice_trimmed(name)) : NULL;
    return kind != NULL ? kind->role : SAMPLER_STAGE_NONE;
}
