/* The tokens only stand in for a model's. `auto` does not mind, since it reads the bytes. */
#include "text_file.h"

#include "input.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_PIECE = 8, MOST_TEXT_BYTES = SAMPLER_MAX_HISTORY / 2 };

/* A word with the space before it, a run of spaces, or one other character. */
static size_t piece_length(const char *text) {
    size_t length = text[0] == ' ' && isalpha((unsigned char)text[1]) ? 2 : 1;
    const bool is_word = isalpha((unsigned char)text[length - 1]);
    while (length < LONGEST_PIECE && (is_word ? isalpha((unsigned char)text[length]) != 0
                                              : text[0] == ' ' && text[length] == ' ')) {
        length++;
    }
    while (((unsigned char)text[length] & 0xC0) == 0x80) {
        length++;
    }
    return length;
}

/* `ids` maps each of `pieces` to its index. Windows' line ends become the model's. */
static json_t *tokens_of(const char *text, json_t *pieces, json_t *ids) {
    json_t *tokens = json_array();
    while (*text != '\0') {
        text += text[0] == '\r' && text[1] == '\n';
        char piece[LONGEST_PIECE + 1] = "";
        const size_t length = piece_length(text);
        memcpy(piece, text, length);
        if (json_object_get(ids, piece) == NULL) {
            json_object_set_new(ids, piece, json_integer((json_int_t)json_array_size(pieces)));
            json_array_append_new(pieces, json_string(piece));
        }
        json_array_append(tokens, json_object_get(ids, piece));
        text += length;
    }
    return tokens;
}

/* Null after a failure. */
static json_t *read_text(const char *path, sampler_error *error) {
    static const char mark[] = "\xEF\xBB\xBF";
    byte_buffer file = {0};
    json_t *text = NULL;
    if (read_file(path, MOST_TEXT_BYTES, &file, error)) {
        const size_t skipped =
            file.length >= strlen(mark) && memcmp(file.data, mark, strlen(mark)) == 0 ? strlen(mark)
                                                                                      : 0;
        if (memchr(file.data, '\0', file.length) == NULL) {
            text = json_stringn(file.data + skipped, file.length - skipped);
        }
        if (text == NULL) {
            set_complaint(error, "%.300s is not UTF-8 text; save it as that", path);
        }
    }
    free(file.data);
    return text;
}

static bool has(const json_t *json, const char *key) {
    return json_object_get(json, key) != NULL && !json_is_null(json_object_get(json, key));
}

static bool check_text_keys(const json_t *json, sampler_error *error) {
    static const char *const conflicts[][2] = {
        {"text_file", "output"}, {"text_file", "pieces"}, {"text_file", "prompt"},
        {"text_file", "rewind"}, {"text_file", "then"},   {"prompt_text", "prompt_file"}};
    for (size_t at = 0; at < sizeof conflicts / sizeof *conflicts; at++) {
        if (has(json, conflicts[at][0]) && has(json, conflicts[at][1])) {
            return COMPLAIN(error, "give %s or %s, not both", conflicts[at][0], conflicts[at][1]);
        }
    }
    return has(json, "text_file") || !(has(json, "prompt_text") || has(json, "prompt_file")) ||
           COMPLAIN(error, "prompt_text and prompt_file need text_file");
}

bool tokenize_text_file(json_t *json, sampler_error *error) {
    if (!check_text_keys(json, error)) {
        return false;
    }
    if (!has(json, "text_file")) {
        return true;
    }
    const char *path = json_string_value(json_object_get(json, "prompt_file"));
    const char *typed = json_string_value(json_object_get(json, "prompt_text"));
    json_t *prompt =
        path != NULL ? read_text(path, error) : json_string(typed != NULL ? typed : "");
    json_t *output = prompt != NULL
                         ? read_text(json_string_value(json_object_get(json, "text_file")), error)
                         : NULL;
    const bool read = output != NULL;
    if (read) {
        json_t *pieces = json_pack("[s]", ""); /* so that an empty text has a vocabulary */
        json_t *ids = json_object();
        json_object_set_new(json, "prompt", tokens_of(json_string_value(prompt), pieces, ids));
        json_object_set_new(json, "output", tokens_of(json_string_value(output), pieces, ids));
        json_object_set_new(json, "pieces", pieces);
        json_decref(ids);
    }
    json_decref(prompt);
    json_decref(output);
    return read;
}
