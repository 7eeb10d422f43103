/* The setters that take one number or one string. */
#include "settings/decimal.h"
#include "settings/store.h"

#include <string.h>

/* `ceilings: server`. bench/ceilings searches for the costliest request under these. */
static const struct server_ceiling {
    uint16_t setting;
    uint16_t most;
} SERVER_CEILINGS[] = {
    {SMP_SET_ORDER, 16},
    {SMP_SET_ORDER_REPEATS, 1},
    {SMP_SET_N, 128},
    {SMP_SET_MIN_KEEP, 100},
    {SMP_SET_TEMPERATURE, 100},
    {SMP_SET_DYNATEMP_RANGE, 100},
    {SMP_SET_LOGIT_BIAS, 1024},
    {SMP_SET_SEQUENCE_BIAS, 512},
    {SMP_SET_SUPPRESS_TOKENS, 4096},
    {SMP_SET_BEGIN_SUPPRESS_TOKENS, 4096},
    {SMP_SET_BAD_WORDS_IDS, 1024},
    {SMP_SET_NO_REPEAT_NGRAM_EXEMPT, 1024},
    {SMP_SET_PENALTY_EXEMPT, 1024},
    {SMP_SET_DRY_SEQUENCE_BREAKERS, 128},
    {SMP_SET_XTC_CHOICES, 1000},
    {SMP_SET_XTC_PROTECTED, 1024},
    {SMP_SET_STOP, 128},
    {SMP_SET_STOP_TOKEN_IDS, 1024},
    {SMP_SET_EOS_TOKEN_ID, 1024},
    {SMP_SET_MAX_ESCAPES, 16},
    {SMP_SET_REASONING_START, 16},
    {SMP_SET_REASONING_END, 16},
    {SMP_SET_REASONING_BUDGET_MESSAGE, 1024},
    {SMP_SET_TOOL_CALL_START, 16},
    {SMP_SET_TOOL_CALL_END, 16},
};

/* Each setter's value, in all the forms that a setting may want. */
typedef struct given_scalar {
    const char *text;
    bool is_number;
    smp_number number;
    bool is_string; /* so messages quote it */
} given_scalar;

static sampler_status refuse_scalar(smp_setting setting, const char *key, const given_scalar *given,
                                    sampler_error *error) {
    if (!given->is_string || given->is_number) {
        return smp_settings_refuse(setting, key, given->text, error);
    }
    sampler_error quoted;
    smp_set_error(&quoted, SAMPLER_OK, "\"%.80s\"", given->text);
    return smp_settings_refuse(setting, key, quoted.message, error);
}

static bool row_takes_number(const smp_setting_row *row, const smp_number *number) {
    const bool needs_whole = row->info.type != SAMPLER_SETTING_NUMBER;
    return number->value >= row->low && number->value <= row->high &&
           (number->is_whole || !needs_whole) &&
           !((row->traits & SMP_REFUSES_ONE) != 0 && number->magnitude == 1);
}

/* A count too large for 64 bits means the same as the largest that fits. */
static int64_t saturated_integer(const smp_number *number) {
    if (number->magnitude > INT64_MAX) {
        return number->negative ? INT64_MIN : INT64_MAX;
    }
    return number->negative ? -(int64_t)number->magnitude : (int64_t)number->magnitude;
}

static sampler_status store_number(sampler_settings *settings, smp_setting setting, const char *key,
                                   const given_scalar *given, sampler_error *error) {
    const smp_number *number = &given->number;
    if (!given->is_number || !row_takes_number(smp_setting_row_of(setting), number)) {
        return refuse_scalar(setting, key, given, error);
    }
    int64_t integer = number->is_whole ? saturated_integer(number) : 0;
    if (setting == SMP_SET_SEED) {
        if (!number->fits || (number->negative && number->magnitude > (uint64_t)INT64_MAX + 1)) {
            return refuse_scalar(setting, key, given, error);
        }
        if (integer == -1) {
            smp_settings_clear(settings, setting);
            return SAMPLER_OK;
        }
        if (!number->negative) {
            memcpy(&integer, &number->magnitude, sizeof integer);
        }
    }
    smp_settings_clear(settings, setting);
    smp_value *value = smp_settings_mark(settings, setting, key);
    value->number = number->fits && number->magnitude == 0 ? 0 : number->value; /* never -0 */
    value->integer = integer;
    return SAMPLER_OK;
}

static sampler_status store_flag(sampler_settings *settings, smp_setting setting, const char *key,
                                 given_scalar given, sampler_error *error) {
    const int index = smp_word_index(smp_word_trimmed(given.text), "false true off on no yes");
    if (index >= 0) {
        given.is_number = true;
        given.number = smp_number_of_integer(index % 2);
    }
    return store_number(settings, setting, key, &given, error);
}

static sampler_status store_word(sampler_settings *settings, smp_setting setting, const char *key,
                                 smp_word word, int index, sampler_error *error) {
    smp_value value = {.number = index, .integer = index};
    SMP_TRY(
        smp_value_add_items(&settings->allocator, &value, key, word.text, word.length, 1, error));
    smp_settings_clear(settings, setting);
    settings->values[setting] = value;
    smp_settings_mark(settings, setting, key);
    return SAMPLER_OK;
}

