/* A chain's rules for when an output is over. */
#ifndef SMP_STOPPING_H
#define SMP_STOPPING_H

#include "history/matcher.h"
#include "loop/detectors.h"
#include "text/stop_strings.h"

typedef struct smp_stopping {
    sampler_token *end_token_storage;
    smp_ids end_tokens; /* the vocabulary's and eos_token_id's */
    smp_ids stop_tokens;
    bool ignores_end_tokens;
    smp_stop_strings stop_strings;
    bool stops_in_reasoning;
    size_t min_tokens;
    size_t max_tokens;       /* 0 is no limit */
    size_t max_length;       /* likewise; it counts the prompt too */
    size_t stop_string_from; /* the shortest output that a stop string finishes */
    smp_loop_config loops;
    smp_loop_action loop_action;
    size_t max_escapes; /* also the most thoughts that loops may close in a turn */
    bool hides_loops;   /* false if there is nothing to hide */
} smp_stopping;

/* The result points into `settings`. */
SMP_INTERNAL sampler_status smp_stopping_create(const sampler_settings *settings,
                                                const sampler_vocab *vocab, smp_stopping **stopping,
                                                sampler_error *error);
SMP_INTERNAL void smp_stopping_destroy(smp_stopping *stopping, const sampler_allocator *allocator);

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
