#include "sampler_llama.h"

#include <stdio.h>
#include <stdlib.h>

static sampler_status refuse(sampler_error *error, sampler_status status, const char *message) {
    if (error) {
        *error = (sampler_error){.status = status};
        snprintf(error->message, sizeof error->message, "%s", message);
    }
    return status;
}

/* ---- The vocabulary ---- */

/* A control token gives its spelling. Given no room, llama.cpp answers with minus the length. */
static size_t read_piece(const struct llama_vocab *model_vocab, size_t token, char *bytes,
                         size_t capacity) {
    return (size_t)abs(
        llama_token_to_piece(model_vocab, (llama_token)token, bytes, (int32_t)capacity, 0, true));
}

sampler_status sampler_llama_vocab_create(const struct llama_vocab *model_vocab,
                                          sampler_vocab **vocab, sampler_error *error) {
    if (vocab) {
        *vocab = NULL;
    }
    if (!model_vocab || llama_vocab_type(model_vocab) == LLAMA_VOCAB_TYPE_NONE) {
        return refuse(error, SAMPLER_ERROR_ARGUMENT, "the model has no vocabulary");
    }
    size_t size = (size_t)llama_vocab_n_tokens(model_vocab);
    size_t total = 0;
    for (size_t token = 0; token < size; token++) {
        total += read_piece(model_vocab, token, NULL, 0);
    }
    char *bytes = malloc(total + 1);
    const char **pieces = calloc(size + 1, sizeof *pieces);
    size_t *lengths = calloc(size + 1, sizeof *lengths);
    sampler_token *ends = calloc(size + 1, sizeof *ends);
    sampler_token *specials = calloc(size + 1, sizeof *specials);

    sampler_status status;
    if (bytes && pieces && lengths && ends && specials) {
        sampler_vocab_def def = sampler_vocab_def_init(size);
        for (size_t token = 0, used = 0; token < size; token++) {
            pieces[token] = bytes + used;
            lengths[token] = read_piece(model_vocab, token, bytes + used, total - used);
            used += lengths[token];
            if (llama_vocab_is_eog(model_vocab, (llama_token)token)) {
                ends[def.end_token_count++] = (sampler_token)token;
            }
            if (llama_vocab_get_attr(model_vocab, (llama_token)token) &
                (LLAMA_TOKEN_ATTR_CONTROL | LLAMA_TOKEN_ATTR_UNKNOWN)) {
                specials[def.special_token_count++] = (sampler_token)token;
            }
        }
        def.pieces = pieces;
        def.piece_lengths = lengths;
        def.piece_count = size;
        def.end_tokens = ends;
        def.special_tokens = specials;
        status = sampler_vocab_create(&def, vocab, error);
    } else {
        status = refuse(error, SAMPLER_ERROR_MEMORY, "no memory for the model's tokens");
    }
    free(specials);
    free(ends);
    free(lengths);
    free(pieces);
    free(bytes);
    return status;
}

/* Build 9222 of llama.cpp lacks this call, and llama.h has no version to test. A weak reference
 * works with any build, but only in ELF. */
#if defined(__ELF__) && !defined(SAMPLER_LLAMA_HAS_SUPPRESS_TOKENS)
/* NOLINTNEXTLINE(readability-redundant-declaration): it adds the attribute */
__attribute__((weak)) const llama_token *llama_vocab_get_suppress_tokens(const struct llama_vocab *,
                                                                         int32_t *);
#endif

sampler_status sampler_llama_suppress_tokens(const struct llama_vocab *model_vocab,
                                             sampler_settings *settings, sampler_error *error) {
    if (!model_vocab) {
        return refuse(error, SAMPLER_ERROR_ARGUMENT, "the model has no vocabulary");
    }
    const llama_token *tokens = NULL;
    int32_t count = 0;
#if defined(SAMPLER_LLAMA_HAS_SUPPRESS_TOKENS)
    tokens = llama_vocab_get_suppress_tokens(model_vocab, &count);
#elif defined(__ELF__)
    if (llama_vocab_get_suppress_tokens) {
        tokens = llama_vocab_get_suppress_tokens(model_vocab, &count);
    }
#endif
    return count > 0
               ? sampler_settings_set_ids(settings, "suppress_tokens", tokens, (size_t)count, error)
               : SAMPLER_OK;
}

