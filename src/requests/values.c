#include "requests/values.h"

#include "base/math.h"
#include "base/memory.h"

#include <string.h>

/* LM Studio turns these off with false. */
static const char OFF_WHEN_FALSE[] = "seed max_tokens repetition_penalty frequency_penalty "
                                     "presence_penalty typical_p top_p min_p xtc_probability "
                                     "xtc_threshold";

static smp_value *target_value(const smp_target *to) {
    return &to->owner->values[to->setting];
}

static sampler_status refuse_value(const smp_target *to, const sampler_value *value) {
    return smp_settings_refuse(to->setting, to->key, smp_tree_shown(to->tree, value).text,
                               to->tree->error);
}

/* Leaves it to the dialect whether the fault, which is in the tree's error, is one. */
static sampler_status doubt_value(const smp_target *to, unsigned served_by, bool warns) {
    return smp_value_doubt(&to->owner->allocator, target_value(to), served_by, warns,
                           to->tree->error);
}

static sampler_status read_token_id(const smp_target *to, const sampler_value *value,
                                    sampler_token *id) {
    smp_number number;
    if (!smp_tree_number(value, &number) || !number.is_whole) {
        return SMP_FAIL(to->tree->error, SAMPLER_ERROR_SETTING,
                        "%s has %s where a token id belongs", to->key,
                        smp_tree_shown(to->tree, value).text);
    }
    if (number.value < 0 || number.magnitude >= SAMPLER_MAX_VOCAB_SIZE) {
        return SMP_FAIL(to->tree->error, SAMPLER_ERROR_TOKEN, "%s id %s is outside the vocabulary",
                        to->key, smp_tree_shown(to->tree, value).text);
    }
    *id = (sampler_token)number.magnitude;
    return SAMPLER_OK;
}

static sampler_status gather_id(const smp_target *to, const sampler_value *value, smp_value *ids) {
    sampler_token id = 0;
    const sampler_status status = read_token_id(to, value, &id);
    if (status == SAMPLER_OK) {
        return smp_value_add_items(&to->owner->allocator, ids, to->key, &id, 1, sizeof id,
                                   to->tree->error);
    }
    const bool means_none =
        (to->setting == SMP_SET_EOS_TOKEN_ID || to->setting == SMP_SET_SUPPRESS_TOKENS) &&
        value->type == SAMPLER_VALUE_INTEGER && value->integer == -1;
    return means_none ? doubt_value(to, 1U << SMP_DIALECT_TRANSFORMERS, false) : status;
}

/* Takes one id or a list of them, and makes them the set, a run in the list, or a sequence that
 * gets `bias`. */
static sampler_status read_token_ids(const smp_target *to, const sampler_value *value,
                                     double bias) {
    const sampler_allocator *allocator = &to->owner->allocator;
    smp_value gathered = {0};
    const bool is_set = smp_setting_type_of(to->setting) == SMP_TYPE_ID_SET;
    smp_value *ids = is_set ? target_value(to) : &gathered;
    const bool is_list = value->type == SAMPLER_VALUE_LIST;
    sampler_status status = is_list ? SAMPLER_OK : gather_id(to, value, ids);
    for (smp_items items = smp_items_of(to->tree, value);
         is_list && status == SAMPLER_OK && smp_items_next(&items);) {
        status = gather_id(to, &items.item, ids);
    }
    const smp_ids run = {(const void *)ids->bytes, ids->item_count};
    if (status == SAMPLER_OK && is_set) {
        smp_value_normalize_ids(ids);
    } else if (status == SAMPLER_OK && to->setting == SMP_SET_SEQUENCE_BIAS) {
        status = smp_settings_add_biased(to->owner, to->setting, run, bias, to->tree->error);
    } else if (status == SAMPLER_OK) {
        status = sampler_settings_add_ids(to->tree->settings, to->key, run.ids, run.count,
                                          to->tree->error);
    }
    smp_value_release(allocator, &gathered);
    return status;
}

