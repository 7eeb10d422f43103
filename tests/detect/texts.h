/* Made-up conversations and replies, and what a text detector makes of them. */
#ifndef TESTS_DETECT_TEXTS_H
#define TESTS_DETECT_TEXTS_H

#include "support/random.h"
#include "support/test.h"

#include <libsampler/text_detector.h>

typedef enum script { LATIN, CYRILLIC, HANGUL, CHINESE, THAI, SCRIPT_COUNT } script;

enum { TEXT_CAPACITY = 1 << 21 };

typedef struct text {
    char bytes[TEXT_CAPACITY];
    size_t length;
    script script;
    chooser random;
} text;

/* There is one of each, and these empty it. */
text *new_prompt(script in);
text *new_reply(script in);

/* Each of these appends, and returns `to`. */
text *say(text *to, const char *format, ...) __attribute__((format(__printf__, 2, 3)));
text *say_times(text *to, const char *phrase, size_t times);
text *say_word(text *to, size_t number); /* a different one for each number */
text *say_prose(text *to, size_t sentences);
text *say_sentence(text *to, size_t number); /* the same one for the same number */

/* Repeats, slips, tables, prose and stray bytes, mixed at random. */
text *say_anything(text *to, size_t length);

/* With the prompt as a user's message. */
sampler_text_detector *open_detector(sampler_text_action action, sampler_patience patience);
void add_message(sampler_text_detector *detector, sampler_role role, const char *content);
void feed(sampler_text_detector *detector, sampler_span span, const char *chunk);

/* All the safe text that is left to take. It lasts until the next call. */
const char *take_all(sampler_text_detector *detector);

typedef struct outcome {
    bool is_stopped;
    sampler_loop loop;
    size_t safe_length;
    uint32_t evidence; /* at the end */
} outcome;

/* Feeds the reply as an answer, under SAMPLER_TEXT_HIDE. The second destroys the detector. */
outcome judge(sampler_patience patience);
outcome judge_with(sampler_text_detector *detector);

#endif
