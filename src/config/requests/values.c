/* From a value in a tree to a setting's value, in every form that clients send. */
#include "config/requests/reader.h"

#include "base/math.h"
#include "base/memory.h"

#include <string.h>

/* LM Studio turns these off with false. */
static const char OFF_WHEN_FALSE[] = "seed max_tokens repetition_penalty frequency_penalty "
                                     "presence_penalty typical_p top_p min_p xtc_probability "
                                     "xtc_threshold reasoning_budget";

sampler_status smp_defer_error(const smp_target *to, smp_fault fault) {
    const smp_deferred_error deferred = {*to->error, fault};
    smp_value *value = smp_target_value(to);
    if (value->deferred == NULL) {
        value->deferred = smp_duplicate(&to->owner->allocator, &deferred, 1, sizeof deferred);
    }
    return value->deferred != NULL ? SAMPLER_OK : smp_out_of_memory(to->error, to->key);
}

static sampler_status refuse_value(const smp_member *m, const sampler_value *value) {
    return smp_target_refuse(&m->to, smp_tree_shown(m->tree, value).text);
}

/* `complaint` says why the value has no effect. */
static sampler_status pass_over(const smp_member *m, const sampler_value *value,
                                const char *complaint) {
    return smp_warn(&m->tree->settings->warnings, m->to.error,
                    "%.80s has %s, which has no effect: %s", m->to.key,
                    smp_tree_shown(m->tree, value).text, complaint);
}

static sampler_status read_token_id(const smp_member *m, const sampler_value *value,
                                    sampler_token *id) {
    smp_number number;
    if (!smp_tree_number(value, &number) || !number.is_whole) {
        return SMP_FAIL(m->to.error, SAMPLER_ERROR_SETTING, "%s has %s where a token id belongs",
                        m->to.key, smp_tree_shown(m->tree, value).text);
    }
    if (number.value < 0 || number.magnitude >= SAMPLER_MAX_VOCAB_SIZE) {
        return SMP_FAIL(m->to.error, SAMPLER_ERROR_TOKEN, "%s id %s is outside the vocabulary",
                        m->to.key, smp_tree_shown(m->tree, value).text);
    }
    *id = (sampler_token)number.magnitude;
    return SAMPLER_OK;
}

static sampler_status gather_id(const smp_member *m, const sampler_value *value, smp_value *ids) {
    sampler_token id = 0;
    const sampler_status status = read_token_id(m, value, &id);
    if (status == SAMPLER_OK) {
        return smp_value_add_items(&m->to, ids, &id, 1, sizeof id);
    }
    const bool means_none =
        (m->to.setting == SMP_SET_EOS_TOKEN_ID || m->to.setting == SMP_SET_SUPPRESS_TOKENS) &&
        value->type == SAMPLER_VALUE_INTEGER && value->integer == -1;
    return !means_none     ? status
           : m->is_lenient ? SAMPLER_OK
                           : smp_defer_error(&m->to, SMP_FAULT_ID_FOR_NONE);
}

/* Takes one id or a list of them, and makes them the set, a run in the list, or a sequence that
 * gets `bias`. */
static sampler_status read_token_ids(const smp_member *m, const sampler_value *value, double bias) {
    smp_value gathered = {0};
    const sampler_setting_type type = smp_setting_type_of(m->to.setting);
    smp_value *ids = type == SAMPLER_SETTING_ID_SET ? smp_target_value(&m->to) : &gathered;
    const bool is_list = value->type == SAMPLER_VALUE_LIST;
    sampler_status status = is_list ? SAMPLER_OK : gather_id(m, value, ids);
    for (smp_items items = smp_items_of(m->tree, value);
         is_list && status == SAMPLER_OK && smp_items_next(&items);) {
        status = gather_id(m, &items.item, ids);
    }
    const smp_ids run = {(const void *)ids->bytes, ids->item_count};
    if (status == SAMPLER_OK && type == SAMPLER_SETTING_ID_SET) {
        smp_value_normalize_ids(ids);
    } else if (status == SAMPLER_OK && type == SAMPLER_SETTING_BIASES) {
        status = smp_target_add_bias(&m->to, run, bias);
    } else if (status == SAMPLER_OK) {
        /* NovelAI's stop sequences are runs of ids. */
        status =
            run.count > 1 && m->is_lenient && smp_setting_has_trait(m->to.setting, SMP_TAKES_IDS)
                ? pass_over(m, value, "it takes strings and single ids")
                : smp_target_add_entry(&m->to, (smp_list_entry){NULL, run.ids, run.count});
    }
    smp_value_release(&m->to.owner->allocator, &gathered);
    return status;
}

