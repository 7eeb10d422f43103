#include "request.h"

#include "text_file.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_VOCAB_SIZE = 1 << 20, MOST_STEPS = 10000000, LARGEST_NPY = 1 << 30 };

/* A prompt may hold ids that no row has, such as an image's placeholder. */
#define ANY_ID ((size_t)INT32_MAX + 1)

/* Null is absent. */
static json_t *given(const json_t *json, const char *key) {
    json_t *value = json_object_get(json, key);
    return json_is_null(value) ? NULL : value;
}

static bool refuse(const char *key, const char *wanted, const json_t *value, sampler_error *error) {
    char *shown = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    set_complaint(error, "%s takes %s; got %.80s", key, wanted, shown);
    free(shown);
    return false;
}

/* Also from a string. This program never sets a locale, so strtod reads a point. */
static bool read_number(const json_t *value, double *number) {
    if (!json_is_string(value)) {
        *number = json_number_value(value);
        return json_is_number(value);
    }
    const char *text = json_string_value(value);
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && end + strspn(end, " ") == text + json_string_length(value);
}

static bool read_whole(const char *key, const json_t *value, size_t most, size_t *whole,
                       sampler_error *error) {
    double number = 0;
    if (!read_number(value, &number) || !(number >= 0 && number <= (double)most) ||
        number != floor(number)) {
        char wanted[64];
        (void)snprintf(wanted, sizeof wanted, "whole numbers from 0 to %zu", most);
        return refuse(key, wanted, value, error);
    }
    *whole = (size_t)number;
    return true;
}

static bool read_count(const json_t *json, const char *key, size_t most, size_t *count,
                       sampler_error *error) {
    *count = ABSENT;
    return given(json, key) == NULL || read_whole(key, given(json, key), most, count, error);
}

static bool check_kinds(const json_t *json, sampler_error *error) {
    const request_key *key = NULL;
    for (size_t index = 0; (key = request_key_at(index)) != NULL; index++) {
        const json_t *value = given(json, key->name);
        const bool is_text =
            json_is_string(value) && strlen(json_string_value(value)) == json_string_length(value);
        const char *wanted = key->kind == KEY_LAYER && !json_is_object(value)     ? "an object"
                             : key->kind == KEY_TEXT && !is_text                  ? "a string"
                             : key->kind == KEY_LIST && !json_is_array(value)     ? "a list"
                             : key->kind == KEY_SWITCH && !json_is_boolean(value) ? "true or false"
                                                                                  : NULL;
        if (value != NULL && wanted != NULL) {
            return refuse(key->name, wanted, value, error);
        }
    }
    return true;
}

static bool read_ids(const json_t *json, const char *key, size_t vocab_size, id_list *list,
                     sampler_error *error) {
    const json_t *array = given(json, key);
    if (array == NULL) {
        return true;
    }
    list->count = json_array_size(array);
    list->ids = allocate_or_exit(list->count * sizeof *list->ids);
    for (size_t at = 0; at < list->count; at++) {
        size_t id = 0;
        if (!read_whole(key, json_array_get(array, at), vocab_size - 1, &id, error)) {
            return complain_of("not an id of the vocabulary", error);
        }
        list->ids[at] = (sampler_token)id;
    }
    return true;
}

static bool read_layer(const json_t *json, layer which, const sampler_settings *below,
                       request *asked, sampler_error *error) {
    sampler_settings **settings = &asked->layers[which];
    const json_t *object = given(json, request_key_at(which)->name);
    sampler_settings *own = NULL;
    const bool read =
        !sampler_settings_create(NULL, settings, error) &&
        (below == NULL || !sampler_settings_merge(*settings, below, error)) &&
        (object == NULL || (!sampler_settings_from_jansson(object, NULL, &own, error) &&
                            !sampler_settings_merge(*settings, own, error)));
    sampler_settings_destroy(own);
    return read || (which != LAYER_REQUEST && complain_of(request_key_at(which)->name, error));
}

static bool warn_of_unknown_keys(json_t *json, request *asked, sampler_error *error) {
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(json, key, value) {
        if (request_key_named(key) == NULL) {
            sampler_error warning;
            set_complaint(&warning, "%.80s is not a key of a request%s", key,
                          sampler_setting_find(key) != NULL ? "; it belongs in settings" : "");
            if (sampler_settings_add_warning(asked->layers[LAYER_REQUEST], warning.message,
                                             error)) {
                return false;
            }
        }
    }
    return true;
}

static bool read_listed_logits(const json_t *array, request *asked, sampler_error *error) {
    const size_t length = json_array_size(array);
    if (length == 0) {
        return COMPLAIN(error, "logits is empty");
    }
    float *logits = allocate_or_exit(length * sizeof *logits);
    asked->logits.data = (char *)logits;
    asked->rows = (npy_rows){
        .values = (const uint8_t *)logits, .dtype = SAMPLER_F32, .count = 1, .length = length};
    for (size_t at = 0; at < length; at++) {
        double logit = 0;
        if (!read_number(json_array_get(array, at), &logit)) {
            return refuse("logits", "numbers, \"nan\", \"inf\" or \"-inf\"",
                          json_array_get(array, at), error);
        }
        logits[at] = (float)logit;
    }
    return true;
}