/* ---- The sampler ---- */

/* What the next accepted token is. */
typedef enum awaited { AWAIT_PROMPT, AWAIT_OUTPUT, AWAIT_FORCED_END } awaited;

typedef struct adapter_context {
    sampler_state *sampler;
    uint64_t seed;
    awaited next;
    sampler_error error;
    llama_token end_token;
    llama_token_data forced_end;

    /* llama.cpp interleaves ids and logits, and a row has them apart. */
    size_t vocab_size;
    float *logits;
    sampler_token *ids;
} adapter_context;

static void destroy_context(adapter_context *context) {
    if (context) {
        sampler_destroy(context->sampler);
        free(context->logits);
        free(context->ids);
        free(context);
    }
}

static const char *adapter_name(const struct llama_sampler *adapter) {
    (void)adapter;
    return "libsampler";
}

static void adapter_accept(struct llama_sampler *adapter, llama_token token) {
    adapter_context *context = adapter->ctx;
    awaited role = context->next;
    context->next = AWAIT_PROMPT;
    if (context->error.status) {
        return;
    }
    if (role == AWAIT_OUTPUT) {
        sampler_accept(context->sampler, token, &context->error);
    } else if (role == AWAIT_PROMPT || token != context->end_token) {
        sampler_accept_prompt(context->sampler, &token, 1, &context->error);
    }
}

/* The whole vocabulary in order makes a dense row, which is the fast kind. */
static sampler_row gather_row(adapter_context *context, const llama_token_data *data,
                              size_t count) {
    float *logits = context->logits;
    uint32_t misplaced = count != context->vocab_size;
    for (size_t i = 0; i < count; i++) {
        logits[i] = data[i].logit;
        misplaced |= (uint32_t)data[i].id ^ (uint32_t)i;
    }
    sampler_row row = sampler_row_f32(logits, count);
    if (misplaced) {
        for (size_t i = 0; i < count; i++) {
            context->ids[i] = data[i].id;
        }
        row.ids = context->ids;
    }
    return row;
}

static sampler_status select_token(adapter_context *context, llama_token_data_array *candidates) {
    size_t count = candidates->size;
    if (count > context->vocab_size) {
        return refuse(&context->error, SAMPLER_ERROR_ARGUMENT, "more candidates than tokens");
    }
    sampler_row row = gather_row(context, candidates->data, count);
    sampler_token token;
    sampler_status status = sampler_sample(context->sampler, &row, &token, &context->error);
    if (status) {
        return status;
    }
    size_t index = row.ids ? 0 : (size_t)token;
    while (index < count && candidates->data[index].id != token) {
        index++;
    }
    candidates->selected = (int64_t)index;
    return SAMPLER_OK;
}

static void adapter_apply(struct llama_sampler *adapter, llama_token_data_array *candidates) {
    adapter_context *context = adapter->ctx;
    bool is_over = context->error.status || sampler_finish_reason(context->sampler);
    if (!is_over && select_token(context, candidates) == SAMPLER_OK) {
        context->next = AWAIT_OUTPUT;
        return;
    }
    /* The host's array may be empty, or lack the end token, so this one takes its place. */
    context->forced_end = (llama_token_data){context->end_token, 0.0F, 1.0F};
    *candidates = (llama_token_data_array){&context->forced_end, 1, 0, true};
    context->next = AWAIT_FORCED_END;
}

static void adapter_reset(struct llama_sampler *adapter) {
    adapter_context *context = adapter->ctx;
    context->next = AWAIT_PROMPT;
    context->error.status = SAMPLER_OK;
    sampler_reset(context->sampler, context->seed, &context->error);
}

