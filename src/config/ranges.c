/* Judging what one engine tolerates and another refuses. The reader of a request cannot do that,
 * since the dialect may come from another layer. */
#include "base/math.h"
#include "base/memory.h"
#include "config/dialect.h"

bool smp_is_in_range(smp_setting setting, double number) {
    const smp_setting_row *row = smp_setting_row_of(setting);
    return number >= row->low && number <= row->high &&
           !(number == 0 && smp_setting_has_trait(setting, SMP_REFUSES_0_LATE));
}

static sampler_status refuse_in_layer(const smp_resolver *r, smp_setting setting,
                                      const sampler_error *cause) {
    const smp_source source = (smp_source)smp_value_of(r, setting)->source;
    return SMP_FAIL(r->error, cause->status, "%s%s",
                    source == SMP_FROM_MODEL      ? "model: "
                    : source == SMP_FROM_OPERATOR ? "operator: "
                                                  : "",
                    cause->message);
}

static sampler_status judge_deferred_error(const smp_resolver *r, smp_setting setting) {
    smp_value *value = smp_value_of(r, setting);
    const smp_deferred_error deferred = *value->deferred;
    smp_release(&r->values->allocator, value->deferred);
    value->deferred = NULL;
    if ((r->dialect->tolerated_faults & deferred.fault) == 0) {
        return refuse_in_layer(r, setting, &deferred.error);
    }
    if (deferred.fault == SMP_FAULT_BIAS_ON_TEXT) { /* the engine would have applied it */
        SMP_RESOLVER_WARN(r, "%s; such entries have no effect", deferred.error.message);
    }
    return SAMPLER_OK;
}

static bool is_never_looked_at(const smp_resolver *r, smp_setting setting) {
    const smp_stage_kind *kind = smp_stage_of_setting(setting);
    const bool is_greedy = smp_settings_integer(r->values, SMP_SET_DO_SAMPLE) == 0;
    return r->dialect->checks_only_running_stages && kind != NULL &&
           (!kind->is_on(r->values) || (is_greedy && !smp_only_edits(kind)));
}

/* False if the dialect has nothing to say of the number. */
static bool reinterpret(const smp_dialect *dialect, smp_setting setting, double number,
                        smp_reinterpretation *found) {
    for (size_t at = 0; at < SMP_COUNT_OF(dialect->reinterpretations); at++) {
        *found = dialect->reinterpretations[at];
        if (found->setting == setting &&
            (number == found->from || (number > found->from && number < found->below))) {
            return true;
        }
    }
    const smp_setting_row *row = smp_setting_row_of(setting);
    found->verdict = SMP_READ_WITH_WARNING;
    found->meant = smp_clamp(number, row->low, row->high);
    return dialect->clamps_shares && row->high == 1 && found->meant != number;
}

static sampler_status judge_number(const smp_resolver *r, smp_setting setting) {
    const double number = smp_settings_number(r->values, setting);
    const bool is_in_range = smp_is_in_range(setting, number);
    smp_reinterpretation rule;
    const bool has_rule = reinterpret(r->dialect, setting, number, &rule);
    if (is_in_range && !has_rule) {
        return SAMPLER_OK;
    }
    if (!is_in_range && !(has_rule && rule.verdict == SMP_REFUSE) &&
        is_never_looked_at(r, setting)) {
        smp_settings_revise(r->values, setting, smp_setting_row_of(setting)->fallback);
        return SAMPLER_OK;
    }
    const char *dialect = smp_settings_string(r->values, SMP_SET_DIALECT);
    sampler_error cause;
    if (is_in_range) {
        smp_set_error(&cause, SAMPLER_ERROR_SETTING, "%s is refused in the %s dialect",
                      smp_shown_value(r, setting).text, dialect);
    } else {
        const smp_target to = {r->values, setting, smp_settings_key(r->values, setting), &cause};
        smp_target_refuse(&to, smp_double_text(number).text);
    }
    if (!has_rule || rule.verdict == SMP_REFUSE) {
        return refuse_in_layer(r, setting, &cause);
    }
    if (rule.verdict == SMP_READ_WITH_WARNING) {
        SMP_RESOLVER_WARN(r, "%s: the %s dialect reads that as %s",
                          is_in_range ? smp_shown_value(r, setting).text : cause.message, dialect,
                          smp_double_text(rule.meant).text);
    }
    smp_settings_revise(r->values, setting, rule.meant);
    return SAMPLER_OK;
}

sampler_status smp_check_ranges(const smp_resolver *r) {
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        const smp_value *value = smp_value_of(r, setting);
        if (value->deferred != NULL) {
            SMP_TRY(judge_deferred_error(r, setting));
        }
        if (value->present && smp_setting_type_of(setting) <= SAMPLER_SETTING_INTEGER) {
            SMP_TRY(judge_number(r, setting));
        }
    }
    return SAMPLER_OK;
}
