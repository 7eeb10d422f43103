/* Allocation through the caller's allocator. Failure is a null or false result, never more. */
#ifndef SMP_MEMORY_H
#define SMP_MEMORY_H

#include "base/linkage.h"
#include "sampler.h"

/* Checks a caller's allocator and copies it; null gives malloc and free. */
SMP_INTERNAL sampler_status smp_allocator_adopt(const sampler_allocator *given,
                                                sampler_allocator *allocator, sampler_error *error);

/* Null if `count * size` overflows or there is no memory. A count of 0 is fine. */
SMP_INTERNAL void *smp_allocate(const sampler_allocator *allocator, size_t count, size_t size);
SMP_INTERNAL void *smp_allocate_zeroed(const sampler_allocator *allocator, size_t count,
                                       size_t size);
SMP_INTERNAL void *smp_duplicate(const sampler_allocator *allocator, const void *items,
                                 size_t count, size_t size);
SMP_INTERNAL void smp_release(const sampler_allocator *allocator, void *memory);

/* Makes room for `needed` items in a growing array, keeping the first `used`. `array` is the
 * address of the array's pointer. It at least doubles, and on failure nothing changes. */
SMP_INTERNAL bool smp_grow(const sampler_allocator *allocator, void *array, size_t *capacity,
                           size_t used, size_t needed, size_t size);

#endif
