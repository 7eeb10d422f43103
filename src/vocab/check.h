/* Whether a setting makes sense for a vocabulary. */
#ifndef SMP_VOCAB_CHECK_H
#define SMP_VOCAB_CHECK_H

#include "settings/settings.h"
#include "vocab/vocab.h"

/* For a set of ids, a list or the biases: its ids must exist, and its strings need the bytes. */
SMP_INTERNAL sampler_status smp_check_setting(const sampler_vocab *vocab,
                                              const sampler_settings *settings, smp_setting setting,
                                              sampler_error *error);

#endif
