/* Finds tokens by their spelling, among those that a marker can name: the special ones, and those
 * that begin and end as a token of some known format does. */
#ifndef SMP_NAMED_TOKENS_H
#define SMP_NAMED_TOKENS_H

#include "vocab/vocab.h"

typedef struct smp_named_tokens {
    struct smp_named_token *sorted; /* the caller releases it */
    size_t count;
} smp_named_tokens;

/* It reads every piece once. False if there is no memory. */
SMP_INTERNAL bool smp_named_tokens_collect(smp_named_tokens *named, const sampler_vocab *vocab);

/* The token with this spelling, or -1. If `name` has a '*', only what precedes it must match. */
SMP_INTERNAL sampler_token smp_named_token_spelt(const smp_named_tokens *named, smp_piece name);

/* A token that `text` begins with, or -1. */
SMP_INTERNAL sampler_token smp_named_token_at(const smp_named_tokens *named, smp_piece text);

#endif
