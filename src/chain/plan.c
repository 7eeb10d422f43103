#include "chain/plan.h"

#include "chain/dialect.h"
#include "chain/order.h"

#include <string.h>

/* These ban or bias, so an order that leaves them out cannot mean to drop them. */
static const char LEADING_STAGES[] = "bias bad_words no_repeat_ngram min_tokens";

/* Why a stage that is on does not run whatever the order says; null if nothing keeps it out. */
static const char *reason_to_skip(const sampler_settings *resolved, const smp_stage_kind *kind) {
    if (smp_stage_kind_is_among(kind, LEADING_STAGES) ||
        smp_stage_kind_is_among(kind, "temperature")) {
        return NULL;
    }
    if (smp_settings_integer(resolved, SMP_SET_DO_SAMPLE) == 0) {
        return smp_stage_kind_is_among(kind, "penalties dry") ? NULL : "while do_sample is false";
    }
    if (smp_dialect_skips_filters(resolved) && !smp_stage_kind_is_among(kind, "penalties dry")) {
        return ""; /* a temperature of 0 asks for just this, so it needs no warning */
    }
    if (smp_dialect_of(resolved) == SMP_DIALECT_LLAMA_CPP && kind->learn == NULL &&
        smp_settings_integer(resolved, SMP_SET_MIROSTAT) != 0) {
        return "with mirostat in the llama.cpp dialect";
    }
    return NULL;
}

static bool stage_may_run(const sampler_settings *resolved, const smp_stage_kind *kind) {
    return kind->is_on(resolved) && reason_to_skip(resolved, kind) == NULL;
}

/* The stage's setting from the highest layer; among equals, the first that is not at its default.
 * SMP_SETTING_COUNT if no layer turned the stage on. */
static smp_setting setting_behind(const sampler_settings *resolved, const smp_stage_kind *kind) {
    smp_setting found = SMP_SETTING_COUNT;
    unsigned highest = SMP_FROM_DIALECT;
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        const smp_value *value = &resolved->values[setting];
        const bool is_plain =
            value->item_count == 0 && value->number == smp_setting_row_of(setting)->fallback;
        if (smp_setting_is_in(setting, kind->name) && !is_plain && value->source < highest) {
            found = setting;
            highest = value->source;
        }
    }
    return found;
}

static bool runs_unlisted(const sampler_settings *resolved, const smp_stage_kind *kind) {
    const bool mirostat_rules = smp_dialect_of(resolved) == SMP_DIALECT_LLAMA_CPP &&
                                smp_settings_integer(resolved, SMP_SET_MIROSTAT) != 0;
    const bool needs_temperature =
        mirostat_rules || smp_settings_integer(resolved, SMP_SET_DO_SAMPLE) == 0;
    return smp_stage_kind_is_among(kind, LEADING_STAGES) ||
           smp_stage_kind_is_among(kind, "mirostat") ||
           (smp_stage_kind_is_among(kind, "temperature") && needs_temperature) ||
           !smp_settings_has(resolved, SMP_SET_ORDER);
}

static sampler_status warn_if_left_out(sampler_settings *resolved, const smp_stage_kind *kind,
                                       const smp_stage_list *listed, sampler_error *error) {
    const smp_setting setting = setting_behind(resolved, kind);
    if (setting == SMP_SETTING_COUNT || !kind->is_on(resolved)) {
        return SAMPLER_OK;
    }
    const char *reason = reason_to_skip(resolved, kind);
    const char *key = smp_settings_key(resolved, SMP_SET_ORDER);
    const smp_value_text shown = smp_settings_shown(resolved, setting);
    if (reason != NULL) {
        const bool overridden =
            smp_settings_integer(resolved, SMP_SET_DO_SAMPLE) == 0 &&
            resolved->values[SMP_SET_DO_SAMPLE].source < resolved->values[setting].source;
        if (*reason != '\0' && !overridden) {
            SMP_WARN(resolved, error, "%s has no effect %s", shown.text, reason);
        }
    } else if (!smp_stage_list_has(listed, kind) && !runs_unlisted(resolved, kind)) {
        SMP_WARN(resolved, error, "%s has no effect, since %s does not list %s", shown.text, key,
                 kind->name);
    } else if (!smp_stage_list_has(listed, kind) && smp_settings_has(resolved, SMP_SET_ORDER) &&
               strcmp(key, "order") == 0) {
        /* llama.cpp's lists cannot name these stages, so only our own key earns the warning. */
        SMP_WARN(resolved, error, "%s turns on %s, which order does not list, so it runs %s",
                 shown.text, kind->name,
                 smp_stage_kind_is_among(kind, LEADING_STAGES) ? "first" : "last");
    }
    return SAMPLER_OK;
}

