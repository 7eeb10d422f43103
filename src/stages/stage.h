/* What a stage is. Each has a file of its own, which returns its smp_stage_kind, and a row in
 * registry.h. Its settings are the rows of settings/rows.h whose group is its name.
 *
 *     smp_stage_kind   one for each file: the name, the role and the functions
 *     smp_stage        one for each use in a chain: the kind, its settings, its `tables`
 *     state            one for each stage in each sampler: an index of that history
 *     smp_step         one for each token: the candidates, the history and that state */
#ifndef SMP_STAGE_H
#define SMP_STAGE_H

#include "settings/settings.h"
#include "settings/slice.h"
#include "vocab/vocab.h"

typedef struct smp_candidates smp_candidates;
typedef struct smp_edit_list smp_edit_list;
typedef struct smp_history smp_history;
typedef struct smp_markers smp_markers;
typedef struct smp_stopping smp_stopping;
typedef struct smp_stage smp_stage;

/* One step, as a stage sees it. */
typedef struct smp_step {
    smp_candidates *candidates;
    smp_edit_list *edit_list; /* instead of candidates, if only the edits are wanted */
    const smp_history *history;
    const smp_stopping *stopping;
    const uint32_t *mask; /* the row's, joined with allowed_token_ids; null if there is none */
    size_t mask_words;
    void *state;          /* the stage's own, in this sampler */
    uint64_t random_key;  /* the key of this position's random streams */
    size_t substream;     /* how many earlier stages of the chain draw on the same stream */
    double learned;       /* for a stage that learns: its value before this step */
    bool rewinds_strings; /* the host will take back a banned string that spans tokens */
    sampler_error *error;
} smp_step;

/* The most work that a stage does in a step after a long history, for config/ceilings.c. The unit
 * is top-p's pass over one edited token. bench/ceilings checks the stages' figures. */
typedef struct smp_stage_work {
    size_t edits; /* for a ban or a penalty: how many tokens it edits */
    double each;  /* the work for each of those, or for a later stage, for each edited before it */
    bool keeps_few; /* so that the stages after it have next to none */
} smp_stage_work;

typedef struct smp_stage_kind {
    const char *name;

    /* It decides where the stage runs in every dialect, and when it is skipped. A ban or a penalty
     * must make its edits through edit_list.h, so that they also reach a host that keeps the row.
     */
    sampler_stage_role role;

    /* Optional: what llama.cpp calls it in a list of stages, and in a string of letters. */
    const char *aliases;
    char letter;

    bool runs_unlisted; /* as a ban does, though `order` leaves it out */

    /* Optional: the value that turns it on if it is added by name without one. */
    struct {
        smp_setting setting;
        double value;
    } by_name;

    /* Whether these settings turn it on. A stage that is off may still run, and does nothing. */
    bool (*is_on)(const sampler_settings *settings);

    sampler_status (*apply)(const smp_stage *stage, const smp_step *step);

    /* Optional: how many passes it makes over the candidates; 0 reads as 1. A stage whose work
     * depends on its settings gives `work` instead, for windows that reach back `history` tokens at
     * most. A ban or a penalty without that edits few tokens. */
    double passes;
    smp_stage_work (*work)(const sampler_settings *settings, size_t history);

    bool masks_row; /* its tables are an smp_banned, which the sampler joins to the mask */

    /* Optional: tables for the chain, in `table_size` zeroed bytes. `release_tables` follows even
     * if `prepare` fails. */
    size_t table_size;
    sampler_status (*prepare)(smp_stage *stage, sampler_error *error);
    void (*release_tables)(smp_stage *stage);

    /* Optional: an index of the history in each sampler, in `state_size` zeroed bytes. It depends
     * on the history alone, which is what makes rewind, clone and restore exact. `sync` brings
     * it up to date and cannot fail; after a rewind the dropped tokens are still there to read. */
    size_t state_size;
    bool (*reserve)(const smp_stage *stage, void *state, const smp_history *history,
                    size_t capacity);
    void (*sync)(const smp_stage *stage, void *state, const smp_history *history);
    void (*release_state)(const smp_stage *stage, void *state);

    /* Optional: the stream of a stage that tosses a coin. */
    uint64_t (*stream)(const smp_stage *stage);

    /* Optional, for a stage that learns one number from past draws, and so must come last:
     * its first value, and its value once `token`, a final candidate, has been accepted. */
    double (*first_value)(const smp_stage *stage);
    double (*learn)(const smp_stage *stage, const smp_step *step, sampler_token token);
} smp_stage_kind;

/* Whether it only edits single tokens, through edit_list.h, and so needs neither the row nor its
 * maximum. A slot that is off has no role, and counts as such a stage. */
static inline bool smp_only_edits(const smp_stage_kind *kind) {
    return kind->role <= SAMPLER_STAGE_PENALTY;
}

struct smp_stage {
    const smp_stage_kind *kind;
    const sampler_settings *settings; /* the chain's copy */
    const sampler_vocab *vocab;
    void *tables;
    const smp_stopping *stopping;
    const smp_markers *markers; /* null if there are none */
};

static inline double smp_stage_number(const smp_stage *stage, smp_setting setting) {
    return smp_settings_number(stage->settings, setting);
}

static inline size_t smp_stage_count(const smp_stage *stage, smp_setting setting) {
    return smp_settings_count(stage->settings, setting);
}

static inline size_t smp_stage_min_keep(const smp_stage *stage) {
    const size_t min_keep = smp_stage_count(stage, SMP_SET_MIN_KEEP);
    return min_keep > 0 ? min_keep : 1;
}

/* The built-in stages in native order, the two that learn last. Null past the end. */
SMP_INTERNAL const smp_stage_kind *smp_stage_kind_at(size_t index);

/* By its name or an alias. Null for an unknown one. */
SMP_INTERNAL const smp_stage_kind *smp_stage_kind_named(smp_slice name);

/* Null for a setting that is no stage's. */
static inline const smp_stage_kind *smp_stage_of_setting(smp_setting setting) {
    return smp_stage_kind_named(smp_slice_trimmed(smp_setting_row_of(setting)->info.group));
}

/* Whether the setting can change what the stage does. */
static inline bool smp_stage_reads(const smp_stage_kind *kind, smp_setting setting) {
    return smp_setting_is_in(setting, kind->name) ||
           (setting == SMP_SET_MIN_KEEP && !smp_only_edits(kind)) ||
           (setting == SMP_SET_PENALIZE_PROMPT && kind->role == SAMPLER_STAGE_PENALTY);
}

#endif
