/* Which stages run, and in what order. It goes by their roles, never by their names:
 *
 *     bans that the order leaves out | the order | what must run though it is left out | adaptive
 *
 * A stage takes its place if any span has it on, and nothing there makes the engine skip it. */
#include "config/dialect.h"

static bool is_greedy(const smp_resolver *r) {
    return smp_settings_integer(r->values, SMP_SET_DO_SAMPLE) == 0;
}

static bool has_zero_temperature(const smp_resolver *r) {
    return smp_settings_number(r->values, SMP_SET_TEMPERATURE) == 0 &&
           smp_settings_number(r->values, SMP_SET_DYNATEMP_RANGE) == 0;
}

static bool mirostat_skips_stages(const smp_resolver *r) {
    return r->dialect->mirostat_skips_stages &&
           smp_settings_integer(r->values, SMP_SET_MIROSTAT) != 0;
}

/* Why a stage that is on does not run whatever the order says; null if nothing keeps it out. */
static const char *reason_to_skip(const smp_resolver *r, const smp_stage_kind *kind) {
    if (kind->role == SAMPLER_STAGE_BAN || kind->role == SAMPLER_STAGE_TEMPERATURE) {
        return NULL;
    }
    if (is_greedy(r)) {
        return kind->role == SAMPLER_STAGE_PENALTY ? NULL : "while do_sample is false";
    }
    if (r->dialect->greedy_skips_filters && kind->role != SAMPLER_STAGE_PENALTY &&
        has_zero_temperature(r)) {
        return ""; /* a temperature of 0 asks for just this, so it needs no warning */
    }
    return mirostat_skips_stages(r) && kind->role != SAMPLER_STAGE_ADAPTIVE
               ? "with mirostat in this dialect"
               : NULL;
}

static bool runs_unlisted(const smp_resolver *r, const smp_stage_kind *kind) {
    return kind->role == SAMPLER_STAGE_BAN || kind->runs_unlisted ||
           (kind->role == SAMPLER_STAGE_TEMPERATURE &&
            (mirostat_skips_stages(r) || is_greedy(r))) ||
           !smp_settings_has(r->values, SMP_SET_ORDER);
}

/* The stage's setting from the highest layer; among equals, the first that is not at its default.
 * SMP_SETTING_COUNT if no layer turned the stage on. */
static smp_setting setting_behind(const smp_resolver *r, const smp_stage_kind *kind) {
    smp_setting found = SMP_SETTING_COUNT;
    unsigned highest = SMP_FROM_DIALECT;
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        const smp_value *value = smp_value_of(r, setting);
        const bool is_plain =
            value->item_count == 0 && value->number == smp_setting_row_of(setting)->fallback;
        if (!is_plain && value->source < highest && smp_setting_is_in(setting, kind->name)) {
            found = setting;
            highest = value->source;
        }
    }
    return found;
}

static sampler_status warn_if_left_out(const smp_resolver *r, const smp_stage_kind *kind,
                                       const smp_stage_list *listed) {
    const smp_setting setting =
        kind->is_on(r->values) ? setting_behind(r, kind) : SMP_SETTING_COUNT;
    if (setting == SMP_SETTING_COUNT) {
        return SAMPLER_OK;
    }
    const char *reason = reason_to_skip(r, kind);
    const char *key = smp_settings_key(r->values, SMP_SET_ORDER);
    const bool is_left_out =
        smp_settings_has(r->values, SMP_SET_ORDER) && !smp_stage_list_has(listed, kind);
    if (reason != NULL) {
        const bool is_overridden = is_greedy(r) && smp_value_of(r, SMP_SET_DO_SAMPLE)->source <
                                                       smp_value_of(r, setting)->source;
        if (*reason != '\0' && !is_overridden) {
            SMP_RESOLVER_WARN(r, "%s has no effect %s", smp_shown_value(r, setting).text, reason);
        }
    } else if (is_left_out && !runs_unlisted(r, kind)) {
        SMP_RESOLVER_WARN(r, "%s has no effect, since %s does not list %s",
                          smp_shown_value(r, setting).text, key, kind->name);
    } else if (is_left_out && !r->dialect->order_names_no_bans) {
        SMP_RESOLVER_WARN(r, "%s turns on %s, which %s does not list, so it runs %s",
                          smp_shown_value(r, setting).text, kind->name, key,
                          kind->role == SAMPLER_STAGE_BAN ? "first" : "last");
    }
    return SAMPLER_OK;
}