static sampler_status append_where_on(sampler_chain *chain, sampler_settings *const by_span[],
                                      const smp_stage_kind *kind, sampler_error *error) {
    const sampler_settings *running[SMP_CHAIN_SPANS];
    bool runs = false;
    for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
        running[span] = stage_may_run(by_span[span], kind) ? by_span[span] : NULL;
        runs = runs || running[span] != NULL;
    }
    if (runs && chain->slot_count == SAMPLER_MAX_STAGES) {
        return smp_too_many_stages(smp_settings_key(by_span[0], SMP_SET_ORDER), error);
    }
    return runs ? smp_chain_append(chain, kind, running, error) : SAMPLER_OK;
}

/* The stages that go before the listed ones, or after them. One that learns always goes after. */
static sampler_status add_outer_stages(sampler_chain *chain, sampler_settings *const by_span[],
                                       const smp_stage_list *listed, bool leading,
                                       sampler_error *error) {
    const smp_stage_kind *kind = NULL;
    for (size_t index = 0; (kind = smp_stage_kind_at(index)) != NULL; index++) {
        const bool goes_outside = smp_stage_list_has(listed, kind)
                                      ? kind->learn != NULL
                                      : runs_unlisted(by_span[0], kind);
        if (goes_outside && smp_stage_kind_is_among(kind, LEADING_STAGES) == leading) {
            SMP_TRY(append_where_on(chain, by_span, kind, error));
        }
    }
    return SAMPLER_OK;
}

static sampler_status settle_adaptive_stages(sampler_settings *const by_span[],
                                             const smp_stage_list *listed, sampler_error *error) {
    const sampler_settings *resolved = by_span[0];
    /* Presets send a target of 0 for off. llama.cpp aims at it, but only where samplers lists the
     * stage. */
    const bool is_named =
        smp_settings_has(resolved, SMP_SET_ORDER) &&
        smp_stage_list_has(listed, smp_stage_kind_called(smp_word_trimmed("adaptive_p")));
    for (size_t span = 0; !is_named && span < SMP_CHAIN_SPANS; span++) {
        if (smp_settings_number(by_span[span], SMP_SET_ADAPTIVE_TARGET) == 0) {
            smp_settings_revise(by_span[span], SMP_SET_ADAPTIVE_TARGET, -1);
        }
    }
    if (smp_settings_integer(resolved, SMP_SET_MIROSTAT) != 0 &&
        smp_settings_number(resolved, SMP_SET_ADAPTIVE_TARGET) >= 0) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "%s and %s conflict: mirostat and adaptive_p must each come last",
                        smp_settings_shown(resolved, SMP_SET_MIROSTAT).text,
                        smp_settings_shown(resolved, SMP_SET_ADAPTIVE_TARGET).text);
    }
    return SAMPLER_OK;
}

sampler_status smp_plan_stages(sampler_chain *chain,
                               sampler_settings *const by_span[SMP_CHAIN_SPANS],
                               sampler_error *error) {
    sampler_settings *resolved = by_span[0];
    smp_stage_list listed;
    SMP_TRY(smp_list_stages(resolved, &listed, error));
    SMP_TRY(settle_adaptive_stages(by_span, &listed, error));
    for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
        const bool is_new = span == 0 || by_span[span] != resolved;
        for (size_t index = 0; is_new && smp_stage_kind_at(index) != NULL; index++) {
            SMP_TRY(warn_if_left_out(by_span[span], smp_stage_kind_at(index), &listed, error));
        }
    }
    SMP_TRY(add_outer_stages(chain, by_span, &listed, true, error));
    for (size_t at = 0; at < listed.count; at++) {
        if (listed.kinds[at]->learn == NULL) {
            SMP_TRY(append_where_on(chain, by_span, listed.kinds[at], error));
        }
    }
    return add_outer_stages(chain, by_span, &listed, false, error);
}
