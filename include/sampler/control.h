/* A sampler's loops, and what it does about them. Include <sampler.h>, not this file. */
#ifndef LIBSAMPLER_CONTROL_H
#define LIBSAMPLER_CONTROL_H

#include "loop.h"
#include "state.h"

#ifdef __cplusplus
extern "C" {
#endif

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

#ifdef __cplusplus
}
#endif
#endif
