/* Watching and steering a sampler's loops and spans. Part of <libsampler/sampler.h>. */
#ifndef LIBSAMPLER_CONTROL_H
#define LIBSAMPLER_CONTROL_H

#include "loop.h"
#include "state.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The first of the loops below, or null. */
SAMPLER_API const sampler_loop *sampler_loop_report(const sampler_state *sampler);

/* This turn's loops, oldest first, whether they were only reported, began an escape, closed a
 * thought or stopped the output. Under `report` it keeps the first SAMPLER_MAX_LOOPS. The pointer
 * is null past the end, and lasts until the sampler next changes. */
#define SAMPLER_MAX_LOOPS 1024
SAMPLER_API size_t sampler_loop_count(const sampler_state *sampler);
SAMPLER_API const sampler_loop *sampler_loop_at(const sampler_state *sampler, size_t index);

/* ---- Escapes, with `loop_action` `escape` ---- */

/* Those of the loops above that began an escape.
 * sampler_rewind forgets an escape when it goes back beyond `resumed_at`. */
SAMPLER_API size_t sampler_escape_count(const sampler_state *sampler);
SAMPLER_API const sampler_loop *sampler_escape_at(const sampler_state *sampler, size_t index);

/* For an engine that can rewind its cache, to call after each accept or speculation. If a loop has
 * just begun an escape or the closing of a thought, it takes the repeats out of the history and the
 * text, and keeps the escape or closing. Under `hide_loops` it takes only tokens that were never
 * shown. With `host_rewinds` it also takes back a banned string, none of which was shown, and a
 * loop that has reached the length limit. `count` receives how many went, which is otherwise 0. The
 * next row must be the model's for the shortened history. Once a turn has rewound more than
 * `max_tokens` in this way (8,192 without one), its next loop finishes it. It never allocates. */
SAMPLER_API sampler_status sampler_rewind_loop(sampler_state *sampler, size_t *count,
                                               sampler_error *error);

/* ---- Spans: thoughts, tool calls and the answer ---- */

/* Whether the chain was given markers, or found those of a known chat format. */
SAMPLER_API bool sampler_chain_has_markers(const sampler_chain *chain);

/* The span that the next token will lie in. Without markers it is always the answer. */
SAMPLER_API sampler_span sampler_open_span(const sampler_state *sampler);

/* How many of this turn's output tokens were accepted while that span was open. */
SAMPLER_API size_t sampler_span_tokens(const sampler_state *sampler, sampler_span span);

/* The safe text is a list of spans, at least one, with markers between them. Some may be empty, and
 * only the last can still grow. An index past the end reads as an empty answer. */
SAMPLER_API size_t sampler_span_count(const sampler_state *sampler);
SAMPLER_API sampler_span sampler_span_at(const sampler_state *sampler, size_t index);

/* Copies one span's safe text, without markers, from `offset` within it. It returns and splits
 * characters as sampler_read_text does, and also holds back what may be the start of a marker. */
SAMPLER_API size_t sampler_read_span(const sampler_state *sampler, size_t index, size_t offset,
                                     char *buffer, size_t capacity);

/* Makes the next draws close the open thought, as a spent `reasoning_budget` does. It does nothing
 * if none is open, and fails if the vocabulary cannot spell the end marker. A rewind to before this
 * point takes the request back. It may allocate. */
SAMPLER_API sampler_status sampler_close_thought(sampler_state *sampler, sampler_error *error);

#ifdef __cplusplus
}
#endif
#endif
