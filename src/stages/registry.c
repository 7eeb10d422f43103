#include "stages/registry.h"

#include <string.h>

#define SMP_STAGE_GETTER(name) smp_##name##_stage,

const smp_stage_kind *smp_stage_kind_at(size_t index) {
    static const smp_stage_kind *(*const getters[])(void) = {SMP_EACH_STAGE(SMP_STAGE_GETTER)};
    return index < SMP_COUNT_OF(getters) ? getters[index]() : NULL;
}

const smp_stage_kind *smp_stage_kind_named(const char *name, size_t length) {
    const smp_stage_kind *kind = NULL;
    for (size_t index = 0; (kind = smp_stage_kind_at(index)) != NULL; index++) {
        if (strlen(kind->name) == length && memcmp(kind->name, name, length) == 0) {
            break;
        }
    }
    return kind;
}

sampler_stage_role sampler_stage_role_of(const char *name) {
    const smp_stage_kind *kind = name != NULL ? smp_stage_kind_named(name, strlen(name)) : NULL;
    return kind != NULL ? kind->role : SAMPLER_STAGE_NONE;
}