static sampler_status read_bias(const smp_target *to, const sampler_value *token,
                                const sampler_value *amount, bool is_pair) {
    sampler_error *error = to->tree->error;
    smp_number bias = smp_number_of_double(-SMP_INFINITY);
    if (amount->type == SAMPLER_VALUE_NULL) {
        return SAMPLER_OK;
    }
    if (!smp_tree_is_false(amount) && !smp_tree_number(amount, &bias)) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s takes a number or false for %s; got %s",
                        to->key, smp_tree_shown(to->tree, token).text,
                        smp_tree_shown(to->tree, amount).text);
    }
    if (to->setting == SMP_SET_SEQUENCE_BIAS) {
        return read_token_ids(to, token, bias.value);
    }
    sampler_token id = 0;
    if (read_token_id(to, token, &id) != SAMPLER_OK) {
        return doubt_value(to, 1U << SMP_DIALECT_LLAMA_CPP, true);
    }
    SMP_TRY(smp_settings_add_biased(to->owner, to->setting, (smp_ids){&id, 1}, bias.value, error));
    smp_bias *added =
        (smp_bias *)(void *)target_value(to)->bytes + target_value(to)->item_count - 1;
    added->was_quoted = is_pair && token->type == SAMPLER_VALUE_STRING;
    return SAMPLER_OK;
}

static sampler_status read_bias_item(const smp_target *to, const sampler_value *item,
                                     bool is_member) {
    if (is_member) {
        const sampler_value token = {
            .type = SAMPLER_VALUE_STRING, .text = item->key, .length = strlen(item->key)};
        return read_bias(to, &token, item, false);
    }
    if (smp_tree_member(to->tree, item, "text").type == SAMPLER_VALUE_STRING) {
        return smp_warn(to->tree->settings, to->tree->error,
                        "%s has %s, which has no effect: a bias on text needs a tokenizer", to->key,
                        smp_tree_shown(to->tree, item).text);
    }
    sampler_value pair[2] = {{0}};
    smp_items items = smp_items_of(to->tree, item);
    while (smp_items_next(&items) && items.count <= 2) {
        pair[items.count - 1] = items.item;
    }
    return item->type == SAMPLER_VALUE_LIST && items.count == 2
               ? read_bias(to, &pair[0], &pair[1], true)
               : refuse_value(to, item);
}

static sampler_status read_list_entry(const smp_target *to, const sampler_value *entry) {
    const unsigned traits = smp_setting_row_of(to->setting)->traits;
    const bool takes_strings = (traits & SMP_TAKES_STRINGS) != 0;
    if (entry->type == SAMPLER_VALUE_STRING && takes_strings) {
        const sampler_status status = sampler_settings_add_string(
            to->tree->settings, to->key, entry->text, entry->length, to->tree->error);
        /* Presets leave a blank for none, and so do llama.cpp's clients. */
        const bool is_strict = strcmp(to->key, "stop") == 0 || strcmp(to->key, "stop_strings") == 0;
        return entry->length > 0
                   ? status
                   : doubt_value(to, is_strict ? 1U << SMP_DIALECT_LLAMA_CPP : SMP_EVERY_DIALECT,
                                 false);
    }
    if (entry->type == SAMPLER_VALUE_LIST && strcmp(to->key, "stop_sequences") == 0) {
        (void)refuse_value(to, entry); /* NovelAI's are runs of ids */
        return doubt_value(to, SMP_EVERY_DIALECT, true);
    }
    /* A flat list of bad words is refused: it could be one word or many. */
    const bool is_id = entry->type == SAMPLER_VALUE_INTEGER || entry->type == SAMPLER_VALUE_NUMBER;
    return (traits & SMP_TAKES_RUNS) != 0 &&
                   (entry->type == SAMPLER_VALUE_LIST || (is_id && takes_strings))
               ? read_token_ids(to, entry, 0)
               : refuse_value(to, entry);
}

