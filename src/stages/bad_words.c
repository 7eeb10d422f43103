/* Bans the last id of each run whose other ids end the history, and each token that would
 * complete a word that is given as text. */
#include "guard/stopping.h"
#include "history/history.h"
#include "stages/edit_list.h"
#include "stages/registry.h"
#include "text/banned.h"

static bool bad_words_is_on(const sampler_settings *settings) {
    return smp_settings_list(settings, SMP_SET_BAD_WORDS_IDS).count > 0 ||
           smp_settings_list(settings, SMP_SET_BAD_WORDS).count > 0;
}

static sampler_status prepare_bad_words(smp_stage *stage, sampler_error *error) {
    SMP_TRY(smp_check_setting(stage->vocab, stage->settings, SMP_SET_BAD_WORDS_IDS, error));
    SMP_TRY(smp_check_setting(stage->vocab, stage->settings, SMP_SET_BAD_WORDS, error));
    const smp_banned_def def = {.vocab = stage->vocab,
                                .strings = smp_settings_list(stage->settings, SMP_SET_BAD_WORDS),
                                .are_words = true};
    return def.strings.count == 0 || smp_banned_compile(stage->tables, &def)
               ? SAMPLER_OK
               : smp_out_of_memory(error, "bad words");
}

static void release_bad_words(smp_stage *stage) {
    smp_banned_release(stage->tables);
}

static sampler_status apply_bad_words(const smp_stage *stage, const smp_step *step) {
    const smp_history *history = step->history;
    const smp_edge_rules rules = smp_settings_edge_rules(stage->settings);
    const size_t visible = rules.counts_spare_prompt ? smp_output_length(history) : history->length;
    const smp_list words = smp_settings_list(stage->settings, SMP_SET_BAD_WORDS_IDS);
    for (size_t at = 0; at < words.count; at++) {
        const smp_list_entry word = smp_list_at(words, at);
        SMP_ASSERT(word.ids != NULL);
        const size_t lead = word.length - 1;
        const bool is_spared = rules.bad_words_spare_end && lead == 0 &&
                               smp_id_set_has(step->stopping->end_tokens, word.ids[0]);
        if (!is_spared && lead <= visible &&
            memcmp(word.ids, history->tokens + history->length - lead, lead * sizeof *word.ids) ==
                0) {
            smp_step_ban(step, word.ids[lead]);
        }
    }
    smp_banned_visit(stage->tables, (smp_ids){smp_output(history), smp_output_length(history)},
                     smp_step_ban_all, step);
    return SAMPLER_OK;
}

const smp_stage_kind *smp_bad_words_stage(void) {
    static const smp_stage_kind kind = {
        .name = "bad_words",
        .role = SAMPLER_STAGE_BAN,
        .is_on = bad_words_is_on,
        .apply = apply_bad_words,
        .table_size = sizeof(smp_banned),
        .prepare = prepare_bad_words,
        .release_tables = release_bad_words,
    };
    return &kind;
}
