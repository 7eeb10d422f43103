/* The warnings that settings carry to the chains made from them. */
#include "settings/store.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_WARNINGS = 256 };

sampler_status sampler_settings_add_warning(sampler_settings *settings, const char *message,
                                            sampler_error *error) {
    SMP_REQUIRE(settings, error);
    SMP_REQUIRE(message, error);
    sampler_error printable;
    smp_set_error(&printable, SAMPLER_OK, "%s", message);
    for (size_t index = 0; index < settings->warnings.entry_count; index++) {
        if (strcmp(sampler_settings_warning(settings, index), printable.message) == 0) {
            return SAMPLER_OK;
        }
    }
    /* Each is compared with all before it, so their number has a bound. */
    if (settings->warnings.entry_count > MOST_WARNINGS) {
        return SAMPLER_OK;
    }
    if (settings->warnings.entry_count == MOST_WARNINGS) {
        smp_set_error(&printable, SAMPLER_OK, "there are more warnings than these %d",
                      MOST_WARNINGS);
    }
    const smp_list_entry entry = {(const uint8_t *)printable.message, NULL,
                                  strlen(printable.message)};
    return smp_value_add_entry(&settings->allocator, &settings->warnings, "the list of warnings",
                               entry, error);
}

size_t sampler_settings_warning_count(const sampler_settings *settings) {
    return settings != NULL ? settings->warnings.entry_count : 0;
}

const char *sampler_settings_warning(const sampler_settings *settings, size_t index) {
    return index < sampler_settings_warning_count(settings)
               ? (const char *)settings->warnings.bytes + settings->warnings.entries[index].offset
               : NULL;
}

sampler_status smp_settings_copy_warnings(sampler_settings *settings, const sampler_settings *from,
                                          sampler_error *error) {
    for (size_t index = 0; index < from->warnings.entry_count; index++) {
        SMP_TRY(
            sampler_settings_add_warning(settings, sampler_settings_warning(from, index), error));
    }
    return SAMPLER_OK;
}

sampler_status smp_warn(sampler_settings *settings, sampler_error *error, const char *format, ...) {
    char message[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): va_start is just above */
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    return sampler_settings_add_warning(settings, message, error);
}
