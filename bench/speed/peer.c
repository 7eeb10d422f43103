#include "peer.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The layouts of llama.cpp's llama_token_data, its array, and llama_logit_bias. */
typedef struct peer_candidate {
    int32_t id;
    float logit;
    float p;
} peer_candidate;

typedef struct peer_candidates {
    peer_candidate *data;
    size_t size;
    int64_t selected;
    bool sorted;
} peer_candidates;

typedef struct peer_bias {
    int32_t token;
    float bias;
} peer_bias;

typedef struct peer_chain_params {
    bool no_perf;
} peer_chain_params;

#define EACH_PEER_CALL(CALL)                                                                       \
    CALL(void *, chain_init, (peer_chain_params))                                                  \
    CALL(void, chain_add, (void *, void *))                                                        \
    CALL(void, apply, (void *, peer_candidates *))                                                 \
    CALL(void, accept, (void *, int32_t))                                                          \
    CALL(void, free, (void *))                                                                     \
    CALL(void *, init_greedy, (void))                                                              \
    CALL(void *, init_dist, (uint32_t))                                                            \
    CALL(void *, init_logit_bias, (int32_t, int32_t, const peer_bias *))                           \
    CALL(void *, init_penalties, (int32_t, float, float, float))                                   \
    CALL(void *, init_dry, (void *, int32_t, float, float, int32_t, int32_t, void *, size_t))      \
    CALL(void *, init_top_n_sigma, (float))                                                        \
    CALL(void *, init_top_k, (int32_t))                                                            \
    CALL(void *, init_typical, (float, size_t))                                                    \
    CALL(void *, init_top_p, (float, size_t))                                                      \
    CALL(void *, init_min_p, (float, size_t))                                                      \
    CALL(void *, init_xtc, (float, float, size_t, uint32_t))                                       \
    CALL(void *, init_temp_ext, (float, float, float))                                             \
    CALL(void *, init_mirostat, (int32_t, uint32_t, float, float, int32_t))                        \
    CALL(void *, init_mirostat_v2, (uint32_t, float, float))                                       \
    CALL(void *, init_adaptive_p, (float, float, uint32_t))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration */
#define DECLARE_CALL(result, name, parameters) result(*name) parameters;
static struct { EACH_PEER_CALL(DECLARE_CALL) } llama;

struct peer {
    void *chain;
    const decoder *ours;
    peer_candidate *candidates;
    bool ends_in_draw;
};

static bool find_call(void *library, const char *name, void *pointer) {
    void *found = dlsym(library, name);
    memcpy(pointer, &found, sizeof found);
    return found != NULL;
}

