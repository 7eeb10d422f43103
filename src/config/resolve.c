/* Stacks the layers, and turns what they say into values that can be read as they stand.
 * resolve_values and fill_config, near the end, give the steps and the reasons for their order. */
#include "base/math.h"
#include "config/dialect.h"

#include <string.h>

/* Whether the setting belongs in a configuration of this scope. */
static bool is_in_scope(const smp_config_input *input, smp_setting setting) {
    if (input->scope == SMP_ONE_STAGE) {
        return smp_stage_reads(input->stage, setting) || setting == SMP_SET_DIALECT ||
               setting == SMP_SET_MIN_KEEP;
    }
    /* Stop strings and loops wait for min_tokens too, so it needs no stage. */
    const bool needs_stages =
        (smp_setting_is_of_a_stage(setting) && setting != SMP_SET_MIN_TOKENS) ||
        smp_setting_type_of(setting) == SAMPLER_SETTING_OBJECT || setting == SMP_SET_ORDER ||
        setting == SMP_SET_DO_SAMPLE;
    return input->scope == SMP_WHOLE_CHAIN || !needs_stages;
}

static sampler_status copy_value(const smp_resolver *r, const sampler_settings *layer,
                                 smp_setting setting, smp_source source) {
    const smp_config_input *input = r->input;
    if (!is_in_scope(input, setting)) {
        return smp_warn(r->warnings, r->error, "%s has no effect on %s%s%s",
                        smp_settings_shown(layer, setting).text,
                        input->stage != NULL ? "the " : "a chain that starts without stages",
                        input->stage != NULL ? input->stage->name : "",
                        input->stage != NULL ? " stage that it was given to" : "");
    }
    if (setting == SMP_SET_PENALTY_WINDOW) { /* they are one window, so it replaces both */
        smp_settings_clear(r->values, SMP_SET_REPETITION_CONTEXT_SIZE);
    }
    if (setting == SMP_SET_REPETITION_CONTEXT_SIZE &&
        smp_settings_has(layer, SMP_SET_PENALTY_WINDOW) &&
        layer->values[setting].integer != layer->values[SMP_SET_PENALTY_WINDOW].integer) {
        SMP_RESOLVER_WARN(r, "%s has no effect beside %s",
                          smp_shown_value(r, SMP_SET_PENALTY_WINDOW).text,
                          smp_settings_shown(layer, setting).text);
    }
    /* These two are read from their layers, by the detectors' rules and the ceilings'. */
    return setting == SMP_SET_LOOP_DETECTION || setting == SMP_SET_CEILINGS
               ? SAMPLER_OK
               : smp_settings_overlay(r->values, layer, setting, source, r->error);
}

static sampler_status add_layer(const smp_resolver *r, const sampler_settings *layer,
                                smp_source source) {
    if (layer == NULL) {
        return SAMPLER_OK;
    }
    if (source < SMP_FROM_STAGE && source != SMP_FROM_OPERATOR &&
        smp_settings_has(layer, SMP_SET_CEILINGS)) {
        return SMP_FAIL(r->error, SAMPLER_ERROR_SETTING,
                        "only the operator's layer may set ceilings");
    }
    SMP_TRY(smp_warnings_copy(r->warnings, &layer->warnings, r->error));
    if (is_in_scope(r->input, SMP_SET_LOOP_DETECTION)) {
        SMP_TRY(smp_replace_detectors(r, layer, source));
    }
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        if (smp_settings_has(layer, setting)) {
            SMP_TRY(copy_value(r, layer, setting, source));
        }
    }
    return SAMPLER_OK;
}

/* A stage that is added by name takes its chain's dialect and min_keep, and is on by default. */
static sampler_status stack_stage_layers(const smp_resolver *r) {
    const smp_config_input *input = r->input;
    SMP_TRY(copy_value(r, input->chain_settings, SMP_SET_DIALECT, SMP_FROM_SAME));
    SMP_TRY(copy_value(r, input->chain_settings, SMP_SET_MIN_KEEP, SMP_FROM_SAME));
    if (input->stage->by_name.value != 0) {
        smp_settings_put(r->values, input->stage->by_name.setting, input->stage->by_name.value,
                         SMP_FROM_STAGE_DEFAULT);
    }
    return add_layer(r, input->layers.request_settings, SMP_FROM_STAGE);
}

