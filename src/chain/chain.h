/* A chain: its settings, its stages in order, and its stopping rules. */
#ifndef SMP_CHAIN_H
#define SMP_CHAIN_H

#include "stages/stage.h"

typedef struct smp_kernels smp_kernels;

/* One place in the chain's order. */
typedef struct smp_link {
    uint16_t stage; /* index into the chain's stages */
    uint16_t twin;  /* see smp_step */
} smp_link;

struct sampler_chain {
    const sampler_vocab *vocab;
    const smp_kernels *kernels;
    smp_stopping *stopping;

    /* Resolved settings. The first sheet is the chain's own, and holds the warnings; each stage
     * that was added by name brings another. */
    sampler_settings *sheets[SAMPLER_MAX_STAGES + 1];
    size_t sheet_count;

    /* A stage that comes twice with one sheet is prepared, and follows the history, once. */
    smp_stage stages[SAMPLER_MAX_STAGES];
    size_t stage_count;

    smp_link links[SAMPLER_MAX_STAGES];
    size_t link_count;
};

/* Makes a chain with no stages. It takes over `sheet`, also when it fails. */
SMP_INTERNAL sampler_status smp_chain_new(const sampler_vocab *vocab, sampler_settings *sheet,
                                          sampler_chain **chain, sampler_error *error);

/* Appends a stage, and checks its settings against the vocabulary. `sheet` is one of the chain's,
 * or else the chain takes it over if the call succeeds. Nothing may follow a stage that learns. */
SMP_INTERNAL sampler_status smp_chain_append(sampler_chain *chain, const smp_stage_kind *kind,
                                             sampler_settings *sheet, sampler_error *error);

/* The loop detectors that the chain's own sheet turns on. */
SMP_INTERNAL const struct smp_loop_config *smp_chain_loop_config(const sampler_chain *chain);

static inline const smp_stage *smp_chain_stage_at(const sampler_chain *chain, size_t position) {
    return &chain->stages[chain->links[position].stage];
}

/* The stage that learns from past draws, or null. */
static inline const smp_stage *smp_chain_learner(const sampler_chain *chain) {
    const smp_stage *last =
        chain->link_count > 0 ? smp_chain_stage_at(chain, chain->link_count - 1) : NULL;
    return last != NULL && last->kind->learn != NULL ? last : NULL;
}

/* The sheet count, if the sheet is not the chain's. */
SMP_INTERNAL size_t smp_chain_sheet_index(const sampler_chain *chain,
                                          const sampler_settings *sheet);

#endif
