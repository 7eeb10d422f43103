#include "settings/warnings.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Each is compared with all before it, so their number has a bound. */
enum { MOST_WARNINGS = 256 };

sampler_status smp_warn(smp_warnings *warnings, sampler_error *error, const char *format, ...) {
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): va_start is just above */
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    sampler_error printable;
    smp_set_error(&printable, SAMPLER_OK, "%s", message);
    size_t at = 0;
    while (at < warnings->count && strcmp(warnings->items[at].message, printable.message) != 0) {
        at++;
    }
    if (at < warnings->count || at > MOST_WARNINGS) {
        return SAMPLER_OK;
    }
    if (at == MOST_WARNINGS) {
        smp_set_error(&printable, SAMPLER_OK, "there are more warnings than these %d",
                      MOST_WARNINGS);
    }
    if (!smp_grow(warnings->allocator, &warnings->items, &warnings->capacity, at, at + 1,
                  sizeof printable)) {
        return smp_out_of_memory(error, "a warning");
    }
    warnings->items[warnings->count++] = printable;
    return SAMPLER_OK;
}

sampler_status smp_warnings_copy(smp_warnings *warnings, const smp_warnings *from,
                                 sampler_error *error) {
    for (size_t index = 0; index < from->count; index++) {
        SMP_TRY(smp_warn(warnings, error, "%s", from->items[index].message));
    }
    return SAMPLER_OK;
}
