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
    size_t min_layout_run;
    size_t max_consecutive; /* 0 if off */
    size_t ngram_size;      /* 0 if off */
    size_t ngram_repeats;
    bool automatic;
    smp_patience patience;
} smp_loop_config;

/* Safe on any settings: it clamps sizes, and reads a count below 2 as off. */
SMP_INTERNAL smp_loop_config smp_loop_config_read(const sampler_settings *settings);
SMP_INTERNAL bool smp_loop_config_is_on(const smp_loop_config *config);

/* What the detectors are shown. They keep no tokens, so each call is given this. */
typedef struct smp_loop_view {
    const sampler_token *prompt; /* it may change only while the detectors have seen no output */
    size_t prompt_length;
    const sampler_token *output; /* the stretch that is watched, from which positions count */
    size_t length;
    bool in_reasoning;
} smp_loop_view;

/* What they report depends on the view alone: never on rewinds, or on the room reserved. */
typedef struct smp_detectors smp_detectors;

/* Null if there is no memory. It uses the vocabulary's allocator. */
SMP_INTERNAL smp_detectors *smp_detectors_create(const smp_loop_config *config,
                                                 const sampler_vocab *vocab);
SMP_INTERNAL void smp_detectors_destroy(smp_detectors *detectors);

/* Makes room for `capacity` tokens of prompt and output. If it fails, they go on as they were. */
SMP_INTERNAL bool smp_detectors_reserve(smp_detectors *detectors, const smp_loop_view *view,
                                        size_t capacity);

/* Takes in the view's last token, having seen all before it. Returns whether a detector's rule
 * holds here, which it may for many tokens in a row. */
SMP_INTERNAL bool smp_detectors_push(smp_detectors *detectors, const smp_loop_view *view);

/* The loop for which the latest push returned true, without its byte offsets. It may take time in
 * the loop's length. */
SMP_INTERNAL sampler_loop smp_detectors_describe(const smp_detectors *detectors,
                                                 const smp_loop_view *view);

/* Which detector made the latest push return true, in constant time. */
SMP_INTERNAL sampler_loop_rule smp_detectors_rule(const smp_detectors *detectors);

/* What `auto` makes of the output so far, after a push or a rewind; 0 or false if it is off. It
 * suspects a loop from some way before it fires. */
SMP_INTERNAL uint32_t smp_detectors_evidence(const smp_detectors *detectors);
SMP_INTERNAL int32_t smp_detectors_score(const smp_detectors *detectors);
SMP_INTERNAL bool smp_detectors_suspect(const smp_detectors *detectors);

/* Goes back to the view's length. The dropped tokens are still in its output. */
SMP_INTERNAL void smp_detectors_rewind(smp_detectors *detectors, const smp_loop_view *view);

#endif
