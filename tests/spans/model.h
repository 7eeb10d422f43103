/* A made-up model for any chat format. Its texts have whole tokens in braces, as in
 * "{<think>}hm{</think>}", and the first such token is its end token. */
#ifndef TESTS_SPANS_MODEL_H
#define TESTS_SPANS_MODEL_H

#include "support/random.h"
#include "support/rig.h"

/* The vocabulary has every byte, and of `sample` the whole tokens and all other runs of 2 to 4
 * bytes. There is one model at a time. */
test_rig model_open(const char *sample, bool flags_special, const char *recipe);
size_t model_size(void);

/* Splits `text` into tokens at random, or without `random` into bytes. Returns how many. */
enum { MODEL_MOST_TOKENS = 1024 };
size_t model_split(const char *text, chooser *random, sampler_token *tokens);

void model_prompt(sampler_state *sampler, const char *text, chooser *random);
void model_say(sampler_state *sampler, const char *text, chooser *random);

/* Accepts `text` for as long as each token could be drawn, and returns whether all could. */
bool model_can_say(sampler_state *sampler, const char *text);

/* Accepts tokens for as long as they are forced, and returns their text. */
const char *model_say_forced(sampler_state *sampler);

#endif
