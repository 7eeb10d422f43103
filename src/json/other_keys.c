#include "other_keys.h"

#include "values.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Other engines' sampling keys, with the value at which each does nothing there. False counts as
 * 0, and true as 1. An empty list, object or string does nothing either. */
static const struct unsupported {
    const char *keys;
    double idle;
    const char *advice;
} UNSUPPORTED[] = {
    {"tfs_z tfs", 1, "; min_p is the nearest to tail-free sampling"},
    {"num_beams num_beam_groups best_of length_penalty", 1,
     "; beam search is for the engine to do"},
    {"use_beam_search diversity_penalty", 0, "; beam search is for the engine to do"},
    {"max_length", NAN, "; it counts the prompt too, so set max_new_tokens"},
    {"bad_words banned_strings banned_tokens custom_token_bans", NAN,
     "; pass token ids as bad_words_ids"},
    {"allowed_token_ids", NAN, "; pass the ids as the row's mask"},
    {"penalize_nl penalize_newline", 1, "; name the newline's id in penalty_exempt"},
    {"remove_invalid_values", 0, "; nan_policy can ban NaN"},
    {"temperature_last sampler_order sampler_priority", 0, "; use order"},
    {"dynamic_temperature dynatemp_low dynatemp_high min_temp max_temp", 0, "; use dynatemp_range"},
    {"rep_pen", 1, "; use repetition_penalty"},
    {"rep_pen_range repetition_penalty_range", NAN, "; use penalty_window"},
    {"nsigma", 0, "; use top_n_sigma"},
    {"guidance_scale cfg_scale encoder_repetition_penalty smoothing_curve rep_pen_slope", 1, ""},
    {"penalty_alpha encoder_no_repeat_ngram_size token_healing smoothing_factor skew max_time "
     "t_max_predict_ms n_indent ban_eos_token include_stop_str_in_output no_stop_trim",
     0, ""},
    {"begin_suppress_tokens forced_bos_token_id forced_eos_token_id forced_decoder_ids "
     "force_words_ids constraints exponential_decay_length_penalty dola_layers watermarking_config "
     "logits_processors custom_logit_processor stop_regex watermarking",
     NAN, ""},
};

/* They look like settings, and are something else. */
static const char HARMLESS[] =
    "top_logprobs top_logprobs_num bos_token_id bos_token_ids eos_token boi_token_id eoi_token_id "
    "boa_token_id eoa_token_id cls_token_id speed step type";

/* A key that holds one of these is about sampling, whatever the rest of it says. */
static const char TELLING_PARTS[] = "penalty temperature mirostat dynatemp general.sampling.";
static const char TELLING_STARTS[] = "top_ dry_ xtc_ adaptive_";

/* Objects that read.c looks into, whose names can be misspelt too. */
static const char OTHER_NAMES[] = "repetition_detection sequence_bias";

enum { LONGEST_NAME = 63, LONG_NAME = 9 };

typedef struct name {
    char text[LONGEST_NAME + 1];
} name;

/* Takes the next of a list of names with spaces between them. False at its end. */
static bool next_name(const char **list, name *next) {
    const size_t length = strcspn(*list, " ");
    (void)snprintf(next->text, sizeof next->text, "%.*s", (int)length, *list);
    *list += length + ((*list)[length] == ' ');
    return length > 0;
}

/* In lower case, without the characters between words. */
static name folded(const char *text) {
    name result = {""};
    for (size_t length = 0; *text != '\0' && length < LONGEST_NAME; text++) {
        if (strchr("_-. ", *text) == NULL) {
            result.text[length++] =
                (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
        }
    }
    return result;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours (Damerau, 1964). */
static size_t edit_distance(const char *a, const char *b) {
    const size_t a_length = strlen(a);
    const size_t b_length = strlen(b);
    size_t rows[3][LONGEST_NAME + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] =
                smaller(smaller(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = smaller(row[j], rows[(i + 1) % 3][j - 2] + 1);
            }
        }
    }
    return rows[a_length % 3][b_length];
}

typedef struct nearest {
    name known; /* empty while none is near enough */
    size_t distance;
} nearest;

static void find_nearer(const name *key, const char *list, nearest *best) {
    const size_t key_length = strlen(key->text);
    for (name known; next_name(&list, &known);) {
        const name plain = folded(known.text);
        const size_t length = strlen(plain.text);
        const size_t slack = length >= LONG_NAME ? 2 : 1;
        if (key_length > length + slack || length > key_length + slack) {
            continue;
        }
        const size_t distance = edit_distance(key->text, plain.text);
        if (distance <= slack && distance < best->distance) {
            *best = (nearest){known, distance};
        }
    }
}

static bool is_listed(const name *key, const char *list) {
    for (name known; next_name(&list, &known);) {
        if (strcmp(key->text, folded(known.text).text) == 0) {
            return true;
        }
    }
    return false;
}

static name nearest_setting(const name *key) {
    nearest best = {{""}, SIZE_MAX};
    const sampler_setting_info *info = NULL;
    for (size_t index = 0; (info = sampler_setting_at(index)) != NULL; index++) {
        find_nearer(key, info->name, &best);
        find_nearer(key, info->aliases, &best);
    }
    find_nearer(key, OTHER_NAMES, &best);
    return best.known;
}

static bool sounds_like_sampling(const char *key) {
    name part;
    for (const char *list = TELLING_PARTS; next_name(&list, &part);) {
        if (strstr(folded(key).text, folded(part.text).text) != NULL) {
            return true;
        }
    }
    for (const char *list = TELLING_STARTS; next_name(&list, &part);) {
        if (strncmp(key, part.text, strlen(part.text)) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_idle(const json_t *value, double idle) {
    double number = 0;
    if (json_is_boolean(value)) {
        return json_is_true(value) ? idle == 1 : idle != 1;
    }
    if (smp_json_number(value, &number)) {
        return number == idle;
    }
    return json_array_size(value) + json_object_size(value) + json_string_length(value) == 0;
}

static sampler_status warn(sampler_settings *settings, const char *key, const json_t *value,
                           const char *fault, const char *advice, sampler_error *error) {
    sampler_error warning;
    (void)snprintf(warning.message, sizeof warning.message, "%.80s %s has no effect: %s%s", key,
                   smp_json_shown(value).text, fault, advice);
    return sampler_settings_add_warning(settings, warning.message, error);
}

sampler_status smp_json_report_key(sampler_settings *settings, const char *key, const json_t *value,
                                   bool is_about_sampling, sampler_error *error) {
    const name plain = folded(key);
    for (size_t at = 0; at < sizeof UNSUPPORTED / sizeof *UNSUPPORTED; at++) {
        if (is_listed(&plain, UNSUPPORTED[at].keys)) {
            return is_idle(value, UNSUPPORTED[at].idle)
                       ? SAMPLER_OK
                       : warn(settings, key, value, "it is not supported", UNSUPPORTED[at].advice,
                              error);
        }
    }
    if (!is_about_sampling && is_listed(&plain, HARMLESS)) {
        return SAMPLER_OK;
    }
    const name meant = nearest_setting(&plain);
    if (meant.text[0] != '\0') {
        return warn(settings, key, value, "it is not a setting; the nearest is ", meant.text,
                    error);
    }
    return is_about_sampling || sounds_like_sampling(key)
               ? warn(settings, key, value, "it is not supported", "", error)
               : SAMPLER_OK;
}
