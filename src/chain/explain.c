/* A chain described for people: its stages and values, and where each value came from. */
#include "chain/chain.h"
#include "settings/store.h"

#include <string.h>

enum { EXPLAINED_ENTRIES = 16 };

static void explain_value(smp_writer *writer, const sampler_settings *resolved,
                          smp_setting setting) {
    static const char source_names[][16] = {
        [SMP_FROM_REQUEST] = "request",
        [SMP_FROM_OPERATOR] = "operator",
        [SMP_FROM_MODEL] = "model",
        [SMP_FROM_FAMILY] = "family",
        [SMP_FROM_DIALECT] = "dialect",
        [SMP_FROM_STAGE] = "stage",
        [SMP_FROM_STAGE_DEFAULT] = "stage default",
        [SMP_FROM_CEILING] = "ceiling",
    };
    const sampler_setting_info *info = &smp_setting_row_of(setting)->info;
    const smp_value *value = &resolved->values[setting];
    smp_write(writer, "    ");
    smp_write(writer, info->name);
    smp_write(writer, " = ");
    if (!value->present) {
        smp_write(writer, info->default_value);
        smp_write(writer, " (default)\n");
        return;
    }
    smp_write_value(writer, resolved, setting, EXPLAINED_ENTRIES);
    smp_write(writer, " (");
    smp_write(writer, source_names[value->source]);
    if (strcmp(value->key, info->name) != 0) {
        smp_write(writer, ", as ");
        smp_write(writer, value->key);
    }
    smp_write(writer, ")\n");
}

static void explain_rules(smp_writer *writer, const sampler_settings *resolved, const char *group) {
    bool has_heading = false;
    for (smp_setting setting = 0; setting < SMP_LISTED_SETTING_COUNT; setting++) {
        /* An object's members are explained with their stages. */
        if (smp_setting_is_in(setting, group) &&
            (resolved->values[setting].present || setting == SMP_SET_DIALECT)) {
            smp_write(writer, has_heading ? "" : group);
            smp_write(writer, has_heading ? "" : "\n");
            has_heading = true;
            explain_value(writer, resolved, setting);
        }
    }
}

static bool default_is_in_force(const smp_stage *stage, smp_setting setting) {
    return smp_setting_row_of(setting)->info.default_value[0] != '\0' &&
           (setting != SMP_SET_DRY_SEQUENCE_BREAKERS || smp_vocab_has_bytes(stage->vocab));
}

/* Explains the values that differ from those of `in_answer`, or all if that is null. */
static void explain_values(smp_writer *writer, const smp_stage *stage, const smp_stage *in_answer) {
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        const smp_value *value = &stage->settings->values[setting];
        const bool is_own = smp_setting_is_in(setting, stage->kind->name);
        if (in_answer != NULL
                ? smp_stage_reads(stage->kind, setting) &&
                      !smp_values_are_equal(value, &in_answer->settings->values[setting])
            : is_own ? value->present || default_is_in_force(stage, setting)
                     : value->source == SMP_FROM_STAGE) {
            explain_value(writer, stage->settings, setting);
        }
    }
}

static void explain_stage(smp_writer *writer, const sampler_chain *chain, size_t position) {
    const char *name = sampler_chain_stage_name(chain, position);
    smp_write(writer, "stage ");
    smp_write_integer(writer, (int64_t)position + 1);
    smp_write(writer, ": ");
    if (sampler_chain_stage_role(chain, position) == SAMPLER_STAGE_CUSTOM) {
        smp_write_quoted(writer, (const uint8_t *)name, strlen(name));
        smp_write(writer, ", the caller's own\n");
        return;
    }
    const smp_stage *in_answer = smp_chain_stage_in(chain, 0, position);
    for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
        const smp_stage *stage = smp_chain_stage_in(chain, span, position);
        if (span > 0 && stage == in_answer) {
            continue;
        }
        smp_write(writer, span == 0 ? "" : "  ");
        smp_write(writer, span == 0 ? name : smp_setting_name(smp_setting_of_span(span)));
        smp_write(writer, stage != NULL ? "\n" : ": off\n");
        if (stage != NULL) {
            explain_values(writer, stage, span == 0 ? NULL : in_answer);
        }
    }
}

size_t sampler_chain_explain(const sampler_chain *chain, char *buffer, size_t capacity) {
    smp_writer writer = smp_writer_start(buffer, capacity);
    if (chain == NULL) {
        return 0;
    }
    explain_rules(&writer, chain->resolved[0], "chain");
    for (size_t position = 0; position < chain->slot_count; position++) {
        explain_stage(&writer, chain, position);
    }
    explain_rules(&writer, chain->resolved[0], "stopping");
    explain_rules(&writer, chain->resolved[0], "loops");
    explain_rules(&writer, chain->resolved[0], "spans");
    return writer.length;
}