static void adapter_free(struct llama_sampler *adapter) {
    destroy_context(adapter->ctx);
}

static struct llama_sampler *adapter_clone(const struct llama_sampler *adapter);

static struct llama_sampler_i adapter_interface = {
    .name = adapter_name,
    .accept = adapter_accept,
    .apply = adapter_apply,
    .reset = adapter_reset,
    .clone = adapter_clone,
    .free = adapter_free,
};

/* Takes over `fields.sampler`, also when it fails. */
static struct llama_sampler *wrap(adapter_context fields) {
    adapter_context *context = malloc(sizeof *context);
    if (!context) {
        sampler_destroy(fields.sampler);
        return NULL;
    }
    *context = fields;
    context->logits = calloc(fields.vocab_size, sizeof *context->logits);
    context->ids = calloc(fields.vocab_size, sizeof *context->ids);
    if (!context->logits || !context->ids) {
        destroy_context(context);
        return NULL;
    }
    return llama_sampler_init(&adapter_interface, context);
}

static struct llama_sampler *adapter_clone(const struct llama_sampler *adapter) {
    const adapter_context *original = adapter->ctx;
    adapter_context fields = *original;
    return sampler_clone(original->sampler, &fields.sampler, NULL) ? NULL : wrap(fields);
}

sampler_status sampler_llama_create(const sampler_chain *chain,
                                    const struct llama_vocab *model_vocab, uint64_t seed,
                                    struct llama_sampler **adapter, sampler_error *error) {
    if (!adapter) {
        return refuse(error, SAMPLER_ERROR_ARGUMENT, "adapter is null");
    }
    *adapter = NULL;
    if (!model_vocab || llama_vocab_eos(model_vocab) == LLAMA_TOKEN_NULL) {
        return refuse(error, SAMPLER_ERROR_ARGUMENT, "the model has no end token to stop with");
    }
    adapter_context fields = {.seed = seed,
                              .end_token = llama_vocab_eos(model_vocab),
                              .vocab_size = (size_t)llama_vocab_n_tokens(model_vocab)};
    sampler_status status = sampler_create(chain, seed, &fields.sampler, error);
    if (status) {
        return status;
    }
    *adapter = wrap(fields);
    return *adapter ? SAMPLER_OK : refuse(error, SAMPLER_ERROR_MEMORY, "no memory for the adapter");
}

static adapter_context *context_of(const struct llama_sampler *adapter) {
    return adapter && adapter->iface == &adapter_interface ? adapter->ctx : NULL;
}

static sampler_status sample_logits(adapter_context *context, struct llama_context *model_context,
                                    int32_t index, sampler_token *token) {
    const float *logits = model_context ? llama_get_logits_ith(model_context, index) : NULL;
    if (!logits) {
        return refuse(&context->error, SAMPLER_ERROR_ARGUMENT,
                      "the context has no logits at that index");
    }
    sampler_row row = sampler_row_f32(logits, context->vocab_size);
    sampler_status status = sampler_sample(context->sampler, &row, token, &context->error);
    return status ? status : sampler_accept(context->sampler, *token, &context->error);
}

llama_token sampler_llama_sample(struct llama_sampler *adapter, struct llama_context *model_context,
                                 int32_t index) {
    adapter_context *context = context_of(adapter);
    if (!context) {
        return LLAMA_TOKEN_NULL;
    }
    context->next = AWAIT_PROMPT;
    sampler_token token = 0;
    bool is_over = context->error.status || sampler_finish_reason(context->sampler);
    return is_over || sample_logits(context, model_context, index, &token) ? context->end_token
                                                                           : token;
}

sampler_state *sampler_llama_state(const struct llama_sampler *adapter) {
    const adapter_context *context = context_of(adapter);
    return context ? context->sampler : NULL;
}

const sampler_error *sampler_llama_error(const struct llama_sampler *adapter) {
    const adapter_context *context = context_of(adapter);
    return context && context->error.status ? &context->error : NULL;
}
