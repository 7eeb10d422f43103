#include "settings/store.h"

#include "base/bits.h"
#include "base/memory.h"

#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): an object holds no object */
void smp_value_release(const sampler_allocator *allocator, smp_value *value) {
    smp_release(allocator, value->bytes);
    smp_release(allocator, value->entries);
    smp_release(allocator, value->doubt);
    sampler_settings_destroy(value->members);
    memset(value, 0, sizeof *value);
}

void smp_settings_clear(sampler_settings *settings, smp_setting setting) {
    smp_value *value = &settings->values[setting];
    smp_value_release(&settings->allocator, value);
    value->number = smp_setting_row_of(setting)->fallback;
    value->integer = (int64_t)value->number;
}

sampler_status sampler_settings_create(const sampler_allocator *allocator,
                                       sampler_settings **settings, sampler_error *error) {
    SMP_REQUIRE(settings, error);
    *settings = NULL;
    sampler_allocator adopted;
    SMP_TRY(smp_allocator_adopt(allocator, &adopted, error));
    sampler_settings *created = smp_allocate_zeroed(&adopted, 1, sizeof *created);
    if (created == NULL) {
        return smp_out_of_memory(error, "settings");
    }
    created->allocator = adopted;
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        smp_settings_clear(created, setting);
    }
    *settings = created;
    return SAMPLER_OK;
}

void sampler_settings_destroy(sampler_settings *settings) {
    if (settings == NULL) {
        return;
    }
    const sampler_allocator allocator = settings->allocator;
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        smp_value_release(&allocator, &settings->values[setting]);
    }
    smp_value_release(&allocator, &settings->warnings);
    smp_release(&allocator, settings);
}
/* NOLINTEND(misc-no-recursion) */

sampler_status smp_settings_open(sampler_settings *settings, smp_setting object,
                                 sampler_settings **members, sampler_error *error) {
    smp_value *value = &settings->values[object];
    if (value->members == NULL) {
        SMP_TRY(sampler_settings_create(&settings->allocator, &value->members, error));
        value->members->holds_ceilings = object == SMP_SET_CEILINGS;
    }
    *members = value->members;
    return SAMPLER_OK;
}

sampler_status smp_settings_look_up(sampler_settings **settings, const char *name,
                                    smp_setting *setting, sampler_error *error) {
    if (*settings == NULL) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "settings is null");
    }
    SMP_REQUIRE(name, error);
    const smp_named named = smp_setting_named(name);
    const smp_setting object = named.object;
    *setting = named.setting;
    if (*setting == SMP_SETTING_COUNT) {
        const smp_name nearest =
            smp_nearest_name(object != SMP_SETTING_COUNT ? strchr(name, '.') : name);
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "there is no setting named \"%.80s\"%s%s",
                        name, nearest.text[0] != '\0' ? "; the nearest is " : "", nearest.text);
    }
    if (object == SMP_SETTING_COUNT) {
        return SAMPLER_OK;
    }
    const smp_setting_type type = smp_setting_type_of(*setting);
    if (object == SMP_SET_CEILINGS && (type == SMP_TYPE_FLAG || type == SMP_TYPE_CHOICE ||
                                       type == SMP_TYPE_OBJECT || *setting == SMP_SET_SEED)) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "%s is neither an amount nor a list, so it can have no ceiling", name);
    }
    if (object != SMP_SET_CEILINGS && !smp_setting_may_differ_by_span(*setting)) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "%s cannot differ by span: only min_keep and the settings of stages can, "
                        "but for mirostat and adaptive_p, which learn from every draw",
                        name);
    }
    return smp_settings_open(*settings, object, settings, error);
}

bool smp_values_are_equal(const smp_value *a, const smp_value *b) {
    bool equal = a->present == b->present && a->number == b->number && a->integer == b->integer &&
                 a->byte_count == b->byte_count && a->entry_count == b->entry_count &&
                 (a->byte_count == 0 || memcmp(a->bytes, b->bytes, a->byte_count) == 0);
    for (size_t at = 0; equal && at < a->entry_count; at++) {
        equal = a->entries[at].length == b->entries[at].length &&
                a->entries[at].is_run == b->entries[at].is_run;
    }
    return equal;
}

