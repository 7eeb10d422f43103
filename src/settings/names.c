#include "settings/names.h"

#include <string.h>

enum { LONG_NAME = 9 }; /* from this length on, a name may hold two typos */

/* Aliases in the settings' table that are read in a way of their own. */
static const struct special_alias {
    const char *name;
    smp_name_kind kind;
} SPECIAL_ALIASES[] = {
    {"stop_sequences", SMP_NAME_LENIENT},
    {"max_completion_tokens", SMP_NAME_COMPLETION_LIMIT},
    {"n_predict", SMP_NAME_PREDICT_LIMIT},
};

/* The names that clients and presets use, which are all SMP_NAME_WEAK. */
static const struct client_names {
    smp_setting setting;
    const char *names;
} CLIENT_NAMES[] = {
    {SMP_SET_SEED, "sampling_seed sampler_seed"},
    {SMP_SET_BANNED_STRINGS, "banned_tokens"},
    {SMP_SET_NO_REPEAT_NGRAM_SIZE,
     "vllm_xargs.ngram_size extra_args.ngram_size custom_params.ngram_size"},
    {SMP_SET_NO_REPEAT_NGRAM_WINDOW,
     "vllm_xargs.window_size extra_args.window_size custom_params.window_size"},
    {SMP_SET_NO_REPEAT_NGRAM_EXEMPT, "whitelist_token_ids"},
    {SMP_SET_REPETITION_PENALTY, "rep_pen"},
    {SMP_SET_FREQUENCY_PENALTY, "freq_pen"},
    {SMP_SET_PRESENCE_PENALTY, "presence_pen"},
    {SMP_SET_PENALTY_WINDOW, "rep_pen_range repetition_penalty_range penalty_range"},
    {SMP_SET_TOP_N_SIGMA, "nsigma"},
    {SMP_SET_TOP_K, "top_k_sampling runtime_top_k"},
    {SMP_SET_TYPICAL_P, "locally_typical_sampling"},
    {SMP_SET_TOP_P, "top_p_sampling runtime_top_p"},
    {SMP_SET_MIN_P, "min_p_sampling"},
    {SMP_SET_MIROSTAT, "mirostat_sampling.version"},
    {SMP_SET_MIROSTAT_TAU, "mirostat_sampling.target_entropy"},
    {SMP_SET_MIROSTAT_ETA, "mirostat_sampling.learning_rate"},
    {SMP_SET_MAX_TOKENS, "max_predicted_tokens max_token_count max_tokens_to_sample max_gen_len "
                         "genamt openai_max_tokens request_output_len"},
    {SMP_SET_STOP, "stop_sequence stopping_strings antiprompt stop_words"},
    {SMP_SET_EOS_TOKEN_ID, "end_id"},
    {SMP_SET_INCLUDE_STOP_STR_IN_OUTPUT, "no_stop_trim"},
    {SMP_SET_IGNORE_EOS, "ignore_eos_token"},
    {SMP_SET_REASONING_START, "reasoning_budget_start_tag"},
    {SMP_SET_REASONING_END, "reasoning_budget_end_tag reasoning_budget_end_tags"},
    {SMP_SET_REASONING_BUDGET,
     "thinking_token_budget reasoning_budget_tokens thinking_budget_tokens thinking_budget "
     "budget_tokens thinking.budget_tokens thinking_config.thinking_budget "
     "custom_params.thinking_budget reasoning.max_tokens max_thinking_tokens "
     "max_think_tokens max_reasoning_tokens reasoning_config.budget_tokens"},
};

static smp_setting setting_spelled(smp_slice given, smp_name_kind *kind) {
    *kind = SMP_NAME_PLAIN;
    for (size_t at = 0; at < SMP_COUNT_OF(SPECIAL_ALIASES); at++) {
        *kind =
            smp_name_is_among(given, SPECIAL_ALIASES[at].name) ? SPECIAL_ALIASES[at].kind : *kind;
    }
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        const sampler_setting_info *info = &smp_setting_row_of(setting)->info;
        if (smp_name_is_among(given, info->name) || smp_name_is_among(given, info->aliases)) {
            return setting;
        }
    }
    *kind = SMP_NAME_WEAK;
    for (size_t at = 0; at < SMP_COUNT_OF(CLIENT_NAMES); at++) {
        if (smp_name_is_among(given, CLIENT_NAMES[at].names)) {
            return CLIENT_NAMES[at].setting;
        }
    }
    return SMP_SETTING_COUNT;
}

