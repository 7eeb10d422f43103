/* Reading a caller's struct that starts with `struct_size`, whichever release it was built for.
 *
 * The library works on a copy of its own size. A struct from an earlier release is shorter, and the
 * fields that it lacks read as zero, so zero must mean "as before" in every field that is added. A
 * struct from a later release passes if the fields that this one lacks are zero. A struct must
 * never end in padding, since a field that is added there would hold an old caller's garbage. */
#ifndef SMP_SIZED_STRUCT_H
#define SMP_SIZED_STRUCT_H

#include "base/error.h"

/* Fills `*copy`, of type `type`, from `given`. `last_field` is the last one that the struct had
 * when it was first released, and never changes. `name` is for messages. */
#define SMP_READ_STRUCT(type, last_field, given, copy, name, error)                                \
    smp_read_struct(given, (size_t)((char *)(&(copy)->last_field + 1) - (char *)(copy)), copy,     \
                    sizeof(type), name, error)

SMP_INTERNAL sampler_status smp_read_struct(const void *given, size_t least_size, void *copy,
                                            size_t size, const char *name, sampler_error *error);

/* Writes a copy back to the struct that it was read from, as far as that one reaches. */
SMP_INTERNAL void smp_write_struct(void *given, const void *copy, size_t size);

#endif
