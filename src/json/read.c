/* Hands Jansson's values to the core, which has the rules for keys. */
#include "excerpt.h"

static bool read_json_item(void *context, void *handle, size_t index, sampler_value *item) {
    (void)context;
    json_t *json = json_array_get(handle, index);
    if (json_is_object((json_t *)handle)) {
        void *member = index == 0
                           ? json_object_iter(handle)
                           : json_object_iter_next(handle, json_object_key_to_iter(item->key));
        item->key = json_object_iter_key(member);
        json = json_object_iter_value(member);
    }
    if (json == NULL) {
        return false;
    }
    static const sampler_value_type types[] = {
        [JSON_OBJECT] = SAMPLER_VALUE_OBJECT, [JSON_ARRAY] = SAMPLER_VALUE_LIST,
        [JSON_STRING] = SAMPLER_VALUE_STRING, [JSON_INTEGER] = SAMPLER_VALUE_INTEGER,
        [JSON_REAL] = SAMPLER_VALUE_NUMBER,   [JSON_TRUE] = SAMPLER_VALUE_FLAG,
        [JSON_FALSE] = SAMPLER_VALUE_FLAG,    [JSON_NULL] = SAMPLER_VALUE_NULL};
    item->type = types[json_typeof(json)];
    item->integer = json_is_true(json) ? 1 : json_integer_value(json);
    item->number = json_real_value(json);
    item->text = json_string_value(json);
    item->length = json_string_length(json);
    item->handle = json;
    return true;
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
    /* Jansson's iterators want a mutable object, and change nothing. */
    return sampler_settings_from_tree(read_json_item, NULL, (json_t *)object, allocator, settings,
                                      error);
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
