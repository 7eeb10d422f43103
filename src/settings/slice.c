#include "settings/slice.h"

#include <string.h>

static const char SPACE_CHARACTERS[] = " \t\r\n\v\f";

smp_slice smp_slice_trimmed(const char *text) {
    smp_slice word = {text + strspn(text, SPACE_CHARACTERS), 0};
    word.length = strlen(word.text);
    while (word.length > 0 && strchr(SPACE_CHARACTERS, word.text[word.length - 1]) != NULL) {
        word.length--;
    }
    return word;
}

smp_slice smp_slice_next(const char **list, const char *separators) {
    smp_slice word = {*list + strspn(*list, separators), 0};
    word.length = strcspn(word.text, separators);
    *list = word.text + word.length;
    return word;
}

static char lower_letter(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static bool joins_words(char letter) {
    return letter == '_' || letter == '-' || letter == '.' || letter == ' ';
}

static bool equals_lower_case(smp_slice word, smp_slice lower, bool skips_joints) {
    for (size_t at = 0, other = 0;; at++, other++) {
        while (skips_joints && at < word.length && joins_words(word.text[at])) {
            at++;
        }
        while (skips_joints && other < lower.length && joins_words(lower.text[other])) {
            other++;
        }
        if (at == word.length || other == lower.length) {
            return at == word.length && other == lower.length;
        }
        if (lower_letter(word.text[at]) != lower.text[other]) {
            return false;
        }
    }
}

bool smp_slice_starts(const char *text, smp_slice start) {
    return strlen(text) >= start.length &&
           equals_lower_case((smp_slice){text, start.length}, start, false);
}

static int place_in_list(smp_slice word, const char *list, bool skips_joints) {
    for (int index = 0; *list != '\0'; index++) {
        if (equals_lower_case(word, smp_slice_next(&list, ", "), skips_joints)) {
            return index;
        }
    }
    return -1;
}

int smp_slice_index(smp_slice word, const char *list) {
    return place_in_list(word, list, false);
}

bool smp_name_is_among(smp_slice name, const char *list) {
    /* The bound on its length bounds the joints that each comparison skips. */
    return name.length < sizeof(smp_name) && place_in_list(name, list, true) >= 0;
}

smp_name smp_name_folded(smp_slice name, char joint) {
    smp_name folded = {""};
    size_t length = 0;
    for (size_t at = 0; at < name.length && length + 2 < sizeof folded.text; at++) {
        const char letter = name.text[at];
        /* The P and the S of topPSampling each start a word. */
        const bool starts_word = letter != lower_letter(letter) && length > 0 &&
                                 folded.text[length - 1] != joint &&
                                 (name.text[at - 1] >= 'a' || name.text[at + 1] >= 'a');
        if (joint != '\0' && (joins_words(letter) || starts_word)) {
            folded.text[length++] = joint;
        }
        if (!joins_words(letter)) {
            folded.text[length++] = lower_letter(letter);
        }
    }
    return folded;
}
