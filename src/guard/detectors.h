/* The loop detectors that are on, following one output: the exact rules on tokens, and `auto`, for
 * which this is an adapter on the text detector in detect/. What they report depends only on the
 * transcript and on where they restarted: never on rewinds, or on the room reserved. */
#ifndef SMP_DETECTORS_H
#define SMP_DETECTORS_H

#include "detect/detect.h"
#include "guard/pattern.h"
#include "guard/repeat.h"
#include "guard/transcript.h"
#include "spans/spans.h"

typedef struct smp_loop_config {
    size_t min_pattern_size;
    size_t max_pattern_size; /* 0 if the pattern detector is off */
    size_t min_count;
    size_t min_layout_run;
    size_t max_consecutive; /* 0 if off */
    size_t ngram_size;      /* 0 if off */
    size_t ngram_repeats;
    bool automatic;
    sampler_patience patience;
    bool hides;      /* `hide_loops`, if there is anything to hide */
    bool reads_text; /* for `auto`, or to judge held text against the prompt */
} smp_loop_config;

static inline bool smp_loop_config_has_exact_rule(const smp_loop_config *config) {
    return config->max_pattern_size > 0 || config->max_consecutive > 0 || config->ngram_size > 0;
}

static inline bool smp_loop_config_is_on(const smp_loop_config *config) {
    return config->automatic || smp_loop_config_has_exact_rule(config);
}

/* The pattern, consecutive and n-gram detectors are one rule with different numbers. */
enum { SMP_EXACT_RULES = 3 };

/* A number of output tokens, and the text detector's position after them. */
typedef struct smp_detect_place {
    size_t tokens;
    uint64_t position;
} smp_detect_place;

/* Lengths count the output. */
typedef struct smp_detectors {
    const smp_loop_config *config;
    const sampler_vocab *vocab;
    smp_pattern patterns[SMP_EXACT_RULES]; /* in the order of sampler_loop_rule */
    smp_detect *text;                      /* null unless `reads_text` */
    bool *restarts; /* restarts[n]: they started afresh after n + 1 tokens; null if none is on */
    size_t capacity;

    struct smp_detectors_state {
        size_t prompt_read;  /* history tokens that `text` has as its prompt */
        sampler_role role;   /* the last one's */
        bool has_replied;    /* `text` has been given output since */
        size_t watched_from; /* the latest restart */
        smp_detect_place end;
        smp_detect_place held;
        sampler_loop_rule rule; /* the first that holds at the end, or 0 */
        size_t period;          /* for an exact rule */
    } now;
} smp_detectors;

/* They have no room yet. They must be released even if this fails. */
SMP_INTERNAL bool smp_detectors_init(smp_detectors *detectors, const smp_loop_config *config,
                                     const sampler_vocab *vocab);
SMP_INTERNAL void smp_detectors_release(smp_detectors *detectors);

/* Makes room for a history of `capacity` tokens. If it fails, they go on as they were. */
SMP_INTERNAL bool smp_detectors_reserve(smp_detectors *detectors, size_t capacity);

/* `to` has the same config, and room. If it fails, nothing changes. */
SMP_INTERNAL bool smp_detectors_copy(smp_detectors *to, const smp_detectors *from,
                                     const smp_history *history);

/* Drops the output, and reads the transcript's prompt, which is a longer or a shorter one than they
 * last read. It can fail only for a longer one, and then they must be given the earlier one again.
 */
SMP_INTERNAL bool smp_detectors_read_prompt(smp_detectors *detectors,
                                            const smp_transcript *transcript,
                                            const smp_spans *spans);

/* Takes in the history's last token, and with `restarts` then forgets all the output so far. */
SMP_INTERNAL void smp_detectors_push(smp_detectors *detectors, const smp_history *history,
                                     const smp_spans *spans, bool restarts);

/* Goes back to this history, of the same prompt. The dropped tokens are still there to read. */
SMP_INTERNAL void smp_detectors_rewind(smp_detectors *detectors, const smp_history *history,
                                       const smp_spans *spans);

/* Whether a rule holds at the end of the output, which it may for many tokens in a row. */
static inline bool smp_detectors_in_loop(const smp_detectors *detectors) {
    return detectors->now.rule != 0;
}

/* That loop, without its bytes, span or action. It may take time in the loop's length. */
SMP_INTERNAL sampler_loop smp_detectors_describe(const smp_detectors *detectors,
                                                 const smp_history *history);

/* For an output that is cut here: whether it ends in four or more held copies that the prompt does
 * not account for. If so, it describes them. */
SMP_INTERNAL bool smp_detectors_hold_loop(const smp_detectors *detectors,
                                          const smp_history *history, sampler_loop *loop);

/* Likewise, but `auto` also counts a loop that it would need more tokens to be sure of. */
SMP_INTERNAL bool smp_detectors_suspect_loop(const smp_detectors *detectors,
                                             const smp_history *history, sampler_loop *loop);

#endif
