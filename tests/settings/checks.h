/* What the suites of this folder look at: values as text, stages and warnings. */
#ifndef TESTS_SETTINGS_CHECKS_H
#define TESTS_SETTINGS_CHECKS_H

#include "support/recipe.h"

#include <stdio.h>

/* An absent value is "". */
static inline void assert_value(const sampler_settings *settings, const char *name,
                                const char *wanted) {
    char text[256];
    (void)sampler_settings_format(settings, name, text, sizeof text);
    require(strcmp(text, wanted) == 0, "%s is %s; wanted %s", name, text, wanted);
}

static inline sampler_vocab *plain_vocab(void) {
    const sampler_vocab_def def = sampler_vocab_def_init(100);
    sampler_vocab *vocab = NULL;
    assert_ok(sampler_vocab_create(&def, &vocab, &error));
    return vocab;
}

/* Exactly one warning, which holds `words`; or none if that is null. */
static inline void assert_warning(const sampler_chain *chain, const char *words) {
    const size_t count = sampler_chain_warning_count(chain);
    const char *last = count == 0 ? "" : sampler_chain_warning(chain, count - 1);
    require(words == NULL ? count == 0 : count == 1 && strstr(last, words) != NULL,
            "%zu warnings, the last \"%s\"; wanted \"%s\"", count, last,
            words == NULL ? "" : words);
    assert_null(sampler_chain_warning(chain, count));
}

static inline void assert_stages(const sampler_chain *chain, const char *wanted) {
    char names[512] = "";
    for (size_t at = 0; at < sampler_chain_stage_count(chain); at++) {
        const size_t length = strlen(names);
        (void)snprintf(names + length, sizeof names - length, "%s%s", at == 0 ? "" : " ",
                       sampler_chain_stage_name(chain, at));
    }
    assert_string_equal(names, wanted);
}

#endif
