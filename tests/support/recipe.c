#include "support/recipe.h"

size_t parse_ids(const char *text, sampler_token *ids, size_t capacity) {
    size_t count = 0;
    for (;;) {
        char *end = NULL;
        const long id = strtol(text, &end, 10);
        if (end == text) {
            return count;
        }
        require(count < capacity, "too many ids at \"%s\"", text);
        ids[count++] = (sampler_token)id;
        text = *end == '\0' ? end : end + 1;
    }
}

static sampler_status apply_value(sampler_settings *settings, const char *name, bool appends,
                                  const char *value, sampler_error *error) {
    if (strcmp(value, "[]") == 0) {
        return sampler_settings_set_empty(settings, name, error);
    }
    if (value[0] == '[') {
        sampler_token ids[64];
        const size_t count = parse_ids(value + 1, ids, COUNT_OF(ids));
        return appends ? sampler_settings_add_ids(settings, name, ids, count, error)
                       : sampler_settings_set_ids(settings, name, ids, count, error);
    }
    if (strcmp(name, "logit_bias") == 0) {
        char *colon = NULL;
        const long id = strtol(value, &colon, 10);
        return sampler_settings_add_bias(settings, (sampler_token)id, strtod(colon + 1, NULL),
                                         error);
    }
    return appends ? sampler_settings_add_string(settings, name, value, strlen(value), error)
                   : sampler_settings_set_string(settings, name, value, error);
}

sampler_status recipe_apply(sampler_settings *settings, const char *recipe, sampler_error *error) {
    sampler_status status = SAMPLER_OK;
    for (recipe += strspn(recipe, " "); *recipe && !status; recipe += strspn(recipe, " ")) {
        char word[256] = "";
        const size_t length = strcspn(recipe, " ");
        require(length < sizeof word, "too long: %s", recipe);
        memcpy(word, recipe, length);
        recipe += length;

        char *equals = strchr(word, '=');
        require(equals != NULL && equals != word, "not name=value: %s", word);
        const bool appends = equals[-1] == '+';
        equals[appends ? -1 : 0] = '\0';
        status = apply_value(settings, word, appends, equals + 1, error);
    }
    return status;
}

sampler_settings *settings_from(const char *recipe) {
    sampler_settings *settings = NULL;
    assert_ok(sampler_settings_create(NULL, &settings, &error));
    assert_ok(recipe_apply(settings, recipe, &error));
    return settings;
}

sampler_chain *chain_from(const sampler_vocab *vocab, const char *recipe) {
    sampler_settings *settings = settings_from(recipe);
    sampler_chain *chain = NULL;
    assert_ok(sampler_chain_compile(settings, vocab, &chain, &error));
    sampler_settings_destroy(settings);
    return chain;
}

void add_stage_from(sampler_chain *chain, const char *name, const char *recipe) {
    sampler_settings *settings = settings_from(recipe);
    assert_ok(sampler_chain_add_stage(chain, name, settings, &error));
    sampler_settings_destroy(settings);
}
