#include "chain/resolve.h"

#include "base/math.h"
#include "chain/ceilings.h"
#include "chain/detector_settings.h"
#include "chain/dialect.h"
#include "chain/mistakes.h"
#include "chain/ranges.h"
#include "vocab/vocab.h"

/* What turns a stage on when it is added by name without it. */
static const struct usual_value {
    smp_setting setting;
    double value;
} USUAL_VALUES[] = {
    {SMP_SET_DRY_MULTIPLIER, 2},
    {SMP_SET_XTC_PROBABILITY, 0.5},
    {SMP_SET_MIROSTAT, 2},
};

static sampler_status add_layer(sampler_settings *resolved, const sampler_settings *layer,
                                smp_source source, sampler_error *error) {
    if (layer == NULL) {
        return SAMPLER_OK;
    }
    if (source != SMP_FROM_OPERATOR && smp_settings_has(layer, SMP_SET_CEILINGS)) {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING, "only the operator's layer may set ceilings");
    }
    SMP_TRY(smp_settings_copy_warnings(resolved, layer, error));
    SMP_TRY(smp_detector_settings_start_layer(resolved, layer, source, error));
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        if (setting != SMP_SET_LOOP_DETECTION) {
            SMP_TRY(smp_settings_overlay(resolved, layer, setting, source, error));
        }
    }
    return SAMPLER_OK;
}

/* Adds to the biases on behalf of another setting. */
static sampler_status ban_for_setting(sampler_settings *resolved, smp_setting cause, smp_ids set,
                                      sampler_error *error) {
    const smp_value *value = &resolved->values[cause];
    if (set.count > 0 && !smp_settings_has(resolved, SMP_SET_LOGIT_BIAS)) {
        smp_settings_mark(resolved, SMP_SET_LOGIT_BIAS, value->key)->source = value->source;
    }
    for (size_t at = 0; at < set.count; at++) {
        SMP_TRY(sampler_settings_add_bias(resolved, set.ids[at], -SMP_INFINITY, error));
    }
    return SAMPLER_OK;
}

/* Kept apart until now so that a request's biases do not replace a model's suppressed tokens. */
static sampler_status ban_suppressed_tokens(sampler_settings *resolved, const sampler_vocab *vocab,
                                            sampler_error *error) {
    const smp_ids set = smp_settings_id_set(resolved, SMP_SET_SUPPRESS_TOKENS);
    SMP_TRY(smp_vocab_check_ids(vocab, set.ids, set.count, "suppress_tokens id", error));
    SMP_TRY(ban_for_setting(resolved, SMP_SET_SUPPRESS_TOKENS, set, error));
    smp_settings_clear(resolved, SMP_SET_SUPPRESS_TOKENS);
    return SAMPLER_OK;
}

/* Other engines go on past an end token, where llama.cpp never draws one. */
static sampler_status ban_ignored_end_tokens(sampler_settings *resolved, const sampler_vocab *vocab,
                                             sampler_error *error) {
    if (smp_dialect_of(resolved) != SMP_DIALECT_LLAMA_CPP ||
        smp_settings_integer(resolved, SMP_SET_IGNORE_EOS) == 0) {
        return SAMPLER_OK;
    }
    const smp_ids own = {vocab->end_tokens, vocab->end_token_count};
    SMP_TRY(ban_for_setting(resolved, SMP_SET_IGNORE_EOS, own, error));
    return ban_for_setting(resolved, SMP_SET_IGNORE_EOS,
                           smp_settings_id_set(resolved, SMP_SET_EOS_TOKEN_ID), error);
}

/* A model's file may name an end token of another vocabulary, which can never be drawn. */
static void drop_foreign_end_tokens(sampler_settings *resolved, const sampler_vocab *vocab) {
    static const smp_setting sets[] = {SMP_SET_EOS_TOKEN_ID, SMP_SET_STOP_TOKEN_IDS,
                                       SMP_SET_BEGIN_SUPPRESS_TOKENS, SMP_SET_FORCED_BOS_TOKEN_ID,
                                       SMP_SET_FORCED_EOS_TOKEN_ID};
    for (size_t at = 0; at < SMP_COUNT_OF(sets); at++) {
        smp_value *value = &resolved->values[sets[at]];
        const sampler_token *ids = smp_settings_id_set(resolved, sets[at]).ids;
        while (value->source == SMP_FROM_MODEL && value->item_count > 0 &&
               (size_t)ids[value->item_count - 1] >= vocab->size) {
            value->item_count--;
            value->byte_count -= sizeof *ids;
        }
    }
}

