/* The setters of id sets, lists and biases. */
#include "base/math.h"
#include "base/memory.h"
#include "settings/store.h"

#include <string.h>

/* No vocabulary is known yet, so this catches only the ids that none can have. */
static sampler_status check_possible_ids(const smp_target *to, smp_ids set) {
    for (size_t at = 0; at < set.count; at++) {
        if (set.ids[at] < 0 || set.ids[at] >= SAMPLER_MAX_VOCAB_SIZE) {
            return SMP_FAIL(to->error, SAMPLER_ERROR_TOKEN, "%s id %ld is outside the vocabulary",
                            to->key, (long)set.ids[at]);
        }
    }
    return SAMPLER_OK;
}

static sampler_status check_entry(const smp_target *to, smp_list_entry entry) {
    if (entry.length == 0) {
        return SMP_FAIL(to->error, SAMPLER_ERROR_SETTING, "%s has an empty entry", to->key);
    }
    if (entry.length > SAMPLER_MAX_ENTRY_LENGTH) {
        return SMP_FAIL(to->error, SAMPLER_ERROR_LIMIT,
                        "%s has an entry of %zu %s; the limit is %d", to->key, entry.length,
                        entry.ids != NULL ? "ids" : "bytes", SAMPLER_MAX_ENTRY_LENGTH);
    }
    return check_possible_ids(to, (smp_ids){entry.ids, entry.ids != NULL ? entry.length : 0});
}

sampler_status smp_value_add_entry(const smp_target *to, smp_value *value, smp_list_entry entry) {
    SMP_TRY(check_entry(to, entry));
    if (value->entry_count == SAMPLER_MAX_LIST_ENTRIES) {
        return SMP_FAIL(to->error, SAMPLER_ERROR_LIMIT, "%s has more than the limit of %d entries",
                        to->key, SAMPLER_MAX_LIST_ENTRIES);
    }
    if (!smp_grow(&to->owner->allocator, &value->entries, &value->entry_capacity,
                  value->entry_count, value->entry_count + 1, sizeof *value->entries)) {
        return smp_out_of_memory(to->error, to->key);
    }
    const bool is_run = entry.ids != NULL;
    const smp_stored_entry stored = {(uint32_t)value->byte_count, (uint16_t)entry.length, is_run};
    SMP_TRY(smp_value_add_items(to, value, is_run ? (const void *)entry.ids : entry.bytes,
                                entry.length, is_run ? sizeof *entry.ids : 1));
    value->entries[value->entry_count++] = stored;
    return SAMPLER_OK;
}

sampler_status smp_target_add_entry(const smp_target *to, smp_list_entry entry) {
    const bool is_run = entry.bytes == NULL;
    const unsigned needed =
        !is_run ? SMP_TAKES_STRINGS : SMP_TAKES_RUNS | (entry.length == 1 ? SMP_TAKES_IDS : 0);
    if (!smp_setting_has_trait(to->setting, needed)) {
        return smp_target_refuse(to, is_run ? "a list of ids in a list" : "a string in a list");
    }
    SMP_TRY(smp_value_add_entry(to, smp_target_value(to), entry));
    smp_settings_mark(to->owner, to->setting, to->key);
    return SAMPLER_OK;
}

sampler_status smp_target_add_bias(const smp_target *to, smp_ids ids, double bias) {
    SMP_TRY(check_entry(to, (smp_list_entry){NULL, ids.ids, ids.count}));
    if (smp_is_nan(bias)) {
        return SMP_FAIL(to->error, SAMPLER_ERROR_SETTING, "%s is nan for id %ld", to->key,
                        (long)ids.ids[ids.count - 1]);
    }
    smp_value *value = smp_target_value(to);
    for (size_t at = 0; at < ids.count; at++) {
        smp_bias item;
        memset(&item, 0, sizeof item); /* values are compared as bytes, padding and all */
        item.token = ids.ids[at];
        item.leads = at + 1 < ids.count;
        item.bias = item.leads ? 0 : bias;
        const sampler_status status = smp_value_add_items(to, value, &item, 1, sizeof item);
        if (status != SAMPLER_OK) {
            value->item_count -= at;
            value->byte_count -= at * sizeof item;
            return status;
        }
    }
    smp_settings_mark(to->owner, to->setting, to->key);
    return SAMPLER_OK;
}

