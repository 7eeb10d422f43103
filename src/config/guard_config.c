#include "config/guard_config.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"

#include <string.h>

static size_t read_pattern_size(const sampler_settings *settings, smp_setting setting) {
    return smp_min_size(smp_settings_count(settings, setting), SMP_MAX_PERIOD);
}

smp_loop_config smp_loop_config_read(const sampler_settings *settings) {
    smp_loop_config config = {.automatic = smp_settings_has(settings, SMP_SET_LOOP_DETECTION)};
    config.patience = (sampler_patience)smp_settings_integer(settings, SMP_SET_LOOP_PATIENCE);

    const size_t count = smp_settings_count(settings, SMP_SET_MIN_COUNT);
    const size_t longest = read_pattern_size(settings, SMP_SET_MAX_PATTERN_SIZE);
    if (count >= 2 && longest > 0) {
        const size_t shortest = read_pattern_size(settings, SMP_SET_MIN_PATTERN_SIZE);
        config.min_pattern_size = smp_min_size(smp_max_size(shortest, 1), longest);
        config.max_pattern_size = longest;
        config.min_count = count;
        config.min_layout_run = smp_settings_count(settings, SMP_SET_MIN_LAYOUT_RUN);
    }

    const size_t consecutive = smp_settings_count(settings, SMP_SET_MAX_CONSECUTIVE_TOKENS);
    config.max_consecutive = consecutive == 1 ? 2 : consecutive;

    const size_t repeats = smp_settings_count(settings, SMP_SET_MAX_NGRAM_REPEATS);
    const size_t size = read_pattern_size(settings, SMP_SET_NGRAM_SIZE);
    if (repeats >= 2 && size >= 2) {
        config.ngram_size = size;
        config.ngram_repeats = repeats;
    }
    config.hides = smp_settings_integer(settings, SMP_SET_HIDE_LOOPS) != 0 &&
                   smp_settings_integer(settings, SMP_SET_LOOP_ACTION) != SMP_LOOP_ACTION_REPORT &&
                   smp_loop_config_is_on(&config);
    /* A rule that fires by the fourth copy never has four to hold. */
    const size_t copies =
        smp_max_size(smp_max_size(config.min_count, config.max_consecutive), config.ngram_repeats);
    config.reads_text =
        config.automatic || (config.hides && (copies > 4 || config.min_layout_run > 0));
    return config;
}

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
    const int64_t action = smp_settings_integer(settings, SMP_SET_LOOP_ACTION);
    made->on_loop = action == SMP_LOOP_ACTION_REPORT   ? SAMPLER_LOOP_REPORTED
                    : action == SMP_LOOP_ACTION_ESCAPE ? SAMPLER_LOOP_ESCAPED
                                                       : SAMPLER_LOOP_STOPPED;
    made->max_reports = SAMPLER_MAX_LOOPS;
    made->max_escapes =
        smp_min_size(smp_settings_count(settings, SMP_SET_MAX_ESCAPES), SMP_MAX_ESCAPES);
    made->host_rewinds = smp_settings_integer(settings, SMP_SET_HOST_REWINDS) != 0;
    made->refuses_full_prompt = edges.refuses_prompt_at_max_length && made->max_length > 0;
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
