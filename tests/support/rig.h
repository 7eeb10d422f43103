/* A vocabulary, a chain and a sampler in one, and short ways to drive them. */
#ifndef TESTS_SUPPORT_RIG_H
#define TESTS_SUPPORT_RIG_H

#include "support/recipe.h"

#include <math.h>

typedef struct test_rig {
    sampler_vocab *vocab;
    sampler_chain *chain;
    sampler_state *sampler;
} test_rig;

enum { RIG_SEED = 1, WORDS_SIZE = 16, WORDS_END = 15 };

/* A vocabulary whose tokens have bytes:
 *     0 "a"   1 "b"   2 "c"   3 "ab"   4 "\n"   5 "x:y"   6 "ST"   7 "OP"   8 "aSTOPb"   9 ""
 *     10, 11, 12 the three bytes of a euro sign   13 "é"   14 "d"   15 the end token */
sampler_vocab_def words_def(void);

test_rig rig_open(size_t vocab_size, const char *recipe);
test_rig rig_open_words(const char *recipe);
test_rig rig_open_def(const sampler_vocab_def *def, const char *recipe);

/* Replaces the sampler, as is needed once a stage has been added. */
void rig_restart(test_rig *rig);
void rig_close(test_rig *rig);

/* `ids` is text, such as "1 2 3". */
void feed_prompt(sampler_state *sampler, const char *ids);
void feed_output(sampler_state *sampler, const char *ids);

/* Returns how many tokens sampler_rewind_loop took back. */
size_t rewind_loop(sampler_state *sampler);

sampler_token draw(sampler_state *sampler, const sampler_row *row);

/* Also writes the final distribution. */
sampler_token draw_with(sampler_state *sampler, const sampler_row *row, float *probabilities,
                        size_t count);

/* Returns a snapshot for the caller to free. */
uint8_t *snapshot_of(const sampler_state *sampler, size_t *size);

void assert_text(const sampler_state *sampler, const char *wanted);

/* Zeroed, and never null. */
void *must_allocate(size_t count, size_t size);

/* `usual` times $SAMPLER_TEST_SCALE, for long runs of the property tests. */
size_t scaled(size_t usual);

#define assert_near(value, wanted, tolerance)                                                      \
    require(fabs((double)(value) - (double)(wanted)) <= (tolerance), "%s is %.9g; wanted %.9g",    \
            #value, (double)(value), (double)(wanted))

#endif
