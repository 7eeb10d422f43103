#include "settings/settings.h"

#include "settings/store.h"

bool smp_settings_has(const sampler_settings *settings, smp_setting setting) {
    const sampler_settings *members = settings->values[setting].members;
    for (smp_setting member = 0; members != NULL && member < SMP_SETTING_COUNT; member++) {
        if (members->values[member].present) {
            return true;
        }
    }
    return settings->values[setting].present;
}

const char *smp_settings_key(const sampler_settings *settings, smp_setting setting) {
    const smp_value *value = &settings->values[setting];
    return value->present ? value->key : smp_setting_name(setting);
}

size_t smp_settings_count(const sampler_settings *settings, smp_setting setting) {
    const int64_t value = smp_settings_integer(settings, setting);
    return value < 0 ? 0 : value > INT32_MAX ? INT32_MAX : (size_t)value;
}

double smp_settings_number(const sampler_settings *settings, smp_setting setting) {
    return settings->values[setting].number;
}

int64_t smp_settings_integer(const sampler_settings *settings, smp_setting setting) {
    return settings->values[setting].integer;
}

const char *smp_settings_string(const sampler_settings *settings, smp_setting setting) {
    const smp_value *value = &settings->values[setting];
    return value->byte_count > 0 ? (const char *)value->bytes
                                 : smp_setting_row_of(setting)->info.default_value;
}

smp_ids smp_settings_id_set(const sampler_settings *settings, smp_setting setting) {
    const smp_value *value = &settings->values[setting];
    const smp_ids set = {(const void *)value->bytes, value->item_count};
    return set;
}

size_t smp_settings_list_length(const sampler_settings *settings, smp_setting setting) {
    return settings->values[setting].entry_count;
}

smp_list smp_settings_list(const sampler_settings *settings, smp_setting setting) {
    const smp_value *value = &settings->values[setting];
    return (smp_list){value->bytes, value->entries, value->entry_count};
}

smp_list_entry smp_settings_list_entry(const sampler_settings *settings, smp_setting setting,
                                       size_t index) {
    return smp_list_at(smp_settings_list(settings, setting), index);
}

const smp_bias *smp_settings_biases(const sampler_settings *settings, smp_setting setting,
                                    size_t *count) {
    const smp_value *value = &settings->values[setting];
    *count = value->item_count;
    return (const void *)value->bytes;
}

smp_edge_rules smp_settings_edge_rules(const sampler_settings *settings) {
    const smp_dialect dialect = smp_dialect_of(settings);
    const bool transformers = dialect == SMP_DIALECT_TRANSFORMERS;
    const int64_t revision = smp_settings_integer(settings, SMP_SET_STOPS_AS_DIALECT);
    const bool stops = revision > 0;
    const smp_edge_rules rules = {
        .top_k_keeps_ties = transformers || dialect == SMP_DIALECT_VLLM,
        .cutoffs_keep_ties = transformers,
        .typical_keeps_ties = transformers,
        .counts_spare_prompt = dialect == SMP_DIALECT_VLLM,
        .bad_words_spare_end = transformers,
        .xtc_spares_protected = dialect == SMP_DIALECT_MLX,
        .min_tokens_yields = dialect == SMP_DIALECT_VLLM,
        .stop_ending_first_wins = stops && dialect == SMP_DIALECT_VLLM,
        .stop_needs_more_than_min_tokens = stops && dialect == SMP_DIALECT_VLLM,
        .stop_starting_first_wins = revision < 2 && !(stops && dialect == SMP_DIALECT_VLLM),
        .stop_ignores_min_tokens = stops && transformers,
        .eos_replaces_end_tokens = stops && transformers,
        .refuses_prompt_at_max_length = revision >= 2 && transformers,
    };
    return rules;
}
