/* Settings written on one line, so that a test reads at a glance and a failure can be replayed:
 *
 *     top_k=2   penalty_exempt=[1,2]   bad_words_ids+=[3,4]   stop+=text   logit_bias+=7:-inf
 *
 * `name=[]` makes a list present and empty. */
#ifndef TESTS_SUPPORT_RECIPE_H
#define TESTS_SUPPORT_RECIPE_H

#include "support/test.h"

sampler_status recipe_apply(sampler_settings *settings, const char *recipe, sampler_error *error);

/* These fail the test if the library refuses. */
sampler_settings *settings_from(const char *recipe);
sampler_chain *chain_from(const sampler_vocab *vocab, const char *recipe);
void add_stage_from(sampler_chain *chain, const char *name, const char *recipe);

/* Reads ids that are set apart by any one character, and returns how many. */
size_t parse_ids(const char *text, sampler_token *ids, size_t capacity);

#endif