static sampler_status read_bias(const smp_member *m, const sampler_value *token,
                                const sampler_value *amount, bool is_pair) {
    smp_number bias = smp_number_of_double(-SMP_INFINITY);
    if (amount->type == SAMPLER_VALUE_NULL) {
        return SAMPLER_OK;
    }
    if (!smp_tree_is_false(amount) && !smp_tree_number(amount, &bias)) {
        return SMP_FAIL(m->to.error, SAMPLER_ERROR_SETTING,
                        "%s takes a number or false for %s; got %s", m->to.key,
                        smp_tree_shown(m->tree, token).text, smp_tree_shown(m->tree, amount).text);
    }
    if (m->to.setting == SMP_SET_SEQUENCE_BIAS) {
        return read_token_ids(m, token, bias.value);
    }
    sampler_token id = 0;
    if (read_token_id(m, token, &id) != SAMPLER_OK) {
        return smp_defer_error(&m->to, SMP_FAULT_BIAS_ON_TEXT);
    }
    SMP_TRY(smp_target_add_bias(&m->to, (smp_ids){&id, 1}, bias.value));
    const smp_value *value = smp_target_value(&m->to);
    ((smp_bias *)(void *)value->bytes)[value->item_count - 1].was_quoted =
        is_pair && token->type == SAMPLER_VALUE_STRING;
    return SAMPLER_OK;
}

/* A member "id": bias, or an item [id, bias]. */
static sampler_status read_bias_item(const smp_member *m, const sampler_value *item,
                                     bool is_member) {
    if (is_member) {
        const sampler_value token = {
            .type = SAMPLER_VALUE_STRING, .text = item->key, .length = strlen(item->key)};
        return read_bias(m, &token, item, false);
    }
    if (smp_tree_member(m->tree, item, "text").type == SAMPLER_VALUE_STRING) {
        return pass_over(m, item, "a bias on text needs a tokenizer");
    }
    sampler_value pair[2] = {{0}};
    smp_items items = smp_items_of(m->tree, item);
    while (smp_items_next(&items) && items.count <= 2) {
        pair[items.count - 1] = items.item;
    }
    return item->type == SAMPLER_VALUE_LIST && items.count == 2
               ? read_bias(m, &pair[0], &pair[1], true)
               : refuse_value(m, item);
}

static sampler_status read_list_entry(const smp_member *m, const sampler_value *entry) {
    const bool takes_strings = smp_setting_has_trait(m->to.setting, SMP_TAKES_STRINGS);
    if (entry->type == SAMPLER_VALUE_STRING && takes_strings) {
        const smp_list_entry text = {(const uint8_t *)entry->text, NULL, entry->length};
        const sampler_status status = smp_target_add_entry(&m->to, text);
        /* A blank is a mistake where it would match everywhere. Elsewhere it is presets' "none". */
        const bool is_mistake =
            smp_setting_has_trait(m->to.setting, SMP_TAKES_IDS) && !m->is_lenient;
        return entry->length > 0 ? status
               : is_mistake      ? smp_defer_error(&m->to, SMP_FAULT_BLANK_ENTRY)
                                 : SAMPLER_OK;
    }
    /* A flat list of bad words' ids is refused: it could be one word or many. */
    const bool is_id = entry->type == SAMPLER_VALUE_INTEGER || entry->type == SAMPLER_VALUE_NUMBER;
    return smp_setting_has_trait(m->to.setting, SMP_TAKES_RUNS | SMP_TAKES_IDS) &&
                   (entry->type == SAMPLER_VALUE_LIST || (is_id && takes_strings))
               ? read_token_ids(m, entry, 0)
               : refuse_value(m, entry);
}

