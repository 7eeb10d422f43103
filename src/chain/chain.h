/* A chain: its settings, its stages in order, and its stopping rules.
 *
 * Each span has a list of slots, and all are as long as the chain's public list: a position is one
 * kind of stage in every span, with that span's settings. Where a span has it off, the slot holds a
 * stage that does nothing. So a caller's position, and its count of kept candidates, need no span.
 */
#ifndef SMP_CHAIN_H
#define SMP_CHAIN_H

#include "chain/row_rules.h"
#include "config/span_config.h"
#include "stages/stage.h"

typedef struct smp_kernels smp_kernels;

enum { SMP_CHAIN_SPANS = SMP_SPAN_COUNT };

/* With room for each kind of stage once more in each other span. */
enum { SMP_MAX_DISTINCT_STAGES = SAMPLER_MAX_STAGES + 64 };

/* One place in the chain's order. */
typedef struct smp_stage_slot {
    uint16_t stage;     /* index into the chain's stages */
    uint16_t substream; /* how many earlier slots draw on the same random stream */
} smp_stage_slot;

struct sampler_chain {
    smp_references references;
    const sampler_vocab *vocab;
    const smp_kernels *kernels;
    smp_stopping *stopping;
    smp_markers *markers; /* null if there are none */
    size_t resolved_count;
    size_t stage_count;
    size_t slot_count; /* in each span */
    smp_row_rules row_rules;

    /* Resolved settings. The first are the chain's own, and hold the warnings. Those of the spans
     * that have any follow, and each stage that was added by name brings its own. */
    sampler_settings *resolved[SAMPLER_MAX_STAGES + SMP_CHAIN_SPANS];

    /* A stage that fills two slots with the same settings is prepared, and indexes the history,
     * once. */
    smp_stage stages[SMP_MAX_DISTINCT_STAGES];

    smp_stage_slot slots[SMP_CHAIN_SPANS][SAMPLER_MAX_STAGES];
};

/* Makes a chain with no stages. It takes over `resolved`, also when it fails. */
SMP_INTERNAL sampler_status smp_chain_new(const sampler_vocab *vocab, sampler_settings *resolved,
                                          sampler_chain **chain, sampler_error *error);

/* Appends a stage with the settings that it has in each span, null where it is off, and checks them
 * against the vocabulary. They must last as long as the chain. Nothing may follow a stage that
 * learns, and it has the answer's settings everywhere. */
SMP_INTERNAL sampler_status smp_chain_append(sampler_chain *chain, const smp_stage_kind *kind,
                                             const sampler_settings *const by_span[SMP_CHAIN_SPANS],
                                             sampler_error *error);

/* The `slot_count` slots to run while `span` is open. */
static inline const smp_stage_slot *smp_chain_slots(const sampler_chain *chain, size_t span) {
    return chain->slots[span];
}

/* The stage at a position in `span`, or null where it is off. */
SMP_INTERNAL const smp_stage *smp_chain_stage_in(const sampler_chain *chain, size_t span,
                                                 size_t position);

/* The stage at a position, in the first span that has it on. */
SMP_INTERNAL const smp_stage *smp_chain_stage_at(const sampler_chain *chain, size_t position);

/* The setting that holds the values of a span other than the answer. */
static inline smp_setting smp_setting_of_span(size_t span) {
    return span == 1 ? SMP_SET_IN_REASONING : SMP_SET_IN_TOOL_CALL;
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
        chain->slot_count > 0 ? &chain->stages[chain->slots[0][chain->slot_count - 1].stage] : NULL;
    return last != NULL && last->kind->learn != NULL ? last : NULL;
}

/* Where `resolved` stands among the chain's resolved settings, or their count if it does not. */
SMP_INTERNAL size_t smp_chain_resolved_index(const sampler_chain *chain,
                                             const sampler_settings *resolved);

#endif
