/* One sequence. Its `record` holds what cannot be worked out again from the tokens, and everything
 * in `derived` can be. */
#ifndef SMP_SEQUENCE_H
#define SMP_SEQUENCE_H

#include "candidates/candidates.h"
#include "guard/control.h"
#include "sequence/derived.h"

/* What became of one turn's output. It is kept, not derived, because the chain may have changed. */
typedef struct smp_outcome {
    sampler_finish finish;
    uint64_t text_end;    /* once finished */
    uint64_t handed_over; /* the text up to here has been in a step */
    bool has_loop;
    sampler_loop loop;
} smp_outcome;

typedef struct smp_turn {
    size_t output_start;
    size_t output_end;
    smp_outcome outcome;
} smp_turn;

/* What the adaptive stage will hold if the token that was just drawn is accepted. */
typedef struct smp_pending_update {
    sampler_token token; /* -1 if nothing has been drawn at this position */
    double value;
} smp_pending_update;

#define SMP_NO_UPDATE ((smp_pending_update){-1, 0})

typedef struct smp_record {
    uint64_t seed;
    smp_history history;
    smp_outcome outcome;
    smp_turn *turns; /* the earlier ones */
    size_t turn_count;
    size_t earlier_output; /* their tokens of output, which the draw's position counts */
    double *learned;       /* learned[n] holds after n tokens; null if no stage learns */
    smp_pending_update pending;
    smp_event_log log;
} smp_record;

struct sampler_workspace {
    smp_references references;
    sampler_allocator allocator;
    smp_candidates *candidates;
    uint32_t mask[]; /* a bit for each token, where a row's mask is joined with allowed_token_ids */
};

struct sampler_state {
    smp_record record;
    smp_derived derived;
    size_t capacity; /* of the history, and of all that follows it */
    size_t turn_capacity;
    size_t reserved; /* the most that sampler_reserve was asked for plus 1, or 0 if it was not
                        called */
    smp_edit_list *edit_list; /* null until the edits are first asked for */
    sampler_step step;
    sampler_delta *deltas; /* the step's, and after them their text */
    size_t delta_bytes;
    sampler_workspace *workspace;
    bool owns_workspace; /* it is a private one, not the caller's */
};

static inline const sampler_chain *smp_chain_of(const sampler_state *sampler) {
    return sampler->derived.chain;
}

static inline const sampler_allocator *smp_allocator_of(const sampler_state *sampler) {
    return &smp_chain_of(sampler)->vocab->allocator;
}

static inline smp_control smp_control_of(const sampler_state *sampler) {
    const smp_control control = {&sampler->record.history, &sampler->record.log,
                                 &sampler->derived.tracker};
    return control;
}

/* Makes room for all the events of one more turn, so that accepting never allocates. */
static inline bool smp_reserve_events(smp_record *record, const sampler_chain *chain,
                                      size_t capacity) {
    return smp_events_reserve(&record->log, &chain->vocab->allocator,
                              smp_control_event_room(chain->stopping, chain->markers, capacity));
}

/* A new sampler with a copy of `record`, which has `learned` if the chain learns and it has any
 * tokens. `original` is as for smp_derived_create. */
SMP_INTERNAL sampler_status smp_sampler_from_record(const sampler_chain *chain,
                                                    const smp_record *record,
                                                    const smp_derived *original,
                                                    sampler_state **sampler, sampler_error *error);

/* A clone with room for at least `capacity` tokens, and with no workspace. */
SMP_INTERNAL sampler_status smp_clone_with_room(const sampler_state *sampler, size_t capacity,
                                                sampler_state **clone, sampler_error *error);

/* Refuses null, and a sampler whose chain has gained a stage since it was made. */
SMP_INTERNAL sampler_status smp_check_sampler(const sampler_state *sampler, sampler_error *error);

/* Refuses what smp_check_sampler does, and a sampler whose output has finished. */
SMP_INTERNAL sampler_status smp_check_running(const sampler_state *sampler, sampler_error *error);

/* Makes room for a history of `capacity` tokens, which is within the limit. */
SMP_INTERNAL sampler_status smp_grow_to(sampler_state *sampler, size_t capacity,
                                        sampler_error *error);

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
