/* Text written piece by piece into a caller's buffer, with snprintf's contract. */
#ifndef SMP_WRITER_H
#define SMP_WRITER_H

#include "base/linkage.h"
#include "sampler.h"

typedef struct smp_writer {
    char *buffer;
    size_t capacity;
    size_t length; /* of the whole text, whether or not it fits */
} smp_writer;

SMP_INTERNAL smp_writer smp_writer_start(char *buffer, size_t capacity);
SMP_INTERNAL void smp_write(smp_writer *writer, const char *text);
SMP_INTERNAL void smp_write_integer(smp_writer *writer, int64_t value);

/* As a JSON string, but for \xNN where the bytes are not UTF-8. */
SMP_INTERNAL void smp_write_quoted(smp_writer *writer, const uint8_t *bytes, size_t length);

#endif
