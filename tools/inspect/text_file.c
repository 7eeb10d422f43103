#include "text_file.h"

#include "input.h"

#include <stdlib.h>
#include <string.h>

/* Null after a failure. What an editor on Windows adds is left out, since the model wrote none. */
static json_t *read_text(const char *path, sampler_error *error) {
    static const char mark[] = "\xEF\xBB\xBF";
    byte_buffer file = {0};
    json_t *text = NULL;
    if (read_file(path, SAMPLER_MAX_CONVERSATION_BYTES, &file, error)) {
        const bool has_mark =
            file.length >= strlen(mark) && memcmp(file.data, mark, strlen(mark)) == 0;
        size_t length = 0;
        for (size_t at = has_mark ? strlen(mark) : 0; at < file.length; at++) {
            at += file.data[at] == '\r' && at + 1 < file.length && file.data[at + 1] == '\n';
            file.data[length++] = file.data[at];
        }
        if (memchr(file.data, '\0', length) == NULL) {
            text = json_stringn(file.data, length);
        }
        if (text == NULL) {
            set_complaint(error, "%.300s is not UTF-8 text; save it as that", path);
        }
    }
    free(file.data);
    return text;
}

bool make_messages_of_text_file(json_t *json, sampler_error *error) {
    const char *path = json_string_value(json_object_get(json, "prompt_file"));
    const char *typed = json_string_value(json_object_get(json, "prompt_text"));
    json_t *prompt =
        path != NULL ? read_text(path, error) : json_string(typed != NULL ? typed : "");
    json_t *output = prompt != NULL
                         ? read_text(json_string_value(json_object_get(json, "text_file")), error)
                         : NULL;
    if (output == NULL) {
        json_decref(prompt);
        return false;
    }
    json_object_set_new(json, "messages",
                        json_pack("[{ssso}{ssso}]", "role", "user", "content", prompt, "role",
                                  "assistant", "content", output));
    return true;
}
