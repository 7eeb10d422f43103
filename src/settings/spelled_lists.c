/* Lists that are spelt in one string: ids or stage names with separators between them, and the JSON
 * text in which presets keep DRY's breakers. */
#include "base/json_escape.h"
#include "settings/store.h"

#include <string.h>

static const char LIST_SEPARATORS[] = ",; \t\r\n";
static const char JSON_SPACE[] = " \t\r\n";

/* One that is too long comes out just past the limit, for the list to refuse. */
static bool take_quoted(const char **text, uint8_t *bytes, size_t *length) {
    if (*(*text)++ != '"') {
        return false;
    }
    for (*length = 0; **text != '"';) {
        const char letter = *(*text)++;
        const smp_json_escape read = letter == '\\' ? smp_read_json_escape(*text, SIZE_MAX)
                                                    : (smp_json_escape){0, 1, {(uint8_t)letter}};
        if (letter == '\0' || read.byte_count == 0) {
            return false;
        }
        *text += read.length;
        if (*length <= SAMPLER_MAX_ENTRY_LENGTH) {
            memcpy(bytes + *length, read.bytes, read.byte_count);
            *length += read.byte_count;
        }
    }
    *text += 1 + strspn(*text + 1, JSON_SPACE);
    return true;
}

/* Adds the strings of a JSON array, which may lack its brackets. If `text` turns out to be anything
 * else, `is_list` is false and the value is of no use. */
static sampler_status add_quoted_strings(const smp_target *to, smp_value *value, const char *text,
                                         bool *is_list) {
    uint8_t bytes[SAMPLER_MAX_ENTRY_LENGTH + 4];
    smp_list_entry entry = {bytes, NULL, 0};
    text += strspn(text, JSON_SPACE);
    const bool has_brackets = *text == '[';
    text += has_brackets ? 1 + strspn(text + 1, JSON_SPACE) : 0;
    *is_list = false;
    bool has_items = has_brackets;
    while (*text != (has_brackets ? ']' : '\0')) {
        if (!take_quoted(&text, bytes, &entry.length)) {
            return SAMPLER_OK;
        }
        has_items = true;
        if (entry.length > 0) {
            SMP_TRY(smp_value_add_entry(to, value, entry));
        }
        if (*text != ',') {
            break;
        }
        text += 1 + strspn(text + 1, JSON_SPACE);
    }
    *is_list =
        has_items && (!has_brackets || *text++ == ']') && text[strspn(text, JSON_SPACE)] == '\0';
    return SAMPLER_OK;
}

static sampler_status add_spelled_id(const smp_target *to, smp_value *value, smp_slice word) {
    smp_number number;
    if (!smp_number_parse(word, &number) || !number.is_whole) {
        return SMP_FAIL(to->error, SAMPLER_ERROR_SETTING, "%s takes token ids; got \"%.*s\"",
                        to->key, smp_slice_shown(word), word.text);
    }
    if (number.value < 0 || number.magnitude >= SAMPLER_MAX_VOCAB_SIZE) {
        return SMP_FAIL(to->error, SAMPLER_ERROR_TOKEN, "%s id %.*s is outside the vocabulary",
                        to->key, smp_slice_shown(word), word.text);
    }
    const sampler_token id = (sampler_token)number.magnitude;
    return smp_value_add_items(to, value, &id, 1, sizeof id);
}

static sampler_status add_spelled_items(const smp_target *to, smp_value *value, const char *text) {
    if (to->setting == SMP_SET_DRY_SEQUENCE_BREAKERS) {
        bool is_list = false;
        SMP_TRY(add_quoted_strings(to, value, text, &is_list));
        if (is_list) {
            return SAMPLER_OK;
        }
        smp_value_release(&to->owner->allocator, value);
    }
    const bool is_set = smp_setting_type_of(to->setting) == SAMPLER_SETTING_ID_SET;
    if (!is_set && to->setting != SMP_SET_ORDER) {
        /* A stop string or a breaker may hold any character, so it is never split. */
        return smp_value_add_entry(to, value,
                                   (smp_list_entry){(const uint8_t *)text, NULL, strlen(text)});
    }
    for (smp_slice word; (word = smp_slice_next(&text, LIST_SEPARATORS)).length > 0;) {
        const smp_list_entry entry = {(const uint8_t *)word.text, NULL, word.length};
        SMP_TRY(is_set ? add_spelled_id(to, value, word) : smp_value_add_entry(to, value, entry));
    }
    return SAMPLER_OK;
}

sampler_status smp_target_set_list(const smp_target *to, const char *text) {
    smp_value value = {0};
    return smp_target_replace(to, &value, add_spelled_items(to, &value, text));
}
