#include "values.h"

#include "scratch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static sampler_status refuse(const char *key, const json_t *value, sampler_error *error) {
    return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s takes %s; got %s", key,
                    sampler_setting_find(key)->values, smp_json_shown(value).text);
}

static const char DIGITS[] = "0123456789";

/* strtod wants the locale's decimal point, so it is given none: 1.25e3 becomes 125e1. */
static bool unsigned_number_in_text(const char *text, double *number, const char **end) {
    enum { MOST_DIGITS = 400, LARGEST_EXPONENT = 9999 };
    const size_t whole = strspn(text, DIGITS);
    const char *fraction = text + whole + (text[whole] == '.');
    const size_t places = strspn(fraction, DIGITS);
    *end = fraction + places;
    long exponent = 0;
    if ((**end == 'e' || **end == 'E') && strspn(*end + 1, "+-0123456789") > 0) {
        char *after = NULL;
        exponent = strtol(*end + 1, &after, 10);
        *end = after == *end + 1 ? *end : after;
    }
    if (whole + places == 0 || whole + places > MOST_DIGITS || exponent > LARGEST_EXPONENT ||
        exponent < -LARGEST_EXPONENT) {
        return false;
    }
    char plain[MOST_DIGITS + 32];
    (void)snprintf(plain, sizeof plain, "%.*s%.*se%ld", (int)whole, text, (int)places, fraction,
                   exponent - (long)places);
    *number = strtod(plain, NULL);
    return true;
}

static bool number_in_text(const char *text, size_t length, double *number) {
    const char *start = text + strspn(text, " ");
    const bool negative = *start == '-';
    start += negative || *start == '+';
    const char *end = start;
    if ((*start == 'i' || *start == 'I') && strncmp(start + 1, "nf", 2) == 0) {
        *number = INFINITY;
        end += strncmp(start + 3, "inity", 5) == 0 ? strlen("infinity") : strlen("inf");
    } else if (!unsigned_number_in_text(start, number, &end)) {
        return false;
    }
    *number = negative ? -*number : *number;
    return end + strspn(end, " ") == text + length;
}

bool smp_json_number(const json_t *value, double *number) {
    if (json_is_string(value)) {
        return number_in_text(json_string_value(value), json_string_length(value), number);
    }
    *number = json_number_value(value);
    return json_is_number(value);
}

static sampler_status read_id(const char *key, const json_t *value, sampler_token *id,
                              sampler_error *error) {
    double number = 0;
    const bool is_number = smp_json_number(value, &number);
    if (is_number && (number < 0 || number >= SAMPLER_MAX_VOCAB_SIZE)) {
        return SMP_FAIL(error, SAMPLER_ERROR_TOKEN, "%s id %s is outside the vocabulary", key,
                        smp_json_shown(value).text);
    }
    if (!is_number || number != (sampler_token)number) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "%s has %s where a token id belongs", key,
                        smp_json_shown(value).text);
    }
    *id = (sampler_token)number;
    return SAMPLER_OK;
}

typedef sampler_status id_setter(sampler_settings *, const char *, const sampler_token *, size_t,
                                 sampler_error *);

static sampler_status pass_ids(id_setter *setter, sampler_settings *settings, const char *key,
                               const json_t *array, sampler_error *error) {
    const size_t count = json_array_size(array);
    sampler_token *ids = smp_json_allocate(count * sizeof *ids);
    if (ids == NULL) {
        return smp_out_of_memory(error, "JSON");
    }
    sampler_status status = SAMPLER_OK;
    for (size_t at = 0; at < count && status == SAMPLER_OK; at++) {
        status = read_id(key, json_array_get(array, at), &ids[at], error);
    }
    if (status == SAMPLER_OK) {
        status = setter(settings, key, ids, count, error);
    }
    smp_json_release(ids);
    return status;
}

static sampler_status add_entry(sampler_settings *settings, const char *key, const json_t *entry,
                                sampler_error *error) {
    const char *name = sampler_setting_find(key)->name;
    const bool is_breaker = strncmp(sampler_setting_find(key)->values, "strings, or", 11) == 0;
    const bool is_bad_word = strcmp(name, "bad_words_ids") == 0;
    if (json_is_string(entry) && !is_bad_word) {
        return sampler_settings_add_string(settings, key, json_string_value(entry),
                                           json_string_length(entry), error);
    }
    if (json_is_array(entry) && (is_breaker || is_bad_word)) {
        return pass_ids(sampler_settings_add_ids, settings, key, entry, error);
    }
    /* A flat list of bad words is refused: it could be one word or many. */
    if (json_is_number(entry) && is_breaker) {
        sampler_token id = 0;
        SMP_TRY(read_id(key, entry, &id, error));
        return sampler_settings_add_ids(settings, key, &id, 1, error);
    }
    return refuse(key, entry, error);
}

