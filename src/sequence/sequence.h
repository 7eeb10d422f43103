/* One sequence. What cannot be worked out again from its tokens is in `record`; the rest follows.
 */
#ifndef SMP_SEQUENCE_H
#define SMP_SEQUENCE_H

#include "candidates/candidates.h"
#include "sequence/followers.h"

/* What became of one turn's output. It is kept, not derived, because the chain may have changed. */
typedef struct smp_outcome {
    sampler_finish finish;
    uint64_t text_end; /* once finished */
    bool has_loop;
    sampler_loop loop;
} smp_outcome;

typedef struct smp_turn {
    size_t output_start;
    size_t output_end;
    smp_outcome outcome;
} smp_turn;

/* What a stage that learns will hold if the token that was just drawn is accepted. */
typedef struct smp_lesson {
    sampler_token token; /* -1 if nothing has been drawn at this position */
    double value;
} smp_lesson;

#define SMP_NO_LESSON ((smp_lesson){-1, 0})

typedef struct smp_escape {
    sampler_escape report;
    size_t history_length; /* where it resumed */
    sampler_token way_in;  /* the token with which the loop went on from there */
} smp_escape;

typedef struct smp_record {
    uint64_t seed;
    smp_history history;
    smp_outcome outcome;
    smp_turn *turns; /* the earlier ones */
    size_t turn_count;
    size_t earlier_output; /* their tokens of output, which the draw's position counts */
    double *learned;       /* learned[n] holds after n tokens; null if no stage learns */
    smp_lesson lesson;
    smp_escape *escapes; /* of every turn, in the order of the history */
    size_t escape_count;
    size_t escape_capacity;
} smp_record;

struct sampler_workspace {
    sampler_allocator allocator;
    smp_candidates *candidates;
};

struct sampler_state {
    smp_record record;
    smp_followers followers;
    size_t capacity; /* of the history, and of all that follows it */
    size_t turn_capacity;
    sampler_workspace *workspace;
    bool owns_workspace;
};

static inline const sampler_chain *smp_chain_of(const sampler_state *sampler) {
    return sampler->followers.chain;
}

static inline const sampler_allocator *smp_allocator_of(const sampler_state *sampler) {
    return &smp_chain_of(sampler)->vocab->allocator;
}

/* A new sampler with a copy of `record`, which has `learned` if the chain learns and it has any
 * tokens. `original` is as for smp_followers_create. */
SMP_INTERNAL sampler_status smp_sampler_from_record(const sampler_chain *chain,
                                                    const smp_record *record,
                                                    const smp_followers *original,
                                                    sampler_state **sampler, sampler_error *error);

/* Refuses null, and a sampler whose chain has gained a stage since it was made. */
SMP_INTERNAL sampler_status smp_check_sampler(const sampler_state *sampler, sampler_error *error);

/* As that, and refuses one that has finished. */
SMP_INTERNAL sampler_status smp_check_running(const sampler_state *sampler, sampler_error *error);

/* Makes room for `count` more tokens. */
SMP_INTERNAL sampler_status smp_make_room(sampler_state *sampler, size_t count,
                                          sampler_error *error);

/* These two cannot fail: the token is valid and has room, and the history is that long. */
SMP_INTERNAL void smp_accept(sampler_state *sampler, sampler_token token);
SMP_INTERNAL void smp_rewind_to(sampler_state *sampler, size_t length);

/* Gives the sampler a private workspace if it has none. */
SMP_INTERNAL sampler_status smp_need_workspace(sampler_state *sampler, sampler_error *error);
SMP_INTERNAL sampler_status smp_check_workspace(const sampler_state *sampler,
                                                const sampler_workspace *workspace,
                                                sampler_error *error);

#endif
