/* From what the caller gives to resolved settings: one set of values that stages read as they
 * stand. Each function fills `resolved`, which starts empty and is of no use after a failure. */
#ifndef SMP_RESOLVE_H
#define SMP_RESOLVE_H

#include "settings/store.h"

/* `in_span` is null for the answer, and else the members of `in_reasoning` or `in_tool_call`, which
 * lie over every layer. */
SMP_INTERNAL sampler_status smp_resolve_layers(sampler_settings *resolved,
                                               const sampler_layers *layers,
                                               const sampler_settings *in_span,
                                               const sampler_vocab *vocab, sampler_error *error);

/* For a chain that starts without stages. `given` may be null. */
SMP_INTERNAL sampler_status smp_resolve_rules(sampler_settings *resolved,
                                              const sampler_settings *given,
                                              const sampler_vocab *vocab, sampler_error *error);

/* For a stage added by name to the chain that has `chain_settings`. `given` may be null. */
SMP_INTERNAL sampler_status smp_resolve_stage(sampler_settings *resolved, const char *stage,
                                              const sampler_settings *given,
                                              const sampler_settings *chain_settings,
                                              const sampler_vocab *vocab, sampler_error *error);

#endif
