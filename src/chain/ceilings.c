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
                                  size_t length, const smp_value *ceiling, const char *unit,
                                  sampler_error *error) {
    return ceiling->present && (double)length > ceiling->number &&
                   resolved->values[setting].source == SMP_FROM_REQUEST
               ? refuse_past_ceiling(smp_settings_shown(resolved, setting).text, unit,
                                     ceiling->number, error)
               : SAMPLER_OK;
}

/* It may be one word of letters, so its entries do not tell its length. */
static sampler_status hold_order(sampler_settings *resolved, const sampler_settings *ceilings,
                                 sampler_error *error) {
    smp_stage_list listed;
    SMP_TRY(smp_list_stages(resolved, &listed, error));
    const size_t count = listed.count;
    size_t repeats = 0;
    while (listed.count > 0) {
        listed.count--;
        repeats += smp_stage_list_has(&listed, listed.kinds[listed.count]);
    }
    SMP_TRY(hold_length(resolved, SMP_SET_ORDER, count, &ceilings->values[SMP_SET_ORDER],
                        " on its length", error));
    return hold_length(resolved, SMP_SET_ORDER, repeats, &ceilings->values[SMP_SET_ORDER_REPEATS],
                       " on stages named again", error);
}

static sampler_status hold_xtc(const sampler_settings *resolved, const smp_value *ceiling,
                               sampler_error *error) {
    const smp_value *threshold = &resolved->values[SMP_SET_XTC_THRESHOLD];
    const bool is_past = ceiling->present && threshold->present &&
                         threshold->source == SMP_FROM_REQUEST &&
                         smp_settings_number(resolved, SMP_SET_XTC_PROBABILITY) > 0 &&
                         threshold->number * ceiling->number < 1;
    return is_past ? refuse_past_ceiling(smp_settings_shown(resolved, SMP_SET_XTC_THRESHOLD).text,
                                         " on the tokens that can reach it", ceiling->number, error)
                   : SAMPLER_OK;
}

sampler_status smp_apply_ceilings(sampler_settings *resolved, const sampler_settings *request,
                                  sampler_error *error) {
    const sampler_settings *ceilings = resolved->values[SMP_SET_CEILINGS].members;
    if (ceilings == NULL) {
        return SAMPLER_OK;
    }
    for (smp_setting setting = 0; setting < SMP_LISTED_SETTING_COUNT; setting++) {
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
        const smp_value *value = &resolved->values[setting];
        const smp_setting_type type = smp_setting_type_of(setting);
        if (type > SMP_TYPE_INTEGER) {
            SMP_TRY(hold_length(resolved, setting,
                                type == SMP_TYPE_LIST ? value->entry_count : value->item_count,
                                ceiling, " on its length", error));
        } else if (ceiling->present) {
            SMP_TRY(hold_number(resolved, request, setting, ceiling->number, error));
        }
    }
    SMP_TRY(hold_xtc(resolved, &ceilings->values[SMP_SET_XTC_CHOICES], error));
    if (smp_settings_has(resolved, SMP_SET_ORDER)) {
        SMP_TRY(hold_order(resolved, ceilings, error));
    }
    smp_settings_clear(resolved, SMP_SET_CEILINGS);
    return SAMPLER_OK;
}
