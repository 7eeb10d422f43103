/* A list of distinct warnings. A layer has one, and so has a chain. */
#ifndef SMP_WARNINGS_H
#define SMP_WARNINGS_H

#include "base/error.h"

/* Set the allocator and zero the rest. Lowering `count` takes the latest ones back. */
typedef struct smp_warnings {
    const sampler_allocator *allocator;
    sampler_error *items;
    size_t count;
    size_t capacity;
} smp_warnings;

/* Adds one, which is formatted as an error's message is. */
SMP_INTERNAL sampler_status smp_warn(smp_warnings *warnings, sampler_error *error,
                                     const char *format, ...) SMP_PRINTF(3);

/* For anything that has `warnings`. It returns from its caller if there is no memory. */
#define SMP_WARN(owner, error, ...) SMP_TRY(smp_warn(&(owner)->warnings, error, __VA_ARGS__))

/* A failure may leave some of them added. */
SMP_INTERNAL sampler_status smp_warnings_copy(smp_warnings *warnings, const smp_warnings *from,
                                              sampler_error *error);

static inline const char *smp_warning_at(const smp_warnings *warnings, size_t index) {
    return index < warnings->count ? warnings->items[index].message : NULL;
}

#endif
