/* The loop detectors that are on, following one output. */
#ifndef SMP_LOOP_DETECTORS_H
#define SMP_LOOP_DETECTORS_H

#include "loop/repeat.h"
#include "settings/settings.h"
#include "vocab/vocab.h"

enum { SMP_MAX_ESCAPES = 1024 };

typedef struct smp_loop_config {
    size_t min_pattern_size;
    size_t max_pattern_size; /* 0 if the pattern detector is off */
    size_t min_count;
    size_t max_consecutive; /* 0 if off */
    size_t ngram_size;      /* 0 if off */
    size_t ngram_repeats;
    bool automatic;
} smp_loop_config;

/* Safe on any settings: it clamps sizes, and reads a count below 2 as off. */
SMP_INTERNAL smp_loop_config smp_loop_config_read(const sampler_settings *settings);
SMP_INTERNAL bool smp_loop_config_is_on(const smp_loop_config *config);

/* What it reports depends on the output alone: never on rewinds, or on the room reserved. It keeps
 * no tokens, so each call is given the output. */
typedef struct smp_detectors smp_detectors;

/* Null if there is no memory. It uses the vocabulary's allocator. */
SMP_INTERNAL smp_detectors *smp_detectors_create(const smp_loop_config *config,
                                                 const sampler_vocab *vocab);
SMP_INTERNAL void smp_detectors_destroy(smp_detectors *detectors);

/* Makes room for an output of `capacity` tokens. If it fails, they go on as they were. */
SMP_INTERNAL bool smp_detectors_reserve(smp_detectors *detectors, const sampler_token *output,
                                        size_t capacity);

/* Takes in output[length - 1], having seen all before it. Returns whether a detector's rule holds
 * here, which it may for many tokens in a row. */
SMP_INTERNAL bool smp_detectors_push(smp_detectors *detectors, const sampler_token *output,
                                     size_t length);

/* The loop for which the latest push returned true. It may take time in the loop's length. */
SMP_INTERNAL sampler_loop smp_detectors_describe(const smp_detectors *detectors,
                                                 const sampler_token *output);

/* Which detector made the latest push return true, in constant time. */
SMP_INTERNAL sampler_loop_rule smp_detectors_rule(const smp_detectors *detectors);

/* Goes back to the first `length` tokens. The dropped ones are still in `output`. */
SMP_INTERNAL void smp_detectors_rewind(smp_detectors *detectors, const sampler_token *output,
                                       size_t length);

#endif
