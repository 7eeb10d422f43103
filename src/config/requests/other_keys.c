/* Keys that name no setting: which of them hold settings, and which deserve a warning. */
#include "config/requests/reader.h"

#include <string.h>

/* Where APIs, clients and presets nest their settings. */
static const char BODY_KEYS[] =
    "options sampling_params sampling sampling_config generation_config generation_settings "
    "generate_kwargs generation_kwargs model_kwargs parameters params extra_body extra_args "
    "vllm_xargs nvext config google inference_config text_generation_config "
    "additional_model_request_fields inference_params operation load custom_params "
    "chat_template_kwargs output_config prediction prediction_config prediction_config_stack "
    "per_chat_prediction_config";
static const char SAMPLING_KEYS[] =
    "repetition_detection thinking thinking_config reasoning reasoning_config mirostat_sampling";
static const char DATA_KEYS[] =
    "metadata response_format response_schema response_json_schema json_schema schema format "
    "guided_json structured structured_outputs text tools tool_choice tool_config properties "
    "stream_options";

/* The values at which a key does nothing. False counts as 0 and true as 1, and an empty list,
 * object or string is always idle. */
enum { IDLE_AT_0 = 1, IDLE_AT_1 = 2, IDLE_BELOW_0 = 4, IDLE_IF_ENABLED = 8, ALWAYS_IDLE = 16 };

static const char BEAM_ADVICE[] = "; beam search is for the engine to do";
static const char RANGE_ADVICE[] = "; use dynatemp_range";

/* Other engines' keys. The first row that lists one counts. */
static const struct unsupported_keys {
    const char *keys;
    unsigned idle;
    const char *advice;
    const char *switches; /* keys beside it that make it idle while they are 0 */
} UNSUPPORTED_KEYS[] = {
    /* These look like settings, and are something else. */
    {"top_logprobs top_logprobs_num top_n_tokens top_n bos_token_id bos_token_ids eos_token "
     "boi_token_id eoi_token_id boa_token_id eoa_token_id cls_token_id speed step type span "
     "num_samples sample_rate sampling_rate post_sampling_probs backend_sampling logits_all "
     "output_logits renormalize_logits speculative_ngram max_matching_ngram_size "
     "speculative_decoding_max_tokens_to_draft max_tokens_second rep_pen_size",
     ALWAYS_IDLE, "", ""},
    {"tfs_z tfs tail_free_sampling", IDLE_AT_0 | IDLE_AT_1,
     "; min_p is the nearest to tail-free sampling", ""},
    {"num_beams num_beam_groups beam_width beam_size best_of length_penalty len_penalty", IDLE_AT_1,
     BEAM_ADVICE, ""},
    {"use_beam_search diversity_penalty early_stopping", IDLE_AT_0, BEAM_ADVICE, ""},
    {"custom_token_bans bad_token_ids", 0, "; use suppress_tokens", ""},
    {"skip_special_tokens spaces_between_special_tokens detokenize", IDLE_AT_1,
     "; the text leaves out special tokens, and adds nothing between them", ""},
    {"penalize_nl penalize_newline", IDLE_AT_1, "; name the newline's id in penalty_exempt", ""},
    {"remove_invalid_values", IDLE_AT_0, "; nan_policy can ban NaN", ""},
    {"temperature_last sampler_order sampler_priority samplers_priorities", IDLE_AT_0,
     "; use order", ""},
    {"dynatemp dynamic_temperature dynatemp_mode", IDLE_AT_0, RANGE_ADVICE, ""},
    {"dynatemp_low dynatemp_high dynatemp_min dynatemp_max min_temp max_temp",
     IDLE_AT_0 | IDLE_AT_1, RANGE_ADVICE, "dynatemp dynamic_temperature"},
    {"smoothing_curve", IDLE_AT_1, "", "smoothing_factor"},
    {"thinking_type reasoning_config_type thinking_enabled reasoning_enabled",
     IDLE_IF_ENABLED | IDLE_AT_1, "; that is for the chat template", ""},
    {"think thinking enable_thinking reasoning_effort effort thinking_level "
     "reasoning.enable_thinking",
     0, "; that is for the chat template, and reasoning_budget can close a thought", ""},
    {"guidance_scale max_p cfg_scale encoder_repetition_penalty encoder_rep_pen trim_stop p "
     "include_reasoning separate_reasoning stream_reasoning",
     IDLE_AT_1, "", ""},
    {"rep_pen_slope repetition_penalty_slope", IDLE_AT_0 | IDLE_AT_1, "", ""},
    {"penalty_alpha encoder_no_repeat_ngram_size token_healing smoothing_factor skew max_time "
     "t_max_predict_ms n_indent rep_pen_decay repetition_decay repetition_penalty_frequency "
     "repetition_penalty_presence dry_range k "
     "p_less p_less_norm p_less_decoding min_k min_z power_law_target prompt_ignore_length",
     IDLE_AT_0 | IDLE_BELOW_0, "", ""},
    {"constraints dola_layers decoding_method max_len max_gen_toks end_token end_tokens until", 0,
     "", ""},
};

/* A key is about sampling if one of its words is among the first list, or starts with one of the
 * second. */
