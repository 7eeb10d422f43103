#include "complaint.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void set_complaint(sampler_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): va_start is just above */
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = SAMPLER_ERROR_ARGUMENT;
}

bool complain_of(const char *context, sampler_error *error) {
    const sampler_error cause = *error;
    return COMPLAIN(error, "%.160s: %s", context, cause.message);
}

void *allocate_or_exit(size_t size) {
    void *memory = calloc(size > 0 ? size : 1, 1);
    if (memory == NULL) {
        (void)fputs("sampler-inspect: out of memory\n", stderr);
        exit(EXIT_REQUEST_FAILED);
    }
    return memory;
}
