/* Loop reports, escapes, and the detector on its own. Include <sampler.h>, not this file. */
#ifndef SAMPLER_LOOP_H
#define SAMPLER_LOOP_H

#include "base.h"
#include "chain.h"
#include "state.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sampler_loop_rule {
    SAMPLER_LOOP_PATTERN = 1,
    SAMPLER_LOOP_CONSECUTIVE = 2,
    SAMPLER_LOOP_NGRAM = 3,
    SAMPLER_LOOP_AUTO = 4
} sampler_loop_rule;

/* What a detector saw. Positions and lengths count tokens of the output. */
typedef struct sampler_loop {
    size_t start;    /* where the first copy begins */
    size_t period;   /* the shortest that explains the repeat */
    size_t count;    /* whole copies */
    size_t keep;     /* cut the output to this length to keep one copy and trim the rest */
    size_t found_at; /* the output's length when the detector fired */
    sampler_loop_rule rule;
    bool exact; /* false if the copies differ, and then start, period and count are estimates */
} sampler_loop;

/* The first loop found in this turn, or null. It lasts until the sampler next changes. */
SAMPLER_API const sampler_loop *sampler_loop_report(const sampler_state *sampler);

/* ---- Escapes, with `loop_action` `escape` ---- */

/* One try at steering the output out of a loop. */
typedef struct sampler_escape {
    sampler_loop loop;
    size_t resumed_at; /* the output went on from this length: `found_at`, or less if rewound */
} sampler_escape;

/* This turn's escapes, oldest first. The pointer is null past the end, and lasts until the sampler
 * next changes. sampler_rewind forgets an escape when it goes back beyond `resumed_at`. */
SAMPLER_API size_t sampler_escape_count(const sampler_state *sampler);
SAMPLER_API const sampler_escape *sampler_escape_at(const sampler_state *sampler, size_t index);

/* For an engine that can rewind its cache, to call after each accept or speculation. If an escape
 * has just begun, it takes the loop's repeats out of the history and the text, and keeps the
 * escape. `count` receives how many tokens went, which is otherwise 0. The next row must be the
 * model's for the shortened history. It never allocates. */
SAMPLER_API sampler_status sampler_rewind_loop(sampler_state *sampler, size_t *count,
                                               sampler_error *error);

/* ---- The detector on its own ---- */

/* The chain's loop detectors alone, for an engine that samples elsewhere. Give it the output only.
 * It never finishes: the host decides what to do once there is a report. */
typedef struct sampler_detector sampler_detector;

SAMPLER_API sampler_status sampler_detector_create(const sampler_chain *chain,
                                                   sampler_detector **detector,
                                                   sampler_error *error);
SAMPLER_API sampler_status sampler_detector_clone(const sampler_detector *detector,
                                                  sampler_detector **clone, sampler_error *error);
SAMPLER_API void sampler_detector_destroy(sampler_detector *detector);

SAMPLER_API sampler_status sampler_detector_accept(sampler_detector *detector, sampler_token token,
                                                   sampler_error *error);
SAMPLER_API sampler_status sampler_detector_rewind(sampler_detector *detector, size_t count,
                                                   sampler_error *error);
SAMPLER_API sampler_status sampler_detector_reset(sampler_detector *detector, sampler_error *error);

/* The first loop found, or null. It lasts until the detector next changes. */
SAMPLER_API const sampler_loop *sampler_detector_report(const sampler_detector *detector);

/* Resets the detector, accepts a whole output, and sets `loop` to its report. */
SAMPLER_API sampler_status sampler_detector_scan(sampler_detector *detector,
                                                 const sampler_token *tokens, size_t count,
                                                 const sampler_loop **loop, sampler_error *error);

#ifdef __cplusplus
}
#endif
#endif
