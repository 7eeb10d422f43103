#include "base/sized_struct.h"

#include "base/bits.h"

#include <string.h>

/* A larger size is taken for an uninitialized struct. */
enum { LARGEST_STRUCT = 4096 };

static size_t stated_size(const void *given) {
    size_t size = 0;
    memcpy(&size, given, sizeof size);
    return size;
}

sampler_status smp_read_struct(const void *given, size_t least_size, void *copy, size_t size,
                               const char *name, sampler_error *error) {
    memset(copy, 0, size);
    if (given == NULL) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "%s is null", name);
    }
    const size_t given_size = stated_size(given);
    if (given_size < least_size || given_size > LARGEST_STRUCT) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "%s has struct_size %zu; start from its init function", name, given_size);
    }
    for (size_t at = size; at < given_size; at++) {
        if (((const uint8_t *)given)[at] != 0) {
            return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                            "%s sets a field that libsampler " SAMPLER_VERSION " lacks", name);
        }
    }
    memcpy(copy, given, smp_min_size(given_size, size));
    memcpy(copy, &size, sizeof size);
    return SAMPLER_OK;
}

void smp_write_struct(void *given, const void *copy, size_t size) {
    memcpy((size_t *)given + 1, (const size_t *)copy + 1,
           smp_min_size(stated_size(given), size) - sizeof(size_t));
}