static bool read_logits_file(const char *path, request *asked, sampler_error *error) {
    if (!read_file(path, LARGEST_NPY, &asked->logits, error)) {
        return complain_of("logits_file", error);
    }
    const char *fault =
        npy_read((const uint8_t *)asked->logits.data, asked->logits.length, &asked->rows);
    if (fault != NULL) {
        return COMPLAIN(error, "logits_file %.300s: %s", path, fault);
    }
    npy_narrow((uint8_t *)asked->logits.data, &asked->rows);
    return true;
}

static bool read_logits(const json_t *json, request *asked, sampler_error *error) {
    const json_t *listed = given(json, "logits");
    const char *path = json_string_value(given(json, "logits_file"));
    if (listed != NULL && path != NULL) {
        return COMPLAIN(error, "give logits or logits_file, not both");
    }
    if ((listed != NULL && !read_listed_logits(listed, asked, error)) ||
        (path != NULL && !read_logits_file(path, asked, error))) {
        return false;
    }
    asked->row = asked->row == ABSENT ? 0 : asked->row;
    if (asked->row > 0 && asked->row >= asked->rows.count) {
        return COMPLAIN(error, "row %zu is not among the %zu rows of logits", asked->row,
                        asked->rows.count);
    }
    if (asked->rows.length != 1) {
        return true;
    }
    sampler_error warning;
    set_complaint(&warning, "the row is one logit long, so there is nothing to choose%s",
                  path != NULL ? "; the last dimension of logits_file must be the vocabulary" : "");
    return !sampler_settings_add_warning(asked->layers[LAYER_REQUEST], warning.message, error);
}

/* The library checks their ranges. */
static bool read_quantization(const json_t *json, request *asked, sampler_error *error) {
    npy_rows *rows = &asked->rows;
    const json_t *scale = given(json, "scale");
    const json_t *zero_point = given(json, "zero_point");
    if ((scale != NULL || zero_point != NULL) && rows->dtype < SAMPLER_I8) {
        return !sampler_settings_add_warning(
            asked->layers[LAYER_REQUEST],
            "scale and zero_point apply only to a logits_file of integers", error);
    }
    double factor = rows->scale;
    double zero = rows->zero_point;
    if (scale != NULL && !read_number(scale, &factor)) {
        return refuse("scale", "a number", scale, error);
    }
    if (zero_point != NULL &&
        (!read_number(zero_point, &zero) || zero != floor(zero) || fabs(zero) > INT32_MAX)) {
        return refuse("zero_point", "a 32-bit integer", zero_point, error);
    }
    rows->scale = (float)factor;
    rows->zero_point = (int32_t)zero;
    return true;
}

static bool read_piece(const json_t *piece, char **bytes, size_t *length, sampler_error *error) {
    *length = json_string_length(piece) + json_array_size(piece);
    *bytes = allocate_or_exit(*length);
    if (json_is_string(piece)) {
        memcpy(*bytes, json_string_value(piece), *length);
    } else if (!json_is_array(piece) && !json_is_null(piece)) {
        return refuse("pieces", "strings, or lists of bytes", piece, error);
    }
    for (size_t at = 0; at < json_array_size(piece); at++) {
        size_t byte = 0;
        if (!read_whole("a list of bytes in pieces", json_array_get(piece, at), UINT8_MAX, &byte,
                        error)) {
            return false;
        }
        (*bytes)[at] = (char)byte;
    }
    return true;
}

static bool read_vocabulary(const json_t *json, request *asked, sampler_error *error) {
    const json_t *pieces = given(json, "pieces");
    const size_t count = json_array_size(pieces);
    if (asked->vocab_size == ABSENT) {
        asked->vocab_size = asked->rows.count > 0 ? asked->rows.length
                            : count > 0           ? count
                                                  : DEFAULT_VOCAB_SIZE;
    }
    if (asked->vocab_size == 0) {
        return COMPLAIN(error, "vocab_size takes 1 or more; got 0");
    }
    if (count == 0) {
        return true;
    }
    /* Pieces past the vocabulary are padding, as a row's columns are. */
    asked->piece_count = count < asked->vocab_size ? count : asked->vocab_size;
    asked->pieces = allocate_or_exit(asked->piece_count * sizeof *asked->pieces);
    asked->piece_lengths = allocate_or_exit(asked->piece_count * sizeof *asked->piece_lengths);
    for (size_t id = 0; id < asked->piece_count; id++) {
        if (!read_piece(json_array_get(pieces, id), &asked->pieces[id], &asked->piece_lengths[id],
                        error)) {
            return false;
        }
    }
    return true;
}