static sampler_status find_list(sampler_settings *settings, const char *name, smp_target *to,
                                sampler_error *error) {
    SMP_TRY(smp_target_find(settings, name, to, error));
    return to->owner->are_ceilings
               ? SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s takes a number; got a list", name)
               : SAMPLER_OK;
}

sampler_status sampler_settings_set_ids(sampler_settings *settings, const char *name,
                                        const sampler_token *ids, size_t count,
                                        sampler_error *error) {
    smp_target to;
    SMP_TRY(find_list(settings, name, &to, error));
    if (smp_setting_type_of(to.setting) != SAMPLER_SETTING_ID_SET) {
        return smp_target_refuse(&to, "a set of ids");
    }
    smp_value value = {0};
    if (count > 0) {
        SMP_REQUIRE(ids, error);
        SMP_TRY(smp_value_add_items(&to, &value, ids, count, sizeof *ids));
    }
    return smp_target_replace(&to, &value, check_possible_ids(&to, (smp_ids){ids, count}));
}

sampler_status sampler_settings_set_empty(sampler_settings *settings, const char *name,
                                          sampler_error *error) {
    smp_target to;
    SMP_TRY(find_list(settings, name, &to, error));
    const sampler_setting_type type = smp_setting_type_of(to.setting);
    smp_value value = {0};
    return type == SAMPLER_SETTING_ID_SET || type == SAMPLER_SETTING_LIST ||
                   type == SAMPLER_SETTING_BIASES
               ? smp_target_replace(&to, &value, SAMPLER_OK)
               : smp_target_refuse(&to, "an empty list");
}

sampler_status sampler_settings_add_string(sampler_settings *settings, const char *name,
                                           const char *bytes, size_t length, sampler_error *error) {
    if (length > 0) {
        SMP_REQUIRE(bytes, error);
    }
    smp_target to;
    SMP_TRY(find_list(settings, name, &to, error));
    const smp_list_entry entry = {(const uint8_t *)(length > 0 ? bytes : ""), NULL, length};
    return smp_target_add_entry(&to, entry);
}

sampler_status sampler_settings_add_ids(sampler_settings *settings, const char *name,
                                        const sampler_token *ids, size_t count,
                                        sampler_error *error) {
    if (count > 0) {
        SMP_REQUIRE(ids, error);
    }
    smp_target to;
    SMP_TRY(find_list(settings, name, &to, error));
    return smp_target_add_entry(&to, (smp_list_entry){NULL, ids, count});
}

static sampler_status add_bias_to(sampler_settings *settings, smp_setting setting, smp_ids ids,
                                  double bias, sampler_error *error) {
    SMP_REQUIRE(settings, error);
    const smp_target to = {settings, setting, smp_settings_key(settings, setting), error};
    return smp_target_add_bias(&to, ids, bias);
}

sampler_status sampler_settings_add_bias(sampler_settings *settings, sampler_token token,
                                         double bias, sampler_error *error) {
    return add_bias_to(settings, SMP_SET_LOGIT_BIAS, (smp_ids){&token, 1}, bias, error);
}

sampler_status sampler_settings_add_sequence_bias(sampler_settings *settings,
                                                  const sampler_token *ids, size_t count,
                                                  double bias, sampler_error *error) {
    if (count > 0) {
        SMP_REQUIRE(ids, error);
    }
    return add_bias_to(settings, SMP_SET_SEQUENCE_BIAS, (smp_ids){ids, count}, bias, error);
}