static sampler_status read_list_items(const smp_member *m, const sampler_value *value) {
    for (smp_items items = smp_items_of(m->tree, value); smp_items_next(&items);) {
        if (m->to.setting == SMP_SET_ORDER && items.item.type != SAMPLER_VALUE_STRING) {
            smp_settings_clear(m->to.owner, m->to.setting);
            return pass_over(m, value,
                             "engines number their stages differently, so list them by name");
        }
        SMP_TRY(smp_setting_type_of(m->to.setting) == SAMPLER_SETTING_LIST
                    ? read_list_entry(m, &items.item)
                    : read_bias_item(m, &items.item, value->type == SAMPLER_VALUE_OBJECT));
    }
    return SAMPLER_OK;
}

static sampler_status read_scalar(const smp_member *m, const sampler_value *value) {
    const smp_target *to = &m->to;
    const smp_setting_row *row = smp_setting_row_of(to->setting);
    const sampler_setting_type type = smp_setting_type_of(to->setting);
    smp_number number;
    const bool is_number = smp_tree_number(value, &number);
    /* Some engines clamp a stage's number or never look at it, so the dialect judges its range. */
    if (is_number && !to->owner->are_ceilings && smp_setting_is_of_a_stage(to->setting) &&
        (type == SAMPLER_SETTING_NUMBER || (type == SAMPLER_SETTING_INTEGER && number.is_whole)) &&
        (number.value < row->low || number.value > row->high) &&
        smp_abs(number.value) < INT32_MAX) {
        smp_settings_mark(to->owner, to->setting, to->key);
        smp_settings_revise(to->owner, to->setting, number.value);
        return SAMPLER_OK;
    }
    if (value->type == SAMPLER_VALUE_STRING && strlen(value->text) == value->length) {
        return smp_target_set_string(to, value->text);
    }
    if (is_number) {
        return smp_target_set_number(to, number);
    }
    if (value->type == SAMPLER_VALUE_FLAG &&
        (type == SAMPLER_SETTING_FLAG || to->setting == SMP_SET_LOOP_DETECTION)) {
        return smp_target_set_string(to, value->integer != 0 ? "true" : "false");
    }
    if (smp_tree_is_false(value) && !to->owner->are_ceilings &&
        smp_slice_index(smp_slice_trimmed(row->info.name), OFF_WHEN_FALSE) >= 0) {
        /* A limit of 0 is none only in the native dialect. */
        const double off = to->setting == SMP_SET_MAX_TOKENS ? -1 : row->fallback;
        return smp_target_set_number(to, smp_number_of_double(off));
    }
    return refuse_value(m, value);
}

sampler_status smp_member_read(const smp_member *m, const sampler_value *value) {
    const smp_target *to = &m->to;
    const sampler_setting_type type = smp_type_in(to->owner, to->setting);
    const bool is_list = value->type == SAMPLER_VALUE_LIST;
    const bool is_id = value->type == SAMPLER_VALUE_INTEGER;
    if (type == SAMPLER_SETTING_ID_SET && (is_list || is_id)) {
        smp_settings_mark(to->owner, to->setting, to->key);
        return read_token_ids(m, value, 0);
    }
    /* The setter of strings takes neither a blank nor a NUL. */
    const bool is_odd_string = value->type == SAMPLER_VALUE_STRING &&
                               (value->length == 0 || strlen(value->text) < value->length);
    if (type == SAMPLER_SETTING_LIST &&
        (is_odd_string || (is_id && smp_setting_has_trait(to->setting, SMP_TAKES_IDS)))) {
        smp_settings_mark(to->owner, to->setting, to->key);
        return read_list_entry(m, value);
    }
    if ((type == SAMPLER_SETTING_LIST && is_list) ||
        (type == SAMPLER_SETTING_BIASES && (is_list || value->type == SAMPLER_VALUE_OBJECT))) {
        smp_settings_mark(to->owner, to->setting, to->key);
        return read_list_items(m, value);
    }
    return read_scalar(m, value);
}
