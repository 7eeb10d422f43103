/* libsampler as a `llama_sampler`. Copy this file and sampler_llama.c into a llama.cpp host. */
#ifndef SAMPLER_LLAMA_H
#define SAMPLER_LLAMA_H

#include <llama.h>
#include <sampler.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The model's tokens, with their bytes. Its end-of-generation tokens are the end tokens, and its
 * control tokens are special. */
sampler_status sampler_llama_vocab_create(const struct llama_vocab *model_vocab,
                                          sampler_vocab **vocab, sampler_error *error);

/* Sets `suppress_tokens` to those that the model's file says must never be drawn, if it has any.
 * Pass the model's layer. Recent builds of llama.cpp tell them; on macOS and Windows, define
 * SAMPLER_LLAMA_HAS_SUPPRESS_TOKENS if yours has llama_vocab_get_suppress_tokens. */
sampler_status sampler_llama_suppress_tokens(const struct llama_vocab *model_vocab,
                                             sampler_settings *settings, sampler_error *error);

/* Creates a llama_sampler that runs `chain` and selects the token, so it goes last in a llama.cpp
 * chain. Free it with llama_sampler_free.
 *
 * apply   Takes the candidates as earlier samplers left them: cut, reordered or changed.
 * accept  A token is output if an apply came before it, and otherwise prompt. Prompt after some
 *         output starts the next turn.
 * reset   Clears the history and any error, and goes back to `seed`.
 * clone   Copies everything. It gives null if there is no memory.
 *
 * The interface has no way to stop or to fail. So once the output has finished, or any call has
 * failed, apply selects the model's end token, which ends the host's loop and is not added to the
 * history. Ask the last two functions below what happened. */
sampler_status sampler_llama_create(const sampler_chain *chain,
                                    const struct llama_vocab *model_vocab, uint64_t seed,
                                    struct llama_sampler **adapter, sampler_error *error);

/* Use this in place of llama_sampler_sample where the adapter is the only sampler. It samples and
 * accepts in the same way, but straight from the context's logits at `index`, so llama.cpp never
 * fills its array of candidates, which is most of that call's time. It gives LLAMA_TOKEN_NULL if
 * `adapter` is some other llama_sampler. */
llama_token sampler_llama_sample(struct llama_sampler *adapter, struct llama_context *model_context,
                                 int32_t index);

/* The sampler inside, for its finish, text and loop report, or to rewind it. Null if `adapter` is
 * some other llama_sampler. */
sampler_state *sampler_llama_state(const struct llama_sampler *adapter);

/* The first failure since the adapter was created or reset, or null. */
const sampler_error *sampler_llama_error(const struct llama_sampler *adapter);

#ifdef __cplusplus
}
#endif
#endif
