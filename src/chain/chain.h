/* A chain: its settings, its stages in order, and its stopping rules. */
#ifndef SMP_CHAIN_H
#define SMP_CHAIN_H

#include "stages/stage.h"

typedef struct smp_kernels smp_kernels;

/* One place in the chain's order. */
typedef struct smp_stage_slot {
    uint16_t stage;     /* index into the chain's stages */
    uint16_t substream; /* how many earlier slots draw on the same random stream */
} smp_stage_slot;

struct sampler_chain {
    const sampler_vocab *vocab;
    const smp_kernels *kernels;
    smp_stopping *stopping;

    /* Resolved settings. The first are the chain's own, and hold the warnings; each stage that was
     * added by name brings its own. */
    sampler_settings *resolved[SAMPLER_MAX_STAGES + 1];
    size_t resolved_count;

    /* A stage that fills two slots with the same settings is prepared, and indexes the history,
     * once. */
    smp_stage stages[SAMPLER_MAX_STAGES];
    size_t stage_count;

    smp_stage_slot slots[SAMPLER_MAX_STAGES];
    size_t slot_count;
};

/* Makes a chain with no stages. It takes over `resolved`, also when it fails. */
SMP_INTERNAL sampler_status smp_chain_new(const sampler_vocab *vocab, sampler_settings *resolved,
                                          sampler_chain **chain, sampler_error *error);

/* Appends a stage, and checks its settings against the vocabulary. `resolved` is one of the
 * chain's, or else the chain takes it over if the call succeeds. Nothing may follow a stage that
 * learns. */
SMP_INTERNAL sampler_status smp_chain_append(sampler_chain *chain, const smp_stage_kind *kind,
                                             sampler_settings *resolved, sampler_error *error);

static inline const smp_stage *smp_chain_stage_at(const sampler_chain *chain, size_t position) {
    return &chain->stages[chain->slots[position].stage];
}

/* The chain's `seed` setting, or else `seed`. */
static inline uint64_t smp_chain_seed(const sampler_chain *chain, uint64_t seed) {
    const sampler_settings *settings = chain->resolved[0];
    return smp_settings_has(settings, SMP_SET_SEED)
               ? (uint64_t)smp_settings_integer(settings, SMP_SET_SEED)
               : seed;
}

/* The stage that learns from past draws, or null. */
static inline const smp_stage *smp_chain_adaptive_stage(const sampler_chain *chain) {
    const smp_stage *last =
        chain->slot_count > 0 ? smp_chain_stage_at(chain, chain->slot_count - 1) : NULL;
    return last != NULL && last->kind->learn != NULL ? last : NULL;
}

/* Where `resolved` stands among the chain's resolved settings, or their count if it does not. */
SMP_INTERNAL size_t smp_chain_resolved_index(const sampler_chain *chain,
                                             const sampler_settings *resolved);

#endif
