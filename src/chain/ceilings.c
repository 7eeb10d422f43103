#include "chain/ceilings.h"

#include "chain/order.h"
#include "settings/decimal.h"

static bool is_unlimited(smp_setting setting, double number) {
    const unsigned traits = smp_setting_row_of(setting)->traits;
    return ((traits & SMP_UNLIMITED_BELOW_0) != 0 && number < 0) ||
           ((traits & SMP_UNLIMITED_AT_0) != 0 && number == 0);
}

static sampler_status refuse_past_ceiling(const char *shown, const char *unit, double most,
                                          sampler_error *error) {
    return SMP_FAIL(error, SAMPLER_ERROR_LIMIT, "%s is past this server's ceiling of %s%s", shown,
                    smp_double_text(most).text, unit);
}

static sampler_status hold_number(sampler_settings *resolved, const sampler_settings *request,
                                  smp_setting setting, double most, sampler_error *error) {
    const smp_value *value = &resolved->values[setting];
    if (value->number > most && value->present && value->source == SMP_FROM_REQUEST) {
        /* A detector's numbers may have come as one string. */
        const bool is_spelt =
            smp_setting_is_in(setting, "loops") && !smp_settings_has(request, setting);
        return refuse_past_ceiling(is_spelt
                                       ? smp_settings_shown(request, SMP_SET_LOOP_DETECTION).text
                                       : smp_settings_shown(resolved, setting).text,
                                   "", most, error);
    }
    if (value->number > most || is_unlimited(setting, value->number)) {
        smp_settings_put(resolved, setting, most, SMP_FROM_CEILING);
    }
    return SAMPLER_OK;
}

static sampler_status hold_length(const sampler_settings *resolved, smp_setting setting,
                                  double most, sampler_error *error) {
    const smp_value *value = &resolved->values[setting];
    const size_t length = setting == SMP_SET_ORDER ? smp_order_length(resolved)
                          : smp_setting_type_of(setting) == SMP_TYPE_LIST ? value->entry_count
                                                                          : value->item_count;
    return (double)length > most && value->source == SMP_FROM_REQUEST
               ? refuse_past_ceiling(smp_settings_shown(resolved, setting).text, " on its length",
                                     most, error)
               : SAMPLER_OK;
}

sampler_status smp_apply_ceilings(sampler_settings *resolved, const sampler_settings *request,
                                  sampler_error *error) {
    const sampler_settings *ceilings = resolved->values[SMP_SET_CEILINGS].members;
    for (smp_setting setting = 0; ceilings != NULL && setting < SMP_SETTING_COUNT; setting++) {
        /* These follow penalty_window while they are absent, and so do their ceilings. */
        const bool follows =
            setting == SMP_SET_FREQUENCY_WINDOW || setting == SMP_SET_PRESENCE_WINDOW;
        const bool has_own = smp_settings_has(ceilings, setting);
        const smp_value *ceiling =
            &ceilings->values[follows && !has_own ? SMP_SET_PENALTY_WINDOW : setting];
        if (follows && !smp_settings_has(resolved, setting)) {
            if (!has_own) {
                continue;
            }
            smp_settings_put(resolved, setting,
                             (double)smp_settings_window(resolved, SMP_SET_PENALTY_WINDOW),
                             SMP_FROM_CEILING);
        }
        if (ceiling->present) {
            SMP_TRY(smp_setting_type_of(setting) <= SMP_TYPE_INTEGER
                        ? hold_number(resolved, request, setting, ceiling->number, error)
                        : hold_length(resolved, setting, ceiling->number, error));
        }
    }
    smp_settings_clear(resolved, SMP_SET_CEILINGS);
    return SAMPLER_OK;
}
