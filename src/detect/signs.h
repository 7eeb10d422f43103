/* Sums up the words as the numbers that the scorer reads. None of them is the position or the
 * prompt's length, so the scorer cannot learn those in place of the repeat. */
#ifndef SMP_DETECT_SIGNS_H
#define SMP_DETECT_SIGNS_H

#include "detect/reading.h"

/* The features that follow the moving averages. Lengths are on a logarithmic scale. */
typedef enum smp_feature {
    /* These can only raise the score. */
    SMP_FEATURE_EXACT_LENGTH = SMP_AVERAGE_COUNT * SMP_SIGN_COUNT,
    SMP_FEATURE_EXACT_COPIES,
    SMP_FEATURE_STEADY_LENGTH,
    SMP_FEATURE_STEADY_COPIES,
    SMP_FEATURE_SINCE_NEW_WORD,
    SMP_FEATURE_SINCE_NEW_PHRASE,
    SMP_FEATURE_ROUNDS_SINCE_FIRST_USE,

    /* These can only lower it. The reply is still within what these would explain: */
    SMP_FEATURE_WITHIN_COUNT,   /* a count of things in the request */
    SMP_FEATURE_WITHIN_LINES,   /* a round for each of the request's lines */
    SMP_FEATURE_WITHIN_REPEATS, /* the request's own repeats, as in a translation */

    SMP_FEATURE_SINCE_CAME_ROUND,
    SMP_FEATURE_NEW_PHRASES, /* all that the reply has said, which a cut would put at risk */

    SMP_FEATURE_ROUND,
    SMP_FEATURE_COUNT
} smp_feature;

SMP_INTERNAL void smp_signs_add(smp_signs *signs, const smp_runs *runs, const smp_sighting *seen);
SMP_INTERNAL void smp_signs_end_block(smp_signs *signs);

/* Whether a quarter of the last round or more was copied from the prompt. */
SMP_INTERNAL bool smp_signs_copy_prompt(const smp_signs *signs, const smp_runs *runs);

/* Each feature is from 0 to 128, or a little more. */
SMP_INTERNAL void smp_signs_features(const smp_signs *signs, const smp_runs *runs,
                                     smp_request *request, uint8_t features[SMP_FEATURE_COUNT]);

/* Whether the reply has repeated itself no more than a few times as much as the request did. */
static inline bool smp_signs_within_repeats(const smp_signs *signs, const smp_request *request) {
    return signs->old_phrases <= 3 * request->repeats;
}

/* Whether the reply has had no more rounds than the request has lines. */
SMP_INTERNAL bool smp_signs_within_lines(const smp_signs *signs, const smp_runs *runs,
                                         const smp_request *request);

/* The copies that a count buys: models miscount. */
static inline uint64_t smp_copies_for_count(uint32_t count) {
    return count < 3 ? 0 : count + count / 8 + 2;
}

#endif
