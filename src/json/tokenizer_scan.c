#include "tokenizer_scan.h"

#include "base/json_escape.h"

#include <string.h>

enum { DEEPEST = 64 };

/* How far the check of the syntax has come. */
typedef struct syntax_check {
    const char *at;
    const char *end;
    size_t depth;
    char closers[DEEPEST]; /* of the open lists and objects, outermost first */
} syntax_check;

static bool is_among(char character, const char *set) {
    return character != '\0' && strchr(set, character) != NULL;
}

static bool is_json_space(char character) {
    return character == ' ' || character == '\n' || character == '\r' || character == '\t';
}

/* Each `take` passes over what it names and returns true, or stops at the fault. */
static bool take_one_of(syntax_check *check, const char *set) {
    const bool found = check->at < check->end && is_among(*check->at, set);
    check->at += found;
    return found;
}

static void pass_json_space(syntax_check *check) {
    while (check->at < check->end && is_json_space(*check->at)) {
        check->at++;
    }
}

static bool take_mark(syntax_check *check, char mark) {
    pass_json_space(check);
    const bool found = check->at < check->end && *check->at == mark;
    check->at += found;
    return found;
}

static bool take_json_string(syntax_check *check) {
    if (!take_mark(check, '"')) {
        return false;
    }
    while (check->at < check->end && *check->at != '"') {
        const size_t left = (size_t)(check->end - check->at);
        size_t length = smp_utf8_character_length((const uint8_t *)check->at, left);
        if (*check->at == '\\') {
            length = smp_read_json_escape(check->at + 1, left - 1).length;
            length += length > 0;
        }
        if (length == 0 || length > left || (uint8_t)*check->at < ' ') {
            return false;
        }
        check->at += length;
    }
    return take_mark(check, '"');
}

static bool take_digit_run(syntax_check *check) {
    const char *start = check->at;
    while (check->at < check->end && *check->at >= '0' && *check->at <= '9') {
        check->at++;
    }
    return check->at > start;
}

static bool take_json_number(syntax_check *check) {
    (void)take_one_of(check, "-");
    if (!take_digit_run(check) || (take_one_of(check, ".") && !take_digit_run(check))) {
        return false;
    }
    if (!take_one_of(check, "eE")) {
        return true;
    }
    (void)take_one_of(check, "+-");
    return take_digit_run(check);
}

static bool take_literal(syntax_check *check, const char *word) {
    const size_t length = strlen(word);
    const bool found =
        (size_t)(check->end - check->at) >= length && memcmp(check->at, word, length) == 0;
    check->at += found ? length : 0;
    return found;
}

static bool take_scalar(syntax_check *check) {
    if (check->at < check->end && *check->at == '"') {
        return take_json_string(check);
    }
    return take_literal(check, "true") || take_literal(check, "false") ||
           take_literal(check, "null") || take_json_number(check);
}

/* Each round takes one item, and then the brackets that close after it. */
static bool take_document(syntax_check *check) {
    do {
        const bool needs_key = check->depth > 0 && check->closers[check->depth - 1] == '}';
        if (needs_key && !(take_json_string(check) && take_mark(check, ':'))) {
            return false;
        }
        pass_json_space(check);
        if (check->depth < DEEPEST && take_one_of(check, "[{")) {
            const char closer = check->at[-1] == '[' ? ']' : '}';
            if (!take_mark(check, closer)) {
                check->closers[check->depth++] = closer;
                continue;
            }
        } else if (!take_scalar(check)) {
            return false;
        }
        while (check->depth > 0 && take_mark(check, check->closers[check->depth - 1])) {
            check->depth--;
        }
        if (check->depth > 0 && !take_mark(check, ',')) {
            return false;
        }
    } while (check->depth > 0);
    pass_json_space(check);
    return check->at == check->end;
}

sampler_status smp_scan_open(const char *text, size_t length, const char **object,
                             sampler_error *error) {
    syntax_check check = {text, text + length, 0, {0}};
    (void)take_literal(&check, "\xEF\xBB\xBF");
    pass_json_space(&check);
    *object = check.at;
    if (check.at == check.end || *check.at != '{' || (length > 1 && text[1] == '\0')) {
        const size_t left = (size_t)(check.end - check.at);
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "tokenizer.json must hold a JSON object in UTF-8, but %s\"%.*s\"",
                        left > 0 ? "begins " : "is empty: ", left < 40 ? (int)left : 40, check.at);
    }
    if (take_document(&check)) {
        return SAMPLER_OK;
    }
    size_t line = 1;
    for (const char *at = text; at < check.at; at++) {
        line += *at == '\n';
    }
    const size_t left = (size_t)(check.end - check.at);
    if (left == 0) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "tokenizer.json is cut short: it ends in the middle of line %zu", line);
    }
    return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "tokenizer.json %s in line %zu, at \"%.*s\"",
                    check.depth < DEEPEST ? "is not valid JSON in UTF-8" : "is nested too deeply",
                    line, left < 20 ? (int)left : 20, check.at);
}

/* The item that follows these separators, or null if the container closes instead. */
static const char *item_from(const char *at) {
    while (is_json_space(*at) || *at == ',' || *at == ':') {
        at++;
    }
    return *at == ']' || *at == '}' ? NULL : at;
}

const char *smp_scan_first(const char *container) {
    return container != NULL && is_among(*container, "[{") ? item_from(container + 1) : NULL;
}

const char *smp_scan_next(const char *item) {
    if (item == NULL) {
        return NULL;
    }
    size_t depth = 0;
    for (const char *at = item;; at++) {
        if (*at == '"') {
            for (at++; *at != '"'; at++) {
                at += *at == '\\';
            }
        } else if (depth == 0 && (*at == ',' || *at == ':' || *at == ']' || *at == '}')) {
            return item_from(at);
        } else {
            depth += *at == '[' || *at == '{';
            depth -= *at == ']' || *at == '}';
        }
    }
}

const char *smp_scan_member(const char *object, const char *key) {
    const char *name = smp_scan_starts(object, '{') ? smp_scan_first(object) : NULL;
    while (name != NULL && !smp_scan_says(name, key)) {
        name = smp_scan_next(smp_scan_next(name));
    }
    const char *value = smp_scan_next(name);
    return smp_scan_starts(value, 'n') ? NULL : value;
}

size_t smp_scan_string(const char *string, char *to, size_t capacity) {
    size_t length = 0;
    for (const char *at = smp_scan_starts(string, '"') ? string + 1 : "\""; *at != '"'; at++) {
        const smp_json_escape read = *at == '\\' ? smp_read_json_escape(at + 1, SIZE_MAX)
                                                 : (smp_json_escape){0, 1, {(uint8_t)*at}};
        at += read.length;
        for (size_t each = 0; each < read.byte_count; each++, length++) {
            if (length < capacity) {
                to[length] = (char)read.bytes[each];
            }
        }
    }
    return length;
}

bool smp_scan_says(const char *value, const char *word) {
    char said[32];
    const size_t length = smp_scan_string(value, said, sizeof said);
    return smp_scan_starts(value, '"') && length == strlen(word) && memcmp(said, word, length) == 0;
}

int32_t smp_scan_index(const char *value) {
    if (value == NULL || *value < '0' || *value > '9') {
        return -1;
    }
    int64_t index = 0;
    for (; *value >= '0' && *value <= '9'; value++) {
        index = index * 10 + (*value - '0');
        index = index < INT32_MAX ? index : INT32_MAX;
    }
    return is_among(*value, ".eE") ? -1 : (int32_t)index;
}
