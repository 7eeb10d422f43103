/* Every stage, written the slow and obvious way in float64: copy, sort, sum. It shares no code
 * with the library, which the tests hold against it. */
#ifndef TESTS_REFERENCE_REFERENCE_H
#define TESTS_REFERENCE_REFERENCE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* In the native order. */
typedef enum ref_kind {
    REF_BIAS,
    REF_BAD_WORDS,
    REF_NO_REPEAT_NGRAM,
    REF_MIN_TOKENS,
    REF_PENALTIES,
    REF_DRY,
    REF_TOP_N_SIGMA,
    REF_TOP_H,
    REF_TOP_K,
    REF_TYPICAL,
    REF_TOP_P,
    REF_MIN_P,
    REF_TOP_A,
    REF_EPSILON,
    REF_ETA,
    REF_XTC,
    REF_TEMPERATURE,
    REF_MIROSTAT,
    REF_ADAPTIVE_P,
    REF_KINDS
} ref_kind;

typedef enum ref_dialect {
    REF_NATIVE,
    REF_LLAMA_CPP,
    REF_TRANSFORMERS,
    REF_VLLM,
    REF_MLX,
    REF_DIALECTS
} ref_dialect;

enum { REF_MOST_IDS = 4, REF_MOST_BIASES = 1500 };

typedef struct ref_ids {
    size_t count;
    int32_t at[REF_MOST_IDS];
} ref_ids;

/* Fields have the names of the settings. */
typedef struct ref_settings {
    ref_dialect dialect;
    double min_keep;
    size_t bias_count;
    int32_t bias_ids[REF_MOST_BIASES];
    double biases[REF_MOST_BIASES];
    ref_ids bad_words_ids[3]; /* here and in the breakers, unused entries are empty */
    double no_repeat_ngram_size, min_tokens, min_length;
    double repetition_penalty, frequency_penalty, presence_penalty;
    double penalty_window, frequency_window, presence_window, penalize_prompt;
    ref_ids penalty_exempt;
    double dry_multiplier, dry_base, dry_allowed_length, dry_window;
    ref_ids id_breakers[2];
    const char *string_breakers[4];
    double top_n_sigma, top_h, top_k, typical_p, top_p, min_p, top_a, epsilon_cutoff, eta_cutoff;
    double xtc_probability, xtc_threshold;
    ref_ids xtc_protected;
    double temperature, dynatemp_range, dynatemp_exponent;
    double mirostat, mirostat_tau, mirostat_eta, adaptive_target, adaptive_decay;
} ref_settings;

typedef struct ref_sequence {
    size_t vocab_size;
    const char *const *pieces; /* may be null */
    ref_ids end_tokens, stop_token_ids;
    const int32_t *history;
    size_t length, output_length;
    double learned; /* Mirostat's mu, or adaptive-p's moving average */
} ref_sequence;

typedef struct ref_candidate {
    int32_t id;
    double logit;
    double log_p, p;
    double p_before; /* as adaptive-p found it */
    double distance; /* typical's sort key */
} ref_candidate;

typedef struct ref_candidates {
    ref_candidate *at;
    size_t count;
} ref_candidates;

/* candidates.c */
void ref_load(ref_candidates *candidates, const double *logits, size_t vocab_size);
size_t ref_count(const ref_candidates *candidates); /* as settling would leave */
void ref_settle(ref_candidates *candidates);
void ref_softmax(ref_candidates *candidates);
double ref_entropy(const ref_candidates *candidates);
bool ref_contains(const ref_ids *ids, int32_t id);

/* penalties.c: the stages from bias to DRY. They alone neither need nor leave settled candidates,
 * so a token at +inf can still be banned before it takes over. */
void ref_penalize(ref_kind kind, const ref_settings *settings, const ref_sequence *sequence,
                  ref_candidates *candidates);

/* filters.c: top-n-sigma to eta, and Mirostat. Puts the candidates in the filter's order and
 * returns how many stay. `slack` moves the setting toward keeping more, or fewer if negative. */
size_t ref_filter(ref_kind kind, const ref_settings *settings, const ref_sequence *sequence,
                  ref_candidates *candidates, double slack);

/* reshaping.c */
void ref_xtc(const ref_settings *settings, ref_candidates *candidates);
double ref_temperature(const ref_settings *settings, ref_candidates *candidates); /* returns T */
void ref_adaptive_p(const ref_settings *settings, double average, ref_candidates *candidates);
double ref_learning_start(ref_kind kind, const ref_settings *settings);
double ref_learn(ref_kind kind, const ref_settings *settings, double learned,
                 const ref_candidate *drawn);

/* order.c: the stages that run, in the dialect's order, of those that are `on`. */
size_t ref_order(const ref_settings *settings, const bool on[REF_KINDS], ref_kind *order);

#endif