static sampler_status settle_values(sampler_settings *resolved, const sampler_vocab *vocab,
                                    sampler_error *error) {
    SMP_TRY(smp_dialect_translate(resolved, vocab->size, error));
    smp_settings_put(resolved, SMP_SET_STOPS_AS_DIALECT, 2, SMP_FROM_DIALECT);
    SMP_TRY(smp_warn_of_mistakes(resolved, error));
    if (smp_settings_integer(resolved, SMP_SET_MIN_KEEP) == 0) {
        smp_settings_revise(resolved, SMP_SET_MIN_KEEP, 1);
    }
    SMP_TRY(ban_suppressed_tokens(resolved, vocab, error));
    return smp_detector_settings_settle(resolved, error);
}

static sampler_status settle_length(sampler_settings *resolved, sampler_error *error) {
    const smp_value *tokens = &resolved->values[SMP_SET_MAX_TOKENS];
    const smp_value *length = &resolved->values[SMP_SET_MAX_LENGTH];
    if (tokens->present && length->integer > 0 && length->source < tokens->source) {
        SMP_WARN(resolved, error, "%s has no effect beside %s",
                 smp_settings_shown(resolved, SMP_SET_MAX_LENGTH).text,
                 smp_settings_shown(resolved, SMP_SET_MAX_TOKENS).text);
    }
    if (tokens->present) {
        smp_settings_clear(resolved, SMP_SET_MAX_LENGTH);
    }
    if (resolved->values[SMP_SET_FORCED_EOS_TOKEN_ID].item_count > 0 && tokens->integer <= 0 &&
        length->integer <= 0) {
        SMP_WARN(resolved, error, "%s has no effect without max_tokens or max_length",
                 smp_settings_shown(resolved, SMP_SET_FORCED_EOS_TOKEN_ID).text);
    }
    return SAMPLER_OK;
}

static sampler_status settle_do_sample(sampler_settings *resolved, sampler_error *error) {
    const smp_value *do_sample = &resolved->values[SMP_SET_DO_SAMPLE];
    const smp_value *temperature = &resolved->values[SMP_SET_TEMPERATURE];
    if (do_sample->integer != 0) {
        return SAMPLER_OK;
    }
    const bool wants_temperature = temperature->present && temperature->number != 0;
    /* Other engines' clients have no do_sample to send, so their temperature speaks for it. */
    if (wants_temperature && temperature->source < do_sample->source &&
        smp_dialect_of(resolved) != SMP_DIALECT_TRANSFORMERS) {
        smp_settings_clear(resolved, SMP_SET_DO_SAMPLE);
        return SAMPLER_OK;
    }
    if (wants_temperature && temperature->number != 1 && temperature->source <= do_sample->source) {
        SMP_WARN(resolved, error, "%s has no effect while do_sample is false",
                 smp_settings_shown(resolved, SMP_SET_TEMPERATURE).text);
    }
    smp_settings_clear(resolved, SMP_SET_DYNATEMP_RANGE);
    smp_settings_put(resolved, SMP_SET_TEMPERATURE, 0, (smp_source)do_sample->source);
    smp_settings_mark(resolved, SMP_SET_TEMPERATURE, do_sample->key);
    return SAMPLER_OK;
}

