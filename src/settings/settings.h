/* Reading resolved settings. An absent value reads as its native default, and an absent list as
 * empty. Every value is within its range in the table. Pointers last as long as the settings. */
#ifndef SMP_SETTINGS_H
#define SMP_SETTINGS_H

#include "base/id_set.h"
#include "base/list_entry.h"
#include "settings/table.h"
#include "settings/warnings.h"

typedef struct smp_bias {
    sampler_token token;
    bool leads;      /* it is not the last id of its sequence, and has no bias */
    bool was_quoted; /* in a pair, where llama.cpp takes it for text */
    double bias;     /* never NaN */
} smp_bias;

SMP_INTERNAL bool smp_settings_has(const sampler_settings *settings, smp_setting setting);
SMP_INTERNAL double smp_settings_number(const sampler_settings *settings, smp_setting setting);

/* Also a flag, as 0 or 1, and a choice, as its index. */
SMP_INTERNAL int64_t smp_settings_integer(const sampler_settings *settings, smp_setting setting);

/* An integer as a count of tokens: a negative one gives 0, and a huge one saturates. */
SMP_INTERNAL size_t smp_settings_count(const sampler_settings *settings, smp_setting setting);

/* A window's length, where -1 is the whole history. */
static inline size_t smp_settings_window(const sampler_settings *settings, smp_setting setting) {
    return smp_settings_integer(settings, setting) < 0 ? INT32_MAX
                                                       : smp_settings_count(settings, setting);
}

/* The frequency and presence penalties follow penalty_window while they have no window of their
 * own. */
static inline smp_setting smp_window_in_force(const sampler_settings *settings,
                                              smp_setting window) {
    const bool may_follow = window == SMP_SET_FREQUENCY_WINDOW || window == SMP_SET_PRESENCE_WINDOW;
    return may_follow && !smp_settings_has(settings, window) ? SMP_SET_PENALTY_WINDOW : window;
}

/* A string, or a choice's name. */
SMP_INTERNAL const char *smp_settings_string(const sampler_settings *settings, smp_setting setting);

/* Ascending and distinct. */
SMP_INTERNAL smp_ids smp_settings_id_set(const sampler_settings *settings, smp_setting setting);

SMP_INTERNAL smp_list smp_settings_list(const sampler_settings *settings, smp_setting setting);

/* In the order given; a token may come more than once. */
SMP_INTERNAL const smp_bias *smp_settings_biases(const sampler_settings *settings,
                                                 smp_setting setting, size_t *count);

/* For a set of ids, a list or the biases: its ids must exist, and its strings need the bytes. */
SMP_INTERNAL sampler_status smp_check_setting(const sampler_vocab *vocab,
                                              const sampler_settings *settings, smp_setting setting,
                                              sampler_error *error);

/* For messages: the name by which the value was given, or the setting's own if it is absent. */
SMP_INTERNAL const char *smp_settings_key(const sampler_settings *settings, smp_setting setting);

typedef struct smp_value_text {
    char text[128];
} smp_value_text;

/* For messages: that name, and the start of the value. */
SMP_INTERNAL smp_value_text smp_settings_shown(const sampler_settings *settings,
                                               smp_setting setting);

/* Where a stage or the stopping departs from its native rule. Each dialect's record gives these. */
typedef struct smp_edge_rules {
    bool top_k_keeps_ties;
    bool cutoffs_keep_ties;    /* epsilon and eta, at the min_keep boundary */
    bool typical_keeps_ties;   /* and it stops at a mass that reaches typical_p */
    bool counts_spare_prompt;  /* frequency, presence and bad words see the output only */
    bool bad_words_spare_end;  /* a bad word that is just an end token is passed over */
    bool xtc_spares_protected; /* and it takes p > threshold, and keeps ties for the least likely */
    bool min_tokens_gives_way; /* to a mask that allows only end tokens */

    bool stop_needs_more_than_min_tokens;
    bool stop_ignores_min_tokens;
    bool eos_replaces_end_tokens;
    bool refuses_prompt_at_max_length;

    bool closes_thought_with_message; /* unless reasoning_budget_message says otherwise */

    /* Only in a chain that an earlier release saved. */
    bool stop_starting_first_wins;
    bool dry_always_sees_prompt;
    bool closes_thought_bare; /* with its end marker alone, and lets another open */
} smp_edge_rules;

SMP_INTERNAL smp_edge_rules smp_settings_edge_rules(const sampler_settings *settings);

#endif
