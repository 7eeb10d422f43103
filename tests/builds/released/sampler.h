/* Release 0.1.0's sampler.h, without its comments. Never edit it. */
#ifndef SAMPLER_H
#define SAMPLER_H
#ifndef SAMPLER_BASE_H
#define SAMPLER_BASE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#define SAMPLER_VERSION "0.1.0"
#ifndef SAMPLER_API
#if defined(_WIN32) && defined(SAMPLER_BUILDING_SHARED)
#define SAMPLER_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define SAMPLER_API __attribute__((visibility("default")))
#else
#define SAMPLER_API
#endif
#endif
#ifdef __cplusplus
extern "C" {
#endif
typedef int32_t sampler_token;
#define SAMPLER_MAX_VOCAB_SIZE 16777216
#define SAMPLER_MAX_PIECE_BYTES 65536
#define SAMPLER_MAX_VOCAB_BYTES 1073741824
#define SAMPLER_MAX_HISTORY 16777216
#define SAMPLER_MAX_STAGES 256
#define SAMPLER_MAX_SETTING_ITEMS 1048576
#define SAMPLER_MAX_LIST_ENTRIES 65536
#define SAMPLER_MAX_ENTRY_LENGTH 4096
#define SAMPLER_MAX_SNAPSHOT_BYTES 1073741824
typedef enum sampler_status {
    SAMPLER_OK = 0,
    SAMPLER_ERROR_ARGUMENT = 1,
    SAMPLER_ERROR_SETTING = 2,
    SAMPLER_ERROR_TOKEN = 3,
    SAMPLER_ERROR_NAN = 4,
    SAMPLER_ERROR_NO_CANDIDATES = 5,
    SAMPLER_ERROR_FINISHED = 6,
    SAMPLER_ERROR_MEMORY = 7,
    SAMPLER_ERROR_LIMIT = 8,
    SAMPLER_ERROR_SNAPSHOT = 9,
    SAMPLER_ERROR_CUSTOM_STAGE = 10,
    SAMPLER_ERROR_BUILD = 11
} sampler_status;
typedef struct sampler_error {
    sampler_status status;
    uint32_t reserved[7];
    char message[480];
} sampler_error;
typedef struct sampler_allocator {
    size_t struct_size;
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory);
    void *context;
} sampler_allocator;
static inline sampler_allocator sampler_allocator_init(void *(*allocate)(void *, size_t),
                                                       void (*release)(void *, void *),
                                                       void *context) {
    sampler_allocator allocator = {sizeof(sampler_allocator), allocate, release, context};
    return allocator;
}
SAMPLER_API const char *sampler_version(void);
SAMPLER_API sampler_status sampler_self_test(const sampler_allocator *allocator,
                                             sampler_error *error);
typedef struct sampler_vocab sampler_vocab;
typedef struct sampler_vocab_def {
    size_t struct_size;
    size_t size;
    const char *const *pieces;
    const size_t *piece_lengths;
    size_t piece_count;
    const sampler_token *end_tokens;
    size_t end_token_count;
    const sampler_allocator *allocator;
} sampler_vocab_def;
static inline sampler_vocab_def sampler_vocab_def_init(size_t size) {
    sampler_vocab_def def = {sizeof(sampler_vocab_def), size, NULL, NULL, 0, NULL, 0, NULL};
    return def;
}
SAMPLER_API sampler_status sampler_vocab_create(const sampler_vocab_def *def, sampler_vocab **vocab,
                                                sampler_error *error);
