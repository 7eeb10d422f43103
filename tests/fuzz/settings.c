/* Setting values. The input is a run of records: a setter, a setting, a length, and the value. */
#include "support/exercise.h"
#include "support/recipe.h"

enum { HEAD = 3, MOST_BYTES = 63 };

typedef union value {
    char text[MOST_BYTES + 1];
    double number;
    int64_t integer;
} value;

static sampler_status set(sampler_settings *settings, unsigned setter, const char *name,
                          const value *v, size_t length, sampler_error *error) {
    sampler_token ids[MOST_BYTES + 1] = {0};
    for (size_t i = 0; i < length; i++) {
        ids[i] = (uint8_t)v->text[i] % 18 - 1;
    }
    switch (setter % 12) {
    case 0:
        return sampler_settings_set_number(settings, name, v->number, error);
    case 1:
        return sampler_settings_set_integer(settings, name, v->integer, error);
    case 2:
        return sampler_settings_set_ids(settings, name, ids, length, error);
    case 3:
        return sampler_settings_add_ids(settings, name, ids, length, error);
    case 4:
        return sampler_settings_add_string(settings, name, v->text, length, error);
    case 5:
        return sampler_settings_add_bias(settings, ids[0], v->number, error);
    case 6:
        return sampler_settings_set_empty(settings, name, error);
    case 7:
        return sampler_settings_unset(settings, v->text, error);
    default:
        return sampler_settings_set_string(settings, name, v->text, error);
    }
}

static void apply_record(sampler_settings *settings, const uint8_t *record, size_t length) {
    const sampler_setting_info *info = sampler_setting_at(record[1] % 96);
    const char *name = info ? info->name : "temperature";
    value v = {""};
    memcpy(v.text, record + HEAD, length);
    char before[200];
    char after[200];
    sampler_settings_format(settings, name, before, sizeof before);
    sampler_error error;
    const sampler_status status = set(settings, record[0], name, &v, length, &error);
    check_error(status, &error);
    sampler_settings_format(settings, name, after, sizeof after);
    if (status != SAMPLER_OK) {
        assert_string_equal(before, after);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    sampler_settings *settings[2] = {settings_from(""), settings_from("")};
    for (size_t at = 0; at + HEAD <= size;) {
        const size_t stated = data[at + 2] % (MOST_BYTES + 1);
        const size_t length = stated < size - at - HEAD ? stated : size - at - HEAD;
        apply_record(settings[data[at] >> 7], data + at, length);
        at += HEAD + length;
    }
    sampler_layers layers = sampler_layers_init();
    layers.model_settings = settings[0];
    layers.request_settings = settings[1];
    exercise_layers(&layers);
    sampler_settings_destroy(settings[0]);
    sampler_settings_destroy(settings[1]);
    return 0;
}