void smp_values_swap(smp_value *a, smp_value *b) {
    const smp_value kept = *a;
    *a = *b;
    *b = kept;
}

sampler_status smp_value_doubt(const sampler_allocator *allocator, smp_value *value,
                               unsigned served_by, bool warns, sampler_error *fault) {
    const smp_doubt doubt = {*fault, served_by, warns};
    if (value->doubt == NULL) {
        value->doubt = smp_duplicate(allocator, &doubt, 1, sizeof doubt);
    }
    return value->doubt != NULL ? SAMPLER_OK : smp_out_of_memory(fault, value->key);
}

sampler_status smp_settings_refuse(smp_setting setting, const char *key, const char *shown,
                                   sampler_error *error) {
    const sampler_setting_info *info = &smp_setting_row_of(setting)->info;
    return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s takes %s%s; got %s", key,
                    info->type == SAMPLER_SETTING_CHOICE ? "one of " : "", info->values, shown);
}

smp_value *smp_settings_mark(sampler_settings *settings, smp_setting setting, const char *key) {
    smp_value *value = &settings->values[setting];
    value->present = true;
    const size_t length = smp_min_size(strlen(key), sizeof value->key - 1);
    memmove(value->key, key, length);
    value->key[length] = '\0';
    return value;
}

void smp_settings_put(sampler_settings *settings, smp_setting setting, double number,
                      smp_source source) {
    smp_settings_mark(settings, setting, smp_setting_name(setting))->source = (uint8_t)source;
    smp_settings_revise(settings, setting, number);
}

void smp_settings_revise(sampler_settings *settings, smp_setting setting, double number) {
    settings->values[setting].number = number;
    settings->values[setting].integer = number < 0x1p63 ? (int64_t)number : INT64_MAX;
}

sampler_status smp_value_add_items(const sampler_allocator *allocator, smp_value *value,
                                   const char *key, const void *items, size_t count, size_t size,
                                   sampler_error *error) {
    if (count > SAMPLER_MAX_SETTING_ITEMS - value->item_count) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT,
                        "%s holds more than the limit of %d ids, biases or bytes", key,
                        SAMPLER_MAX_SETTING_ITEMS);
    }
    /* Bytes get a NUL, and padding so that ids may follow. */
    const size_t alignment = sizeof(sampler_token);
    const size_t room = size == 1 ? count + alignment - count % alignment : count * size;
    if (!smp_grow(allocator, &value->bytes, &value->byte_capacity, value->byte_count,
                  value->byte_count + room, 1)) {
        return smp_out_of_memory(error, key);
    }
    if (room > 0) {
        memset(value->bytes + value->byte_count, 0, room);
        memcpy(value->bytes + value->byte_count, items, count * size);
    }
    value->byte_count += room;
    value->item_count += count;
    return SAMPLER_OK;
}

sampler_status smp_value_add_entry(const sampler_allocator *allocator, smp_value *value,
                                   const char *key, smp_list_entry entry, sampler_error *error) {
    const bool is_run = entry.ids != NULL;
    if (entry.length > SAMPLER_MAX_ENTRY_LENGTH) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "%s has an entry of %zu %s; the limit is %d",
                        key, entry.length, is_run ? "ids" : "bytes", SAMPLER_MAX_ENTRY_LENGTH);
    }
    if (value->entry_count == SAMPLER_MAX_LIST_ENTRIES) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "%s has more than the limit of %d entries", key,
                        SAMPLER_MAX_LIST_ENTRIES);
    }
    if (!smp_grow(allocator, &value->entries, &value->entry_capacity, value->entry_count,
                  value->entry_count + 1, sizeof *value->entries)) {
        return smp_out_of_memory(error, key);
    }
    const smp_stored_entry stored = {(uint32_t)value->byte_count, (uint16_t)entry.length, is_run};
    SMP_TRY(smp_value_add_items(allocator, value, key,
                                is_run ? (const void *)entry.ids : (const void *)entry.bytes,
                                entry.length, is_run ? sizeof *entry.ids : 1, error));
    value->entries[value->entry_count++] = stored;
    return SAMPLER_OK;
}

