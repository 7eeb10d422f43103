/* From resolved settings to the markers of spans. */
#ifndef SMP_SPAN_CONFIG_H
#define SMP_SPAN_CONFIG_H

#include "settings/settings.h"
#include "spans/markers.h"

/* Sets `markers` to null if there are none. `end_tokens` must
 * outlive the markers. With `wants_roles` it finds the turn openers even if spans are off. */
SMP_INTERNAL sampler_status smp_span_config_create(const sampler_settings *resolved,
                                                   const sampler_vocab *vocab, smp_ids end_tokens,
                                                   bool wants_roles, smp_markers **markers,
                                                   smp_warnings *warnings, sampler_error *error);

#endif
