#include "settings/settings.h"

#include "settings/store.h"
#include "vocab/vocab.h"

#include <stdio.h>

bool smp_settings_has(const sampler_settings *settings, smp_setting setting) {
    const sampler_settings *members = settings->values[setting].members;
    for (smp_setting member = 0; members != NULL && member < SMP_SETTING_COUNT; member++) {
        if (members->values[member].present) {
            return true;
        }
    }
    return settings->values[setting].present;
}

const char *smp_settings_key(const sampler_settings *settings, smp_setting setting) {
    const smp_value *value = &settings->values[setting];
    return value->present ? value->key : smp_setting_name(setting);
}

size_t smp_settings_count(const sampler_settings *settings, smp_setting setting) {
    const int64_t value = smp_settings_integer(settings, setting);
    return value < 0 ? 0 : value > INT32_MAX ? INT32_MAX : (size_t)value;
}

double smp_settings_number(const sampler_settings *settings, smp_setting setting) {
    return settings->values[setting].number;
}

int64_t smp_settings_integer(const sampler_settings *settings, smp_setting setting) {
    return settings->values[setting].integer;
}

const char *smp_settings_string(const sampler_settings *settings, smp_setting setting) {
    const smp_value *value = &settings->values[setting];
    return value->byte_count > 0 ? (const char *)value->bytes
                                 : smp_setting_row_of(setting)->info.default_value;
}

smp_ids smp_settings_id_set(const sampler_settings *settings, smp_setting setting) {
    const smp_value *value = &settings->values[setting];
    const smp_ids set = {(const void *)value->bytes, value->item_count};
    return set;
}

smp_list smp_settings_list(const sampler_settings *settings, smp_setting setting) {
    const smp_value *value = &settings->values[setting];
    return (smp_list){value->bytes, value->entries, value->entry_count};
}

const smp_bias *smp_settings_biases(const sampler_settings *settings, smp_setting setting,
                                    size_t *count) {
    const smp_value *value = &settings->values[setting];
    *count = value->item_count;
    return (const void *)value->bytes;
}

smp_edge_rules smp_settings_edge_rules(const sampler_settings *settings) {
    return settings->edge_rules;
}

static sampler_status check_list(const sampler_vocab *vocab, const sampler_settings *settings,
                                 smp_setting setting, const char *what, sampler_error *error) {
    const smp_list list = smp_settings_list(settings, setting);
    for (size_t at = 0; at < list.count; at++) {
        const smp_list_entry entry = smp_list_at(list, at);
        if (entry.ids != NULL) {
            SMP_TRY(smp_vocab_check_ids(vocab, entry.ids, entry.length, what, error));
        } else if (!smp_vocab_has_bytes(vocab)) {
            return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                            "%s has the string \"%.*s\", but the vocabulary was given no pieces "
                            "(its tokens' bytes) to match it against",
                            smp_settings_key(settings, setting),
                            entry.length < 64 ? (int)entry.length : 64, (const char *)entry.bytes);
        }
    }
    return SAMPLER_OK;
}

sampler_status smp_check_setting(const sampler_vocab *vocab, const sampler_settings *settings,
                                 smp_setting setting, sampler_error *error) {
    if (!smp_settings_has(settings, setting)) {
        return SAMPLER_OK;
    }
    char what[96];
    (void)snprintf(what, sizeof what, "%s: token", smp_settings_key(settings, setting));
    if (smp_setting_type_of(setting) == SAMPLER_SETTING_LIST) {
        return check_list(vocab, settings, setting, what, error);
    }
    if (smp_setting_type_of(setting) == SAMPLER_SETTING_ID_SET) {
        const smp_ids set = smp_settings_id_set(settings, setting);
        return smp_vocab_check_ids(vocab, set.ids, set.count, what, error);
    }
    size_t count = 0;
    const smp_bias *biases = smp_settings_biases(settings, setting, &count);
    for (size_t at = 0; at < count; at++) {
        SMP_TRY(smp_vocab_check_ids(vocab, &biases[at].token, 1, what, error));
    }
    return SAMPLER_OK;
}
