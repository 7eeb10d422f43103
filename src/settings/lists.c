/* The setters of id sets, lists and biases. */
#include "base/math.h"
#include "settings/decimal.h"
#include "settings/store.h"

#include <string.h>

static const char LIST_SEPARATORS[] = ",; \t\r\n";

/* No vocabulary is known yet, so this catches only the ids that none can have. */
static sampler_status check_possible_ids(const char *key, const sampler_token *ids, size_t count,
                                         sampler_error *error) {
    for (size_t at = 0; at < count; at++) {
        if (ids[at] < 0 || ids[at] >= SAMPLER_MAX_VOCAB_SIZE) {
            return SMP_FAIL(error, SAMPLER_ERROR_TOKEN, "%s id %ld is outside the vocabulary", key,
                            (long)ids[at]);
        }
    }
    return SAMPLER_OK;
}

void smp_value_normalize_ids(smp_value *value) {
    if (value->item_count > 0) {
        value->item_count = smp_id_set_normalize((void *)value->bytes, value->item_count);
        value->byte_count = value->item_count * sizeof(sampler_token);
    }
}

static sampler_status look_up_list(sampler_settings **settings, const char *name,
                                   smp_setting *setting, sampler_error *error) {
    SMP_TRY(smp_settings_look_up(settings, name, setting, error));
    return (*settings)->holds_ceilings
               ? SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s takes a number; got a list", name)
               : SAMPLER_OK;
}

/* Takes over a value that was built aside, if building it succeeded. */
static sampler_status replace_list(sampler_settings *settings, smp_setting setting, const char *key,
                                   smp_value *value, sampler_status status) {
    if (status != SAMPLER_OK) {
        smp_value_release(&settings->allocator, value);
        return status;
    }
    if (smp_setting_type_of(setting) == SMP_TYPE_ID_SET) {
        smp_value_normalize_ids(value);
    }
    smp_settings_clear(settings, setting);
    settings->values[setting] = *value;
    smp_settings_mark(settings, setting, key);
    return SAMPLER_OK;
}

sampler_status sampler_settings_set_ids(sampler_settings *settings, const char *name,
                                        const sampler_token *ids, size_t count,
                                        sampler_error *error) {
    smp_setting setting = SMP_SETTING_COUNT;
    SMP_TRY(look_up_list(&settings, name, &setting, error));
    if (smp_setting_type_of(setting) != SMP_TYPE_ID_SET) {
        return smp_settings_refuse(setting, name, "a set of ids", error);
    }
    smp_value value = {0};
    if (count == 0) {
        return replace_list(settings, setting, name, &value, SAMPLER_OK);
    }
    SMP_REQUIRE(ids, error);
    SMP_TRY(
        smp_value_add_items(&settings->allocator, &value, name, ids, count, sizeof *ids, error));
    return replace_list(settings, setting, name, &value,
                        check_possible_ids(name, ids, count, error));
}

sampler_status sampler_settings_set_empty(sampler_settings *settings, const char *name,
                                          sampler_error *error) {
    smp_setting setting = SMP_SETTING_COUNT;
    SMP_TRY(look_up_list(&settings, name, &setting, error));
    const smp_setting_type type = smp_setting_type_of(setting);
    if (type != SMP_TYPE_ID_SET && type != SMP_TYPE_LIST && type != SMP_TYPE_BIASES) {
        return smp_settings_refuse(setting, name, "an empty list", error);
    }
    smp_value value = {0};
    return replace_list(settings, setting, name, &value, SAMPLER_OK);
}

static sampler_status add_checked_entry(const sampler_allocator *allocator, smp_value *value,
                                        const char *key, smp_list_entry entry,
                                        sampler_error *error) {
    if (entry.length == 0) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s has an empty entry", key);
    }
    if (entry.ids != NULL && entry.length <= SAMPLER_MAX_ENTRY_LENGTH) {
        SMP_TRY(check_possible_ids(key, entry.ids, entry.length, error));
    }
    return smp_value_add_entry(allocator, value, key, entry, error);
}

static sampler_status append_to_list(sampler_settings *settings, const char *name, unsigned trait,
                                     smp_list_entry entry, sampler_error *error) {
    smp_setting setting = SMP_SETTING_COUNT;
    SMP_TRY(look_up_list(&settings, name, &setting, error));
    if ((smp_setting_row_of(setting)->traits & trait) == 0) {
        return smp_settings_refuse(
            setting, name,
            trait == SMP_TAKES_RUNS ? "a list of ids in a list" : "a string in a list", error);
    }
    SMP_TRY(
        add_checked_entry(&settings->allocator, &settings->values[setting], name, entry, error));
    smp_settings_mark(settings, setting, name);
    return SAMPLER_OK;
}

sampler_status sampler_settings_add_string(sampler_settings *settings, const char *name,
                                           const char *bytes, size_t length, sampler_error *error) {
    if (length > 0) {
        SMP_REQUIRE(bytes, error);
    }
    const smp_list_entry entry = {(const uint8_t *)bytes, NULL, length};
    return append_to_list(settings, name, SMP_TAKES_STRINGS, entry, error);
}