#define FIND_CALL(result, name, parameters)                                                        \
    &&find_call(library, "llama_sampler_" #name, &llama.name)

bool load_peer(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (library != NULL EACH_PEER_CALL(FIND_CALL)) {
        return true;
    }
    (void)fprintf(stderr, "%s\n", dlerror());
    return false;
}

static float value_in(const workload *load, const char *name_and_equals, float absent) {
    const char *found = strstr(load->settings, name_and_equals);
    return found != NULL ? strtof(found + strlen(name_and_equals), NULL) : absent;
}

static void *peer_bias_stage(const workload *load, size_t vocab_size) {
    peer_bias *biases = allocate_or_exit(load->bias_count, sizeof *biases);
    for (size_t at = 0; at < load->bias_count; at++) {
        biases[at] = (peer_bias){biased_token(load, at, vocab_size), bias_at(at)};
    }
    void *stage = llama.init_logit_bias((int32_t)vocab_size, (int32_t)load->bias_count, biases);
    free(biases);
    return stage;
}

static void *peer_filter(const workload *load, const char *name) {
    if (strcmp(name, "top_n_sigma") == 0) {
        return llama.init_top_n_sigma(value_in(load, "top_n_sigma=", 0));
    }
    if (strcmp(name, "top_k") == 0) {
        return llama.init_top_k((int32_t)value_in(load, "top_k=", 0));
    }
    if (strcmp(name, "typical") == 0) {
        return llama.init_typical(value_in(load, "typical_p=", 1), 1);
    }
    if (strcmp(name, "top_p") == 0) {
        return llama.init_top_p(value_in(load, "top_p=", 1), 1);
    }
    if (strcmp(name, "min_p") == 0) {
        return llama.init_min_p(value_in(load, "min_p=", 0), 1);
    }
    return strcmp(name, "xtc") == 0
               ? llama.init_xtc(value_in(load, "xtc_probability=", 0), 0.1F, 1, 1)
               : NULL;
}

static void *peer_stage(peer *made, const workload *load, const char *name) {
    const size_t vocab_size = made->ours->first_row.length;
    const int32_t whole_history = (int32_t)load->history_length;
    if (strcmp(name, "bias") == 0) {
        return peer_bias_stage(load, vocab_size);
    }
    if (strcmp(name, "penalties") == 0) {
        return llama.init_penalties(value_in(load, "penalty_window=", 64) < 0 ? whole_history : 64,
                                    value_in(load, "repetition_penalty=", 1), 0, 0);
    }
    if (strcmp(name, "dry") == 0) {
        return llama.init_dry(NULL, whole_history, value_in(load, "dry_multiplier=", 0), 1.75F, 2,
                              -1, NULL, 0);
    }
    if (strcmp(name, "temperature") == 0) {
        const float temperature = value_in(load, "temperature=", 1);
        made->ends_in_draw = temperature == 0;
        return temperature == 0
                   ? llama.init_greedy()
                   : llama.init_temp_ext(temperature, value_in(load, "dynatemp_range=", 0), 1);
    }
    if (strcmp(name, "mirostat") == 0) {
        made->ends_in_draw = true;
        return value_in(load, "mirostat=", 0) == 1
                   ? llama.init_mirostat((int32_t)vocab_size, 1, 5, 0.1F, 100)
                   : llama.init_mirostat_v2(1, 5, 0.1F);
    }
    if (strcmp(name, "adaptive_p") == 0) {
        made->ends_in_draw = true;
        return llama.init_adaptive_p(value_in(load, "adaptive_target=", 0), 0.9F, 1);
    }
    return peer_filter(load, name);
}

peer *open_peer(const workload *load, const decoder *ours) {
    if (llama.chain_init == NULL) {
        return NULL;
    }
    const size_t vocab_size = ours->first_row.length;
    peer *made = allocate_or_exit(1, sizeof *made);
    made->chain = llama.chain_init((peer_chain_params){true});
    made->ours = ours;
    made->candidates = allocate_or_exit(vocab_size, sizeof *made->candidates);
    for (size_t at = 0; at < sampler_chain_stage_count(ours->chain); at++) {
        void *stage = peer_stage(made, load, sampler_chain_stage_name(ours->chain, at));
        if (stage == NULL) {
            close_peer(made);
            return NULL;
        }
        llama.chain_add(made->chain, stage);
    }
    if (!made->ends_in_draw) {
        llama.chain_add(made->chain, llama.init_dist(1));
    }
    for (size_t at = 0; at < sampler_history_length(ours->sampler); at++) {
        llama.accept(made->chain, sampler_history(ours->sampler)[at]);
    }
    return made;
}

void close_peer(peer *closed) {
    if (closed != NULL) {
        llama.free(closed->chain);
        free(closed->candidates);
        free(closed);
    }
}

static void peer_step(void *context, size_t index) {
    const peer *from = context;
    const sampler_row row = row_for_step(from->ours, index);
    const float *logits = row.logits;
    peer_candidates candidates = {from->candidates, row.length, -1, false};
    for (size_t id = 0; id < row.length; id++) {
        candidates.data[id] = (peer_candidate){(int32_t)id, logits[id], 0};
    }
    llama.apply(from->chain, &candidates);
    llama.accept(from->chain,
                 token_to_accept(from->ours, candidates.data[candidates.selected].id, index));
}

job peer_job(peer *from) {
    return (job){.step = from != NULL ? peer_step : NULL, from};
}