static sampler_status read_list_items(const smp_target *to, const sampler_value *value) {
    for (smp_items items = smp_items_of(to->tree, value); smp_items_next(&items);) {
        if (to->setting == SMP_SET_ORDER && items.item.type != SAMPLER_VALUE_STRING) {
            smp_settings_clear(to->owner, to->setting);
            return smp_warn(to->tree->settings, to->tree->error,
                            "%s %s has no effect: engines number their stages differently, so "
                            "list them by name",
                            to->key, smp_tree_shown(to->tree, value).text);
        }
        SMP_TRY(smp_setting_type_of(to->setting) == SMP_TYPE_LIST
                    ? read_list_entry(to, &items.item)
                    : read_bias_item(to, &items.item, value->type == SAMPLER_VALUE_OBJECT));
    }
    return SAMPLER_OK;
}

/* Clients send 0 or -1 for off where only some engines serve that, and the dialect may be another
 * layer's. So a stage's number below its range is kept, and checked when the layers are resolved.
 */
static sampler_status keep_out_of_range(const smp_target *to, const sampler_value *value,
                                        sampler_status refusal) {
    const smp_setting_type type = smp_setting_type_of(to->setting);
    const double most = to->tree->is_lenient ? INT32_MAX : smp_setting_row_of(to->setting)->low;
    smp_number number;
    if (refusal != SAMPLER_ERROR_SETTING || to->owner->holds_ceilings ||
        !smp_setting_is_checked_late(to->setting) || !smp_tree_number(value, &number) ||
        !(number.value > -INT32_MAX && number.value < most) ||
        !(type == SMP_TYPE_NUMBER || (type == SMP_TYPE_INTEGER && number.is_whole))) {
        return refusal;
    }
    smp_settings_mark(to->owner, to->setting, to->key);
    smp_settings_revise(to->owner, to->setting, number.value);
    return SAMPLER_OK;
}

static sampler_status read_scalar(const smp_target *to, const sampler_value *value) {
    sampler_settings *settings = to->tree->settings;
    sampler_error *error = to->tree->error;
    const smp_setting_row *row = smp_setting_row_of(to->setting);
    const smp_setting_type type = smp_setting_type_of(to->setting);
    if (value->type == SAMPLER_VALUE_INTEGER) {
        return sampler_settings_set_integer(settings, to->key, value->integer, error);
    }
    if (value->type == SAMPLER_VALUE_NUMBER) {
        return sampler_settings_set_number(settings, to->key, value->number, error);
    }
    if (value->type == SAMPLER_VALUE_STRING && strlen(value->text) == value->length) {
        return sampler_settings_set_string(settings, to->key, value->text, error);
    }
    if (value->type == SAMPLER_VALUE_FLAG &&
        (type == SMP_TYPE_FLAG || to->setting == SMP_SET_LOOP_DETECTION)) {
        return sampler_settings_set_string(settings, to->key,
                                           value->integer != 0 ? "true" : "false", error);
    }
    if (smp_tree_is_false(value) && !to->owner->holds_ceilings &&
        smp_word_index(smp_word_trimmed(row->info.name), OFF_WHEN_FALSE) >= 0) {
        return sampler_settings_set_number(settings, to->key, row->fallback, error);
    }
    return refuse_value(to, value);
}

sampler_status smp_target_read(const smp_target *to, const sampler_value *value) {
    const smp_setting_type type =
        to->owner->holds_ceilings ? SMP_TYPE_NUMBER : smp_setting_type_of(to->setting);
    const bool is_list = value->type == SAMPLER_VALUE_LIST;
    const bool is_string = value->type == SAMPLER_VALUE_STRING;
    if (type == SMP_TYPE_ID_SET && (is_list || value->type == SAMPLER_VALUE_INTEGER)) {
        smp_settings_mark(to->owner, to->setting, to->key);
        return read_token_ids(to, value, 0);
    }
    if (type == SMP_TYPE_LIST && is_string &&
        (value->length == 0 || strlen(value->text) < value->length)) {
        smp_settings_mark(to->owner, to->setting, to->key);
        return read_list_entry(to, value);
    }
    if ((type == SMP_TYPE_LIST && is_list) ||
        (type == SMP_TYPE_BIASES && (is_list || value->type == SAMPLER_VALUE_OBJECT))) {
        smp_settings_mark(to->owner, to->setting, to->key);
        return read_list_items(to, value);
    }
    return keep_out_of_range(to, value, read_scalar(to, value));
}
