#include "config/guard_config.h"
#include "base/bits.h"

static size_t read_pattern_size(const sampler_settings *settings, smp_setting setting) {
    return smp_min_size(smp_settings_count(settings, setting), SMP_MAX_PERIOD);
}

smp_loop_config smp_loop_config_read(const sampler_settings *settings) {
    smp_loop_config config = {.automatic = smp_settings_has(settings, SMP_SET_LOOP_DETECTION)};
    config.patience = (smp_patience)smp_settings_integer(settings, SMP_SET_LOOP_PATIENCE);

    const size_t count = smp_settings_count(settings, SMP_SET_MIN_COUNT);
    const size_t longest = read_pattern_size(settings, SMP_SET_MAX_PATTERN_SIZE);
    if (count >= 2 && longest > 0) {
        const size_t shortest = read_pattern_size(settings, SMP_SET_MIN_PATTERN_SIZE);
        config.min_pattern_size = smp_min_size(smp_max_size(shortest, 1), longest);
        config.max_pattern_size = longest;
        config.min_count = count;
        config.min_layout_run = smp_settings_count(settings, SMP_SET_MIN_LAYOUT_RUN);
    }

    const size_t consecutive = smp_settings_count(settings, SMP_SET_MAX_CONSECUTIVE_TOKENS);
    config.max_consecutive = consecutive == 1 ? 2 : consecutive;

    const size_t repeats = smp_settings_count(settings, SMP_SET_MAX_NGRAM_REPEATS);
    const size_t size = read_pattern_size(settings, SMP_SET_NGRAM_SIZE);
    if (repeats >= 2 && size >= 2) {
        config.ngram_size = size;
        config.ngram_repeats = repeats;
    }
    return config;
}

bool smp_loop_config_is_on(const smp_loop_config *config) {
    return config->max_pattern_size > 0 || config->max_consecutive > 0 || config->ngram_size > 0 ||
           config->automatic;
}
