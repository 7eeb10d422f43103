#include "chain/mistakes.h"

#include <string.h>

/* Engines differ on whether a window of 0 is empty or unlimited. */
static sampler_status warn_of_empty_windows(sampler_settings *resolved, sampler_error *error) {
    static const uint8_t pairs[][2] = {
        {SMP_SET_NO_REPEAT_NGRAM_SIZE, SMP_SET_NO_REPEAT_NGRAM_WINDOW},
        {SMP_SET_REPETITION_PENALTY, SMP_SET_PENALTY_WINDOW},
        {SMP_SET_FREQUENCY_PENALTY, SMP_SET_FREQUENCY_WINDOW},
        {SMP_SET_PRESENCE_PENALTY, SMP_SET_PRESENCE_WINDOW},
        {SMP_SET_DRY_MULTIPLIER, SMP_SET_DRY_WINDOW},
    };
    for (size_t at = 0; at < SMP_COUNT_OF(pairs); at++) {
        const smp_setting amount = pairs[at][0];
        const bool is_shared =
            smp_setting_is_in(amount, "penalties") && !smp_settings_has(resolved, pairs[at][1]);
        const smp_setting window = is_shared ? SMP_SET_PENALTY_WINDOW : pairs[at][1];
        if (smp_settings_number(resolved, amount) != smp_setting_row_of(amount)->fallback &&
            smp_settings_integer(resolved, window) == 0) {
            SMP_WARN(resolved, error,
                     "%s has no effect while %s is 0, which is off here, though some engines read "
                     "it as the whole history; that is -1",
                     smp_settings_shown(resolved, amount).text, smp_settings_key(resolved, window));
        }
    }
    return SAMPLER_OK;
}

/* Some clients put commas between breakers, or cut their JSON short. */
static sampler_status warn_of_joined_breakers(sampler_settings *resolved, sampler_error *error) {
    const smp_setting setting = SMP_SET_DRY_SEQUENCE_BREAKERS;
    if (smp_settings_number(resolved, SMP_SET_DRY_MULTIPLIER) == 0 ||
        smp_settings_list_length(resolved, setting) != 1) {
        return SAMPLER_OK;
    }
    const smp_list_entry only = smp_settings_list_entry(resolved, setting, 0);
    if (only.bytes != NULL && only.length > 2 &&
        (memchr(only.bytes, ',', only.length) != NULL || memcmp(only.bytes, "[\"", 2) == 0)) {
        SMP_WARN(resolved, error, "%s is one breaker; give several as a JSON array",
                 smp_settings_shown(resolved, setting).text);
    }
    return SAMPLER_OK;
}

sampler_status smp_warn_of_mistakes(sampler_settings *resolved, sampler_error *error) {
    SMP_TRY(warn_of_empty_windows(resolved, error));
    return warn_of_joined_breakers(resolved, error);
}