SAMPLER_API void sampler_vocab_destroy(sampler_vocab *vocab);
SAMPLER_API size_t sampler_vocab_size(const sampler_vocab *vocab);
#ifdef __cplusplus
}
#endif
#endif
#ifndef SAMPLER_CHAIN_H
#define SAMPLER_CHAIN_H
#ifndef SAMPLER_SETTINGS_H
#define SAMPLER_SETTINGS_H
#ifdef __cplusplus
extern "C" {
#endif
typedef struct sampler_settings sampler_settings;
SAMPLER_API sampler_status sampler_settings_create(const sampler_allocator *allocator,
                                                   sampler_settings **settings,
                                                   sampler_error *error);
SAMPLER_API void sampler_settings_destroy(sampler_settings *settings);
SAMPLER_API sampler_status sampler_settings_set_number(sampler_settings *settings, const char *name,
                                                       double value, sampler_error *error);
SAMPLER_API sampler_status sampler_settings_set_integer(sampler_settings *settings,
                                                        const char *name, int64_t value,
                                                        sampler_error *error);
SAMPLER_API sampler_status sampler_settings_set_string(sampler_settings *settings, const char *name,
                                                       const char *value, sampler_error *error);
SAMPLER_API sampler_status sampler_settings_set_ids(sampler_settings *settings, const char *name,
                                                    const sampler_token *ids, size_t count,
                                                    sampler_error *error);
SAMPLER_API sampler_status sampler_settings_add_string(sampler_settings *settings, const char *name,
                                                       const char *bytes, size_t length,
                                                       sampler_error *error);
SAMPLER_API sampler_status sampler_settings_add_ids(sampler_settings *settings, const char *name,
                                                    const sampler_token *ids, size_t count,
                                                    sampler_error *error);
SAMPLER_API sampler_status sampler_settings_add_bias(sampler_settings *settings,
                                                     sampler_token token, double bias,
                                                     sampler_error *error);
SAMPLER_API sampler_status sampler_settings_set_empty(sampler_settings *settings, const char *name,
                                                      sampler_error *error);
SAMPLER_API sampler_status sampler_settings_unset(sampler_settings *settings, const char *name,
                                                  sampler_error *error);
SAMPLER_API sampler_status sampler_settings_merge(sampler_settings *settings,
                                                  const sampler_settings *above,
                                                  sampler_error *error);
SAMPLER_API sampler_status sampler_settings_add_warning(sampler_settings *settings,
                                                        const char *message, sampler_error *error);
SAMPLER_API size_t sampler_settings_format(const sampler_settings *settings, const char *name,
                                           char *buffer, size_t capacity);
typedef enum sampler_setting_type {
    SAMPLER_SETTING_NUMBER = 0,
    SAMPLER_SETTING_INTEGER = 1,
    SAMPLER_SETTING_FLAG = 2,
    SAMPLER_SETTING_CHOICE = 3,
    SAMPLER_SETTING_STRING = 4,
    SAMPLER_SETTING_ID_SET = 5,
    SAMPLER_SETTING_LIST = 6,
    SAMPLER_SETTING_BIASES = 7
} sampler_setting_type;
typedef struct sampler_setting_info {
    const char *name;
    const char *aliases;
    const char *group;
    const char *values;
    const char *default_value;
    const char *help;
    sampler_setting_type type;
} sampler_setting_info;
SAMPLER_API const sampler_setting_info *sampler_setting_at(size_t index);
SAMPLER_API const sampler_setting_info *sampler_setting_find(const char *name);
#ifdef __cplusplus
}
#endif
#endif
#ifdef __cplusplus
extern "C" {
#endif
typedef struct sampler_chain sampler_chain;
SAMPLER_API sampler_status sampler_chain_compile(const sampler_settings *settings,
                                                 const sampler_vocab *vocab, sampler_chain **chain,
                                                 sampler_error *error);
typedef struct sampler_layers {
    size_t struct_size;
    const char *family;
    const sampler_settings *model_settings;
    const sampler_settings *operator_settings;
    const sampler_settings *request_settings;
} sampler_layers;
static inline sampler_layers sampler_layers_init(void) {
    sampler_layers layers = {sizeof(sampler_layers), NULL, NULL, NULL, NULL};
    return layers;
}
SAMPLER_API sampler_status sampler_chain_compile_layers(const sampler_layers *layers,
                                                        const sampler_vocab *vocab,
                                                        sampler_chain **chain,
                                                        sampler_error *error);
SAMPLER_API sampler_status sampler_chain_create(const sampler_settings *settings,
                                                const sampler_vocab *vocab, sampler_chain **chain,
                                                sampler_error *error);
SAMPLER_API void sampler_chain_destroy(sampler_chain *chain);
SAMPLER_API sampler_status sampler_chain_add_stage(sampler_chain *chain, const char *name,
                                                   const sampler_settings *settings,
                                                   sampler_error *error);
typedef struct sampler_stage_view {
    const sampler_token *ids;
    double *logits;
    size_t count;
    const sampler_token *history;
    size_t history_length;
    size_t output_length;
} sampler_stage_view;
typedef struct sampler_stage_def {
    size_t struct_size;
    const char *name;
    void *context;
    bool (*apply)(void *context, void *state, const sampler_stage_view *view);
    bool (*create_state)(void *context, const void *original, void **state);
    void (*destroy_state)(void *context, void *state);
    void (*accept)(void *context, void *state, const sampler_token *tokens, size_t count,
                   bool is_prompt);
    void (*rewind)(void *context, void *state, size_t history_length);
} sampler_stage_def;
static inline sampler_stage_def
sampler_stage_def_init(const char *name, bool (*apply)(void *, void *, const sampler_stage_view *),
                       void *context) {
    sampler_stage_def def = {
        sizeof(sampler_stage_def), name, context, apply, NULL, NULL, NULL, NULL};
    return def;
}
SAMPLER_API sampler_status sampler_chain_add_custom_stage(sampler_chain *chain, size_t position,
                                                          const sampler_stage_def *def,
                                                          sampler_error *error);
SAMPLER_API size_t sampler_chain_stage_count(const sampler_chain *chain);
SAMPLER_API const char *sampler_chain_stage_name(const sampler_chain *chain, size_t index);
SAMPLER_API size_t sampler_chain_warning_count(const sampler_chain *chain);
SAMPLER_API const char *sampler_chain_warning(const sampler_chain *chain, size_t index);
SAMPLER_API const sampler_settings *sampler_chain_settings(const sampler_chain *chain);
SAMPLER_API const char *sampler_chain_isa(const sampler_chain *chain);
SAMPLER_API size_t sampler_chain_explain(const sampler_chain *chain, char *buffer, size_t capacity);
#ifdef __cplusplus
}
#endif
#endif
#ifndef SAMPLER_DECODE_H
#define SAMPLER_DECODE_H
#ifndef SAMPLER_STATE_H
#define SAMPLER_STATE_H
#ifdef __cplusplus
extern "C" {
#endif
typedef struct sampler_state sampler_state;
SAMPLER_API sampler_status sampler_create(const sampler_chain *chain, uint64_t seed,
                                          sampler_state **sampler, sampler_error *error);
SAMPLER_API void sampler_destroy(sampler_state *sampler);
SAMPLER_API sampler_status sampler_reserve(sampler_state *sampler, size_t history_length,
                                           sampler_error *error);
typedef struct sampler_workspace sampler_workspace;
SAMPLER_API sampler_status sampler_workspace_create(const sampler_vocab *vocab,
                                                    sampler_workspace **workspace,
                                                    sampler_error *error);
SAMPLER_API void sampler_workspace_destroy(sampler_workspace *workspace);
SAMPLER_API sampler_status sampler_use_workspace(sampler_state *sampler,
                                                 sampler_workspace *workspace,
                                                 sampler_error *error);
SAMPLER_API sampler_status sampler_accept_prompt(sampler_state *sampler,
                                                 const sampler_token *tokens, size_t count,
                                                 sampler_error *error);
SAMPLER_API sampler_status sampler_accept(sampler_state *sampler, sampler_token token,
                                          sampler_error *error);
SAMPLER_API const sampler_token *sampler_history(const sampler_state *sampler);
SAMPLER_API size_t sampler_history_length(const sampler_state *sampler);
SAMPLER_API size_t sampler_output_length(const sampler_state *sampler);
SAMPLER_API sampler_status sampler_rewind(sampler_state *sampler, size_t count,
                                          sampler_error *error);
SAMPLER_API sampler_status sampler_reset(sampler_state *sampler, uint64_t seed,
                                         sampler_error *error);
SAMPLER_API sampler_status sampler_clone(const sampler_state *sampler, sampler_state **clone,
                                         sampler_error *error);
SAMPLER_API sampler_status sampler_reseed(sampler_state *sampler, uint64_t seed,
                                          sampler_error *error);
SAMPLER_API sampler_status sampler_set_chain(sampler_state *sampler, const sampler_chain *chain,
                                             sampler_error *error);
typedef enum sampler_finish {
    SAMPLER_FINISH_NONE = 0,
    SAMPLER_FINISH_END_TOKEN = 1,
    SAMPLER_FINISH_STOP_STRING = 2,
    SAMPLER_FINISH_LENGTH = 3,
    SAMPLER_FINISH_LOOP = 4
} sampler_finish;
typedef enum sampler_wire {
    SAMPLER_WIRE_NATIVE = 0,
    SAMPLER_WIRE_VLLM = 1,
    SAMPLER_WIRE_OPENAI = 2
} sampler_wire;
SAMPLER_API sampler_finish sampler_finish_reason(const sampler_state *sampler);
SAMPLER_API const char *sampler_finish_name(sampler_finish finish, sampler_wire wire);
SAMPLER_API sampler_status sampler_cut_output(sampler_state *sampler, sampler_error *error);
SAMPLER_API size_t sampler_text_length(const sampler_state *sampler);
SAMPLER_API size_t sampler_read_text(const sampler_state *sampler, size_t offset, char *buffer,
                                     size_t capacity);
SAMPLER_API sampler_status sampler_snapshot(const sampler_state *sampler, void *buffer,
                                            size_t capacity, size_t *size, sampler_error *error);
SAMPLER_API sampler_status sampler_restore(const sampler_vocab *vocab, const void *snapshot,
                                           size_t size, sampler_chain **chain,
                                           sampler_state **sampler, sampler_error *error);
#ifdef __cplusplus
}
#endif
#endif
#ifdef __cplusplus
extern "C" {
#endif
typedef enum sampler_dtype { SAMPLER_F32 = 0, SAMPLER_F16 = 1, SAMPLER_BF16 = 2 } sampler_dtype;
typedef struct sampler_row {
    size_t struct_size;
    const void *logits;
    sampler_dtype dtype;
    size_t length;
    const uint32_t *mask;
    size_t mask_words;
    const sampler_token *ids;
} sampler_row;
static inline sampler_row sampler_row_init(const void *logits, sampler_dtype dtype, size_t length) {
    sampler_row row = {sizeof(sampler_row), logits, dtype, length, NULL, 0, NULL};
    return row;
}
static inline sampler_row sampler_row_f32(const float *logits, size_t length) {
    return sampler_row_init(logits, SAMPLER_F32, length);
}
SAMPLER_API sampler_status sampler_sample(sampler_state *sampler, const sampler_row *row,
                                          sampler_token *token, sampler_error *error);
typedef struct sampler_logprobs {
    size_t struct_size;
    size_t top_capacity;
    sampler_token *top_ids;
    double *top_logprobs;
    size_t top_count;
    double token_logprob;
} sampler_logprobs;
static inline sampler_logprobs sampler_logprobs_init(size_t top_capacity, sampler_token *top_ids,
                                                     double *top_logprobs) {
    sampler_logprobs logprobs = {
        sizeof(sampler_logprobs), top_capacity, top_ids, top_logprobs, 0, 0.0};
    return logprobs;
}
typedef struct sampler_details {
    size_t struct_size;
    sampler_logprobs *raw_logprobs;
    sampler_logprobs *final_logprobs;
    float *probabilities;
    size_t probability_count;
    size_t *kept;
    size_t kept_count;
} sampler_details;
static inline sampler_details sampler_details_init(void) {
    sampler_details details = {sizeof(sampler_details), NULL, NULL, NULL, 0, NULL, 0};
    return details;
}
SAMPLER_API sampler_status sampler_sample_details(sampler_state *sampler, const sampler_row *row,
                                                  const sampler_details *details,
                                                  sampler_token *token, sampler_error *error);
typedef struct sampler_batch {
    size_t struct_size;
    sampler_state *const *samplers;
    size_t count;
    const sampler_row *first_row;
    size_t row_stride;
    size_t mask_stride;
    sampler_workspace *workspace;
} sampler_batch;
static inline sampler_batch sampler_batch_init(sampler_state *const *samplers, size_t count,
                                               const sampler_row *first_row, size_t row_stride) {
    sampler_batch batch = {sizeof(sampler_batch), samplers, count, first_row, row_stride, 0, NULL};
    return batch;
}
SAMPLER_API sampler_status sampler_sample_batch(const sampler_batch *batch, sampler_token *tokens,
                                                sampler_error *row_errors, sampler_error *error);
typedef struct sampler_draft {
    size_t struct_size;
    const sampler_token *tokens;
    size_t count;
    const sampler_row *rows;
    const float *const *probabilities;
} sampler_draft;
static inline sampler_draft sampler_draft_init(const sampler_token *tokens, size_t count,
                                               const sampler_row *rows) {
    sampler_draft draft = {sizeof(sampler_draft), tokens, count, rows, NULL};
    return draft;
}
SAMPLER_API sampler_status sampler_speculate(sampler_state *sampler, const sampler_draft *draft,
                                             sampler_token *tokens, size_t *count,
                                             sampler_error *error);
#ifdef __cplusplus
}
#endif
#endif
#ifndef SAMPLER_LOOP_H
#define SAMPLER_LOOP_H
#ifdef __cplusplus
extern "C" {
#endif
typedef enum sampler_loop_rule {
    SAMPLER_LOOP_PATTERN = 1,
    SAMPLER_LOOP_CONSECUTIVE = 2,
    SAMPLER_LOOP_NGRAM = 3,
    SAMPLER_LOOP_AUTO = 4
} sampler_loop_rule;
typedef struct sampler_loop {
    size_t start;
    size_t period;
    size_t count;
    size_t keep;
    size_t found_at;
    sampler_loop_rule rule;
    bool exact;
} sampler_loop;
SAMPLER_API const sampler_loop *sampler_loop_report(const sampler_state *sampler);
typedef struct sampler_escape {
    sampler_loop loop;
    size_t resumed_at;
} sampler_escape;
SAMPLER_API size_t sampler_escape_count(const sampler_state *sampler);
SAMPLER_API const sampler_escape *sampler_escape_at(const sampler_state *sampler, size_t index);
SAMPLER_API sampler_status sampler_rewind_loop(sampler_state *sampler, size_t *count,
                                               sampler_error *error);
typedef struct sampler_detector sampler_detector;
SAMPLER_API sampler_status sampler_detector_create(const sampler_chain *chain,
                                                   sampler_detector **detector,
                                                   sampler_error *error);
SAMPLER_API sampler_status sampler_detector_clone(const sampler_detector *detector,
                                                  sampler_detector **clone, sampler_error *error);
SAMPLER_API void sampler_detector_destroy(sampler_detector *detector);
SAMPLER_API sampler_status sampler_detector_accept(sampler_detector *detector, sampler_token token,
                                                   sampler_error *error);
SAMPLER_API sampler_status sampler_detector_rewind(sampler_detector *detector, size_t count,
                                                   sampler_error *error);
SAMPLER_API sampler_status sampler_detector_reset(sampler_detector *detector, sampler_error *error);
SAMPLER_API const sampler_loop *sampler_detector_report(const sampler_detector *detector);
SAMPLER_API sampler_status sampler_detector_scan(sampler_detector *detector,
                                                 const sampler_token *tokens, size_t count,
                                                 const sampler_loop **loop, sampler_error *error);
#ifdef __cplusplus
}
#endif
#endif
#endif