static sampler_status add_bias(sampler_settings *settings, const char *key, const json_t *token,
                               const json_t *amount, sampler_error *error) {
    sampler_token id = 0;
    SMP_TRY(read_id(key, token, &id, error));
    double bias = -INFINITY;
    if (json_is_null(amount)) {
        return SAMPLER_OK;
    }
    if (!json_is_false(amount) && !smp_json_number(amount, &bias)) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "%s takes a number or false for id %ld; got %s", key, (long)id,
                        smp_json_shown(amount).text);
    }
    return sampler_settings_add_bias(settings, id, bias, error);
}

static sampler_status add_bias_object(sampler_settings *settings, const char *key, json_t *object,
                                      sampler_error *error) {
    const char *id_text = NULL;
    json_t *amount = NULL;
    json_object_foreach(object, id_text, amount) {
        json_t *token = json_string_nocheck(id_text);
        const sampler_status status = token == NULL ? smp_out_of_memory(error, "JSON")
                                                    : add_bias(settings, key, token, amount, error);
        json_decref(token);
        SMP_TRY(status);
    }
    return SAMPLER_OK;
}

static sampler_status add_bias_pair(sampler_settings *settings, const char *key, const json_t *pair,
                                    sampler_error *error) {
    return json_array_size(pair) == 2
               ? add_bias(settings, key, json_array_get(pair, 0), json_array_get(pair, 1), error)
               : refuse(key, pair, error);
}

static sampler_status set_list(sampler_settings *settings, const char *key, const json_t *array,
                               sampler_error *error) {
    const sampler_setting_type type = sampler_setting_find(key)->type;
    if (type == SAMPLER_SETTING_ID_SET) {
        return pass_ids(sampler_settings_set_ids, settings, key, array, error);
    }
    if (type != SAMPLER_SETTING_LIST && type != SAMPLER_SETTING_BIASES) {
        return refuse(key, array, error);
    }
    SMP_TRY(sampler_settings_set_empty(settings, key, error));
    for (size_t at = 0; at < json_array_size(array); at++) {
        const json_t *entry = json_array_get(array, at);
        SMP_TRY(type == SAMPLER_SETTING_LIST ? add_entry(settings, key, entry, error)
                                             : add_bias_pair(settings, key, entry, error));
    }
    return SAMPLER_OK;
}

sampler_status smp_json_set(sampler_settings *settings, const char *key, json_t *value,
                            sampler_error *error) {
    const sampler_setting_type type = sampler_setting_find(key)->type;
    if (json_is_integer(value)) {
        return sampler_settings_set_integer(settings, key, json_integer_value(value), error);
    }
    if (json_is_real(value)) {
        return sampler_settings_set_number(settings, key, json_real_value(value), error);
    }
    if (json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value)) {
        return sampler_settings_set_string(settings, key, json_string_value(value), error);
    }
    if (json_is_string(value) && type == SAMPLER_SETTING_LIST) {
        SMP_TRY(sampler_settings_set_empty(settings, key, error));
        return add_entry(settings, key, value, error);
    }
    if (json_is_boolean(value) &&
        (type == SAMPLER_SETTING_FLAG || type == SAMPLER_SETTING_STRING)) {
        return sampler_settings_set_string(settings, key, json_is_true(value) ? "true" : "false",
                                           error);
    }
    if (json_is_array(value)) {
        return set_list(settings, key, value, error);
    }
    if (json_is_object(value) && type == SAMPLER_SETTING_OBJECT) {
        const char *name = NULL;
        json_t *member = NULL;
        json_object_foreach(value, name, member) {
            char path[96];
            (void)snprintf(path, sizeof path, "%.20s.%.60s", key, name);
            SMP_TRY(sampler_settings_unset(settings, path, error));
            SMP_TRY(json_is_null(member) ? SAMPLER_OK
                                         : smp_json_set(settings, path, member, error));
        }
        return SAMPLER_OK;
    }
    if (json_is_object(value) && type == SAMPLER_SETTING_BIASES) {
        SMP_TRY(sampler_settings_set_empty(settings, key, error));
        return add_bias_object(settings, key, value, error);
    }
    return refuse(key, value, error);
}

sampler_status smp_json_add_sequence_bias(sampler_settings *settings, const json_t *value,
                                          sampler_error *error) {
    const json_t *unsupported = json_is_array(value) ? NULL : value;
    for (size_t at = 0; at < json_array_size(value); at++) {
        const json_t *pair = json_array_get(value, at);
        const json_t *ids = json_array_get(pair, 0);
        if (json_array_size(pair) == 2 && json_array_size(ids) == 1) {
            SMP_TRY(add_bias(settings, "sequence_bias", json_array_get(ids, 0),
                             json_array_get(pair, 1), error));
        } else if (unsupported == NULL) {
            unsupported = pair;
        }
    }
    if (unsupported == NULL) {
        return SAMPLER_OK;
    }
    sampler_error warning;
    smp_set_error(
        &warning, SAMPLER_OK,
        "sequence_bias is supported only as [[id], bias], so entries such as %s have no effect",
        smp_json_shown(unsupported).text);
    return sampler_settings_add_warning(settings, warning.message, error);
}
