/* A random vocabulary and chain, described both to the library and to the reference. */
#ifndef TESTS_STAGES_TRIAL_SCENARIO_H
#define TESTS_STAGES_TRIAL_SCENARIO_H

#include "reference/reference.h"
#include "support/random.h"
#include "support/rig.h"

enum { MOST_STAGES = 20, FAVOURITES = 6 };

/* One set of settings, in both forms. */
typedef struct twin_settings {
    ref_settings values;
    char recipe[48000];
    size_t recipe_length;
} twin_settings;

typedef struct scenario {
    ref_sequence sequence; /* its history is left to the trial */
    const char **pieces;
    sampler_vocab *vocab;
    sampler_token favourites[FAVOURITES]; /* shared by history and settings, so that they meet */

    twin_settings *whole; /* of the chain, and of its stages unless they are added by name */
    bool by_name;
    bool nan_is_banned;
    size_t stage_count;
    ref_kind kinds[MOST_STAGES];
    twin_settings *stages[MOST_STAGES];
} scenario;

void scenario_create(scenario *s, chooser *random, size_t vocab_size);
void scenario_destroy(scenario *s);
void scenario_print(const scenario *s);

/* Null if this machine cannot run that kernel table. */
sampler_chain *scenario_chain(const scenario *s, const char *isa);

/* Never one that finishes the output. */
sampler_token scenario_token(const scenario *s, chooser *random);

/* stage_settings.c */
const char *stage_name(ref_kind kind);
void twin_say(twin_settings *twin, const char *format, ...);
twin_settings *twin_create(chooser *random, ref_dialect dialect);
void twin_turn_on(twin_settings *twin, ref_kind kind, const scenario *s, chooser *random);

#endif
