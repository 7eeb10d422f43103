#include "decoder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CONTEXT_LENGTH = 2048 };

void die(const char *problem, const char *detail) {
    fflush(stdout);
    fprintf(stderr, "error: %s%s\n", problem, detail);
    exit(EXIT_FAILURE);
}

void check(sampler_status status, const sampler_error *error) {
    if (status) {
        die(error->message, "");
    }
}

static void log_errors(enum ggml_log_level level, const char *text, void *unused) {
    (void)unused;
    if (level == GGML_LOG_LEVEL_ERROR) {
        fputs(text, stderr);
    }
}

struct llama_model *load_model(const char *path) {
    llama_log_set(log_errors, NULL);
    llama_backend_init();
    struct llama_model *model = llama_model_load_from_file(path, llama_model_default_params());
    if (!model) {
        die("cannot load the model ", path);
    }
    return model;
}

static void decode(decoder *sequence, llama_batch batch) {
    if (llama_decode(sequence->context, batch)) {
        die("llama_decode failed", "");
    }
    sequence->room -= (size_t)batch.n_tokens;
}

decoder decoder_start(struct llama_model *model, const char *prompt, int threads) {
    struct llama_context_params params = llama_context_default_params();
    params.n_ctx = params.n_batch = CONTEXT_LENGTH;
    params.n_threads = params.n_threads_batch = threads;
    decoder sequence = {llama_init_from_model(model, params),
                        calloc(CONTEXT_LENGTH, sizeof(llama_token)), 0, CONTEXT_LENGTH};
    if (!sequence.context || !sequence.prompt) {
        die("cannot create a context", "");
    }
    int32_t count = llama_tokenize(llama_model_get_vocab(model), prompt, (int32_t)strlen(prompt),
                                   sequence.prompt, CONTEXT_LENGTH, true, true);
    if (count <= 0) {
        die("the prompt is ", count ? "longer than the context" : "empty");
    }
    sequence.prompt_length = (size_t)count;
    decode(&sequence, llama_batch_get_one(sequence.prompt, count));
    return sequence;
}

void decoder_feed(decoder *sequence, llama_token token) {
    decoder_feed_batch(sequence, &token, 1);
}

void decoder_feed_batch(decoder *sequence, llama_token *tokens, size_t count) {
    int8_t wants_row[MOST_BATCHED];
    memset(wants_row, true, sizeof wants_row);
    llama_batch batch = llama_batch_get_one(tokens, (int32_t)count);
    batch.logits = wants_row;
    decode(sequence, batch);
}

void decoder_rewind(decoder *sequence, size_t length) {
    if (length < CONTEXT_LENGTH - sequence->room &&
        !llama_memory_seq_rm(llama_get_memory(sequence->context), 0, (llama_pos)length, -1)) {
        die("this model's cache cannot be rewound", "");
    }
    sequence->room = CONTEXT_LENGTH - length;
}

void decoder_close(decoder *sequence) {
    llama_free(sequence->context);
    free(sequence->prompt);
}
