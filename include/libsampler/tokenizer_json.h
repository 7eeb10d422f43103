/* A vocabulary from a model's tokenizer.json. It belongs to the optional JSON part, but needs no
 * Jansson: a build without that can compile src/json/tokenizer*.c beside the core. */
#ifndef LIBSAMPLER_TOKENIZER_JSON_H
#define LIBSAMPLER_TOKENIZER_JSON_H

#include "sampler.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SAMPLER_MAX_TOKENIZER_BYTES 268435456

/* Reads the text of a tokenizer.json with a BPE or Unigram model: each token's bytes, the added
 * tokens, and which are special. It fails with SAMPLER_ERROR_ARGUMENT if the text is malformed, or
 * if the tokenizer has no fixed bytes for each token, as WordPiece has not.
 *
 * `def` may be null. Only these of its fields are read:
 * - `end_tokens`, which the file does not have: see `eos_token_id` in generation_config.json;
 * - `size`, the length of the model's rows, or 0. The vocabulary ends where the shorter of the row
 *   and the tokenizer does, so a row's padding is never drawn;
 * - `allocator`. */
SAMPLER_API sampler_status sampler_vocab_from_tokenizer_json(const char *text, size_t length,
                                                             const sampler_vocab_def *def,
                                                             sampler_vocab **vocab,
                                                             sampler_error *error);

#ifdef __cplusplus
}
#endif
#endif