static const char TELLING_WORDS[] = "top dry xtc temp pen rep ban bans eos cfg loop loops seed";
static const char TELLING_STARTS[] =
    "sampl penal temperat mirostat dynatemp adaptive stop repe think thought reasoning budget beam "
    "watermark logit bias banned bad suppress forc ngram typical nucleus greedy cutoff smooth "
    "guidance entropy sigma contrastive antislop gumbel";

smp_scope smp_scope_of_key(const char *key) {
    return smp_key_is_among(key, BODY_KEYS)       ? SMP_SCOPE_BODY
           : smp_key_is_among(key, SAMPLING_KEYS) ? SMP_SCOPE_SAMPLING
           : smp_key_is_among(key, DATA_KEYS)     ? SMP_SCOPE_DATA
                                                  : SMP_SCOPE_UNKNOWN;
}

static bool sounds_like_sampling(const smp_name *key) {
    const char *words = key->text;
    for (smp_slice word; (word = smp_slice_next(&words, "_")).length > 0;) {
        bool tells = smp_slice_index(word, TELLING_WORDS) >= 0;
        for (; !tells && word.length > 2; word.length--) {
            tells = smp_slice_index(word, TELLING_STARTS) >= 0;
        }
        if (tells) {
            return true;
        }
    }
    /* Inside a word too, and any limit on tokens. */
    return strstr(key->text, "penalty") != NULL || strstr(key->text, "temperature") != NULL ||
           (strstr(key->text, "token") != NULL &&
            (strstr(key->text, "max") != NULL || strncmp(key->text, "min", 3) == 0));
}

static bool value_is_idle(const smp_tree *tree, const sampler_value *value, unsigned idle) {
    smp_number number = smp_number_of_integer(value->integer);
    if ((idle & ALWAYS_IDLE) != 0) {
        return true;
    }
    if (value->type == SAMPLER_VALUE_FLAG || smp_tree_number(value, &number)) {
        return (idle & (number.value == 0   ? IDLE_AT_0
                        : number.value == 1 ? IDLE_AT_1
                        : number.value < 0  ? IDLE_BELOW_0
                                            : 0)) != 0;
    }
    if (value->length > 0) {
        return (idle & IDLE_IF_ENABLED) != 0 && strcmp(value->text, "enabled") == 0;
    }
    const sampler_value enabled = smp_tree_member(tree, value, "enabled");
    smp_items items = smp_items_of(tree, value);
    return smp_tree_is_false(&enabled) || !smp_items_next(&items);
}

static const struct unsupported_keys *unsupported_row(const char *key) {
    for (size_t at = 0; at < SMP_COUNT_OF(UNSUPPORTED_KEYS); at++) {
        if (smp_key_is_among(key, UNSUPPORTED_KEYS[at].keys)) {
            return &UNSUPPORTED_KEYS[at];
        }
    }
    return NULL;
}

uint32_t smp_switched_off_keys(const smp_tree *tree, const sampler_value *object) {
    _Static_assert(SMP_COUNT_OF(UNSUPPORTED_KEYS) <= 32, "each row has a bit");
    uint32_t rows = 0;
    for (size_t at = 0; at < SMP_COUNT_OF(UNSUPPORTED_KEYS); at++) {
        const char *switches = UNSUPPORTED_KEYS[at].switches;
        const sampler_value found =
            smp_tree_member(tree, *switches != '\0' ? object : NULL, switches);
        rows |=
            (uint32_t)(found.type != SAMPLER_VALUE_NULL && value_is_idle(tree, &found, IDLE_AT_0))
            << at;
    }
    return rows;
}

sampler_status smp_report_key(const smp_tree *tree, uint32_t switched_off, smp_scope scope,
                              const char *path, const sampler_value *member,
                              bool *is_about_sampling) {
    const smp_name key =
        smp_name_folded(smp_slice_trimmed(smp_without_namespace(member->key)), '_');
    const struct unsupported_keys *row = unsupported_row(path);
    row = row != NULL ? row : unsupported_row(key.text);
    const char *fault = "it is not supported";
    const char *advice = "";
    const smp_name nearest = smp_nearest_name(key.text);
    bool is_idle = false;
    *is_about_sampling = true;
    if (row != NULL) {
        is_idle = value_is_idle(tree, member, row->idle) ||
                  (switched_off >> (row - UNSUPPORTED_KEYS) & 1) != 0;
        advice = row->advice;
    } else if (nearest.text[0] != '\0') {
        fault = "it is not a setting; the nearest is ";
        advice = nearest.text;
    } else {
        *is_about_sampling = scope == SMP_SCOPE_SAMPLING || sounds_like_sampling(&key);
        is_idle = !*is_about_sampling || smp_tree_is_false(member) ||
                  value_is_idle(tree, member, 0) ||
                  smp_slice_index(smp_slice_trimmed(member->text), "off none auto") >= 0;
    }
    return is_idle
               ? SAMPLER_OK
               : smp_warn(&tree->settings->warnings, tree->error, "%.80s %s has no effect: %s%s",
                          path, smp_tree_shown(tree, member).text, fault, advice);
}
