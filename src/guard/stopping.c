#include "guard/stopping.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"

#include <string.h>

static bool merge_end_tokens(smp_stopping *stopping, const sampler_vocab *vocab,
                             const sampler_settings *settings) {
    const smp_ids added = smp_settings_id_set(settings, SMP_SET_EOS_TOKEN_ID);
    const bool replaces = smp_settings_has(settings, SMP_SET_EOS_TOKEN_ID) &&
                          smp_settings_edge_rules(settings).eos_replaces_end_tokens;
    const size_t kept = replaces ? 0 : vocab->end_token_count;
    const size_t count = kept + added.count;
    sampler_token *ids = smp_allocate(&vocab->allocator, count, sizeof *ids);
    if (ids == NULL) {
        return false;
    }
    memcpy(ids, vocab->end_tokens, kept * sizeof *ids);
    for (size_t at = 0; at < added.count; at++) {
        ids[kept + at] = added.ids[at];
    }
    stopping->end_token_storage = ids;
    stopping->end_tokens = (smp_ids){ids, smp_id_set_normalize(ids, count)};
    return true;
}

sampler_status smp_stopping_create(const sampler_settings *settings, const sampler_vocab *vocab,
                                   smp_stopping **stopping, sampler_error *error) {
    SMP_TRY(smp_check_setting(vocab, settings, SMP_SET_EOS_TOKEN_ID, error));
    SMP_TRY(smp_check_setting(vocab, settings, SMP_SET_STOP_TOKEN_IDS, error));
    SMP_TRY(smp_check_setting(vocab, settings, SMP_SET_STOP, error));
    const smp_patterns stop_strings = {.list = smp_settings_list(settings, SMP_SET_STOP),
                                       .takes_bytes = true};
    smp_stopping *made = smp_allocate_zeroed(&vocab->allocator, 1, sizeof *made);
    if (made == NULL || !merge_end_tokens(made, vocab, settings) ||
        !smp_matcher_build(&made->stop_strings.matcher, &vocab->allocator, &stop_strings)) {
        smp_stopping_destroy(made, &vocab->allocator);
        return smp_out_of_memory(error, "the stopping rules");
    }
    made->stop_tokens = smp_settings_id_set(settings, SMP_SET_STOP_TOKEN_IDS);
    made->ignores_end_tokens = smp_settings_integer(settings, SMP_SET_IGNORE_EOS) != 0;
    made->min_tokens = smp_settings_count(settings, SMP_SET_MIN_TOKENS);
    made->max_tokens = smp_settings_count(settings, SMP_SET_MAX_TOKENS);
    made->max_length = smp_settings_count(settings, SMP_SET_MAX_LENGTH);
    const smp_edge_rules edges = smp_settings_edge_rules(settings);
    made->stop_string_from = edges.stop_ignores_min_tokens
                                 ? 0
                                 : made->min_tokens + edges.stop_needs_more_than_min_tokens;
    made->stop_strings.starting_first_wins = edges.stop_starting_first_wins;
    made->stop_strings.stay_in_text =
        smp_settings_integer(settings, SMP_SET_INCLUDE_STOP_STR_IN_OUTPUT) != 0;
    made->loops = smp_loop_config_read(settings);
    made->loop_action = (smp_loop_action)smp_settings_integer(settings, SMP_SET_LOOP_ACTION);
    made->max_escapes =
        smp_min_size(smp_settings_count(settings, SMP_SET_MAX_ESCAPES), SMP_MAX_ESCAPES);
    made->hides_loops = smp_settings_integer(settings, SMP_SET_HIDE_LOOPS) != 0 &&
                        made->loop_action != SMP_LOOP_ACTION_REPORT &&
                        smp_loop_config_is_on(&made->loops);
    made->stops_in_reasoning = smp_settings_integer(settings, SMP_SET_STOP_IN_REASONING) != 0;
    *stopping = made;
    return SAMPLER_OK;
}

void smp_stopping_destroy(smp_stopping *stopping, const sampler_allocator *allocator) {
    if (stopping != NULL) {
        smp_release(allocator, stopping->end_token_storage);
        smp_release(allocator, stopping->stop_strings.matcher.nodes);
        smp_release(allocator, stopping);
    }
}