static smp_resolver resolver_of_span(const smp_resolver *r, const smp_config *config, size_t span) {
    smp_resolver in_span = *r;
    in_span.values = config->values[span];
    return in_span;
}

/* `spans` has a bit for each span in which it may run at this place. */
static sampler_status plan_where_on(const smp_resolver *r, const smp_stage_kind *kind,
                                    unsigned spans, smp_config *config) {
    smp_planned_stage planned = {.kind = kind};
    bool runs = false;
    for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
        const smp_resolver in_span = resolver_of_span(r, config, span);
        planned.is_on[span] = (spans >> span & 1) != 0 && kind->is_on(in_span.values) &&
                              reason_to_skip(&in_span, kind) == NULL;
        runs = runs || planned.is_on[span];
    }
    if (runs && config->stage_count == SAMPLER_MAX_STAGES) {
        return smp_too_many_stages(r);
    }
    if (runs) {
        config->stages[config->stage_count++] = planned;
    }
    return SAMPLER_OK;
}

/* The bans that go before the listed stages, or the others that go after them. */
static sampler_status plan_outer_stages(const smp_resolver *r, const smp_stage_list *listed,
                                        bool are_bans, smp_config *config) {
    const smp_stage_kind *kind = NULL;
    for (size_t index = 0; (kind = smp_stage_kind_at(index)) != NULL; index++) {
        const bool goes_outside = smp_stage_list_has(listed, kind)
                                      ? kind->role == SAMPLER_STAGE_ADAPTIVE
                                      : runs_unlisted(r, kind);
        if (goes_outside && (kind->role == SAMPLER_STAGE_BAN) == are_bans) {
            SMP_TRY(plan_where_on(r, kind, ~0U, config));
        }
    }
    return SAMPLER_OK;
}

/* A temperature of 0 leaves one candidate, and so nothing for a later penalty to do. A dialect's
 * order can put there a penalty that its engine lacks. In `greedy_spans` it runs just before
 * instead. */
static sampler_status plan_listed_stages(const smp_resolver *r, const smp_stage_list *listed,
                                         unsigned greedy_spans, smp_config *config) {
    unsigned spans_done = 0; /* those whose remaining penalties have been planned */
    for (size_t at = 0; at < listed->count; at++) {
        const smp_stage_kind *kind = listed->kinds[at];
        for (size_t later = at; kind->role == SAMPLER_STAGE_TEMPERATURE && later < listed->count;
             later++) {
            spans_done = greedy_spans;
            if (listed->kinds[later]->role == SAMPLER_STAGE_PENALTY) {
                SMP_TRY(plan_where_on(r, listed->kinds[later], greedy_spans, config));
            }
        }
        if (kind->role != SAMPLER_STAGE_ADAPTIVE) {
            SMP_TRY(plan_where_on(r, kind, kind->role == SAMPLER_STAGE_PENALTY ? ~spans_done : ~0U,
                                  config));
        }
    }
    return SAMPLER_OK;
}

sampler_status smp_plan_stages(const smp_resolver *r, smp_config *config) {
    smp_stage_list listed;
    SMP_TRY(smp_list_stages(r, &listed));
    unsigned greedy_spans = 0;
    for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
        const smp_resolver in_span = resolver_of_span(r, config, span);
        const bool is_new = span == 0 || in_span.values != r->values;
        for (size_t index = 0; is_new && smp_stage_kind_at(index) != NULL; index++) {
            SMP_TRY(warn_if_left_out(&in_span, smp_stage_kind_at(index), &listed));
        }
        greedy_spans |= (unsigned)has_zero_temperature(&in_span) << span;
    }
    const bool is_given = smp_settings_has(r->values, SMP_SET_ORDER);
    SMP_TRY(plan_outer_stages(r, &listed, true, config));
    SMP_TRY(plan_listed_stages(r, &listed, is_given ? 0 : greedy_spans, config));
    return plan_outer_stages(r, &listed, false, config);
}
