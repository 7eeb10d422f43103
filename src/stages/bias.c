/* l += b for each biased token, and for the last id of each biased sequence whose other ids end the
 * history. A bias of -inf bans the token, and +inf forces it. */
#include "base/error.h"
#include "history/history.h"
#include "stages/edit_list.h"
#include "stages/registry.h"

static bool bias_is_on(const sampler_settings *settings) {
    size_t tokens = 0;
    size_t sequences = 0;
    smp_settings_biases(settings, SMP_SET_LOGIT_BIAS, &tokens);
    smp_settings_biases(settings, SMP_SET_SEQUENCE_BIAS, &sequences);
    return tokens + sequences + smp_settings_id_set(settings, SMP_SET_BEGIN_SUPPRESS_TOKENS).count >
           0;
}

static sampler_status prepare_bias(smp_stage *stage, sampler_error *error) {
    SMP_TRY(smp_check_setting(stage->vocab, stage->settings, SMP_SET_SEQUENCE_BIAS, error));
    SMP_TRY(smp_check_setting(stage->vocab, stage->settings, SMP_SET_BEGIN_SUPPRESS_TOKENS, error));
    return smp_check_setting(stage->vocab, stage->settings, SMP_SET_LOGIT_BIAS, error);
}

static void add_sequence_biases(const smp_stage *stage, const smp_step *step) {
    const smp_history *history = step->history;
    size_t total = 0;
    const smp_bias *items = smp_settings_biases(stage->settings, SMP_SET_SEQUENCE_BIAS, &total);
    for (size_t last = 0, first = 0; last < total; last++) {
        if (items[last].leads) {
            continue;
        }
        while (first < last && last - first <= history->length &&
               items[first].token == history->tokens[history->length - (last - first)]) {
            first++;
        }
        if (first == last) {
            smp_step_add(step, items[last].token, items[last].bias);
        }
        first = last + 1;
    }
}

static sampler_status apply_bias(const smp_stage *stage, const smp_step *step) {
    size_t total = 0;
    const smp_bias *biases = smp_settings_biases(stage->settings, SMP_SET_LOGIT_BIAS, &total);
    for (size_t at = 0; at < total; at++) {
        smp_step_add(step, biases[at].token, biases[at].bias);
    }
    add_sequence_biases(stage, step);
    /* As in transformers, a forced first token does not count. */
    const bool first_is_forced =
        step->history->output_start <= 1 &&
        smp_settings_id_set(stage->settings, SMP_SET_FORCED_BOS_TOKEN_ID).count > 0;
    if (smp_output_length(step->history) == (first_is_forced ? 1 : 0)) {
        smp_step_ban_all(step, smp_settings_id_set(stage->settings, SMP_SET_BEGIN_SUPPRESS_TOKENS));
    }
    return SAMPLER_OK;
}

const smp_stage_kind *smp_bias_stage(void) {
    static const smp_stage_kind kind = {
        .name = "bias",
        .role = SAMPLER_STAGE_BAN,
        .is_on = bias_is_on,
        .apply = apply_bias,
        .prepare = prepare_bias,
    };
    return &kind;
}
