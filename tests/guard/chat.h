/* A small chat model's vocabulary, so that tests can be written as text. */
#ifndef TESTS_CONTROL_CHAT_H
#define TESTS_CONTROL_CHAT_H

#include "support/rig.h"

enum { CHAT_SIZE = 320, CHAT_TEXT = 8192 };

#define THINKS "reasoning_start=<think> reasoning_end=</think> "
#define CALLS "tool_call_start=<tool_call> tool_call_end=</tool_call> "

/* Every byte, some words, and the markers of Qwen's format. "<|im_end|>" ends the output, and it
 * and "<|im_start|>" are special. `more_special` is null, or more special pieces, ending with null.
 */
test_rig chat_open_with(const char *const *more_special, const char *recipe,
                        const sampler_allocator *allocator);
test_rig chat_open(const char *recipe);

/* The token with this piece, in the vocabulary that was opened last. */
sampler_token chat_token(const char *piece);

/* Each spells the text longest piece first. A '~' stands for nothing, and parts two tokens. `say`
 * stops at a finish. */
void chat_prompt(sampler_state *sampler, const char *text);
void say(sampler_state *sampler, const char *text);

/* Says `unit` token by token, over and over, until one more loop has been found. Returns the rest
 * of the copy that it was in. */
const char *say_until_loop(sampler_state *sampler, const char *unit);

/* Whether the token could be drawn from an even row, and the one that is forced, or -1. */
bool is_allowed(sampler_state *sampler, const char *piece);
sampler_token forced_token(sampler_state *sampler);

/* How many times as likely as an ordinary token the end token is, from an even row. */
float end_odds(sampler_state *sampler);

/* Accepts forced tokens for as long as there are any. */
void accept_forced(sampler_state *sampler);

/* The safe text, and its spans that have any, as "answer:Hi|reasoning:hm|". Each result lasts until
 * the next call. */
const char *safe_text(const sampler_state *sampler);
const char *safe_spans(const sampler_state *sampler);

#endif
