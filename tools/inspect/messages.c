#include "messages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_absent(const json_t *value) {
    return value == NULL || json_is_null(value);
}

static bool read_role(const json_t *message, sampler_role *role, sampler_error *error) {
    static const struct {
        const char *name;
        sampler_role role;
    } roles[] = {{"user", SAMPLER_ROLE_USER},     {"assistant", SAMPLER_ROLE_ASSISTANT},
                 {"system", SAMPLER_ROLE_SYSTEM}, {"developer", SAMPLER_ROLE_SYSTEM},
                 {"tool", SAMPLER_ROLE_TOOL},     {"function", SAMPLER_ROLE_TOOL}};
    const char *name = json_string_value(json_object_get(message, "role"));
    if (name == NULL) {
        return COMPLAIN(error, "a message is an object with a role");
    }
    for (size_t at = 0; at < sizeof roles / sizeof *roles; at++) {
        if (strcmp(name, roles[at].name) == 0) {
            *role = roles[at].role;
            return true;
        }
    }
    return COMPLAIN(error, "role takes system, developer, user, assistant or tool; got \"%.80s\"",
                    name);
}

static void add_part(json_t *parts, sampler_span span, json_t *text) {
    if (json_string_length(text) > 0) {
        json_array_append_new(parts, json_pack("[iO]", (int)span, text));
    }
}

/* Parts without text, such as images, are passed over. */
static bool add_content(json_t *parts, sampler_span span, const json_t *message, const char *key,
                        sampler_error *error) {
    json_t *content = json_object_get(message, key);
    add_part(parts, span, content);
    for (size_t at = 0; at < json_array_size(content); at++) {
        json_t *part = json_array_get(content, at);
        add_part(parts, span, json_is_object(part) ? json_object_get(part, "text") : part);
    }
    return is_absent(content) || json_is_string(content) || json_is_array(content) ||
           COMPLAIN(error, "%s takes text, a list of parts, or null", key);
}

/* Some clients log the arguments as an object, not as its text. */
static void add_call(json_t *parts, const json_t *function) {
    add_part(parts, SAMPLER_SPAN_TOOL_CALL, json_object_get(function, "name"));
    json_t *arguments = json_object_get(function, "arguments");
    char *dumped = json_dumps(arguments, 0);
    json_t *text = dumped != NULL ? json_string(dumped) : json_incref(arguments);
    add_part(parts, SAMPLER_SPAN_TOOL_CALL, text);
    json_decref(text);
    free(dumped);
}

static bool add_calls(json_t *parts, const json_t *message, sampler_error *error) {
    const json_t *calls = json_object_get(message, "tool_calls");
    add_call(parts, json_object_get(message, "function_call"));
    for (size_t at = 0; at < json_array_size(calls); at++) {
        const json_t *call = json_array_get(calls, at);
        if (!json_is_object(call)) {
            return COMPLAIN(error, "each of tool_calls is an object");
        }
        const json_t *function = json_object_get(call, "function");
        add_call(parts, function != NULL ? function : call);
    }
    return is_absent(calls) || json_is_array(calls) || COMPLAIN(error, "tool_calls takes a list");
}

bool read_message(const json_t *messages, size_t index, sampler_role *role, json_t **parts,
                  sampler_error *error) {
    const json_t *message = json_array_get(messages, index);
    const char *thought = is_absent(json_object_get(message, "reasoning_content"))
                              ? "reasoning"
                              : "reasoning_content";
    *parts = json_array();
    if (read_role(message, role, error) &&
        add_content(*parts, SAMPLER_SPAN_REASONING, message, thought, error) &&
        add_content(*parts, SAMPLER_SPAN_ANSWER, message, "content", error) &&
        add_calls(*parts, message, error)) {
        return true;
    }
    char place[48];
    (void)snprintf(place, sizeof place, "messages[%zu]", index);
    return complain_of(place, error);
}
