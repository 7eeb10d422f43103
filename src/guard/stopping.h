/* A chain's rules for when an output is over, and for what a loop leads to. */
#ifndef SMP_STOPPING_H
#define SMP_STOPPING_H

#include "base/id_set.h"
#include "guard/detectors.h"
#include "text/stop_strings.h"

enum { SMP_MAX_ESCAPES = 1024 };

typedef struct smp_stopping {
    sampler_token *end_token_storage;
    smp_ids end_tokens; /* the vocabulary's and eos_token_id's */
    smp_ids stop_tokens;
    smp_stop_strings stop_strings;
    size_t stop_string_from; /* the shortest output that a stop string finishes */
    size_t min_tokens;
    size_t max_tokens;        /* 0 is no limit */
    size_t max_length;        /* likewise; it counts the prompt too */
    bool refuses_full_prompt; /* one that reaches `max_length` */
    bool ignores_end_tokens;
    bool stops_in_reasoning;

    smp_loop_config loops;
    sampler_loop_action on_loop; /* reported, stopped or escaped */
    size_t max_escapes;          /* also the most thoughts that loops may close in a turn */
    size_t max_reports;
    bool host_rewinds;
} smp_stopping;

/* Whether an output of `output_length` tokens, in a history of `length`, is as long as it may be.
 */
static inline bool smp_stopping_is_full(const smp_stopping *stopping, size_t output_length,
                                        size_t length) {
    return (stopping->max_tokens > 0 && output_length >= stopping->max_tokens) ||
           (stopping->max_length > 0 && length >= stopping->max_length);
}

static inline bool smp_stopping_ends_on(const smp_stopping *stopping, sampler_token token) {
    return smp_id_set_has(stopping->stop_tokens, token) ||
           (!stopping->ignores_end_tokens && smp_id_set_has(stopping->end_tokens, token));
}

#endif
