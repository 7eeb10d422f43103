/* Finds the settings in a JSON object. */
#include "other_keys.h"
#include "scratch.h"
#include "values.h"

#include <string.h>

/* Where APIs nest their settings: Ollama, SGLang, Gemini, TGI, and OpenAI's clients. */
static const char *const WRAPPERS[] = {"options",          "sampling_params", "generation_config",
                                       "generationConfig", "parameters",      "extra_body",
                                       "thinking",         "custom_params"};
static const char *const DETECTOR_WRAPPERS[] = {"repetition_detection", "repetitionDetection"};

typedef struct reader {
    sampler_settings *settings;
    json_t *first_keys; /* by setting: the key that gave it */
    const json_t *max_length;
    sampler_error *error;
} reader;

static bool is_given(const json_t *value) {
    return value != NULL && !json_is_null(value);
}

static sampler_status set_again(const reader *from, const char *first_key, const char *key,
                                json_t *value) {
    char *before = smp_json_format(from->settings, key);
    sampler_status status = smp_json_set(from->settings, key, value, from->error);
    char *after = smp_json_format(from->settings, key);
    if (status == SAMPLER_OK && (before == NULL || after == NULL)) {
        status = smp_out_of_memory(from->error, "JSON");
    } else if (status == SAMPLER_OK && strcmp(before, after) != 0) {
        status = SMP_FAIL(from->error, SAMPLER_ERROR_SETTING,
                          "%s %.80s and %s %s are one setting, and they disagree", first_key,
                          *before == '\0' ? "-1" : before, key, smp_json_shown(value).text);
    }
    smp_json_release(before);
    smp_json_release(after);
    return status;
}

static sampler_status read_setting(const reader *from, const char *key, json_t *value) {
    const char *name = sampler_setting_find(key)->name;
    const json_t *first_key = json_object_get(from->first_keys, name);
    if (first_key != NULL) {
        return set_again(from, json_string_value(first_key), key, value);
    }
    if (json_object_set_new(from->first_keys, name, json_string(key)) != 0) {
        return smp_out_of_memory(from->error, "JSON");
    }
    return smp_json_set(from->settings, key, value, from->error);
}

static bool is_read_elsewhere(const char *key) {
    return strcmp(key, DETECTOR_WRAPPERS[0]) == 0 || strcmp(key, DETECTOR_WRAPPERS[1]) == 0 ||
           strcmp(key, "sequence_bias") == 0;
}

static sampler_status read_members(reader *from, json_t *object, bool are_about_sampling) {
    if (json_object_size(object) > SAMPLER_MAX_JSON_KEYS) {
        return SMP_FAIL(from->error, SAMPLER_ERROR_LIMIT,
                        "the settings have more than the limit of %d keys", SAMPLER_MAX_JSON_KEYS);
    }
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(object, key, value) {
        if (!is_given(value) || (is_read_elsewhere(key) && !are_about_sampling)) {
            continue;
        }
        if (sampler_setting_find(key) != NULL) {
            SMP_TRY(read_setting(from, key, value));
        } else if (strcmp(key, "max_length") == 0) {
            from->max_length = value;
        } else {
            SMP_TRY(
                smp_json_report_key(from->settings, key, value, are_about_sampling, from->error));
        }
    }
    return SAMPLER_OK;
}

static sampler_status read_level(reader *from, json_t *object) {
    SMP_TRY(read_members(from, object, false));
    for (size_t at = 0; at < sizeof DETECTOR_WRAPPERS / sizeof *DETECTOR_WRAPPERS; at++) {
        json_t *nested = json_object_get(object, DETECTOR_WRAPPERS[at]);
        if (is_given(nested) && !json_is_object(nested)) {
            return SMP_FAIL(from->error, SAMPLER_ERROR_SETTING, "%s takes an object; got %s",
                            DETECTOR_WRAPPERS[at], smp_json_shown(nested).text);
        }
        SMP_TRY(read_members(from, nested, true));
    }
    return SAMPLER_OK;
}

static sampler_status read_body(reader *from, json_t *body) {
    enum { LEVELS = 1 + sizeof WRAPPERS / sizeof *WRAPPERS };
    json_t *levels[LEVELS] = {body};
    for (size_t at = 0; at < LEVELS; at++) {
        levels[at] = at == 0 ? body : json_object_get(body, WRAPPERS[at - 1]);
        SMP_TRY(read_level(from, levels[at]));
    }
    /* Last, because these add to logit_bias, wherever that was. */
    for (size_t at = 0; at < LEVELS; at++) {
        const json_t *biases = json_object_get(levels[at], "sequence_bias");
        if (is_given(biases)) {
            SMP_TRY(smp_json_add_sequence_bias(from->settings, biases, from->error));
        }
    }
    /* In transformers too, max_new_tokens overrides it. */
    if (from->max_length != NULL && json_object_get(from->first_keys, "max_tokens") == NULL) {
        return smp_json_report_key(from->settings, "max_length", from->max_length, true,
                                   from->error);
    }
    return SAMPLER_OK;
}

sampler_status sampler_settings_from_jansson(const json_t *object,
                                             const sampler_allocator *allocator,
                                             sampler_settings **settings, sampler_error *error) {
    SMP_REQUIRE(settings, error);
    *settings = NULL;
    SMP_REQUIRE(object, error);
    if (!json_is_object(object)) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "settings must be a JSON object; got %s",
                        smp_json_shown(object).text);
    }
    reader from = {NULL, NULL, NULL, error};
    SMP_TRY(sampler_settings_create(allocator, &from.settings, error));
    from.first_keys = json_object();
    /* Jansson's iterators want a mutable object, and change nothing. */
    const sampler_status status = from.first_keys == NULL ? smp_out_of_memory(error, "JSON")
                                                          : read_body(&from, (json_t *)object);
    json_decref(from.first_keys);
    if (status != SAMPLER_OK) {
        sampler_settings_destroy(from.settings);
        return status;
    }
    *settings = from.settings;
    return SAMPLER_OK;
}

sampler_status sampler_settings_from_json(const char *text, size_t length,
                                          const sampler_allocator *allocator,
                                          sampler_settings **settings, sampler_error *error) {
    SMP_REQUIRE(settings, error);
    *settings = NULL;
    json_t *body = NULL;
    SMP_TRY(sampler_json_parse(text, length, &body, error));
    const sampler_status status = sampler_settings_from_jansson(body, allocator, settings, error);
    json_decref(body);
    return status;
}
