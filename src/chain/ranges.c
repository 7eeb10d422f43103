#include "chain/ranges.h"

#include "base/memory.h"
#include "chain/dialect.h"
#include "chain/order.h"
#include "settings/decimal.h"

/* Numbers out of range that an engine serves though their stage is on, and what they mean there. */
static const struct served_number {
    uint8_t dialect;
    uint8_t setting;
    bool is_above; /* the range, and not below it */
    double meant;
} SERVED_NUMBERS[] = {
    {SMP_DIALECT_LLAMA_CPP, SMP_SET_TEMPERATURE, false, 0},
    {SMP_DIALECT_LLAMA_CPP, SMP_SET_DYNATEMP_RANGE, false, 0},
    {SMP_DIALECT_LLAMA_CPP, SMP_SET_DRY_BASE, false, 1.75},
    {SMP_DIALECT_LLAMA_CPP, SMP_SET_XTC_PROBABILITY, true, 1},
    {SMP_DIALECT_LLAMA_CPP, SMP_SET_XTC_THRESHOLD, true, 1},
    {SMP_DIALECT_TRANSFORMERS, SMP_SET_EPSILON_CUTOFF, true, 0},
    {SMP_DIALECT_TRANSFORMERS, SMP_SET_ETA_CUTOFF, true, 0},
    {SMP_DIALECT_TRANSFORMERS, SMP_SET_MIN_LENGTH, false, 0},
};

/* Whether the engine never looks at the setting, because its stage is off. */
static bool goes_unchecked(const sampler_settings *resolved, smp_setting setting) {
    const smp_dialect dialect = smp_dialect_of(resolved);
    const smp_stage_kind *kind =
        smp_stage_kind_called(smp_word_trimmed(smp_setting_row_of(setting)->info.group));
    /* In llama.cpp these two turn their stage on whenever they are not 0. */
    if ((dialect != SMP_DIALECT_LLAMA_CPP && dialect != SMP_DIALECT_TRANSFORMERS) ||
        setting == SMP_SET_DRY_MULTIPLIER || setting == SMP_SET_MIROSTAT) {
        return false;
    }
    return !kind->is_on(resolved) || (dialect == SMP_DIALECT_TRANSFORMERS && !kind->only_edits &&
                                      smp_settings_integer(resolved, SMP_SET_DO_SAMPLE) == 0);
}

static sampler_status refuse_in_layer(const smp_value *value, const sampler_error *fault,
                                      sampler_error *error) {
    return SMP_FAIL(error, fault->status, "%s%s",
                    value->source == SMP_FROM_MODEL      ? "model: "
                    : value->source == SMP_FROM_OPERATOR ? "operator: "
                                                         : "",
                    fault->message);
}

static bool is_in_range(smp_setting setting, double number) {
    const smp_setting_row *row = smp_setting_row_of(setting);
    return number >= row->low && number <= row->high;
}

static sampler_status check_range(sampler_settings *resolved, smp_setting setting,
                                  sampler_error *error) {
    const smp_setting_row *row = smp_setting_row_of(setting);
    const double number = smp_settings_number(resolved, setting);
    const bool is_above = number > row->high;
    /* A setter lets a penalty of 0 pass, since MLX reads that as off. */
    if (is_in_range(setting, number) && (setting != SMP_SET_REPETITION_PENALTY || number != 0)) {
        return SAMPLER_OK;
    }
    if (goes_unchecked(resolved, setting) ||
        (number == 0 && smp_dialect_of(resolved) == SMP_DIALECT_MLX &&
         setting == SMP_SET_REPETITION_PENALTY)) {
        smp_settings_revise(resolved, setting, row->fallback);
        return SAMPLER_OK;
    }
    sampler_error fault;
    smp_settings_refuse(setting, smp_settings_key(resolved, setting), smp_double_text(number).text,
                        &fault);
    for (size_t at = 0; at < SMP_COUNT_OF(SERVED_NUMBERS); at++) {
        const struct served_number *served = &SERVED_NUMBERS[at];
        if (served->dialect == smp_dialect_of(resolved) && served->setting == setting &&
            served->is_above == is_above) {
            smp_settings_revise(resolved, setting, served->meant);
            return smp_warn(resolved, error, "%s, which this dialect reads as %s", fault.message,
                            smp_double_text(served->meant).text);
        }
    }
    return refuse_in_layer(&resolved->values[setting], &fault, error);
}

static sampler_status settle_doubt(sampler_settings *resolved, smp_value *value,
                                   sampler_error *error) {
    const smp_doubt doubt = *value->doubt;
    smp_release(&resolved->allocator, value->doubt);
    value->doubt = NULL;
    if ((doubt.served_by >> smp_dialect_of(resolved) & 1) == 0) {
        return refuse_in_layer(value, &doubt.fault, error);
    }
    return doubt.warns
               ? smp_warn(resolved, error, "%s; such entries have no effect", doubt.fault.message)
               : SAMPLER_OK;
}

sampler_status smp_check_ranges(sampler_settings *resolved, sampler_error *error) {
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        if (resolved->values[setting].doubt != NULL) {
            SMP_TRY(settle_doubt(resolved, &resolved->values[setting], error));
        }
        if (smp_setting_type_of(setting) <= SMP_TYPE_INTEGER &&
            smp_setting_is_checked_late(setting)) {
            SMP_TRY(check_range(resolved, setting, error));
        }
    }
    return SAMPLER_OK;
}

void smp_mend_span_ranges(sampler_settings *members, const sampler_settings *resolved) {
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        if (smp_setting_type_of(setting) <= SMP_TYPE_INTEGER &&
            !is_in_range(setting, smp_settings_number(members, setting))) {
            smp_settings_revise(members, setting, smp_settings_number(resolved, setting));
        }
    }
}
