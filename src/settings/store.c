#include "settings/store.h"

#include "base/bits.h"
#include "base/memory.h"

#include <string.h>

/* NOLINTBEGIN(misc-no-recursion): an object holds no object */
void smp_value_release(const sampler_allocator *allocator, smp_value *value) {
    smp_release(allocator, value->bytes);
    smp_release(allocator, value->entries);
    smp_release(allocator, value->deferred);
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
    created->warnings.allocator = &created->allocator;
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
    smp_release(&allocator, settings->warnings.items);
    smp_release(&allocator, settings);
}
/* NOLINTEND(misc-no-recursion) */

sampler_status smp_settings_open(sampler_settings *settings, smp_setting object,
                                 sampler_settings **members, sampler_error *error) {
    smp_value *value = &settings->values[object];
    if (value->members == NULL) {
        SMP_TRY(sampler_settings_create(&settings->allocator, &value->members, error));
        value->members->are_ceilings = object == SMP_SET_CEILINGS;
    }
    *members = value->members;
    return SAMPLER_OK;
}

sampler_status smp_target_find(sampler_settings *settings, const char *name, smp_target *to,
                               sampler_error *error) {
    SMP_REQUIRE(settings, error);
    SMP_REQUIRE(name, error);
    const smp_named named = smp_setting_named(name);
    *to = (smp_target){settings, named.setting, name, error};
    if (named.setting == SMP_SETTING_COUNT) {
        const smp_name nearest =
            smp_nearest_name(named.object != SMP_SETTING_COUNT ? strchr(name, '.') : name);
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "there is no setting named \"%.80s\"%s%s",
                        name, nearest.text[0] != '\0' ? "; the nearest is " : "", nearest.text);
    }
    if (named.object == SMP_SETTING_COUNT) {
        return SAMPLER_OK;
    }
    const sampler_setting_type type = smp_setting_type_of(named.setting);
    if (named.object == SMP_SET_CEILINGS && named.setting != SMP_SET_CEILING_PRESET &&
        (type == SAMPLER_SETTING_FLAG || type == SAMPLER_SETTING_CHOICE ||
         type == SAMPLER_SETTING_OBJECT || named.setting == SMP_SET_SEED)) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "%.80s is neither an amount nor a list, so it can have no ceiling", name);
    }
    if (named.object != SMP_SET_CEILINGS && !smp_setting_may_differ_by_span(named.setting)) {
        return SMP_FAIL(
            error, SAMPLER_ERROR_SETTING,
            "%.80s cannot differ by span: only min_keep and the settings of stages can, "
            "but for the stages that learn from every draw",
            name);
    }
    return smp_settings_open(settings, named.object, &to->owner, error);
}

sampler_status smp_target_refuse(const smp_target *to, const char *shown) {
    const sampler_setting_info *info = &smp_setting_row_of(to->setting)->info;
    return SMP_FAIL(to->error, SAMPLER_ERROR_SETTING, "%s takes %s%s; got %s", to->key,
                    info->type == SAMPLER_SETTING_CHOICE ? "one of " : "", info->values, shown);
}

sampler_status smp_target_replace(const smp_target *to, smp_value *value, sampler_status status) {
    if (status == SAMPLER_OK) {
        if (smp_setting_type_of(to->setting) == SAMPLER_SETTING_ID_SET) {
            smp_value_normalize_ids(value);
        }
        smp_values_swap(value, smp_target_value(to));
        smp_settings_mark(to->owner, to->setting, to->key);
    }
    smp_value_release(&to->owner->allocator, value);
    return status;
}

void smp_value_normalize_ids(smp_value *value) {
    if (value->item_count > 0) {
        value->item_count = smp_id_set_normalize((void *)value->bytes, value->item_count);
        value->byte_count = value->item_count * sizeof(sampler_token);
    }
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

sampler_status smp_value_add_items(const smp_target *to, smp_value *value, const void *items,
                                   size_t count, size_t size) {
    if (count > SAMPLER_MAX_SETTING_ITEMS - value->item_count) {
        return SMP_FAIL(to->error, SAMPLER_ERROR_LIMIT,
                        "%s holds more than the limit of %d ids, biases or bytes", to->key,
                        SAMPLER_MAX_SETTING_ITEMS);
    }
    /* Bytes get a NUL, and padding so that ids may follow. */
    const size_t alignment = sizeof(sampler_token);
    const size_t room = size == 1 ? count + alignment - count % alignment : count * size;
    if (!smp_grow(&to->owner->allocator, &value->bytes, &value->byte_capacity, value->byte_count,
                  value->byte_count + room, 1)) {
        return smp_out_of_memory(to->error, to->key);
    }
    if (room > 0) {
        memset(value->bytes + value->byte_count, 0, room);
        memcpy(value->bytes + value->byte_count, items, count * size);
    }
    value->byte_count += room;
    value->item_count += count;
    return SAMPLER_OK;
}

/* Null for nothing to copy. `has_failed` is set if there is no memory. */
static void *copy_part(const sampler_allocator *allocator, const void *part, size_t size,
                       bool *has_failed) {
    void *copy = size > 0 ? smp_duplicate(allocator, part, size, 1) : NULL;
    *has_failed |= size > 0 && copy == NULL;
    return copy;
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
    const sampler_allocator *allocator = &settings->allocator;
    smp_value copy = above->values[setting];
    bool has_failed = false;
    copy.byte_capacity = copy.byte_count;
    copy.entry_capacity = copy.entry_count;
    copy.source = source == SMP_FROM_SAME ? copy.source : (uint8_t)source;
    copy.bytes = copy_part(allocator, copy.bytes, copy.byte_count, &has_failed);
    copy.entries =
        copy_part(allocator, copy.entries, copy.entry_count * sizeof *copy.entries, &has_failed);
    copy.deferred = copy_part(allocator, copy.deferred,
                              copy.deferred != NULL ? sizeof *copy.deferred : 0, &has_failed);
    if (!has_failed) {
        smp_values_swap(&copy, &settings->values[setting]);
    }
    smp_value_release(allocator, &copy);
    return has_failed ? smp_out_of_memory(error, above->values[setting].key) : SAMPLER_OK;
}
/* NOLINTEND(misc-no-recursion) */

static sampler_status overlay_settings(sampler_settings *settings, const sampler_settings *above,
                                       sampler_error *error) {
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        SMP_TRY(smp_settings_overlay(settings, above, setting, SMP_FROM_SAME, error));
    }
    return smp_warnings_copy(&settings->warnings, &above->warnings, error);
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
        settings->warnings.allocator = &settings->allocator;
    }
    sampler_settings_destroy(merged);
    return status;
}

sampler_status sampler_settings_unset(sampler_settings *settings, const char *name,
                                      sampler_error *error) {
    smp_target to;
    SMP_TRY(smp_target_find(settings, name, &to, error));
    smp_settings_clear(to.owner, to.setting);
    return SAMPLER_OK;
}

sampler_status sampler_settings_add_warning(sampler_settings *settings, const char *message,
                                            sampler_error *error) {
    SMP_REQUIRE(settings, error);
    SMP_REQUIRE(message, error);
    return smp_warn(&settings->warnings, error, "%s", message);
}

size_t sampler_settings_warning_count(const sampler_settings *settings) {
    return settings != NULL ? settings->warnings.count : 0;
}

const char *sampler_settings_warning(const sampler_settings *settings, size_t index) {
    return settings != NULL ? smp_warning_at(&settings->warnings, index) : NULL;
}