sampler_status smp_resolve_layers(sampler_settings *resolved, const sampler_layers *layers,
                                  const sampler_settings *in_span, const sampler_vocab *vocab,
                                  sampler_error *error) {
    if (layers->default_dialect != NULL) {
        SMP_TRY(sampler_settings_set_string(resolved, "dialect", layers->default_dialect, error));
        resolved->values[SMP_SET_DIALECT].source = SMP_FROM_DIALECT;
    }
    if (layers->family != NULL) {
        smp_detector_settings_add_family(resolved, layers->family);
    }
    SMP_TRY(add_layer(resolved, layers->model_settings, SMP_FROM_MODEL, error));
    SMP_TRY(add_layer(resolved, layers->operator_settings, SMP_FROM_OPERATOR, error));
    SMP_TRY(add_layer(resolved, layers->request_settings, SMP_FROM_REQUEST, error));
    if (in_span != NULL) {
        for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
            SMP_TRY(smp_settings_overlay(resolved, in_span, setting, SMP_FROM_SAME, error));
        }
    }
    smp_dialect_add_defaults(resolved);
    drop_foreign_end_tokens(resolved, vocab);
    SMP_TRY(smp_check_ranges(resolved, error));
    SMP_TRY(settle_length(resolved, error));
    SMP_TRY(smp_apply_ceilings(resolved, layers->request_settings, error));
    SMP_TRY(settle_do_sample(resolved, error));
    SMP_TRY(ban_ignored_end_tokens(resolved, vocab, error));
    return settle_values(resolved, vocab, error);
}

static bool needs_a_stage(smp_setting setting) {
    if (smp_setting_type_of(setting) == SMP_TYPE_OBJECT) {
        return true;
    }
    if (smp_setting_is_in(setting, "chain")) {
        return setting == SMP_SET_ORDER || setting == SMP_SET_DO_SAMPLE;
    }
    /* Stop strings and loops wait for min_tokens too. */
    return !smp_setting_is_in(setting, "stopping") && !smp_setting_is_in(setting, "loops") &&
           !smp_setting_is_in(setting, "spans") && setting != SMP_SET_MIN_TOKENS;
}

sampler_status smp_resolve_rules(sampler_settings *resolved, const sampler_settings *given,
                                 const sampler_vocab *vocab, sampler_error *error) {
    SMP_TRY(add_layer(resolved, given, SMP_FROM_REQUEST, error));
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        if (smp_settings_has(resolved, setting) && needs_a_stage(setting)) {
            SMP_WARN(resolved, error, "%s has no effect on a chain that starts without stages",
                     smp_settings_shown(resolved, setting).text);
            smp_settings_clear(resolved, setting);
        }
    }
    SMP_TRY(smp_check_ranges(resolved, error));
    SMP_TRY(settle_length(resolved, error));
    return settle_values(resolved, vocab, error);
}

static bool applies_to_stage(smp_setting setting, const char *stage) {
    return smp_setting_is_in(setting, stage) || setting == SMP_SET_DIALECT ||
           setting == SMP_SET_MIN_KEEP;
}

static sampler_status add_stage_layer(sampler_settings *resolved, const char *stage,
                                      const sampler_settings *given, sampler_error *error) {
    SMP_TRY(smp_settings_copy_warnings(resolved, given, error));
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        if (!smp_settings_has(given, setting)) {
            continue;
        }
        if (applies_to_stage(setting, stage)) {
            SMP_TRY(smp_settings_overlay(resolved, given, setting, SMP_FROM_STAGE, error));
        } else {
            SMP_WARN(resolved, error, "%s has no effect on the %s stage that it was given to",
                     smp_settings_shown(given, setting).text, stage);
        }
    }
    return SAMPLER_OK;
}

sampler_status smp_resolve_stage(sampler_settings *resolved, const char *stage,
                                 const sampler_settings *given,
                                 const sampler_settings *chain_settings, const sampler_vocab *vocab,
                                 sampler_error *error) {
    SMP_TRY(smp_settings_copy(resolved, chain_settings, SMP_SET_DIALECT, error));
    SMP_TRY(smp_settings_copy(resolved, chain_settings, SMP_SET_MIN_KEEP, error));
    for (size_t at = 0; at < SMP_COUNT_OF(USUAL_VALUES); at++) {
        smp_settings_put(resolved, USUAL_VALUES[at].setting, USUAL_VALUES[at].value,
                         SMP_FROM_USUAL);
    }
    if (given != NULL) {
        SMP_TRY(add_stage_layer(resolved, stage, given, error));
    }
    smp_dialect_add_defaults(resolved);
    for (smp_setting setting = 0; setting < SMP_SETTING_COUNT; setting++) {
        if (!applies_to_stage(setting, stage)) {
            smp_settings_clear(resolved, setting);
        }
    }
    SMP_TRY(smp_check_ranges(resolved, error));
    return settle_values(resolved, vocab, error);
}