sampler_status sampler_settings_add_ids(sampler_settings *settings, const char *name,
                                        const sampler_token *ids, size_t count,
                                        sampler_error *error) {
    if (count > 0) {
        SMP_REQUIRE(ids, error);
    }
    const smp_list_entry entry = {NULL, ids, count};
    return append_to_list(settings, name, SMP_TAKES_RUNS, entry, error);
}

sampler_status smp_settings_add_biased(sampler_settings *settings, smp_setting setting, smp_ids ids,
                                       double bias, sampler_error *error) {
    const char *key = smp_settings_key(settings, setting);
    smp_value *value = &settings->values[setting];
    if (ids.count == 0) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s has an empty entry", key);
    }
    if (ids.count > SAMPLER_MAX_ENTRY_LENGTH) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "%s has an entry of %zu ids; the limit is %d",
                        key, ids.count, SAMPLER_MAX_ENTRY_LENGTH);
    }
    SMP_TRY(check_possible_ids(key, ids.ids, ids.count, error));
    if (smp_is_nan(bias)) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s is nan for id %ld", key,
                        (long)ids.ids[ids.count - 1]);
    }
    for (size_t at = 0; at < ids.count; at++) {
        smp_bias item;
        memset(&item, 0, sizeof item); /* values are compared as bytes, padding and all */
        item.token = ids.ids[at];
        item.leads = at + 1 < ids.count;
        item.bias = item.leads ? 0 : bias;
        const sampler_status status =
            smp_value_add_items(&settings->allocator, value, key, &item, 1, sizeof item, error);
        if (status != SAMPLER_OK) {
            value->item_count -= at;
            value->byte_count -= at * sizeof item;
            return status;
        }
    }
    smp_settings_mark(settings, setting, key);
    return SAMPLER_OK;
}

sampler_status sampler_settings_add_bias(sampler_settings *settings, sampler_token token,
                                         double bias, sampler_error *error) {
    SMP_REQUIRE(settings, error);
    return smp_settings_add_biased(settings, SMP_SET_LOGIT_BIAS, (smp_ids){&token, 1}, bias, error);
}

sampler_status sampler_settings_add_sequence_bias(sampler_settings *settings,
                                                  const sampler_token *ids, size_t count,
                                                  double bias, sampler_error *error) {
    SMP_REQUIRE(settings, error);
    if (count > 0) {
        SMP_REQUIRE(ids, error);
    }
    return smp_settings_add_biased(settings, SMP_SET_SEQUENCE_BIAS, (smp_ids){ids, count}, bias,
                                   error);
}

static sampler_status add_spelled_id(const sampler_allocator *allocator, smp_value *value,
                                     const char *key, smp_word word, sampler_error *error) {
    smp_number number;
    if (!smp_number_parse(word, &number) || !number.is_whole) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s takes token ids; got \"%.*s\"", key,
                        smp_word_shown(word), word.text);
    }
    if (number.value < 0 || number.magnitude >= SAMPLER_MAX_VOCAB_SIZE) {
        return SMP_FAIL(error, SAMPLER_ERROR_TOKEN, "%s id %.*s is outside the vocabulary", key,
                        smp_word_shown(word), word.text);
    }
    const sampler_token id = (sampler_token)number.magnitude;
    return smp_value_add_items(allocator, value, key, &id, 1, sizeof id, error);
}

static sampler_status add_spelled_words(const sampler_allocator *allocator, smp_value *value,
                                        smp_setting setting, const char *key, const char *text,
                                        sampler_error *error) {
    for (smp_word word; (word = smp_word_next(&text, LIST_SEPARATORS)).length > 0;) {
        const smp_list_entry entry = {(const uint8_t *)word.text, NULL, word.length};
        SMP_TRY(setting == SMP_SET_ORDER ? add_checked_entry(allocator, value, key, entry, error)
                                         : add_spelled_id(allocator, value, key, word, error));
    }
    return SAMPLER_OK;
}

sampler_status smp_settings_parse_list(sampler_settings *settings, smp_setting setting,
                                       const char *key, const char *text, sampler_error *error) {
    const sampler_allocator *allocator = &settings->allocator;
    smp_value value = {0};
    if (setting == SMP_SET_DRY_SEQUENCE_BREAKERS) {
        bool is_list = false;
        const sampler_status read =
            smp_value_add_quoted(allocator, &value, key, text, &is_list, error);
        if (is_list || read != SAMPLER_OK) {
            return replace_list(settings, setting, key, &value, read);
        }
        smp_value_release(allocator, &value);
    }
    /* A stop string or a breaker may hold any character, so it is never split. */
    const smp_list_entry whole = {(const uint8_t *)text, NULL, strlen(text)};
    const sampler_status status =
        setting == SMP_SET_ORDER || smp_setting_type_of(setting) == SMP_TYPE_ID_SET
            ? add_spelled_words(allocator, &value, setting, key, text, error)
            : add_checked_entry(allocator, &value, key, whole, error);
    return replace_list(settings, setting, key, &value, status);
}
