/* Whether a setting makes sense for a vocabulary. */
#include "base/error.h"
#include "settings/settings.h"
#include "vocab/vocab.h"

#include <stdio.h>

static sampler_status check_list(const sampler_vocab *vocab, const sampler_settings *settings,
                                 smp_setting setting, const char *what, sampler_error *error) {
    for (size_t at = 0; at < smp_settings_list_length(settings, setting); at++) {
        const smp_list_entry entry = smp_settings_list_entry(settings, setting, at);
        if (entry.ids != NULL) {
            SMP_TRY(smp_vocab_check_ids(vocab, entry.ids, entry.length, what, error));
        } else if (!smp_vocab_has_bytes(vocab)) {
            return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                            "%s has the string \"%.*s\", but the vocabulary was given no pieces "
                            "(its tokens' bytes) to match it against",
                            smp_settings_key(settings, setting),
                            entry.length < 64 ? (int)entry.length : 64, (const char *)entry.bytes);
        }
    }
    return SAMPLER_OK;
}

sampler_status smp_check_setting(const sampler_vocab *vocab, const sampler_settings *settings,
                                 smp_setting setting, sampler_error *error) {
    if (!smp_settings_has(settings, setting)) {
        return SAMPLER_OK;
    }
    char what[96];
    (void)snprintf(what, sizeof what, "%s: token", smp_settings_key(settings, setting));
    if (smp_setting_type_of(setting) == SMP_TYPE_LIST) {
        return check_list(vocab, settings, setting, what, error);
    }
    if (smp_setting_type_of(setting) == SMP_TYPE_ID_SET) {
        const smp_ids set = smp_settings_id_set(settings, setting);
        return smp_vocab_check_ids(vocab, set.ids, set.count, what, error);
    }
    size_t count = 0;
    const smp_bias *biases = smp_settings_biases(settings, setting, &count);
    for (size_t at = 0; at < count; at++) {
        SMP_TRY(smp_vocab_check_ids(vocab, &biases[at].token, 1, what, error));
    }
    return SAMPLER_OK;
}