static sampler_status stack_layers(const smp_resolver *r, const sampler_settings *in_span) {
    const sampler_layers *layers = &r->input->layers;
    if (layers->default_dialect != NULL) {
        const smp_target to = {r->values, SMP_SET_DIALECT, "dialect", r->error};
        SMP_TRY(smp_target_set_string(&to, layers->default_dialect));
        smp_target_value(&to)->source = SMP_FROM_DIALECT;
    }
    SMP_TRY(layers->family != NULL ? smp_add_family_detectors(r, layers->family) : SAMPLER_OK);
    SMP_TRY(add_layer(r, layers->model_settings, SMP_FROM_MODEL));
    SMP_TRY(add_layer(r, layers->operator_settings, SMP_FROM_OPERATOR));
    SMP_TRY(add_layer(r, layers->request_settings, SMP_FROM_REQUEST));
    return add_layer(r, in_span, SMP_FROM_SAME);
}

static void drop_if_from_model(const smp_resolver *r, smp_setting setting, bool is_dropped) {
    if (is_dropped && smp_value_of(r, setting)->source == SMP_FROM_MODEL) {
        smp_settings_clear(r->values, setting);
    }
}

/* A model's file is written for transformers, and may name tokens of another vocabulary. */
static void drop_models_foreign_values(const smp_resolver *r) {
    static const smp_setting sets[] = {SMP_SET_EOS_TOKEN_ID, SMP_SET_STOP_TOKEN_IDS,
                                       SMP_SET_BEGIN_SUPPRESS_TOKENS, SMP_SET_FORCED_BOS_TOKEN_ID,
                                       SMP_SET_FORCED_EOS_TOKEN_ID};
    drop_if_from_model(r, SMP_SET_DO_SAMPLE, !r->dialect->reads_model_do_sample);
    drop_if_from_model(r, SMP_SET_MAX_LENGTH, !r->dialect->reads_model_counts);
    drop_if_from_model(r, SMP_SET_N, !r->dialect->reads_model_counts);
    for (size_t at = 0; at < SMP_COUNT_OF(sets); at++) {
        smp_value *value = smp_value_of(r, sets[at]);
        const sampler_token *ids = smp_settings_id_set(r->values, sets[at]).ids;
        while (value->source == SMP_FROM_MODEL && value->item_count > 0 &&
               (size_t)ids[value->item_count - 1] >= r->input->vocab->size) {
            value->item_count--;
            value->byte_count -= sizeof *ids;
        }
    }
}

static void put_default(const smp_resolver *r, smp_setting setting, double value) {
    if (!smp_settings_has(r->values, setting) && is_in_scope(r->input, setting)) {
        smp_settings_put(r->values, setting, value, SMP_FROM_DIALECT);
    }
}

static void add_dialect_defaults(const smp_resolver *r) {
    const smp_dialect *dialect = r->dialect;
    const bool has_context_size = smp_settings_has(r->values, SMP_SET_REPETITION_CONTEXT_SIZE);
    for (size_t at = 0; at < SMP_COUNT_OF(dialect->defaults) && dialect->defaults[at].setting != 0;
         at++) {
        const smp_setting setting = dialect->defaults[at].setting;
        put_default(r, setting, dialect->defaults[at].value);
        if (setting == SMP_SET_PENALTY_WINDOW && has_context_size &&
            dialect->has_separate_windows) {
            put_default(r, SMP_SET_FREQUENCY_WINDOW, dialect->defaults[at].value);
            put_default(r, SMP_SET_PRESENCE_WINDOW, dialect->defaults[at].value);
        }
    }
    if (has_context_size) {
        smp_values_swap(smp_value_of(r, SMP_SET_PENALTY_WINDOW),
                        smp_value_of(r, SMP_SET_REPETITION_CONTEXT_SIZE));
        smp_settings_clear(r->values, SMP_SET_REPETITION_CONTEXT_SIZE);
    }
}

static sampler_status choose_length_limit(const smp_resolver *r) {
    const smp_value *tokens = smp_value_of(r, SMP_SET_MAX_TOKENS);
    const smp_value *length = smp_value_of(r, SMP_SET_MAX_LENGTH);
    if (tokens->present && length->integer > 0 && length->source < tokens->source) {
        SMP_RESOLVER_WARN(r, "%s has no effect beside %s",
                          smp_shown_value(r, SMP_SET_MAX_LENGTH).text,
                          smp_shown_value(r, SMP_SET_MAX_TOKENS).text);
    }
    if (tokens->present) {
        smp_settings_clear(r->values, SMP_SET_MAX_LENGTH);
    }
    if (smp_value_of(r, SMP_SET_FORCED_EOS_TOKEN_ID)->item_count > 0 && tokens->integer <= 0 &&
        length->integer <= 0) {
        SMP_RESOLVER_WARN(r, "%s has no effect without max_tokens or max_length",
                          smp_shown_value(r, SMP_SET_FORCED_EOS_TOKEN_ID).text);
    }
    return SAMPLER_OK;
}

