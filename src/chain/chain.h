/* A chain: a configuration made into stages and stopping rules. Samplers share it, and only read
 * it.
 *
 * Each span has a list of slots, and all are as long as the chain's public list: a position is one
 * kind of stage in every span, with that span's settings. Where a span has it off, the slot holds a
 * stage that does nothing. So a caller's position, and its count of kept candidates, need no span.
 * For top_k=40 temperature=0.8 in_tool_call.top_k=0:
 *
 *     slots        0   1        stages                     resolved
 *     answer       0   2        0  top_k        ---+-->    0  the answer's settings
 *     reasoning    0   2        1  (off)           |       1  a tool call's
 *     tool call    1   2        2  temperature  ---+
 *
 * Spans that agree on a stage's settings share the stage, which then indexes the history once. */
#ifndef SMP_CHAIN_H
#define SMP_CHAIN_H

#include "chain/row_rules.h"
#include "config/config.h"
#include "config/span_config.h"
#include "text/banned.h"

typedef struct smp_kernels smp_kernels;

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

    const smp_banned *banned[SMP_CHAIN_SPANS]; /* the banned_strings stage's tables, or null */
    smp_warnings warnings;

    /* The answer's settings, then those of the spans that have any, then those of each stage that
     * was added by name. */
    const sampler_settings *resolved[SAMPLER_MAX_STAGES + SMP_CHAIN_SPANS];

    smp_stage stages[SMP_MAX_DISTINCT_STAGES];
    smp_stage_slot slots[SMP_CHAIN_SPANS][SAMPLER_MAX_STAGES];
};

/* A chain is made in steps: this, then its `resolved` settings, which it owns from then on, then
 * its rules, then its stages. It can be destroyed after any of them. */
SMP_INTERNAL sampler_status smp_chain_new(const sampler_vocab *vocab, sampler_chain **chain,
                                          sampler_error *error);

/* Makes all but the stages, from the first of the resolved settings. */
SMP_INTERNAL sampler_status smp_chain_make_rules(sampler_chain *chain, sampler_error *error);

/* Refuses a stage of this name at `position` if the chain is full, or if it would follow one that
 * learns. */
SMP_INTERNAL sampler_status smp_chain_check_room(const sampler_chain *chain, size_t position,
                                                 const char *name, sampler_error *error);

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

#endif
