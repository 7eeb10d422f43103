/* All that a decode loop needs, beside base.h's vocabulary. Part of <libsampler/sampler.h>.
 *
 *     sampler_create_from_string -> sampler_accept_prompt -> sampler_next, until it finishes */
#ifndef LIBSAMPLER_STEP_H
#define LIBSAMPLER_STEP_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- A sampler: one sequence ---- */

typedef struct sampler_state sampler_state;

/* Makes the vocabulary, the chain and the sampler in one call. Give a `vocab`, with a `vocab_size`
 * of 0, or else null and the size. `settings`, which may be null, is read as by
 * sampler_settings_from_string: "temperature=0.7 top_p=0.9". The library has no entropy of its own,
 * so it takes a seed. */
SAMPLER_API sampler_status sampler_create_from_string(const sampler_vocab *vocab, size_t vocab_size,
                                                      const char *settings, uint64_t seed,
                                                      sampler_state **sampler,
                                                      sampler_error *error);
SAMPLER_API void sampler_destroy(sampler_state *sampler);

/* Makes the sampler as good as new for the next request, keeping its memory. */
SAMPLER_API sampler_status sampler_reset(sampler_state *sampler, uint64_t seed,
                                         sampler_error *error);

/* A prompt may hold ids past the vocabulary, such as an image's placeholder; they have no bytes.
 * Prompt after some output starts the next turn: that output becomes prompt, and the finish, the
 * text and the detectors start afresh. */
SAMPLER_API sampler_status sampler_accept_prompt(sampler_state *sampler,
                                                 const sampler_token *tokens, size_t count,
                                                 sampler_error *error);

/* ---- What goes in ---- */

typedef enum sampler_dtype {
    SAMPLER_F32 = 0,
    SAMPLER_F16 = 1,
    SAMPLER_BF16 = 2,
    SAMPLER_I8 = 3, /* the integers need a `scale` */
    SAMPLER_U8 = 4,
    SAMPLER_I16 = 5,
    SAMPLER_U16 = 6
} sampler_dtype;

/* The model's logits for one position. They are never written, and need no alignment. */
typedef struct sampler_row {
    size_t struct_size;
    const void *logits;
    sampler_dtype dtype;
    size_t length; /* at least the vocabulary's size, unless `ids` is set */

    /* Optional: token t is allowed if bit t % 32 of word t / 32 is set. Ids past the last word
     * are banned. This is the layout of xgrammar and llguidance. */
    const uint32_t *mask;
    size_t mask_words;

    /* Optional, for a sparse row: the distinct id of each logit. Other tokens are banned. */
    const sampler_token *ids;

    /* For a row of integers, and else unused: q stands for the float32 (q - zero_point) * scale.
     * The scale is finite and above 0, and the zero point is within +-2^23. */
    float scale;
    int32_t zero_point;
} sampler_row;

static inline sampler_row sampler_row_init(const void *logits, sampler_dtype dtype, size_t length) {
    sampler_row row = {sizeof(sampler_row), logits, dtype, length, NULL, 0, NULL, 0.0F, 0};
    return row;
}

static inline sampler_row sampler_row_quantized(const void *logits, sampler_dtype dtype,
                                                size_t length, float scale, int32_t zero_point) {
    sampler_row row = {sizeof(sampler_row), logits, dtype, length, NULL, 0, NULL, scale,
                       zero_point};
    return row;
}

static inline sampler_row sampler_row_f32(const float *logits, size_t length) {
    return sampler_row_init(logits, SAMPLER_F32, length);
}

/* ---- What comes out ---- */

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

/* Where a token lies: in a thought, in a tool call, or in neither. */
typedef enum sampler_span {
    SAMPLER_SPAN_ANSWER = 0,
    SAMPLER_SPAN_REASONING = 1,
    SAMPLER_SPAN_TOOL_CALL = 2
} sampler_span;

/* "answer", "reasoning" or "tool_call"; null for another value. */
SAMPLER_API const char *sampler_span_name(sampler_span span);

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

    /* In the order of the text. There is often one, and none while text is held. */
    const sampler_delta *deltas;
    size_t delta_count;
} sampler_step;

/* ---- A step ---- */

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

/* For a host that cannot go on, as when its context is full: finishes an unfinished output with
 * SAMPLER_FINISH_LENGTH, which releases the text that was held back. But under `hide_loops`, four
 * or more held copies that the prompt does not account for stay hidden, and the finish is
 * SAMPLER_FINISH_LOOP. */
SAMPLER_API sampler_status sampler_cut_output(sampler_state *sampler, sampler_error *error);

/* Hands over text as sampler_next does, but draws nothing. Call it after sampler_accept,
 * sampler_speculate, sampler_sync or sampler_cut_output. */
SAMPLER_API sampler_status sampler_take_text(sampler_state *sampler, const sampler_step **step,
                                             sampler_error *error);

#ifdef __cplusplus
}
#endif
#endif