/* do_sample=false becomes a temperature of 0, unless a higher layer asks for another. */
static sampler_status apply_do_sample(const smp_resolver *r) {
    const smp_value *do_sample = smp_value_of(r, SMP_SET_DO_SAMPLE);
    const smp_value *temperature = smp_value_of(r, SMP_SET_TEMPERATURE);
    if (do_sample->integer != 0) {
        return SAMPLER_OK;
    }
    const bool wants_temperature = temperature->present && temperature->number != 0;
    /* Most engines' clients have no do_sample to send, so their temperature speaks for it. */
    if (wants_temperature && temperature->source < do_sample->source &&
        !r->dialect->do_sample_beats_temperature) {
        smp_settings_clear(r->values, SMP_SET_DO_SAMPLE);
        return SAMPLER_OK;
    }
    if (wants_temperature && temperature->number != 1 && temperature->source <= do_sample->source) {
        SMP_RESOLVER_WARN(r, "%s has no effect while do_sample is false",
                          smp_shown_value(r, SMP_SET_TEMPERATURE).text);
    }
    smp_settings_clear(r->values, SMP_SET_DYNATEMP_RANGE);
    smp_settings_put(r->values, SMP_SET_TEMPERATURE, 0, (smp_source)do_sample->source);
    smp_settings_mark(r->values, SMP_SET_TEMPERATURE, do_sample->key);
    return SAMPLER_OK;
}

/* A setting that is to be added to on behalf of `cause`, whose key and source it takes if new. */
static smp_target target_for(const smp_resolver *r, smp_setting setting, smp_setting cause) {
    const smp_value *value = smp_value_of(r, cause);
    if (!smp_settings_has(r->values, setting)) {
        smp_settings_mark(r->values, setting, value->key)->source = value->source;
    }
    return (smp_target){r->values, setting, smp_settings_key(r->values, setting), r->error};
}

/* Takes the ids out of a list of strings and ids, and adds them to a set. */
static sampler_status move_ids(const smp_resolver *r, smp_setting list, smp_setting set) {
    smp_value *from = smp_value_of(r, list);
    size_t kept = 0;
    for (size_t at = 0; at < from->entry_count; at++) {
        const smp_list_entry entry = smp_list_at(smp_settings_list(r->values, list), at);
        if (entry.ids == NULL) {
            from->entries[kept++] = from->entries[at];
            continue;
        }
        const smp_target to = target_for(r, set, list);
        SMP_TRY(smp_vocab_check_ids(r->input->vocab, entry.ids, 1, from->key, r->error));
        SMP_TRY(smp_value_add_items(&to, smp_target_value(&to), entry.ids, 1, sizeof *entry.ids));
    }
    from->entry_count = kept;
    smp_value_normalize_ids(smp_value_of(r, set));
    return SAMPLER_OK;
}

static sampler_status ban_for(const smp_resolver *r, smp_setting cause, smp_ids set) {
    for (size_t at = 0; at < set.count; at++) {
        const smp_target to = target_for(r, SMP_SET_LOGIT_BIAS, cause);
        SMP_TRY(smp_target_add_bias(&to, (smp_ids){&set.ids[at], 1}, -SMP_INFINITY));
    }
    return SAMPLER_OK;
}

/* These stay apart while layers are stacked, so that a request's biases do not replace a model's
 * suppressed tokens, nor its `stop` the model's stop_token_ids. */
static sampler_status merge_token_lists(const smp_resolver *r) {
    const sampler_vocab *vocab = r->input->vocab;
    SMP_TRY(move_ids(r, SMP_SET_STOP, SMP_SET_STOP_TOKEN_IDS));
    if (!is_in_scope(r->input, SMP_SET_LOGIT_BIAS)) {
        return SAMPLER_OK;
    }
    if (r->dialect->ignore_eos_bans && smp_settings_integer(r->values, SMP_SET_IGNORE_EOS) != 0) {
        const smp_ids given = smp_settings_id_set(r->values, SMP_SET_EOS_TOKEN_ID);
        SMP_TRY(
            ban_for(r, SMP_SET_IGNORE_EOS, (smp_ids){vocab->end_tokens, vocab->end_token_count}));
        SMP_TRY(ban_for(r, SMP_SET_IGNORE_EOS, given));
    }
    const smp_ids set = smp_settings_id_set(r->values, SMP_SET_SUPPRESS_TOKENS);
    SMP_TRY(smp_vocab_check_ids(vocab, set.ids, set.count, "suppress_tokens id", r->error));
    SMP_TRY(ban_for(r, SMP_SET_SUPPRESS_TOKENS, set));
    smp_settings_clear(r->values, SMP_SET_SUPPRESS_TOKENS);
    return SAMPLER_OK;
}

