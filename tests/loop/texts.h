/* Generated prompts and outputs, and what `auto` makes of them. */
#ifndef TESTS_LOOP_TEXTS_H
#define TESTS_LOOP_TEXTS_H

#include "support/random.h"
#include "support/test.h"

typedef enum script { LATIN, POLISH, CYRILLIC, HAN, SCRIPT_COUNT } script;

enum { TEXT_CAPACITY = 1 << 19 };

typedef struct passage {
    chooser random;
    script script;
    size_t length;
    char bytes[TEXT_CAPACITY];
} passage;

/* Each empties the one text of its kind, and new_output the prompt too. */
passage *new_output(script in);
passage *new_prompt(script in);

#ifdef __GNUC__
__attribute__((format(printf, 2, 3)))
#endif
void say(passage *to, const char *format, ...);
void say_times(passage *to, const char *words, unsigned count);

/* Words start with a space, in a script that has them. A key always gives the same ones. */
void say_new_words(passage *to, unsigned count);
void say_fixed_words(passage *to, unsigned key, unsigned count);

typedef void line_writer(passage *to, unsigned line);

/* Lines count from 1. */
passage *say_lines(passage *to, line_writer *write, unsigned count);

typedef struct scan_options {
    const char *settings; /* beside loop_detection=auto */
    bool ids_alone;
    size_t token_bytes; /* cuts the text into tokens of this size, in place of words */
} scan_options;

typedef struct scan_result {
    sampler_loop first;  /* zeroed if there is none */
    size_t length;       /* in tokens */
    size_t last_firing;  /* the length at which it last fired */
    size_t firings;      /* how often it began to */
    size_t latest_onset; /* the length at which it last began to */
    size_t first_suspect;
    size_t suspect_tokens;
    uint32_t evidence; /* at the end */
    uint64_t digest;   /* of the score and the evidence at every token, and of the first loop */
} scan_result;

/* Runs the detectors over the latest output, after the latest prompt. */
scan_result scan(scan_options options);

#endif
