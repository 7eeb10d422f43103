/* Jansson does the parsing. One pass before it enforces the limits, and quotes the numbers that
 * Python's encoder writes and Jansson refuses. */
#include "excerpt.h"
#include "scratch.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct survey {
    size_t depth;
    size_t deepest;
    size_t values;
    size_t containers;
    size_t length; /* of the text once its odd numbers are quoted */
} survey;

static bool is_one_of(char character, const char *set) {
    return character != '\0' && strchr(set, character) != NULL;
}

static bool stands_alone(char character) {
    return (unsigned char)character <= ' ' || is_one_of(character, "[]{},:");
}

/* A string, a bare word, or one character of space or punctuation. */
static size_t token_length(const char *text, size_t left) {
    size_t length = 1;
    if (text[0] == '"') {
        while (length < left && text[length] != '"') {
            length += text[length] == '\\' ? 2 : 1;
        }
        return length < left ? length + 1 : left;
    }
    while (!stands_alone(text[0]) && length < left && !stands_alone(text[length]) &&
           text[length] != '"') {
        length++;
    }
    return length;
}

static bool spells(const char *token, size_t length, const char *word) {
    return length == strlen(word) && memcmp(token, word, length) == 0;
}

static bool needs_quotes(const char *token, size_t length) {
    static const char largest[] = "9223372036854775807";
    if (token[0] == '-') {
        token++;
        length--;
    }
    size_t digits = 0;
    while (digits < length && token[digits] >= '0' && token[digits] <= '9') {
        digits++;
    }
    if (digits < length) {
        return spells(token, length, "NaN") || spells(token, length, "Infinity");
    }
    return digits == strlen(largest) ? memcmp(token, largest, digits) > 0
                                     : digits > strlen(largest);
}

static void count_token(survey *seen, char first) {
    if (first == '[' || first == '{') {
        seen->values++;
        seen->containers++;
        seen->depth++;
        seen->deepest = seen->depth > seen->deepest ? seen->depth : seen->deepest;
    } else if (first == ']' || first == '}') {
        seen->depth -= seen->depth > 0;
    } else {
        seen->values += !stands_alone(first);
    }
}

/* Also writes the text with its odd numbers quoted, unless `copy` is null. */
static survey survey_text(const char *text, size_t length, char *copy) {
    survey seen = {0};
    for (size_t at = 0, size = 0; at < length; at += size) {
        size = token_length(text + at, length - at);
        count_token(&seen, text[at]);
        const bool quoted = needs_quotes(text + at, size);
        if (copy != NULL) {
            memset(copy + seen.length, '"', size + (quoted ? 2 : 0));
            memcpy(copy + seen.length + quoted, text + at, size);
        }
        seen.length += size + (quoted ? 2 : 0);
    }
    return seen;
}

static sampler_status check_limit(size_t count, size_t limit, const char *unit,
                                  sampler_error *error) {
    if (count > limit) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "the JSON has more than the limit of %zu %s",
                        limit, unit);
    }
    return SAMPLER_OK;
}

/* What people write in JSON files though JSON lacks it, if that is why parsing stopped at `end`. */
static const char *habit_at(const char *text, size_t length, size_t end) {
    char previous = '\0'; /* the first character of the last token that is not space */
    for (size_t at = 0; at < length && at < end; at += token_length(text + at, length - at)) {
        const size_t size = token_length(text + at, length - at);
        if (text[at] != '"' &&
            (memchr(text + at, '/', size) != NULL || memchr(text + at, '#', size) != NULL)) {
            return "JSON has no comments; remove this one";
        }
        if (previous == ',' && is_one_of(text[at], "]}")) {
            return "JSON allows no trailing comma; remove the one before this bracket";
        }
        previous = (char)((unsigned char)text[at] <= ' ' ? previous : text[at]);
    }
    return NULL;
}

static sampler_status load(const char *text, size_t length, json_t **json, sampler_error *error) {
    json_error_t fault;
    errno = 0; /* Jansson calls a string that it had no memory for an invalid token */
    *json =
        json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, &fault);
    if (*json != NULL) {
        return SAMPLER_OK;
    }
    if (errno == ENOMEM || fault.text[0] == '\0' ||
        json_error_code(&fault) == json_error_out_of_memory) {
        return smp_out_of_memory(error, "JSON");
    }
    char line[32] = "";
    if (memchr(text, '\n', length) != NULL) {
        (void)snprintf(line, sizeof line, "line %d, ", fault.line);
    }
    const char *habit = habit_at(text, length, (size_t)fault.position);
    return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "invalid JSON at %scolumn %d: %s", line,
                    fault.column, habit != NULL ? habit : fault.text);
}

sampler_status sampler_json_parse(const char *text, size_t length, json_t **json,
                                  sampler_error *error) {
    SMP_REQUIRE(json, error);
    *json = NULL;
    SMP_REQUIRE(text, error);
    SMP_TRY(check_limit(length, SAMPLER_MAX_JSON_BYTES, "bytes", error));
    if (length >= 2 && (spells(text, 2, "\xFF\xFE") || spells(text, 2, "\xFE\xFF") ||
                        (text[0] == '\0') != (text[1] == '\0'))) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "the JSON seems to be in UTF-16; save it as UTF-8");
    }
    while (length >= 3 && spells(text, 3, "\xEF\xBB\xBF")) {
        text += 3;
        length -= 3;
    }
    const survey seen = survey_text(text, length, NULL);
    SMP_TRY(check_limit(seen.deepest, SAMPLER_MAX_JSON_DEPTH, "levels of depth", error));
    SMP_TRY(check_limit(seen.values, SAMPLER_MAX_JSON_VALUES, "values", error));
    SMP_TRY(check_limit(seen.containers, SAMPLER_MAX_JSON_CONTAINERS, "arrays and objects", error));
    if (seen.length == length) {
        return load(text, length, json, error);
    }
    char *copy = smp_json_allocate(seen.length);
    if (copy == NULL) {
        return smp_out_of_memory(error, "JSON");
    }
    const sampler_status status = load(copy, survey_text(text, length, copy).length, json, error);
    smp_json_release(copy);
    return status;
}
