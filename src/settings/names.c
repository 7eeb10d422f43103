/* From any name in use to its setting. */
#include "settings/table.h"
#include "settings/words.h"

#include <string.h>

/* In camelCase, a capital stands for an underscore and its small letter. */
static bool spells_name(const char *given, smp_word name) {
    for (size_t at = 0; at < name.length; at++, given++) {
        char wanted = name.text[at];
        if (wanted == '_' && *given != '_') {
            wanted = (char)(name.text[++at] - 'a' + 'A');
        }
        if (*given != wanted) {
            return false;
        }
    }
    return *given == '\0';
}

static smp_setting setting_spelled(const char *given) {
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        const sampler_setting_info *info = &smp_setting_row_of(setting)->info;
        const char *aliases = info->aliases;
        smp_word name = {info->name, strlen(info->name)};
        for (; name.length > 0; name = smp_word_next(&aliases, " ")) {
            if (spells_name(given, name)) {
                return setting;
            }
        }
    }
    return SMP_SETTING_COUNT;
}

smp_setting smp_setting_named(const char *name) {
    static const char gguf_prefix[] = "general.sampling.";
    if (strlen(name) >= SMP_KEY_CAPACITY) {
        return SMP_SETTING_COUNT;
    }
    const smp_setting setting = setting_spelled(name);
    if (setting == SMP_SETTING_COUNT && strncmp(name, gguf_prefix, sizeof gguf_prefix - 1) == 0) {
        return setting_spelled(name + sizeof gguf_prefix - 1);
    }
    return setting;
}

const sampler_setting_info *sampler_setting_find(const char *name) {
    return name == NULL ? NULL : sampler_setting_at(smp_setting_named(name));
}
