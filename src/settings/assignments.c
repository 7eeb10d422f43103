/* Settings written in one string: top_p=0.95 stop="\n\n". The text is copied, and each name and
 * value is cut out of the copy in place and handed to the public setters. */
#include "base/memory.h"
#include "settings/store.h"

#include <string.h>

static const char ASSIGNMENT_BLANKS[] = " \t\r\n";

static bool ends_word(char character) {
    return character == '\0' || strchr(ASSIGNMENT_BLANKS, character) != NULL;
}

/* Leaves the value at `value`, without quotes or escapes and with a NUL, and sets `rest`. */
static sampler_status cut_value(const char *name, char *value, char **rest, sampler_error *error) {
    static const char escaped[] = "nrt\\\"' ";
    static const char meant[] = "\n\r\t\\\"' ";
    const bool is_quoted = *value == '"' || *value == '\'';
    const char quote = *value;
    char *from = value + is_quoted;
    char *to = value;
    for (; is_quoted ? *from != quote : !ends_word(*from); from++) {
        if (*from == '\0') {
            return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%.80s's value has no closing quote",
                            name);
        }
        if (*from != '\\') {
            *to++ = *from;
            continue;
        }
        const char *escape = *++from != '\0' ? strchr(escaped, *from) : NULL;
        if (escape == NULL) {
            return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                            "%.80s's value has the unknown escape \\%.1s; a backslash is \\\\",
                            name, from);
        }
        *to++ = meant[escape - escaped];
    }
    from += is_quoted;
    if (!ends_word(*from)) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "%.80s's value goes on after its closing quote: %.20s", name, from);
    }
    *rest = from + (*from != '\0');
    *to = '\0';
    return SAMPLER_OK;
}

/* `order` is the one list whose value names several entries. */
static bool takes_one_entry_a_time(const char *name) {
    const smp_named named = smp_setting_named(name);
    return named.setting != SMP_SETTING_COUNT && named.setting != SMP_SET_ORDER &&
           named.object != SMP_SET_CEILINGS &&
           smp_setting_type_of(named.setting) == SAMPLER_SETTING_LIST;
}

static sampler_status apply_assignments(sampler_settings *settings, char *text,
                                        sampler_error *error) {
    while (*(text += strspn(text, ASSIGNMENT_BLANKS)) != '\0') {
        const char *name = text;
        char *value = text + strcspn(text, "= \t\r\n");
        const bool has_value = *value == '=';
        *value++ = '\0';
        if (!has_value) {
            return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                            "settings are written name=value, with spaces only between them; got "
                            "\"%.80s\"",
                            name);
        }
        const bool is_entry = takes_one_entry_a_time(name);
        if (is_entry && strncmp(value, "[\"", 2) == 0) {
            return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                            "%.80s takes no JSON array here; repeat the name for each entry", name);
        }
        SMP_TRY(cut_value(name, value, &text, error));
        SMP_TRY(is_entry ? sampler_settings_add_string(settings, name, value, strlen(value), error)
                         : sampler_settings_set_string(settings, name, value, error));
    }
    return SAMPLER_OK;
}

sampler_status sampler_settings_from_string(const char *text, const sampler_allocator *allocator,
                                            sampler_settings **settings, sampler_error *error) {
    SMP_REQUIRE(settings, error);
    *settings = NULL;
    SMP_REQUIRE(text, error);
    sampler_settings *made = NULL;
    SMP_TRY(sampler_settings_create(allocator, &made, error));
    char *copy = smp_duplicate(&made->allocator, text, strlen(text) + 1, 1);
    const sampler_status status = copy != NULL ? apply_assignments(made, copy, error)
                                               : smp_out_of_memory(error, "the settings' text");
    smp_release(&made->allocator, copy);
    if (status != SAMPLER_OK) {
        sampler_settings_destroy(made);
        return status;
    }
    *settings = made;
    return SAMPLER_OK;
}
