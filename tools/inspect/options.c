#include "options.h"

#include "input.h"

#include <stdlib.h>
#include <string.h>

typedef struct flag {
    const char *given;
    char name[64];     /* with underscores for hyphens */
    const char *value; /* after "=", or null */
} flag;

static flag split_flag(const char *argument) {
    const char *name = argument + strlen("--");
    const size_t length = strcspn(name, "=");
    flag split = {argument, "", name[length] == '=' ? name + length + 1 : NULL};
    for (size_t at = 0; at < length && at + 1 < sizeof split.name; at++) {
        split.name[at] = (char)(name[at] == '-' ? '_' : name[at]);
    }
    return split;
}

/* Takes over `above`, which is null if reading it failed. */
static bool lay_over(sampler_settings *below, sampler_settings *above, sampler_error *error) {
    const bool merged = above != NULL && !sampler_settings_merge(below, above, error);
    sampler_settings_destroy(above);
    return merged;
}

static bool read_layer_file(sampler_settings *below, const char *path, sampler_error *error) {
    byte_buffer text = {0};
    sampler_settings *above = NULL;
    if (read_file(path, SAMPLER_MAX_JSON_BYTES, &text, error) &&
        sampler_settings_from_json(text.data, text.length, NULL, &above, error)) {
        complain_of(path, error);
    }
    free(text.data);
    return lay_over(below, above, error);
}

static json_t *split_at_commas(const char *text) {
    json_t *list = json_array();
    while (*text != '\0') {
        const size_t length = strcspn(text, ",");
        json_array_append_new(list, json_stringn(text, length));
        text += length + (text[length] == ',');
    }
    return list;
}

static bool set_request_key(options *chosen, const request_key *key, const char *text,
                            sampler_error *error) {
    if (key->kind == KEY_LAYER) {
        return read_layer_file(chosen->layers[key - request_key_at(0)], text, error);
    }
    json_t *value = NULL;
    if (key->kind != KEY_LIST) {
        value = json_string(text);
    } else if (*text != '[') {
        value = split_at_commas(text);
    } else if (sampler_json_parse(text, strlen(text), &value, error)) {
        return complain_of(key->name, error);
    }
    json_object_set_new(chosen->keys, key->name, value);
    return true;
}

static json_t *as_list(json_t *value) {
    return json_is_array(value) ? value : json_pack("[o]", value);
}

/* The flags make a JSON object, so that they mean exactly what a file would. */
static void set_setting(json_t *flags, const sampler_setting_info *info, const flag *given) {
    const bool is_object =
        info->type == SAMPLER_SETTING_BIASES || info->type == SAMPLER_SETTING_OBJECT;
    const bool is_list =
        is_object || info->type == SAMPLER_SETTING_LIST || info->type == SAMPLER_SETTING_ID_SET;
    json_t *value = NULL;
    /* Text that is not JSON, such as the stop string [INST], stands for itself. */
    if (!is_list || (*given->value != '[' && !is_object) ||
        sampler_json_parse(given->value, strlen(given->value), &value, NULL)) {
        value = info->type == SAMPLER_SETTING_ID_SET ? split_at_commas(given->value)
                                                     : json_string(given->value);
    }
    json_t *earlier = json_object_get(flags, given->name);
    if (json_is_object(earlier) && json_is_object(value)) {
        json_object_update_new(earlier, value);
    } else if (is_list && earlier != NULL) {
        json_t *joined = as_list(json_incref(earlier));
        json_t *added = as_list(value);
        json_array_extend(joined, added);
        json_decref(added);
        json_object_set_new(flags, given->name, joined);
    } else {
        json_object_set_new(flags, given->name, value);
    }
}

static bool is_truth_value(const char *text) {
    return text != NULL && (strcmp(text, "true") == 0 || strcmp(text, "false") == 0 ||
                            strcmp(text, "0") == 0 || strcmp(text, "1") == 0);
}

static bool is_utf8(const char *text) {
    json_t *string = json_string(text);
    const bool valid = string != NULL;
    json_decref(string);
    return valid;
}

/* Moves `rest` past the flag's value, if that is an argument of its own. */
static bool take_flag(flag given, char ***rest, options *chosen, json_t *flags,
                      sampler_error *error) {
    const request_key *key = request_key_named(given.name);
    const sampler_setting_info *info = sampler_setting_find(given.name);
    if (key == NULL && info == NULL) {
        return COMPLAIN(error, "unknown flag %.80s; see --help", given.given);
    }
    if (key != NULL && key->kind == KEY_SWITCH) {
        json_object_set_new(chosen->keys, key->name, json_true());
        return given.value == NULL || COMPLAIN(error, "%.80s takes no value", given.given);
    }
    if (given.value == NULL) {
        const bool stands_alone =
            info != NULL && info->type == SAMPLER_SETTING_FLAG && !is_truth_value(**rest);
        if (!stands_alone && **rest == NULL) {
            return COMPLAIN(error, "%.80s needs a value", given.given);
        }
        given.value = stands_alone ? "true" : *(*rest)++;
    }
    if ((key == NULL || key->kind != KEY_LAYER) && !is_utf8(given.value)) {
        return COMPLAIN(error, "the value of %.80s is not UTF-8", given.given);
    }
    if (key != NULL) {
        return set_request_key(chosen, key, given.value, error);
    }
    set_setting(flags, info, &given);
    return true;
}

static bool take_arguments(char **rest, options *chosen, json_t *flags, sampler_error *error) {
    for (bool flags_ended = false; *rest != NULL && chosen->task == TASK_SERVE;) {
        const char *argument = *rest++;
        if (flags_ended || argument[0] != '-' || argument[1] == '\0') {
            if (chosen->path != NULL) {
                return COMPLAIN(error, "give one FILE; got %.160s and %.160s", chosen->path,
                                argument);
            }
            chosen->path = argument;
        } else if (strcmp(argument, "--") == 0) {
            flags_ended = true;
        } else if (strcmp(argument, "--json") == 0) {
            chosen->as_json = true;
        } else if (strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0) {
            chosen->task = TASK_HELP;
        } else if (strcmp(argument, "--version") == 0) {
            chosen->task = TASK_VERSION;
        } else if (strcmp(argument, "--list-settings") == 0) {
            chosen->task = TASK_LIST_SETTINGS;
        } else if (argument[1] != '-') {
            return COMPLAIN(error, "unknown flag %.80s; see --help", argument);
        } else if (!take_flag(split_flag(argument), &rest, chosen, flags, error)) {
            return false;
        }
    }
    return true;
}

bool options_parse(char **arguments, options *chosen, sampler_error *error) {
    *chosen = (options){.keys = json_object()};
    for (layer which = 0; which < LAYER_COUNT; which++) {
        if (sampler_settings_create(NULL, &chosen->layers[which], error)) {
            return false;
        }
    }
    json_t *flags = json_object();
    sampler_settings *flagged = NULL;
    if (take_arguments(arguments, chosen, flags, error)) {
        (void)sampler_settings_from_jansson(flags, NULL, &flagged, error);
    }
    json_decref(flags);
    return lay_over(chosen->layers[LAYER_REQUEST], flagged, error);
}

void options_release(options *chosen) {
    json_decref(chosen->keys);
    for (layer which = 0; which < LAYER_COUNT; which++) {
        sampler_settings_destroy(chosen->layers[which]);
    }
}