sampler_status smp_settings_copy(sampler_settings *settings, const sampler_settings *from,
                                 smp_setting setting, sampler_error *error) {
    const sampler_allocator *allocator = &settings->allocator;
    const smp_value *original = &from->values[setting];
    smp_value copy = *original;
    copy.byte_capacity = copy.byte_count;
    copy.entry_capacity = copy.entry_count;
    copy.bytes =
        copy.byte_count == 0 ? NULL : smp_duplicate(allocator, original->bytes, copy.byte_count, 1);
    copy.entries = copy.entry_count == 0 ? NULL
                                         : smp_duplicate(allocator, original->entries,
                                                         copy.entry_count, sizeof *copy.entries);
    copy.doubt = copy.doubt == NULL
                     ? NULL
                     : smp_duplicate(allocator, original->doubt, 1, sizeof *copy.doubt);
    if ((copy.byte_count > 0 && copy.bytes == NULL) ||
        (original->doubt != NULL && copy.doubt == NULL) ||
        (copy.entry_count > 0 && copy.entries == NULL)) {
        smp_value_release(allocator, &copy);
        return smp_out_of_memory(error, original->key);
    }
    smp_value_release(allocator, &settings->values[setting]);
    settings->values[setting] = copy;
    return SAMPLER_OK;
}

/* NOLINTBEGIN(misc-no-recursion): an object holds no object */
sampler_status smp_settings_overlay(sampler_settings *settings, const sampler_settings *above,
                                    smp_setting setting, smp_source source, sampler_error *error) {
    if (!smp_settings_has(above, setting)) {
        return SAMPLER_OK;
    }
    if (above->values[setting].members != NULL) {
        SMP_TRY(smp_settings_open(settings, setting, &settings, error));
        for (smp_setting member = 0; member < SMP_SETTING_COUNT; member++) {
            SMP_TRY(smp_settings_overlay(settings, above->values[setting].members, member, source,
                                         error));
        }
        return SAMPLER_OK;
    }
    SMP_TRY(smp_settings_copy(settings, above, setting, error));
    if (source != SMP_FROM_SAME) {
        settings->values[setting].source = (uint8_t)source;
    }
    return SAMPLER_OK;
}
/* NOLINTEND(misc-no-recursion) */

static sampler_status overlay_settings(sampler_settings *settings, const sampler_settings *above,
                                       sampler_error *error) {
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        SMP_TRY(smp_settings_overlay(settings, above, setting, SMP_FROM_SAME, error));
    }
    return smp_settings_copy_warnings(settings, above, error);
}

sampler_status sampler_settings_merge(sampler_settings *settings, const sampler_settings *above,
                                      sampler_error *error) {
    SMP_REQUIRE(settings, error);
    SMP_REQUIRE(above, error);
    sampler_settings *merged = NULL;
    SMP_TRY(sampler_settings_create(&settings->allocator, &merged, error));
    sampler_status status = overlay_settings(merged, settings, error);
    if (status == SAMPLER_OK) {
        status = overlay_settings(merged, above, error);
    }
    if (status == SAMPLER_OK) {
        const sampler_settings replaced = *settings;
        *settings = *merged;
        *merged = replaced;
    }
    sampler_settings_destroy(merged);
    return status;
}

sampler_status sampler_settings_unset(sampler_settings *settings, const char *name,
                                      sampler_error *error) {
    smp_setting setting = SMP_SETTING_COUNT;
    SMP_TRY(smp_settings_look_up(&settings, name, &setting, error));
    smp_settings_clear(settings, setting);
    return SAMPLER_OK;
}
