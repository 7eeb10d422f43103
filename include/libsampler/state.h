/* More of a sampler: its memory, history, text and snapshots. Part of <libsampler/sampler.h>. */
#ifndef LIBSAMPLER_STATE_H
#define LIBSAMPLER_STATE_H

#include "chain.h"
#include "step.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Many samplers can share one chain. Its `seed` setting overrides `seed`. */
SAMPLER_API sampler_status sampler_create(const sampler_chain *chain, uint64_t seed,
                                          sampler_state **sampler, sampler_error *error);

/* For its warnings, or to create more samplers. It lasts while any sampler uses it. */
SAMPLER_API const sampler_chain *sampler_get_chain(const sampler_state *sampler);

/* Makes room for a history of this length, so that no step up to it allocates; starting a
 * new turn still may. A sampler that has been given no workspace also makes its own here. */
SAMPLER_API sampler_status sampler_reserve(sampler_state *sampler, size_t history_length,
                                           sampler_error *error);

/* Scratch that grows with the vocabulary. The samplers of one thread can share it. */
typedef struct sampler_workspace sampler_workspace;

SAMPLER_API sampler_status sampler_workspace_create(const sampler_vocab *vocab,
                                                    sampler_workspace **workspace,
                                                    sampler_error *error);
SAMPLER_API void sampler_workspace_destroy(sampler_workspace *workspace);

/* Null goes back to a private one. */
SAMPLER_API sampler_status sampler_use_workspace(sampler_state *sampler,
                                                 sampler_workspace *workspace,
                                                 sampler_error *error);

/* The bytes that sampler_create and then sampler_reserve for this length ask for, and those of a
 * workspace. They suffice for an arena that aligns blocks to as much as 64 bytes and never reuses
 * one. A caller's own stages are not counted, though their states are created and destroyed.
 *
 * It finds out by trying, with memory from `scratch`, or from malloc if that is null, and gives all
 * of it back. The vocabulary's allocator is not used. */
SAMPLER_API sampler_status sampler_chain_memory(const sampler_chain *chain, size_t history_length,
                                                const sampler_allocator *scratch,
                                                size_t *sampler_bytes, size_t *workspace_bytes,
                                                sampler_error *error);

/* ---- History ---- */

/* Adds a token to the output, whether or not it is the one drawn, and checks for a finish. */
SAMPLER_API sampler_status sampler_accept(sampler_state *sampler, sampler_token token,
                                          sampler_error *error);

/* Prompt and output of every turn. The pointer lasts until the sampler next changes. */
SAMPLER_API const sampler_token *sampler_history(const sampler_state *sampler);
SAMPLER_API size_t sampler_history_length(const sampler_state *sampler);

/* This turn's output, which is the end of the history. */
SAMPLER_API size_t sampler_output_length(const sampler_state *sampler);

/* Takes back the last `count` tokens as if they had never been accepted, also past a finish, into
 * the prompt and into earlier turns. It never allocates. */
SAMPLER_API sampler_status sampler_rewind(sampler_state *sampler, size_t count,
                                          sampler_error *error);

/* The clone shares the chain, and draws what the original does until reseeded. It keeps the room
 * that was reserved, with a private workspace if the original has one. A shared one is not passed
 * on. */
SAMPLER_API sampler_status sampler_clone(const sampler_state *sampler, sampler_state **clone,
                                         sampler_error *error);

/* Makes `to` what a clone of `from` would be, keeping its own memory and workspace. They must share
 * a vocabulary. It allocates only if `to` has another chain, too little room (see sampler_reserve)
 * or room for fewer turns, or if a caller's own stage keeps state. With the same prompt, it indexes
 * only the tokens that differ. */
SAMPLER_API sampler_status sampler_copy(sampler_state *to, const sampler_state *from,
                                        sampler_error *error);

/* Changes the seed and nothing else. It overrides the `seed` setting too. */
SAMPLER_API sampler_status sampler_reseed(sampler_state *sampler, uint64_t seed,
                                          sampler_error *error);

/* Goes on under another chain of the same vocabulary, with the same history, seed and finish.
 * The new rules see the whole history, but judge only the tokens accepted from now on; new stop
 * strings may hold back text that was safe. What Mirostat or adaptive-p has learned carries over
 * only to the same stage with the same target. It takes time in the history's length. */
SAMPLER_API sampler_status sampler_set_chain(sampler_state *sampler, const sampler_chain *chain,
                                             sampler_error *error);

/* ---- Text ---- */

/* The text is valid UTF-8: bytes that are no character read as U+FFFD, and offsets count that.
 *
 * How many bytes of this turn's output are safe to show. Until the output finishes, that leaves
 * out a partial stop string, a partial UTF-8 character, and what `hide_loops` holds. Accepting
 * never shortens it. It is 0 without the vocabulary's bytes. */
SAMPLER_API size_t sampler_text_length(const sampler_state *sampler);

/* Copies safe text from `offset` on, without a NUL, and returns how many bytes. With a capacity of
 * 4 or more it stops between characters. To stream, add the result to `offset` until it is 0. */
SAMPLER_API size_t sampler_read_text(const sampler_state *sampler, size_t offset, char *buffer,
                                     size_t capacity);

/* How many of this turn's output tokens the safe text covers, or leaves out for good. Send their
 * log-probabilities with it. Accepting never lowers it, and it needs no bytes. */
SAMPLER_API size_t sampler_safe_tokens(const sampler_state *sampler);

/* Where output token `index` begins in the safe text, or the text's length if that is less. Its
 * text runs up to the next token's offset. */
SAMPLER_API size_t sampler_text_offset(const sampler_state *sampler, size_t index);

/* Whether `hide_loops` has left output token `index` out of the text. */
SAMPLER_API bool sampler_token_is_hidden(const sampler_state *sampler, size_t index);

/* ---- Snapshots ---- */

/* Writes the sampler and its chain in a portable form, and its size to `size`. A null buffer asks
 * for the size alone. A chain with a caller's own stage is refused. */
SAMPLER_API sampler_status sampler_snapshot(const sampler_state *sampler, void *buffer,
                                            size_t capacity, size_t *size, sampler_error *error);

/* Creates a chain and a sampler that go on as the saved one would have. In a later release, `auto`
 * and escapes may act at other places. */
SAMPLER_API sampler_status sampler_restore(const sampler_vocab *vocab, const void *snapshot,
                                           size_t size, sampler_chain **chain,
                                           sampler_state **sampler, sampler_error *error);

#ifdef __cplusplus
}
#endif
#endif
