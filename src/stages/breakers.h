/* DRY's breakers. They are matched against the history's own bytes, as far back as a repeat goes,
 * so there is nothing to prepare for each token of the vocabulary. */
#ifndef SMP_BREAKERS_H
#define SMP_BREAKERS_H

#include "history/history.h"
#include "history/matcher.h"
#include "settings/settings.h"
#include "vocab/vocab.h"

/* Both matchers read backwards, so the first match is the one that starts latest. */
typedef struct smp_breakers {
    const sampler_vocab *vocab;
    smp_matcher strings;
    smp_matcher runs;
    bool ends_a_string[256]; /* by byte */
} smp_breakers;

/* `breakers` is zeroed, and must be released even if this fails. */
SMP_INTERNAL sampler_status smp_breakers_build(smp_breakers *breakers, const sampler_vocab *vocab,
                                               const sampler_settings *settings,
                                               sampler_error *error);
SMP_INTERNAL void smp_breakers_release(smp_breakers *breakers, const sampler_allocator *allocator);

/* Whether the token is, or contains, a whole breaker. */
SMP_INTERNAL bool smp_is_breaker(const smp_breakers *breakers, sampler_token id);

/* How many tokens follow the latest-starting breaker from `begin` on, but at most `most`. Of those
 * that start in the same token, the longest counts. */
SMP_INTERNAL size_t smp_breakers_limit(const smp_breakers *breakers, const smp_history *history,
                                       size_t begin, size_t most);

#endif
