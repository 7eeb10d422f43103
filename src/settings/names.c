#include "settings/names.h"

#include "settings/words.h"

#include <string.h>

/* The names that clients and presets use. A body often has one beside the setting's own, each for
 * another engine, so these give way where the two disagree. */
static const struct client_names {
    smp_setting setting;
    const char *names;
} CLIENT_NAMES[] = {
    {SMP_SET_SEED, "sampling_seed sampler_seed"},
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
    {SMP_SET_TOP_K, "top_k_sampling"},
    {SMP_SET_TYPICAL_P, "locally_typical_sampling"},
    {SMP_SET_TOP_P, "top_p_sampling"},
    {SMP_SET_MIN_P, "min_p_sampling"},
    {SMP_SET_MIROSTAT, "mirostat_sampling.version"},
    {SMP_SET_MIROSTAT_TAU, "mirostat_sampling.target_entropy"},
    {SMP_SET_MIROSTAT_ETA, "mirostat_sampling.learning_rate"},
    {SMP_SET_MAX_TOKENS, "max_predicted_tokens max_token_count max_tokens_to_sample max_gen_len "
                         "genamt openai_max_tokens"},
    {SMP_SET_STOP, "stop_sequence stopping_strings antiprompt"},
    {SMP_SET_INCLUDE_STOP_STR_IN_OUTPUT, "no_stop_trim"},
    {SMP_SET_IGNORE_EOS, "ignore_eos_token"},
    {SMP_SET_REASONING_START, "reasoning_budget_start_tag"},
    {SMP_SET_REASONING_END, "reasoning_budget_end_tag reasoning_budget_end_tags"},
    {SMP_SET_REASONING_BUDGET,
     "thinking_token_budget reasoning_budget_tokens thinking_budget_tokens thinking_budget "
     "budget_tokens thinking.budget_tokens thinking_config.thinking_budget "
     "custom_params.thinking_budget reasoning.max_tokens max_thinking_tokens"},
};

/* In camelCase, a capital stands for an underscore and its small letter. */
static bool spells_name(smp_word given, smp_word name) {
    size_t read = 0;
    for (size_t at = 0; at < name.length; at++, read++) {
        if (read == given.length) {
            return false;
        }
        char wanted = name.text[at];
        if (wanted == '_' && given.text[read] != '_') {
            wanted = (char)(name.text[++at] - 'a' + 'A');
        }
        if (given.text[read] != wanted) {
            return false;
        }
    }
    return read == given.length;
}

static bool spells_one_of(smp_word given, const char *names) {
    smp_word name = smp_word_next(&names, " ");
    while (name.length > 0 && !spells_name(given, name)) {
        name = smp_word_next(&names, " ");
    }
    return name.length > 0;
}

static smp_setting setting_spelled(smp_word given, bool *yields) {
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        const sampler_setting_info *info = &smp_setting_row_of(setting)->info;
        if (spells_one_of(given, info->name) || spells_one_of(given, info->aliases)) {
            return setting;
        }
    }
    for (size_t at = 0; at < SMP_COUNT_OF(CLIENT_NAMES); at++) {
        if (spells_one_of(given, CLIENT_NAMES[at].names)) {
            *yields = true;
            return CLIENT_NAMES[at].setting;
        }
    }
    return SMP_SETTING_COUNT;
}

const char *smp_without_namespace(const char *name) {
    const char *spaces = "general.sampling. llm.prediction.llama. llm.prediction.";
    for (smp_word space; (space = smp_word_next(&spaces, " ")).length > 0;) {
        if (strncmp(name, space.text, space.length) == 0) {
            return name + space.length;
        }
    }
    return name;
}

smp_named smp_setting_named(const char *name) {
    smp_named named = {SMP_SETTING_COUNT, SMP_SETTING_COUNT, false};
    const smp_word first = {name, strcspn(name, ".")};
    bool unused = false;
    const smp_setting outer =
        name[first.length] == '.' ? setting_spelled(first, &unused) : SMP_SETTING_COUNT;
    if (outer != SMP_SETTING_COUNT && smp_setting_type_of(outer) == SMP_TYPE_OBJECT) {
        named.object = outer;
        name += first.length + 1;
    }
    const char *bare = smp_without_namespace(name);
    named.setting = setting_spelled((smp_word){name, strlen(name)}, &named.yields);
    if (named.setting == SMP_SETTING_COUNT && bare != name) {
        named.setting = setting_spelled((smp_word){bare, strlen(bare)}, &named.yields);
    }
    return named;
}

const sampler_setting_info *sampler_setting_find(const char *name) {
    return name == NULL ? NULL : sampler_setting_at(smp_setting_named(name).setting);
}
