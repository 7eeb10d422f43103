/* Filling in a sampler_error, and the checks that every public call shares. */
#ifndef SMP_ERROR_H
#define SMP_ERROR_H

#include "base/linkage.h"
#include "sampler.h"

#if defined(__GNUC__) && !defined(_WIN32)
#define SMP_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#else
#define SMP_PRINTF(format_at)
#endif

/* Control characters and invalid UTF-8 in the message become \xNN, so it may quote users' text.
 * Never format a double here: printf follows the host's locale. */
SMP_INTERNAL void smp_set_error(sampler_error *error, sampler_status status, const char *format,
                                ...) SMP_PRINTF(3);

SMP_INTERNAL void smp_set_null_error(const char *name, sampler_error *error);

/* A macro, so that static analysis sees which status comes back. */
#define SMP_FAIL(error, status, ...) (smp_set_error(error, status, __VA_ARGS__), status)

#define SMP_TRY(call)                                                                              \
    do {                                                                                           \
        const sampler_status tried = (call);                                                       \
        if (tried != SAMPLER_OK) {                                                                 \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

/* Returns from a public call whose argument is null, naming the argument. */
#define SMP_REQUIRE(pointer, error)                                                                \
    do {                                                                                           \
        if ((pointer) == NULL) {                                                                   \
            return smp_set_null_error(#pointer, error), SAMPLER_ERROR_ARGUMENT;                    \
        }                                                                                          \
    } while (0)

static inline sampler_status smp_out_of_memory(sampler_error *error, const char *what) {
    return SMP_FAIL(error, SAMPLER_ERROR_MEMORY, "out of memory for %s", what);
}

#endif
