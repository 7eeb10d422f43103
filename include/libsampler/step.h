/* A decode loop's one call: a row in; the token, the new text and the finish out. Part of
 * <libsampler/sampler.h>. */
#ifndef LIBSAMPLER_STEP_H
#define LIBSAMPLER_STEP_H

#include "control.h"
#include "decode.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Text that has become safe to show, all in one span and without its markers. This struct comes in
 * arrays, so it will never gain a field. */
typedef struct sampler_delta {
    sampler_span span;
    size_t span_index; /* as for sampler_span_at; it tells one tool call from the next */
    const char *text;  /* valid UTF-8, with a NUL after it */
    size_t length;     /* in bytes, and never 0 */
} sampler_delta;

/* It belongs to the sampler, and lasts until its next step or sampler_reserve. */
typedef struct sampler_step {
    sampler_token token; /* the one that was accepted; -1 from sampler_take_text */
    sampler_finish finish;
    const sampler_delta
        *deltas; /* in the order of the text; often one, and none while it is held */
    size_t delta_count;
} sampler_step;

/* Draws a token, accepts it, and hands over the text that no step has handed over yet. It fails as
 * sampler_sample and sampler_accept do, and then `step` is null and nothing has changed.
 *
 * The sampler remembers how much it has handed over, and so do its clones and snapshots. A new turn
 * starts from nothing. After a rewind, it goes on from the end of the text that is left.
 *
 * After sampler_reserve it allocates only if one step's text is over 4 KB, and under `hide_loops`
 * also over 8 bytes for each token reserved. */
SAMPLER_API sampler_status sampler_next(sampler_state *sampler, const sampler_row *row,
                                        const sampler_step **step, sampler_error *error);

/* Hands over text as sampler_next does, but draws nothing. Call it after sampler_accept,
 * sampler_speculate, sampler_sync or sampler_cut_output. */
SAMPLER_API sampler_status sampler_take_text(sampler_state *sampler, const sampler_step **step,
                                             sampler_error *error);

#ifdef __cplusplus
}
#endif
#endif
