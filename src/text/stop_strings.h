/* Finds stop strings in the output's spelling, across tokens and inside one. The matcher's node
 * after each token is kept, so a rewind needs no call. */
#ifndef SMP_STOP_STRINGS_H
#define SMP_STOP_STRINGS_H

#include "history/matcher.h"
#include "text/text.h"

typedef struct smp_stop_strings {
    smp_matcher matcher;
    bool stay_in_text;
    bool starting_first_wins; /* in one token; only snapshots of formats 1 and 2 have this rule */
} smp_stop_strings;

typedef struct smp_stop_search {
    const smp_stop_strings *strings;
    uint32_t *nodes; /* nodes[n] holds after n tokens; null if there are no stop strings */
    size_t capacity;
} smp_stop_search;

#define SMP_NO_STOP_STRING SIZE_MAX

/* Makes room for `capacity` tokens, keeping the first `length`. If it fails, nothing changes. */
SMP_INTERNAL bool smp_stop_search_reserve(smp_stop_search *search,
                                          const sampler_allocator *allocator, size_t length,
                                          size_t capacity);

/* Takes in the token that brings the output to `length`, and searches the `searched` part of its
 * spelling. Returns how many of the output's last bytes a stop string takes off the text, or
 * SMP_NO_STOP_STRING. */
SMP_INTERNAL size_t smp_stop_search_push(smp_stop_search *search, size_t length, smp_piece spelling,
                                         smp_byte_range searched);

/* How many of the last bytes of `length` tokens a stop string may yet take off the text. */
static inline size_t smp_stop_search_held(const smp_stop_search *search, size_t length) {
    return search->nodes != NULL && !search->strings->stay_in_text
               ? search->strings->matcher.nodes[search->nodes[length]].partial
               : 0;
}

#endif
