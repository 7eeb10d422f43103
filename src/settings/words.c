#include "settings/words.h"

#include <string.h>

static const char SPACE_CHARACTERS[] = " \t\r\n\v\f";

smp_word smp_word_trimmed(const char *text) {
    smp_word word = {text + strspn(text, SPACE_CHARACTERS), 0};
    word.length = strlen(word.text);
    while (word.length > 0 && strchr(SPACE_CHARACTERS, word.text[word.length - 1]) != NULL) {
        word.length--;
    }
    return word;
}

smp_word smp_word_next(const char **list, const char *separators) {
    smp_word word = {*list + strspn(*list, separators), 0};
    word.length = strcspn(word.text, separators);
    *list = word.text + word.length;
    return word;
}

static bool equals_lower_case(smp_word word, smp_word lower) {
    if (word.length != lower.length) {
        return false;
    }
    for (size_t at = 0; at < word.length; at++) {
        const char letter = word.text[at];
        if ((letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter) != lower.text[at]) {
            return false;
        }
    }
    return true;
}

int smp_word_index(smp_word word, const char *list) {
    for (int index = 0; *list != '\0'; index++) {
        if (equals_lower_case(word, smp_word_next(&list, ", "))) {
            return index;
        }
    }
    return -1;
}