static sampler_status store_text(sampler_settings *settings, smp_setting setting, const char *key,
                                 const char *text, sampler_error *error) {
    const smp_word whole = {text, strlen(text)};
    if (whole.length > SAMPLER_MAX_ENTRY_LENGTH) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "%s has %zu bytes; the limit is %d", key,
                        whole.length, SAMPLER_MAX_ENTRY_LENGTH);
    }
    const bool keeps_space = (smp_setting_row_of(setting)->traits & SMP_KEEPS_SPACE) != 0;
    return store_word(settings, setting, key, keeps_space ? whole : smp_word_trimmed(text), 0,
                      error);
}

static sampler_status store_choice(sampler_settings *settings, smp_setting setting, const char *key,
                                   const given_scalar *given, sampler_error *error) {
    const char *names = smp_setting_row_of(setting)->info.values;
    const int index = smp_word_index(smp_word_trimmed(given->text), names);
    if (index < 0) {
        return refuse_scalar(setting, key, given, error);
    }
    smp_word name = smp_word_next(&names, ", ");
    for (int skipped = 0; skipped < index; skipped++) {
        name = smp_word_next(&names, ", ");
    }
    return store_word(settings, setting, key, name, index, error);
}

static sampler_status store_ceiling(sampler_settings *ceilings, smp_setting setting,
                                    const char *key, const given_scalar *given,
                                    sampler_error *error) {
    const smp_setting_row *row = smp_setting_row_of(setting);
    const smp_number *number = &given->number;
    /* It may become the value, so the setting must take it, and not read it as unlimited. */
    const bool is_usable =
        given->is_number && number->value >= 0 &&
        (smp_setting_type_of(setting) > SMP_TYPE_INTEGER ? number->is_whole
                                                         : row_takes_number(row, number)) &&
        (number->value > 0 || (row->traits & SMP_UNLIMITED_AT_0) == 0);
    if (!is_usable) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "%s takes a length, or a limited value of its setting; got %.80s", key,
                        given->text);
    }
    smp_settings_mark(ceilings, setting, key);
    smp_settings_revise(ceilings, setting, number->value);
    return SAMPLER_OK;
}

/* Ceilings that are set already stay, so that an operator may give some beside these. */
static sampler_status store_server_ceilings(sampler_settings *settings, sampler_error *error) {
    SMP_TRY(smp_settings_open(settings, SMP_SET_CEILINGS, &settings, error));
    for (size_t at = 0; at < SMP_COUNT_OF(SERVER_CEILINGS); at++) {
        if (!smp_settings_has(settings, SERVER_CEILINGS[at].setting)) {
            smp_settings_put(settings, SERVER_CEILINGS[at].setting, SERVER_CEILINGS[at].most,
                             SMP_FROM_REQUEST);
        }
    }
    return SAMPLER_OK;
}

static sampler_status store_scalar(sampler_settings *settings, const char *key,
                                   const given_scalar *given, sampler_error *error) {
    smp_setting setting = SMP_SETTING_COUNT;
    SMP_TRY(smp_settings_look_up(&settings, key, &setting, error));
    const smp_setting_row *row = smp_setting_row_of(setting);
    if (settings->holds_ceilings) {
        return store_ceiling(settings, setting, key, given, error);
    }
    if (setting == SMP_SET_CEILINGS &&
        smp_word_index(smp_word_trimmed(given->text), "server") == 0) {
        return store_server_ceilings(settings, error);
    }
    if (setting == SMP_SET_CEILINGS && strcmp(given->text, "none") == 0) {
        smp_settings_clear(settings, setting);
        return SAMPLER_OK;
    }
    switch (row->info.type) {
    case SAMPLER_SETTING_NUMBER:
    case SAMPLER_SETTING_INTEGER:
        return store_number(settings, setting, key, given, error);
    case SAMPLER_SETTING_FLAG:
        return store_flag(settings, setting, key, *given, error);
    case SAMPLER_SETTING_CHOICE:
        return store_choice(settings, setting, key, given, error);
    case SAMPLER_SETTING_STRING:
        return store_text(settings, setting, key, given->text, error);
    case SAMPLER_SETTING_ID_SET:
        return smp_settings_parse_list(settings, setting, key, given->text, error);
    default:
        return given->is_string && (row->traits & SMP_TAKES_STRINGS) != 0
                   ? smp_settings_parse_list(settings, setting, key, given->text, error)
                   : refuse_scalar(setting, key, given, error);
    }
}

sampler_status sampler_settings_set_number(sampler_settings *settings, const char *name,
                                           double value, sampler_error *error) {
    const smp_number_text text = smp_double_text(value);
    const given_scalar given = {text.text, true, smp_number_of_double(value), false};
    return store_scalar(settings, name, &given, error);
}

sampler_status sampler_settings_set_integer(sampler_settings *settings, const char *name,
                                            int64_t value, sampler_error *error) {
    const smp_number number = smp_number_of_integer(value);
    const smp_number_text text = smp_integer_text(number.negative, number.magnitude);
    const given_scalar given = {text.text, true, number, false};
    return store_scalar(settings, name, &given, error);
}

sampler_status sampler_settings_set_string(sampler_settings *settings, const char *name,
                                           const char *value, sampler_error *error) {
    SMP_REQUIRE(value, error);
    given_scalar given = {.text = value, .is_string = true};
    given.is_number = smp_number_parse(smp_word_trimmed(value), &given.number);
    return store_scalar(settings, name, &given, error);
}
