/* The sampler: one sequence's history, text and finish. Part of <libsampler/sampler.h>. */
#ifndef LIBSAMPLER_STATE_H
#define LIBSAMPLER_STATE_H

#include "base.h"
#include "chain.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct sampler_state sampler_state;

/* The library has no entropy of its own. The chain's `seed` setting overrides `seed`. */
SAMPLER_API sampler_status sampler_create(const sampler_chain *chain, uint64_t seed,
                                          sampler_state **sampler, sampler_error *error);

/* Makes the vocabulary, the chain and the sampler in one call. Give a `vocab`, with a `vocab_size`
 * of 0, or else null and the size. `settings`, which may be null, is read as by
 * sampler_settings_from_string. */
SAMPLER_API sampler_status sampler_create_from_string(const sampler_vocab *vocab, size_t vocab_size,
                                                      const char *settings, uint64_t seed,
                                                      sampler_state **sampler,
                                                      sampler_error *error);
SAMPLER_API void sampler_destroy(sampler_state *sampler);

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

/* A prompt may hold ids past the vocabulary, such as an image's placeholder; they have no bytes.
 * Prompt after some output starts the next turn: that output becomes prompt, and the finish, the
 * text and the detectors start afresh. */
SAMPLER_API sampler_status sampler_accept_prompt(sampler_state *sampler,
                                                 const sampler_token *tokens, size_t count,
                                                 sampler_error *error);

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

/* Makes the sampler as good as new for the next request, keeping its memory. */
SAMPLER_API sampler_status sampler_reset(sampler_state *sampler, uint64_t seed,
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

/* ---- Finishing ---- */

typedef enum sampler_finish {
    SAMPLER_FINISH_NONE = 0,
    SAMPLER_FINISH_END_TOKEN = 1,
    SAMPLER_FINISH_STOP_STRING = 2,
    SAMPLER_FINISH_LENGTH = 3,
    SAMPLER_FINISH_LOOP = 4
} sampler_finish;

typedef enum sampler_wire {
    SAMPLER_WIRE_NATIVE = 0, /* end_token, stop_string, length, loop */
    SAMPLER_WIRE_VLLM = 1,   /* stop, stop, length, repetition */
    SAMPLER_WIRE_OPENAI = 2, /* stop, stop, length, length: the one cut that every client knows */
    SAMPLER_WIRE_OPENAI_STRICT = 3 /* the same */
} sampler_wire;

SAMPLER_API sampler_finish sampler_finish_reason(const sampler_state *sampler);

/* A static string, or null for SAMPLER_FINISH_NONE. */
SAMPLER_API const char *sampler_finish_name(sampler_finish finish, sampler_wire wire);

/* For a host that cannot go on, as when its context is full: finishes an unfinished output with
 * SAMPLER_FINISH_LENGTH, which releases the text that was held back. But under `hide_loops`, four
 * or more held copies that the prompt does not account for stay hidden, and the finish is
 * SAMPLER_FINISH_LOOP. */
SAMPLER_API sampler_status sampler_cut_output(sampler_state *sampler, sampler_error *error);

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
