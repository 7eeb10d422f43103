/* Outputs made from text, with one id for each distinct piece, and a scan of them by `auto`. */
#ifndef TESTS_LOOP_TEXTS_H
#define TESTS_LOOP_TEXTS_H

#include "support/random.h"
#include "support/test.h"

enum { TEXT_CAPACITY = 1 << 16 };

typedef enum script { LATIN, CYRILLIC, HAN, SCRIPT_COUNT } script;

typedef struct text {
    chooser random;
    script script;
    size_t length;
    char bytes[TEXT_CAPACITY];
} text;

/* Empties the one text that there is. */
text *new_text(script in);
void say(text *to, const char *words);
void say_number(text *to, size_t number);

/* Made-up words in the text's script: new ones, or those that `key` always gives. */
void say_new_words(text *to, size_t count);
void say_fixed_words(text *to, uint64_t key, size_t count);

/* The report, whose `found_at` is 0 if there is none. */
sampler_loop scan_text(const text *output, bool with_bytes);

#endif