static sampler_status choose_adaptive_stage(const smp_resolver *r) {
    /* Presets send a target of 0 for off. llama.cpp aims at it, but only where samplers lists the
     * stage. */
    if (smp_settings_number(r->values, SMP_SET_ADAPTIVE_TARGET) == 0 && r->input->stage == NULL) {
        smp_stage_list listed;
        SMP_TRY(smp_list_stages(r, &listed));
        if (!smp_settings_has(r->values, SMP_SET_ORDER) ||
            !smp_stage_list_has(&listed, smp_stage_of_setting(SMP_SET_ADAPTIVE_TARGET))) {
            smp_settings_revise(r->values, SMP_SET_ADAPTIVE_TARGET, -1);
        }
    }
    if (smp_settings_integer(r->values, SMP_SET_MIROSTAT) != 0 &&
        smp_settings_number(r->values, SMP_SET_ADAPTIVE_TARGET) >= 0) {
        return SMP_FAIL(r->error, SAMPLER_ERROR_SETTING,
                        "%s and %s conflict: mirostat and adaptive_p must each come last",
                        smp_shown_value(r, SMP_SET_MIROSTAT).text,
                        smp_shown_value(r, SMP_SET_ADAPTIVE_TARGET).text);
    }
    return SAMPLER_OK;
}

/* Engines differ on whether a window of 0 is empty or unlimited. */
static sampler_status warn_of_empty_windows(const smp_resolver *r) {
    static const smp_setting pairs[][2] = {
        {SMP_SET_NO_REPEAT_NGRAM_SIZE, SMP_SET_NO_REPEAT_NGRAM_WINDOW},
        {SMP_SET_REPETITION_PENALTY, SMP_SET_PENALTY_WINDOW},
        {SMP_SET_FREQUENCY_PENALTY, SMP_SET_FREQUENCY_WINDOW},
        {SMP_SET_PRESENCE_PENALTY, SMP_SET_PRESENCE_WINDOW},
        {SMP_SET_DRY_MULTIPLIER, SMP_SET_DRY_WINDOW},
    };
    for (size_t at = 0; at < SMP_COUNT_OF(pairs); at++) {
        const smp_setting amount = pairs[at][0];
        const smp_setting window = smp_window_in_force(r->values, pairs[at][1]);
        if (smp_settings_number(r->values, amount) != smp_setting_row_of(amount)->fallback &&
            smp_settings_integer(r->values, window) == 0) {
            SMP_RESOLVER_WARN(r,
                              "%s has no effect while %s is 0, which is off here, though some "
                              "engines read it as the whole history; that is -1",
                              smp_shown_value(r, amount).text, smp_settings_key(r->values, window));
        }
    }
    return SAMPLER_OK;
}

/* Some clients put commas between breakers or cut their JSON short, and presets keep banned strings
 * as the lines of one text. */
static sampler_status warn_if_joined(const smp_resolver *r, smp_setting setting, char separator) {
    const smp_list list = smp_settings_list(r->values, setting);
    if (list.count != 1 || !smp_stage_of_setting(setting)->is_on(r->values)) {
        return SAMPLER_OK;
    }
    const smp_list_entry only = smp_list_at(list, 0);
    if (only.bytes != NULL && only.length > 2 &&
        (memchr(only.bytes + 1, separator, only.length - 2) != NULL ||
         memcmp(only.bytes, "[\"", 2) == 0)) {
        SMP_RESOLVER_WARN(r, "%s is one string; give several as a JSON array",
                          smp_shown_value(r, setting).text);
    }
    return SAMPLER_OK;
}

#ifdef SAMPLER_DEBUG
/* What readers of resolved settings rely on. */
static bool is_resolved(const sampler_settings *values) {
    bool is_sound = smp_settings_count(values, SMP_SET_MIN_KEEP) > 0 &&
                    !smp_settings_has(values, SMP_SET_CEILINGS) && values->warnings.count == 0;
    for (smp_setting setting = 0; is_sound && setting < SMP_SETTING_COUNT; setting++) {
        is_sound = values->values[setting].deferred == NULL &&
                   (smp_setting_type_of(setting) > SAMPLER_SETTING_INTEGER ||
                    !smp_settings_has(values, setting) ||
                    smp_is_in_range(setting, smp_settings_number(values, setting)));
    }
    return is_sound;
}
#endif

/* Fills `r->values`, which start empty, and `dialect`. `in_span` is null for the answer, and else
 * the members of in_reasoning or in_tool_call. */
