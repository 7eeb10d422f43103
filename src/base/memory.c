#include "base/memory.h"

#include "base/error.h"
#include "base/sized_struct.h"

#include <stdlib.h>
#include <string.h>

static void *allocate_with_malloc(void *context, size_t size) {
    (void)context;
    return malloc(size);
}

static void release_with_free(void *context, void *memory) {
    (void)context;
    free(memory);
}

sampler_status smp_allocator_adopt(const sampler_allocator *given, sampler_allocator *allocator,
                                   sampler_error *error) {
    if (given == NULL) {
        *allocator = sampler_allocator_init(allocate_with_malloc, release_with_free, NULL);
        return SAMPLER_OK;
    }
    SMP_TRY(SMP_READ_STRUCT(sampler_allocator, context, given, allocator, "allocator", error));
    if (allocator->allocate == NULL || allocator->release == NULL) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "the allocator's %s function is null",
                        allocator->allocate == NULL ? "allocate" : "release");
    }
    return SAMPLER_OK;
}

void *smp_allocate(const sampler_allocator *allocator, size_t count, size_t size) {
    if (count > SIZE_MAX / size) {
        return NULL;
    }
    return allocator->allocate(allocator->context, count > 0 ? count * size : 1);
}

void *smp_allocate_zeroed(const sampler_allocator *allocator, size_t count, size_t size) {
    void *memory = smp_allocate(allocator, count, size);
    if (memory != NULL) {
        memset(memory, 0, count * size);
    }
    return memory;
}

void *smp_duplicate(const sampler_allocator *allocator, const void *items, size_t count,
                    size_t size) {
    void *copy = smp_allocate(allocator, count, size);
    if (copy != NULL && count > 0) {
        memcpy(copy, items, count * size);
    }
    return copy;
}

void smp_release(const sampler_allocator *allocator, void *memory) {
    if (memory != NULL) {
        allocator->release(allocator->context, memory);
    }
}

bool smp_grow(const sampler_allocator *allocator, void *array, size_t *capacity, size_t used,
              size_t needed, size_t size) {
    if (needed <= *capacity) {
        return true;
    }
    const size_t grown = needed / 2 < *capacity ? 2 * *capacity : needed;
    void *larger = smp_allocate(allocator, grown, size);
    if (larger == NULL) {
        return false;
    }
    void *old = NULL;
    memcpy(&old, array, sizeof old);
    if (used > 0) {
        memcpy(larger, old, used * size);
    }
    smp_release(allocator, old);
    memcpy(array, &larger, sizeof larger);
    *capacity = grown;
    return true;
}
