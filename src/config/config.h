/* From layers of settings to a configuration, which nothing changes afterwards.
 *
 *     request body --requests/--> layer --+
 *     operator's flags ---------> layer --+                  +-> values for each span
 *     model's file -------------> layer --+--> smp_resolve --+-> the stages, in order
 *     family, dialect, ceilings ----------+                  +-> warnings
 *
 * Everything that depends on an engine, on which layer gave a value, or on how two settings combine
 * is decided here. The chain, the stages and the guard then read plain values. resolve.c lists the
 * steps in their order. */
#ifndef SMP_CONFIG_H
#define SMP_CONFIG_H

#include "stages/stage.h"

enum { SMP_CHAIN_SPANS = SAMPLER_SPAN_TOOL_CALL + 1 };

typedef enum smp_config_scope {
    SMP_WHOLE_CHAIN,
    SMP_RULES_ONLY, /* for a chain that starts without stages */
    SMP_ONE_STAGE   /* for a stage that is added by name */
} smp_config_scope;

typedef struct smp_config_input {
    sampler_layers layers;
    const sampler_vocab *vocab;
    bool is_from_client; /* so the request's layer is under the server's ceilings unasked */
    smp_config_scope scope;

    /* For SMP_ONE_STAGE: the stage, and the resolved settings of the chain that it joins. */
    const smp_stage_kind *stage;
    const sampler_settings *chain_settings;
} smp_config_input;

typedef struct smp_planned_stage {
    const smp_stage_kind *kind;
    bool is_on[SMP_CHAIN_SPANS];
} smp_planned_stage;

typedef struct smp_config {
    sampler_settings *values[SMP_CHAIN_SPANS]; /* a span without settings has the answer's */
    smp_planned_stage stages[SAMPLER_MAX_STAGES];
    size_t stage_count;
} smp_config;

/* On success the caller owns each distinct one of `config->values`. `warnings` may have grown
 * either way. */
SMP_INTERNAL sampler_status smp_resolve(const smp_config_input *input, smp_config *config,
                                        smp_warnings *warnings, sampler_error *error);

/* Gives resolved settings that come from a snapshot the edge rules that they had. */
SMP_INTERNAL void smp_restore_edge_rules(sampler_settings *resolved);

/* The setting that holds the values of a span other than the answer. */
static inline smp_setting smp_setting_of_span(size_t span) {
    return span == SAMPLER_SPAN_REASONING ? SMP_SET_IN_REASONING : SMP_SET_IN_TOOL_CALL;
}

#endif
