/* From any name in use to its setting. */
#include "settings/table.h"
#include "settings/words.h"

#include <string.h>

/* In camelCase, a capital stands for an underscore and its small letter. */
static bool spells_name(smp_word given, smp_word name) {
    size_t read = 0;
    for (size_t at = 0; at < name.length; at++, read++) {
        if (read == given.length) {
            return false;
        }
        char wanted = name.text[at];
        if (wanted == '_' && given.text[read] != '_') {
            wanted = (char)(name.text[++at] - 'a' + 'A');
        }
        if (given.text[read] != wanted) {
            return false;
        }
    }
    return read == given.length;
}

static smp_setting setting_spelled(smp_word given) {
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

smp_setting smp_setting_named(const char *name, smp_setting *object) {
    static const char gguf_prefix[] = "general.sampling.";
    const smp_word first = {name, strcspn(name, ".")};
    *object = name[first.length] == '.' ? setting_spelled(first) : SMP_SETTING_COUNT;
    if (*object == SMP_SET_IN_REASONING || *object == SMP_SET_IN_TOOL_CALL) {
        name += first.length + 1;
    } else {
        *object = SMP_SETTING_COUNT;
    }
    smp_word rest = {name, strlen(name)};
    const smp_setting setting = setting_spelled(rest);
    if (setting == SMP_SETTING_COUNT && strncmp(name, gguf_prefix, sizeof gguf_prefix - 1) == 0) {
        rest.text += sizeof gguf_prefix - 1;
        rest.length -= sizeof gguf_prefix - 1;
        return setting_spelled(rest);
    }
    return setting;
}

const sampler_setting_info *sampler_setting_find(const char *name) {
    smp_setting object = SMP_SETTING_COUNT;
    return name == NULL ? NULL : sampler_setting_at(smp_setting_named(name, &object));
}
