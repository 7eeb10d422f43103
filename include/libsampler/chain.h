/* Chains: a list of stages, and the rules for stopping. Part of <libsampler/sampler.h>. */
#ifndef LIBSAMPLER_CHAIN_H
#define LIBSAMPLER_CHAIN_H

#include "base.h"
#include "settings.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Holds no state of any sequence, so samplers can share it. It copies the settings it is given. */
typedef struct sampler_chain sampler_chain;

/* Builds the stages that `settings` turn on, in the order of their dialect, and the stopping
 * rules. Null settings give a plain softmax. */
SAMPLER_API sampler_status sampler_chain_compile(const sampler_settings *settings,
                                                 const sampler_vocab *vocab, sampler_chain **chain,
                                                 sampler_error *error);

/* From lowest to highest; any may be null. The dialect's defaults lie below them all. */
typedef struct sampler_layers {
    size_t struct_size;
    const char *family; /* `model_type` in the model's config.json */
    const sampler_settings *model_settings;
    const sampler_settings *operator_settings;
    const sampler_settings *request_settings;
    const char *default_dialect; /* if no layer sets `dialect`; null is native */
} sampler_layers;

static inline sampler_layers sampler_layers_init(void) {
    sampler_layers layers = {sizeof(sampler_layers), NULL, NULL, NULL, NULL, NULL};
    return layers;
}

/* For a server. Unlike a program's own settings, the request's layer is under the `server`
 * ceilings, unless the operator's layer has `ceilings=none`. */
SAMPLER_API sampler_status sampler_chain_compile_layers(const sampler_layers *layers,
                                                        const sampler_vocab *vocab,
                                                        sampler_chain **chain,
                                                        sampler_error *error);

/* A chain with no stages yet. It takes from `settings`, which may be null, only what belongs to no
 * stage: the stopping rules, `seed`, `nan_policy` and `isa`, and a `dialect` and `min_keep` for
 * the stages to come. Any other setting gets a warning. */
SAMPLER_API sampler_status sampler_chain_create(const sampler_settings *settings,
                                                const sampler_vocab *vocab, sampler_chain **chain,
                                                sampler_error *error);
SAMPLER_API void sampler_chain_destroy(sampler_chain *chain);

/* Appends a stage with settings of its own, which may be null; one that is not the stage's gets a
 * warning. Unless they say otherwise, `dry` has a multiplier of 2, `xtc` a probability of 0.5, and
 * `mirostat` is version 2. Nothing may follow `mirostat` or `adaptive_p`. It runs in every span.
 * Add every stage before creating a sampler: one made earlier refuses to go on. */
SAMPLER_API sampler_status sampler_chain_add_stage(sampler_chain *chain, const char *name,
                                                   const sampler_settings *settings,
                                                   sampler_error *error);

/* What a caller's own stage is shown. It lasts for the call. */
typedef struct sampler_stage_view {
    const sampler_token *ids; /* the candidates, in id order */
    double *logits;           /* theirs, to change; -INFINITY bans, and NaN is an error */
    size_t count;
    const sampler_token *history; /* prompt, then output */
    size_t history_length;
    size_t output_length;
} sampler_stage_view;

/* A caller's own stage. Only `apply` is required. `context` is shared by every sampler of the
 * chain, and `state` is one sampler's own. A callback that returns false fails the call. */
typedef struct sampler_stage_def {
    size_t struct_size;
    const char *name;
    void *context;
    bool (*apply)(void *context, void *state, const sampler_stage_view *view);

    /* `original` is null for an empty history, and else the state to copy into a clone. */
    bool (*create_state)(void *context, const void *original, void **state);
    void (*destroy_state)(void *context, void *state);

    /* The history has grown by these tokens. After sampler_set_chain the stage is told the history
     * so far, in which earlier turns come as one prompt. */
    void (*accept)(void *context, void *state, const sampler_token *tokens, size_t count,
                   bool is_prompt);
    /* The history has been cut to this length, by a rewind or a reset. */
    void (*rewind)(void *context, void *state, size_t history_length);
} sampler_stage_def;

static inline sampler_stage_def
sampler_stage_def_init(const char *name, bool (*apply)(void *, void *, const sampler_stage_view *),
                       void *context) {
    sampler_stage_def def = {
        sizeof(sampler_stage_def), name, context, apply, NULL, NULL, NULL, NULL};
    return def;
}

/* Inserts the stage at `position`; sampler_chain_stage_count(chain) appends it. */
SAMPLER_API sampler_status sampler_chain_add_custom_stage(sampler_chain *chain, size_t position,
                                                          const sampler_stage_def *def,
                                                          sampler_error *error);

/* The stages are those that are on in any span; where one is off, it keeps every candidate.
 * Strings belong to the chain. An index past the end gives null. */
SAMPLER_API size_t sampler_chain_stage_count(const sampler_chain *chain);
SAMPLER_API const char *sampler_chain_stage_name(const sampler_chain *chain, size_t index);
SAMPLER_API size_t sampler_chain_warning_count(const sampler_chain *chain);
SAMPLER_API const char *sampler_chain_warning(const sampler_chain *chain, size_t index);

/* What a stage does, for code that must treat some stages apart. Bans and penalties depend on the
 * history alone, so they are the ones that sampler_get_edits lists; the others need the row. */
typedef enum sampler_stage_role {
    SAMPLER_STAGE_NONE = 0,    /* there is no such stage */
    SAMPLER_STAGE_BAN = 1,     /* bans or biases tokens; it runs whatever `order` lists */
    SAMPLER_STAGE_PENALTY = 2, /* lowers tokens for their past; it runs in greedy decoding too */
    SAMPLER_STAGE_FILTER = 3,  /* removes candidates by their probability */
    SAMPLER_STAGE_TEMPERATURE = 4, /* scales the logits */
    SAMPLER_STAGE_ADAPTIVE = 5,    /* learns from past draws, and so comes last */
    SAMPLER_STAGE_CUSTOM = 6       /* the caller's own */
} sampler_stage_role;

SAMPLER_API sampler_stage_role sampler_chain_stage_role(const sampler_chain *chain, size_t index);

/* By a built-in stage's name, which is also the `group` of its settings. */
SAMPLER_API sampler_stage_role sampler_stage_role_of(const char *name);

/* The values that the layers resolved to. They belong to the chain, and leave out those of stages
 * that were added by name. */
SAMPLER_API const sampler_settings *sampler_chain_settings(const sampler_chain *chain);

/* The kernel table in use: "scalar", "avx2", "avx512", "neon" or "wasm". */
SAMPLER_API const char *sampler_chain_isa(const sampler_chain *chain);

/* Describes the stages and the stopping rules, with the layer that each value came from. Works as
 * snprintf does: it returns the whole text's length, and writes what fits with a NUL. */
SAMPLER_API size_t sampler_chain_explain(const sampler_chain *chain, char *buffer, size_t capacity);

#ifdef __cplusplus
}
#endif
#endif
