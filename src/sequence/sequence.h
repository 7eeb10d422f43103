/* A sampler: one sequence under one chain. Its guard has the history and decides what that means,
 * its indexes serve the stages, and the rest is what the draw needs. */
#ifndef SMP_SEQUENCE_H
#define SMP_SEQUENCE_H

#include "candidates/candidates.h"
#include "guard/guard.h"
#include "sequence/indexes.h"
#include "stages/edit_list.h"

/* What the adaptive stage will hold if the token that was just drawn is accepted. */
typedef struct smp_pending_update {
    sampler_token token; /* -1 if nothing has been drawn at this position */
    double value;
} smp_pending_update;

#define SMP_NO_UPDATE ((smp_pending_update){-1, 0})

struct sampler_workspace {
    smp_references references;
    sampler_allocator allocator;
    smp_candidates *candidates;
    uint32_t mask[]; /* a bit for each token, where a row's mask is joined with the chain's */
};

/* Memory that says nothing of the sequence, and so stays with a sampler that becomes a copy. */
typedef struct smp_buffers {
    size_t reserved; /* the most that sampler_reserve was asked for plus 1, or 0 if it was not */
    sampler_workspace *workspace;
    bool owns_workspace; /* it is a private one, not the caller's */
    smp_edit_list edit_list;
    smp_edit_list probe; /* for the edits of one drafted token */
    sampler_step step;
    sampler_delta *deltas; /* the step's, and after them their text */
    size_t delta_bytes;
} smp_buffers;

struct sampler_state {
    smp_guard guard;
    smp_indexes indexes;
    uint64_t seed;
    double *learned; /* learned[n] holds after n tokens; null if no stage learns */
    size_t learned_capacity;
    smp_pending_update pending;
    smp_buffers buffers;
};

static inline const sampler_chain *smp_chain_of(const sampler_state *sampler) {
    return sampler->indexes.chain;
}

static inline const sampler_allocator *smp_allocator_of(const sampler_state *sampler) {
    return &sampler->guard.vocab->allocator;
}

static inline const smp_history *smp_history_of(const sampler_state *sampler) {
    return &sampler->guard.transcript.history;
}

static inline bool smp_has_finished(const sampler_state *sampler) {
    return sampler->guard.transcript.outcome.finish != SAMPLER_FINISH_NONE;
}

/* A new sampler with a copy of a sound transcript, and room for at least `capacity` tokens. A stage
 * that learns has its first value throughout. */
SMP_INTERNAL sampler_status smp_sampler_load(const sampler_chain *chain,
                                             const smp_transcript *transcript, size_t capacity,
                                             sampler_state **sampler, sampler_error *error);

/* A sampler with no tokens, and room for `length` and at least `capacity`. `original` is as for
 * smp_indexes_create. */
SMP_INTERNAL sampler_status smp_sampler_new(const sampler_chain *chain, const smp_indexes *original,
                                            size_t length, size_t capacity, sampler_state **sampler,
                                            sampler_error *error);

/* Makes room for all that a step of a history of `length` tokens writes, but the workspace. */
SMP_INTERNAL sampler_status smp_reserve_buffers(sampler_state *sampler, size_t length,
                                                sampler_error *error);

SMP_INTERNAL sampler_status smp_need_probe(sampler_state *sampler, sampler_error *error);

/* Refuses null, and a sampler whose chain has gained a stage since it was made. */
SMP_INTERNAL sampler_status smp_check_sampler(const sampler_state *sampler, sampler_error *error);

/* Refuses what smp_check_sampler does, and a sampler whose output has finished. */
SMP_INTERNAL sampler_status smp_check_running(const sampler_state *sampler, sampler_error *error);

/* Makes room for `count` more tokens. */
SMP_INTERNAL sampler_status smp_make_room(sampler_state *sampler, size_t count,
                                          sampler_error *error);

/* Accepts a token that has been checked, and for which there is room. */
SMP_INTERNAL void smp_accept(sampler_state *sampler, sampler_token token);

/* Cuts the history to `length`, which is no more than it has. */
SMP_INTERNAL void smp_rewind_to(sampler_state *sampler, size_t length);

/* Gives the sampler a private workspace if it has none. */
SMP_INTERNAL sampler_status smp_need_workspace(sampler_state *sampler, sampler_error *error);
SMP_INTERNAL sampler_status smp_check_workspace(const sampler_state *sampler,
                                                const sampler_workspace *workspace,
                                                sampler_error *error);

#endif
