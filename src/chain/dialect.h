/* What each engine does that the native dialect does not. The rules inside a stage are in
 * smp_settings_edge_rules. */
#ifndef SMP_DIALECT_H
#define SMP_DIALECT_H

#include "settings/store.h"

/* The engine's stages in its order, with spaces between them. Empty for the native order. */
SMP_INTERNAL const char *smp_dialect_order(smp_dialect dialect);

/* Fills in the dialect's defaults for the settings that are absent. */
SMP_INTERNAL void smp_dialect_add_defaults(sampler_settings *resolved);

/* Rewrites each value that the engine reads in a way of its own as the native value that means
 * the same, and refuses those that it refuses. */
SMP_INTERNAL sampler_status smp_dialect_translate(sampler_settings *resolved, size_t vocab_size,
                                                  sampler_error *error);

/* Whether the best token is taken before any filter has run. */
SMP_INTERNAL bool smp_dialect_skips_filters(const sampler_settings *resolved);

#endif
