/* The setters that take one number or one string. */
#include "settings/store.h"

#include <string.h>

/* Each setter's value, in all the forms that a setting may want. */
typedef struct given_scalar {
    const char *text;
    bool is_number;
    smp_number number;
    bool is_string; /* so messages quote it */
} given_scalar;

static sampler_status refuse_scalar(const smp_target *to, const given_scalar *given) {
    const char *quote = given->is_string && !given->is_number ? "\"" : "";
    sampler_error shown;
    smp_set_error(&shown, SAMPLER_OK, "%s%.80s%s", quote, given->text, quote);
    return smp_target_refuse(to, shown.message);
}

static bool takes_number(smp_setting setting, const smp_number *number) {
    const smp_setting_row *row = smp_setting_row_of(setting);
    const bool is_a_seed =
        number->fits && (!number->negative || number->magnitude <= (uint64_t)INT64_MAX + 1);
    return number->value >= row->low && number->value <= row->high &&
           (number->is_whole || row->info.type == SAMPLER_SETTING_NUMBER) &&
           !(smp_setting_has_trait(setting, SMP_REFUSES_1) && number->value == 1) &&
           (setting != SMP_SET_SEED || is_a_seed);
}

/* A count too large for 64 bits means the same as the largest that fits. */
static int64_t saturated_integer(const smp_number *number) {
    if (number->magnitude > INT64_MAX) {
        return number->negative ? INT64_MIN : INT64_MAX;
    }
    return number->negative ? -(int64_t)number->magnitude : (int64_t)number->magnitude;
}

static sampler_status store_number(const smp_target *to, const given_scalar *given) {
    const smp_number *number = &given->number;
    if (!given->is_number || !takes_number(to->setting, number)) {
        return refuse_scalar(to, given);
    }
    smp_settings_clear(to->owner, to->setting);
    if (to->setting == SMP_SET_SEED && number->value == -1) {
        return SAMPLER_OK;
    }
    smp_value *value = smp_settings_mark(to->owner, to->setting, to->key);
    value->number = number->fits && number->magnitude == 0 ? 0 : number->value; /* never -0 */
    value->integer = number->is_whole ? saturated_integer(number) : 0;
    if (to->setting == SMP_SET_SEED && !number->negative) {
        memcpy(&value->integer, &number->magnitude, sizeof value->integer);
    }
    return SAMPLER_OK;
}

static sampler_status store_flag(const smp_target *to, given_scalar given) {
    const int index = smp_slice_index(smp_slice_trimmed(given.text), "false true off on no yes");
    if (index >= 0) {
        given.is_number = true;
        given.number = smp_number_of_integer(index % 2);
    }
    return store_number(to, &given);
}

static sampler_status store_word(const smp_target *to, smp_slice word, int index) {
    smp_value value = {.number = index, .integer = index};
    return smp_target_replace(to, &value,
                              smp_value_add_items(to, &value, word.text, word.length, 1));
}

static sampler_status store_text(const smp_target *to, const char *text) {
    const smp_slice whole = {text, strlen(text)};
    if (whole.length > SAMPLER_MAX_ENTRY_LENGTH) {
        return SMP_FAIL(to->error, SAMPLER_ERROR_LIMIT, "%s has %zu bytes; the limit is %d",
                        to->key, whole.length, SAMPLER_MAX_ENTRY_LENGTH);
    }
    const bool keeps_space = smp_setting_has_trait(to->setting, SMP_KEEPS_SPACE);
    return store_word(to, keeps_space ? whole : smp_slice_trimmed(text), 0);
}

static sampler_status store_choice(const smp_target *to, const given_scalar *given) {
    const char *names = smp_setting_row_of(to->setting)->info.values;
    const int index = smp_slice_index(smp_slice_trimmed(given->text), names);
    smp_slice name = smp_slice_next(&names, ", ");
    for (int skipped = 0; skipped < index; skipped++) {
        name = smp_slice_next(&names, ", ");
    }
    return index >= 0 ? store_word(to, name, index) : refuse_scalar(to, given);
}

static sampler_status store_ceiling(const smp_target *to, const given_scalar *given) {
    const smp_number *number = &given->number;
    const bool is_length = smp_setting_type_of(to->setting) > SAMPLER_SETTING_INTEGER;
    /* It may become the value, so the setting must take it, and not read it as unlimited. */
    const bool is_usable =
        given->is_number && number->value >= 0 &&
        (is_length ? number->is_whole : takes_number(to->setting, number)) &&
        (number->value > 0 || !smp_setting_has_trait(to->setting, SMP_UNLIMITED_AT_0));
    if (!is_usable) {
        return SMP_FAIL(to->error, SAMPLER_ERROR_SETTING,
                        "%s takes a length, or a limited value of its setting; got %.80s", to->key,
                        given->text);
    }
    smp_settings_mark(to->owner, to->setting, to->key);
    smp_settings_revise(to->owner, to->setting, number->value);
    return SAMPLER_OK;
}

static sampler_status store_scalar(const smp_target *to, const given_scalar *given) {
    if (to->setting == SMP_SET_CEILINGS) { /* ceilings=none is short for ceilings.preset=none */
        smp_target preset = {NULL, SMP_SET_CEILING_PRESET, to->key, to->error};
        SMP_TRY(smp_settings_open(to->owner, to->setting, &preset.owner, to->error));
        return store_choice(&preset, given);
    }
    switch (smp_type_in(to->owner, to->setting)) {
    case SAMPLER_SETTING_NUMBER:
    case SAMPLER_SETTING_INTEGER:
        return to->owner->are_ceilings ? store_ceiling(to, given) : store_number(to, given);
    case SAMPLER_SETTING_FLAG:
        return store_flag(to, *given);
    case SAMPLER_SETTING_CHOICE:
        return store_choice(to, given);
    case SAMPLER_SETTING_STRING:
        return store_text(to, given->text);
    case SAMPLER_SETTING_ID_SET:
        return smp_target_set_list(to, given->text);
    default:
        return given->is_string && smp_setting_has_trait(to->setting, SMP_TAKES_STRINGS)
                   ? smp_target_set_list(to, given->text)
                   : refuse_scalar(to, given);
    }
}

sampler_status smp_target_set_number(const smp_target *to, smp_number number) {
    const smp_number_text text = number.fits ? smp_integer_text(number.value < 0, number.magnitude)
                                             : smp_double_text(number.value);
    return store_scalar(to, &(given_scalar){text.text, true, number, false});
}

sampler_status smp_target_set_string(const smp_target *to, const char *text) {
    given_scalar given = {.text = text, .is_string = true};
    given.is_number = smp_number_parse(smp_slice_trimmed(text), &given.number);
    return store_scalar(to, &given);
}

sampler_status sampler_settings_set_number(sampler_settings *settings, const char *name,
                                           double value, sampler_error *error) {
    smp_target to;
    SMP_TRY(smp_target_find(settings, name, &to, error));
    return smp_target_set_number(&to, smp_number_of_double(value));
}

sampler_status sampler_settings_set_integer(sampler_settings *settings, const char *name,
                                            int64_t value, sampler_error *error) {
    smp_target to;
    SMP_TRY(smp_target_find(settings, name, &to, error));
    return smp_target_set_number(&to, smp_number_of_integer(value));
}

sampler_status sampler_settings_set_string(sampler_settings *settings, const char *name,
                                           const char *value, sampler_error *error) {
    SMP_REQUIRE(value, error);
    smp_target to;
    SMP_TRY(smp_target_find(settings, name, &to, error));
    return smp_target_set_string(&to, value);
}