static sampler_status resolve_values(const smp_resolver *r, const sampler_settings *in_span,
                                     smp_dialect *dialect) {
    /* 1. Stack the layers. Only then is the dialect known, and with it what lies below them. */
    SMP_TRY(r->input->stage != NULL ? stack_stage_layers(r) : stack_layers(r, in_span));
    *dialect = smp_dialect_of(r->values);
    smp_set_edge_rules(r->values);
    drop_models_foreign_values(r);
    add_dialect_defaults(r);

    /* 2. Put the engine's values in native terms, so that later steps know one meaning of each. */
    SMP_TRY(smp_check_ranges(r));
    SMP_TRY(dialect->translate != NULL ? dialect->translate(r) : SAMPLER_OK);
    if (smp_settings_integer(r->values, SMP_SET_MIN_KEEP) == 0) {
        smp_settings_revise(r->values, SMP_SET_MIN_KEEP, 1);
    }

    /* 3. Apply the ceilings, while each list is still as long as its sender made it. A ceiling
     * gives max_tokens a value, which must not displace max_length, so that choice comes first. */
    SMP_TRY(choose_length_limit(r));
    SMP_TRY(smp_apply_ceilings(r));

    /* 4. Rewrite the settings that stand for others, and check those that go together. */
    SMP_TRY(apply_do_sample(r));
    SMP_TRY(merge_token_lists(r));
    SMP_TRY(choose_adaptive_stage(r));
    SMP_TRY(smp_check_detectors(r));

    /* 5. Warn of what is valid, and seldom meant. */
    SMP_TRY(warn_of_empty_windows(r));
    SMP_TRY(warn_if_joined(r, SMP_SET_DRY_SEQUENCE_BREAKERS, ','));
    SMP_TRY(warn_if_joined(r, SMP_SET_BANNED_STRINGS, '\n'));
    SMP_ASSERT(is_resolved(r->values));
    return SAMPLER_OK;
}

/* A span's values come from the same layers, with its own object laid over them all. */
static sampler_status resolve_span(smp_resolver r, size_t span, smp_config *config) {
    sampler_settings *members = config->values[0]->values[smp_setting_of_span(span)].members;
    smp_dialect dialect;
    SMP_TRY(sampler_settings_create(&r.input->vocab->allocator, &config->values[span], r.error));
    r.values = config->values[span];
    r.dialect = &dialect;
    SMP_TRY(resolve_values(&r, members, &dialect));
    smp_settings_clear(r.values, SMP_SET_IN_REASONING);
    smp_settings_clear(r.values, SMP_SET_IN_TOOL_CALL);
    /* The answer's values keep the object, and a snapshot could not bring back a number out of
     * range in it. So each becomes what it came to mean. */
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        if (smp_setting_type_of(setting) <= SAMPLER_SETTING_INTEGER &&
            !smp_is_in_range(setting, smp_settings_number(members, setting))) {
            smp_settings_revise(members, setting, smp_settings_number(r.values, setting));
        }
    }
    return SAMPLER_OK;
}

static sampler_status fill_config(const smp_config_input *input, smp_config *config,
                                  smp_warnings *warnings, sampler_error *error) {
    smp_dialect dialect;
    const smp_resolver r = {input, &dialect, config->values[0], warnings, error};
    SMP_TRY(resolve_values(&r, NULL, &dialect));
    for (size_t span = 1; span < SMP_CHAIN_SPANS; span++) {
        config->values[span] = r.values;
        if (smp_settings_has(r.values, smp_setting_of_span(span))) {
            SMP_TRY(resolve_span(r, span, config));
        }
    }
    /* 6. Choose the stages, which takes every span's values. Their cost is known only then. */
    SMP_TRY(input->scope == SMP_WHOLE_CHAIN ? smp_plan_stages(&r, config) : SAMPLER_OK);
    for (size_t span = 0; span < SMP_CHAIN_SPANS; span++) {
        smp_limit_windows(&r, config, span);
    }
    return SAMPLER_OK;
}

sampler_status smp_resolve(const smp_config_input *input, smp_config *config,
                           smp_warnings *warnings, sampler_error *error) {
    *config = (smp_config){.stage_count = 0};
    SMP_TRY(sampler_settings_create(&input->vocab->allocator, &config->values[0], error));
    const sampler_status status = fill_config(input, config, warnings, error);
    for (size_t span = SMP_CHAIN_SPANS; status != SAMPLER_OK && span-- > 0;) {
        if (span == 0 || config->values[span] != config->values[0]) {
            sampler_settings_destroy(config->values[span]);
        }
    }
    return status;
}
