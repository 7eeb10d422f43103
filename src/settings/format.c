/* Values as text, in JSON's syntax. */
#include "settings/store.h"

#include <float.h>

/* Writes what goes before an item, and says whether the item is to be written. */
static bool write_separator(smp_writer *writer, size_t index, size_t count, size_t most) {
    if (index == count) {
        return false;
    }
    smp_write(writer, index == 0 ? "" : ", ");
    if (index == most) {
        smp_write(writer, "and ");
        smp_write_integer(writer, (int64_t)(count - most));
        smp_write(writer, " more");
    }
    return index < most;
}

static void write_id_list(smp_writer *writer, const sampler_token *ids, size_t count, size_t most) {
    smp_write(writer, "[");
    for (size_t at = 0; write_separator(writer, at, count, most); at++) {
        smp_write_integer(writer, ids[at]);
    }
    smp_write(writer, "]");
}

static void write_entry_list(smp_writer *writer, smp_list list, size_t most) {
    smp_write(writer, "[");
    for (size_t at = 0; write_separator(writer, at, list.count, most); at++) {
        const smp_list_entry entry = smp_list_at(list, at);
        if (entry.ids != NULL) {
            write_id_list(writer, entry.ids, entry.length, most);
        } else {
            smp_write_quoted(writer, entry.bytes, entry.length);
        }
    }
    smp_write(writer, "]");
}

static void write_bias_list(smp_writer *writer, const sampler_settings *settings,
                            smp_setting setting, size_t most) {
    const bool has_sequences = setting == SMP_SET_SEQUENCE_BIAS;
    size_t ids = 0;
    const smp_bias *item = smp_settings_biases(settings, setting, &ids);
    size_t count = 0;
    for (size_t at = 0; at < ids; at++) {
        count += !item[at].leads;
    }
    smp_write(writer, "[");
    for (size_t at = 0; write_separator(writer, at, count, most); at++, item++) {
        smp_write(writer, has_sequences ? "[[" : "[");
        for (; item->leads; item++) {
            smp_write_integer(writer, item->token);
            smp_write(writer, ", ");
        }
        /* JSON has no number for an infinity. */
        const char *quote = item->bias < -DBL_MAX || item->bias > DBL_MAX ? "\"" : "";
        smp_write_integer(writer, item->token);
        smp_write(writer, has_sequences ? "], " : ", ");
        smp_write(writer, quote);
        smp_write(writer, smp_double_text(item->bias).text);
        smp_write(writer, quote);
        smp_write(writer, "]");
    }
    smp_write(writer, "]");
}

/* NOLINTBEGIN(misc-no-recursion): an object holds no object */
static void write_members(smp_writer *writer, const sampler_settings *members, size_t most) {
    const char *before = "\"";
    smp_write(writer, "{");
    for (smp_setting member = 0; members != NULL && member < SMP_SETTING_COUNT; member++) {
        if (smp_settings_has(members, member)) {
            smp_write(writer, before);
            smp_write(writer, smp_setting_name(member));
            smp_write(writer, "\": ");
            smp_write_value(writer, members, member, most);
            before = ", \"";
        }
    }
    smp_write(writer, "}");
}

void smp_write_value(smp_writer *writer, const sampler_settings *settings, smp_setting setting,
                     size_t most) {
    const smp_value *value = &settings->values[setting];
    switch (smp_type_in(settings, setting)) {
    case SAMPLER_SETTING_NUMBER:
        smp_write(writer, smp_double_text(value->number).text);
        break;
    case SAMPLER_SETTING_INTEGER:
        if (setting == SMP_SET_SEED) {
            smp_write(writer, smp_integer_text(false, (uint64_t)value->integer).text);
        } else {
            smp_write_integer(writer, value->integer);
        }
        break;
    case SAMPLER_SETTING_FLAG:
        smp_write(writer, value->integer != 0 ? "true" : "false");
        break;
    case SAMPLER_SETTING_CHOICE:
    case SAMPLER_SETTING_STRING:
        smp_write_quoted(writer, value->bytes, value->item_count);
        break;
    case SAMPLER_SETTING_ID_SET:
        write_id_list(writer, smp_settings_id_set(settings, setting).ids, value->item_count, most);
        break;
    case SAMPLER_SETTING_LIST:
        write_entry_list(writer, smp_settings_list(settings, setting), most);
        break;
    case SAMPLER_SETTING_BIASES:
        write_bias_list(writer, settings, setting, most);
        break;
    case SAMPLER_SETTING_OBJECT:
        write_members(writer, value->members, most);
        break;
    }
}
/* NOLINTEND(misc-no-recursion) */

smp_value_text smp_settings_shown(const sampler_settings *settings, smp_setting setting) {
    smp_value_text shown;
    smp_writer writer = smp_writer_start(shown.text, sizeof shown.text);
    smp_write(&writer, smp_settings_key(settings, setting));
    smp_write(&writer, " ");
    smp_write_value(&writer, settings, setting, 3);
    return shown;
}

size_t sampler_settings_format(const sampler_settings *settings, const char *name, char *buffer,
                               size_t capacity) {
    smp_writer writer = smp_writer_start(buffer, capacity);
    const smp_named named = smp_setting_named(name != NULL ? name : "");
    const smp_setting setting = named.setting;
    if (settings != NULL && named.object != SMP_SETTING_COUNT) {
        settings = settings->values[named.object].members;
    }
    if (settings != NULL && setting != SMP_SETTING_COUNT && smp_settings_has(settings, setting)) {
        smp_write_value(&writer, settings, setting, SIZE_MAX);
    }
    return writer.length;
}
