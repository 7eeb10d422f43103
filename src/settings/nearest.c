/* Comparing names however they are cased and spelt. */
#include "base/bits.h"
#include "settings/names.h"
#include "settings/words.h"

#include <string.h>

enum { LONG_NAME = 9 }; /* from this length on, a name may hold two slips */

static smp_name folded_name(smp_word word, bool keeps_words_apart) {
    smp_name folded = {""};
    size_t length = 0;
    for (size_t at = 0; at < word.length && length + 2 < sizeof folded.text; at++) {
        const char letter = word.text[at];
        const bool is_capital = letter >= 'A' && letter <= 'Z';
        const bool is_gap = strchr("_-. ", letter) != NULL;
        /* The P and the S of topPSampling each start a word. */
        const bool starts_word = is_capital && length > 0 && folded.text[length - 1] != '_' &&
                                 (word.text[at - 1] >= 'a' || word.text[at + 1] >= 'a');
        if (keeps_words_apart && (is_gap || starts_word)) {
            folded.text[length++] = '_';
        }
        if (!is_gap) {
            folded.text[length++] = (char)(is_capital ? letter - 'A' + 'a' : letter);
        }
    }
    return folded;
}

smp_name smp_snake_case(const char *name) {
    return folded_name(smp_word_trimmed(name), true);
}

/* NOLINTBEGIN(misc-no-recursion): one level for each slip */
/* Whether `slips` insertions, deletions, replacements and swaps of neighbours (Damerau, 1964) turn
 * one into the other. */
static bool is_within_slips(const char *a, const char *b, int slips) {
    for (; *a == *b; a++, b++) {
        if (*a == '\0') {
            return true;
        }
    }
    if (slips-- == 0) {
        return false;
    }
    const bool both_go_on = *a != '\0' && *b != '\0';
    return (*a != '\0' && is_within_slips(a + 1, b, slips)) ||
           (*b != '\0' && is_within_slips(a, b + 1, slips)) ||
           (both_go_on && is_within_slips(a + 1, b + 1, slips)) ||
           (both_go_on && a[0] == b[1] && a[1] == b[0] && is_within_slips(a + 2, b + 2, slips));
}
/* NOLINTEND(misc-no-recursion) */

smp_name smp_nearest_name(const char *name) {
    const smp_name given = folded_name(smp_word_trimmed(name), false);
    smp_name nearest = {""};
    int slips = 2;
    const sampler_setting_info *info = NULL;
    for (size_t index = 0; (info = sampler_setting_at(index)) != NULL; index++) {
        const char *aliases = info->aliases;
        for (smp_word known = smp_word_trimmed(info->name); known.length > 0;
             known = smp_word_next(&aliases, " ")) {
            const smp_name plain = folded_name(known, false);
            const int allowed = strlen(plain.text) >= LONG_NAME ? 2 : plain.text[1] != '\0';
            for (int tried = slips < allowed ? slips : allowed;
                 tried >= 0 && is_within_slips(given.text, plain.text, tried); slips = --tried) {
                memcpy(nearest.text, known.text, known.length);
                nearest.text[known.length] = '\0';
            }
        }
    }
    return nearest;
}