/* In the model's layer, so that any other choice wins. */
static bool set_unless_given(request *asked, const char *name, const char *value,
                             sampler_error *error) {
    sampler_settings *model = asked->layers[LAYER_MODEL];
    return sampler_settings_format(model, name, NULL, 0) > 0 ||
           !sampler_settings_set_string(model, name, value, error);
}

static bool turn_on_what_is_asked_for(request *asked, sampler_error *error) {
    return (!asked->is_from_text || set_unless_given(asked, "loop_detection", "auto", error)) &&
           (!asked->replay_drafts || set_unless_given(asked, "draft_cost", "0.05", error));
}

static bool check_conflicts(const json_t *json, sampler_error *error) {
    static const char *const of_tokens[] = {"logits", "logits_file", "pieces", "prompt",
                                            "output", "rewind",      "then"};
    const char *text = given(json, "text_file") ? "text_file" : "messages";
    for (size_t at = 0; at < sizeof of_tokens / sizeof *of_tokens; at++) {
        if (given(json, text) && given(json, of_tokens[at])) {
            return COMPLAIN(error, "give %s or %s, not both", text, of_tokens[at]);
        }
    }
    if (given(json, "text_file") && given(json, "messages")) {
        return COMPLAIN(error, "give text_file or messages, not both");
    }
    if (given(json, "prompt_text") && given(json, "prompt_file")) {
        return COMPLAIN(error, "give prompt_text or prompt_file, not both");
    }
    return given(json, "text_file") ||
           !(given(json, "prompt_text") || given(json, "prompt_file")) ||
           COMPLAIN(error, "prompt_text and prompt_file need text_file");
}

bool request_read(json_t *json, sampler_settings *const below[LAYER_COUNT], request *asked,
                  sampler_error *error) {
    *asked = (request){.family = json_string_value(given(json, "family")),
                       .explain = json_is_true(given(json, "explain")),
                       .is_from_text = given(json, "text_file") != NULL,
                       .replay_drafts = json_is_true(given(json, "replay_drafts")),
                       .trace = json_is_true(given(json, "trace"))};
    if (!json_is_object(json)) {
        return refuse("a request", "a JSON object", json, error);
    }
    asked->scores = asked->is_from_text || json_is_true(given(json, "scores"));
    if (!check_kinds(json, error) || !check_conflicts(json, error) ||
        (asked->is_from_text && !make_messages_of_text_file(json, error))) {
        return false;
    }
    asked->messages = given(json, "messages");
    return read_layer(json, LAYER_REQUEST, below[LAYER_REQUEST], asked, error) &&
           read_layer(json, LAYER_MODEL, below[LAYER_MODEL], asked, error) &&
           read_layer(json, LAYER_OPERATOR, below[LAYER_OPERATOR], asked, error) &&
           turn_on_what_is_asked_for(asked, error) && warn_of_unknown_keys(json, asked, error) &&
           read_count(json, "vocab_size", SAMPLER_MAX_VOCAB_SIZE, &asked->vocab_size, error) &&
           read_count(json, "row", INT32_MAX, &asked->row, error) &&
           read_count(json, "top", INT32_MAX, &asked->top, error) &&
           read_count(json, "logprobs", INT32_MAX, &asked->logprobs, error) &&
           read_count(json, "rewind", INT32_MAX, &asked->rewind, error) &&
           read_count(json, "draws", MOST_STEPS, &asked->draws, error) &&
           read_count(json, "time", MOST_STEPS, &asked->time, error) &&
           read_logits(json, asked, error) && read_quantization(json, asked, error) &&
           read_vocabulary(json, asked, error) &&
           read_ids(json, "allowed",
                    asked->rows.length > asked->vocab_size ? asked->rows.length : asked->vocab_size,
                    &asked->allowed, error) &&
           read_ids(json, "end_tokens", asked->vocab_size, &asked->end_tokens, error) &&
           read_ids(json, "special_tokens", ANY_ID, &asked->special_tokens, error) &&
           read_ids(json, "prompt", ANY_ID, &asked->prompt, error) &&
           read_ids(json, "output", asked->vocab_size, &asked->output, error) &&
           read_ids(json, "then", asked->vocab_size, &asked->then, error);
}

void request_release(request *asked) {
    for (layer which = 0; which < LAYER_COUNT; which++) {
        sampler_settings_destroy(asked->layers[which]);
    }
    for (size_t id = 0; id < asked->piece_count; id++) {
        free(asked->pieces[id]);
    }
    free(asked->pieces);
    free(asked->piece_lengths);
    free(asked->logits.data);
    free(asked->allowed.ids);
    free(asked->end_tokens.ids);
    free(asked->special_tokens.ids);
    free(asked->prompt.ids);
    free(asked->output.ids);
    free(asked->then.ids);
}

bool setting_is(const sampler_chain *chain, const char *name, const char *value) {
    char text[32] = "";
    (void)sampler_settings_format(sampler_chain_settings(chain), name, text, sizeof text);
    return strcmp(text, value) == 0;
}
