/* What a chain knows about spans: its markers, the matchers that find them, the tokens that close a
 * thought, and the budgets. It is constant once made, and all of the chain's samplers share it. */
#ifndef SMP_MARKERS_H
#define SMP_MARKERS_H

#include "history/matcher.h"
#include "spans/script.h"

enum { SMP_SPAN_COUNT = 3 };

/* Each mode has matchers for the markers that count in it. The first three are the spans. */
enum { SMP_MODE_HEADER = SMP_SPAN_COUNT, SMP_MODE_OPENING, SMP_MODE_COUNT };

/* When a thought must close. SIZE_MAX is no budget, and 0 is off for the other two. */
typedef struct smp_thought_limits {
    size_t budget;
    size_t soft_budget;
    size_t answer_tokens;
    size_t max_tokens;
} smp_thought_limits;

typedef struct smp_marker_config {
    smp_list given[SMP_GIVEN_KINDS];
    bool finds_formats;
    smp_ids end_tokens; /* they must outlive the markers */
    smp_thought_limits limits;
    const char *message;
    bool message_is_default; /* so it is left out where it does not fit */
    bool closes_bare; /* as earlier releases did: the format's end marker alone, and no ban */
} smp_marker_config;

/* A token that may complete the words of a thought's start marker. */
typedef struct smp_thought_opener {
    sampler_token token;
    sampler_token then; /* the token with which the marker ends after those words, or -1 */
    bool is_whole;      /* it needs no token before it */
} smp_thought_opener;

typedef struct smp_markers {
    const sampler_vocab *vocab;
    smp_marker_list list;
    smp_matcher symbols[SMP_MODE_COUNT]; /* a pattern's index is its marker's in the list */
    smp_matcher runs[SMP_MODE_COUNT];
    bool begins_marker[SMP_FIRST_ID_SYMBOL]; /* by byte, in any mode */
    bool has_spans;                          /* otherwise only a prompt is read, for its roles */
    smp_ids end_tokens;

    smp_thought_limits limits;
    smp_script script;
    bool message_is_default;
    smp_thought_opener *openers; /* only if there is a limit */
    size_t opener_count;
} smp_markers;

/* Sets `markers` to null if there are none. False if there is no memory. */
SMP_INTERNAL bool smp_markers_compile(const smp_marker_config *config, const sampler_vocab *vocab,
                                      smp_markers **markers);
SMP_INTERNAL void smp_markers_destroy(smp_markers *markers);

/* Whether markers were given, or the vocabulary has a format's tokens for thoughts or calls. */
SMP_INTERNAL bool smp_markers_found(const smp_markers *markers);

static inline bool smp_goes_by_id(const smp_markers *markers, sampler_token token) {
    return smp_id_set_has((smp_ids){markers->list.by_id, markers->list.by_id_count}, token);
}

#endif