const char *smp_without_namespace(const char *name) {
    const char *spaces = "general.sampling. llm.prediction.llama. llm.prediction.";
    for (smp_slice space; (space = smp_slice_next(&spaces, " ")).length > 0;) {
        if (smp_slice_starts(name, space)) {
            return name + space.length;
        }
    }
    return name;
}

smp_named smp_setting_named(const char *name) {
    smp_named named = {SMP_SETTING_COUNT, SMP_SETTING_COUNT, SMP_NAME_PLAIN};
    const smp_slice first = {name, strcspn(name, ".")};
    const smp_setting outer =
        name[first.length] == '.' ? setting_spelled(first, &named.kind) : SMP_SETTING_COUNT;
    if (outer != SMP_SETTING_COUNT && smp_setting_type_of(outer) == SAMPLER_SETTING_OBJECT) {
        named.object = outer;
        name += first.length + 1;
    }
    const char *bare = smp_without_namespace(name);
    named.setting = setting_spelled((smp_slice){name, strlen(name)}, &named.kind);
    if (named.setting == SMP_SETTING_COUNT && bare != name) {
        named.setting = setting_spelled((smp_slice){bare, strlen(bare)}, &named.kind);
    }
    if (named.setting > SMP_SET_RULES_REVISION && named.object != SMP_SET_CEILINGS) {
        named.setting = SMP_SETTING_COUNT; /* it is only a ceiling */
    }
    return named;
}

const sampler_setting_info *sampler_setting_find(const char *name) {
    return name == NULL ? NULL : sampler_setting_at(smp_setting_named(name).setting);
}

/* NOLINTBEGIN(misc-no-recursion): one level for each typo */
/* Whether `typos` insertions, deletions, replacements and swaps of neighbours (Damerau, 1964) turn
 * one into the other. */
static bool is_within_typos(const char *a, const char *b, int typos) {
    for (; *a == *b; a++, b++) {
        if (*a == '\0') {
            return true;
        }
    }
    if (typos-- == 0) {
        return false;
    }
    const bool both_go_on = *a != '\0' && *b != '\0';
    return (*a != '\0' && is_within_typos(a + 1, b, typos)) ||
           (*b != '\0' && is_within_typos(a, b + 1, typos)) ||
           (both_go_on && is_within_typos(a + 1, b + 1, typos)) ||
           (both_go_on && a[0] == b[1] && a[1] == b[0] && is_within_typos(a + 2, b + 2, typos));
}
/* NOLINTEND(misc-no-recursion) */

smp_name smp_nearest_name(const char *name) {
    const smp_name given = smp_name_folded(smp_slice_trimmed(name), '\0');
    smp_name nearest = {""};
    int typos = 2;
    const sampler_setting_info *info = NULL;
    for (size_t index = 0; (info = sampler_setting_at(index)) != NULL; index++) {
        const char *aliases = info->aliases;
        for (smp_slice known = smp_slice_trimmed(info->name); known.length > 0;
             known = smp_slice_next(&aliases, " ")) {
            const smp_name plain = smp_name_folded(known, '\0');
            /* Every letter is one typo from a name of one letter, so that gets none. */
            const int allowed = strlen(plain.text) >= LONG_NAME ? 2 : plain.text[1] != '\0';
            for (int tried = typos < allowed ? typos : allowed;
                 tried >= 0 && is_within_typos(given.text, plain.text, tried); typos = --tried) {
                memcpy(nearest.text, known.text, known.length);
                nearest.text[known.length] = '\0';
            }
        }
    }
    return nearest;
}
