#include "config/span_config.h"

#include "base/error.h"

/* Said before a forced close, so that the model turns to its answer and does not think on in it. */
static const char DEFAULT_BUDGET_MESSAGE[] = "\n\nI have thought enough, and will answer now.";

static const smp_setting MARKER_SETTINGS[SMP_GIVEN_KINDS] = {
    [SMP_MARKER_THOUGHT_START] = SMP_SET_REASONING_START,
    [SMP_MARKER_THOUGHT_END] = SMP_SET_REASONING_END,
    [SMP_MARKER_CALL_START] = SMP_SET_TOOL_CALL_START,
    [SMP_MARKER_CALL_END] = SMP_SET_TOOL_CALL_END};

/* Whether it is set, and not to the number that means none. */
static bool span_setting_is_on(const sampler_settings *resolved, smp_setting setting) {
    const bool is_budget =
        setting == SMP_SET_REASONING_BUDGET || setting == SMP_SET_REASONING_SOFT_BUDGET;
    return is_budget                          ? smp_settings_integer(resolved, setting) >= 0
           : setting == SMP_SET_ANSWER_TOKENS ? smp_settings_integer(resolved, setting) > 0
                                              : smp_settings_has(resolved, setting);
}

static size_t budget_of(const sampler_settings *resolved, smp_setting setting) {
    return span_setting_is_on(resolved, setting) ? smp_settings_count(resolved, setting) : SIZE_MAX;
}

static bool wants_formats(const sampler_settings *resolved) {
    if (smp_settings_has(resolved, SMP_SET_SPANS)) {
        return smp_settings_integer(resolved, SMP_SET_SPANS) != 0;
    }
    const bool needs_thoughts = span_setting_is_on(resolved, SMP_SET_REASONING_BUDGET) ||
                                span_setting_is_on(resolved, SMP_SET_REASONING_SOFT_BUDGET) ||
                                span_setting_is_on(resolved, SMP_SET_ANSWER_TOKENS) ||
                                span_setting_is_on(resolved, SMP_SET_IN_REASONING);
    return (needs_thoughts && !(smp_settings_has(resolved, SMP_SET_REASONING_START) &&
                                smp_settings_has(resolved, SMP_SET_REASONING_END))) ||
           (smp_settings_has(resolved, SMP_SET_IN_TOOL_CALL) &&
            !smp_settings_has(resolved, SMP_SET_TOOL_CALL_START));
}

static smp_marker_config read_marker_config(const sampler_settings *resolved, smp_ids end_tokens) {
    const bool has_default = !smp_settings_has(resolved, SMP_SET_REASONING_BUDGET_MESSAGE) &&
                             smp_settings_edge_rules(resolved).closes_thought_with_message;
    return (smp_marker_config){
        .finds_formats = wants_formats(resolved),
        .end_tokens = end_tokens,
        .limits = {budget_of(resolved, SMP_SET_REASONING_BUDGET),
                   budget_of(resolved, SMP_SET_REASONING_SOFT_BUDGET),
                   smp_settings_count(resolved, SMP_SET_ANSWER_TOKENS),
                   smp_settings_count(resolved, SMP_SET_MAX_TOKENS)},
        .message = has_default ? DEFAULT_BUDGET_MESSAGE
                               : smp_settings_string(resolved, SMP_SET_REASONING_BUDGET_MESSAGE),
        .message_is_default = has_default,
        .closes_bare = smp_settings_edge_rules(resolved).closes_thought_bare};
}

static sampler_status compile_markers(const sampler_settings *resolved, const sampler_vocab *vocab,
                                      smp_marker_config *config, bool wants_roles,
                                      smp_markers **markers, sampler_error *error) {
    size_t count = 0;
    for (size_t kind = 0; kind < SMP_GIVEN_KINDS; kind++) {
        SMP_TRY(smp_check_setting(vocab, resolved, MARKER_SETTINGS[kind], error));
        config->given[kind] = smp_settings_list(resolved, MARKER_SETTINGS[kind]);
        count += config->given[kind].count;
    }
    const bool is_wanted = count > 0 || config->finds_formats || wants_roles;
    return !is_wanted || smp_markers_compile(config, vocab, markers)
               ? SAMPLER_OK
               : smp_out_of_memory(error, "the markers");
}

static sampler_status check_message(const sampler_settings *resolved,
                                    const smp_marker_config *config, const smp_markers *markers,
                                    sampler_error *error) {
    if (markers != NULL && markers->script.closing_count > 0 && smp_markers_found(markers) &&
        markers->script.message_tokens == 0 && !config->message_is_default &&
        config->message[0] != '\0') {
        return SMP_FAIL(error, SAMPLER_ERROR_SETTING,
                        "%s \"%.80s\" cannot be spelt with the vocabulary's pieces",
                        smp_settings_key(resolved, SMP_SET_REASONING_BUDGET_MESSAGE),
                        config->message);
    }
    return SAMPLER_OK;
}

static sampler_status warn_of_missing_markers(const sampler_settings *resolved, bool finds_formats,
                                              const smp_markers *markers, smp_warnings *warnings,
                                              sampler_error *error) {
    static const char thoughts[] =
        "reasoning_start and reasoning_end, given or found in the vocabulary";
    const bool lacks_thoughts = markers == NULL || !markers->list.found[SMP_MARKER_THOUGHT_START];
    const bool lacks_calls = markers == NULL || !markers->list.found[SMP_MARKER_CALL_START];
    const bool cannot_close = lacks_thoughts || markers->script.closing_count == 0 ||
                              markers->script.closings[0].token_count == 0;
    const struct {
        smp_setting setting;
        bool is_idle;
        const char *needs;
    } checks[] = {
        {SMP_SET_REASONING_BUDGET, cannot_close, thoughts},
        {SMP_SET_REASONING_SOFT_BUDGET, cannot_close, thoughts},
        {SMP_SET_ANSWER_TOKENS, cannot_close, thoughts},
        {SMP_SET_IN_REASONING, lacks_thoughts, thoughts},
        {SMP_SET_IN_TOOL_CALL, lacks_calls, "tool_call_start, given or found in the vocabulary"},
        {SMP_SET_REASONING_END, lacks_thoughts, "reasoning_start"},
        {SMP_SET_TOOL_CALL_END, lacks_calls, "tool_call_start"},
        {SMP_SET_SPANS, finds_formats && !smp_markers_found(markers),
         "the tokens of a known chat format in the vocabulary"}};
    /* A format whose markers are text can only be told from the output. */
    const char *unless = finds_formats && markers != NULL && lacks_thoughts
                             ? ", unless a reply opens with a marker in plain text"
                             : "";
    for (size_t at = 0; at < SMP_COUNT_OF(checks); at++) {
        if (checks[at].is_idle && span_setting_is_on(resolved, checks[at].setting)) {
            SMP_TRY(smp_warn(warnings, error, "%s has no effect without %s%s",
                             smp_settings_shown(resolved, checks[at].setting).text,
                             checks[at].needs, unless));
        }
    }
    return SAMPLER_OK;
}

sampler_status smp_span_config_create(const sampler_settings *resolved, const sampler_vocab *vocab,
                                      smp_ids end_tokens, bool wants_roles, smp_markers **markers,
                                      smp_warnings *warnings, sampler_error *error) {
    *markers = NULL;
    smp_marker_config config = read_marker_config(resolved, end_tokens);
    sampler_status status = compile_markers(resolved, vocab, &config, wants_roles, markers, error);
    if (status == SAMPLER_OK) {
        status = check_message(resolved, &config, *markers, error);
    }
    if (status == SAMPLER_OK) {
        status = warn_of_missing_markers(resolved, config.finds_formats, *markers, warnings, error);
    }
    if (status != SAMPLER_OK) {
        smp_markers_destroy(*markers);
        *markers = NULL;
    }
    return status;
}
