#include "loop/detectors.h"

#include "base/memory.h"
#include "loop/auto/auto.h"
#include "loop/pattern.h"

/* The pattern, consecutive and n-gram detectors are one rule with different numbers. */
enum { PATTERN_RULE_COUNT = 3 };

struct smp_detectors {
    const sampler_vocab *vocab;
    smp_pattern patterns[PATTERN_RULE_COUNT]; /* in the order of sampler_loop_rule */
    smp_auto *automatic;                      /* null if off */

    /* What the latest push found. */
    size_t length;
    size_t period;
    sampler_loop_rule rule;
};

smp_detectors *smp_detectors_create(const smp_loop_config *config, const sampler_vocab *vocab) {
    smp_detectors *detectors = smp_allocate_zeroed(&vocab->allocator, 1, sizeof *detectors);
    if (detectors == NULL) {
        return NULL;
    }
    detectors->vocab = vocab;
    if (config->automatic) {
        detectors->automatic = smp_auto_create(vocab, config->patience);
        if (detectors->automatic == NULL) {
            smp_release(&vocab->allocator, detectors);
            return NULL;
        }
    }
    detectors->patterns[0] = (smp_pattern){.min_period = config->min_pattern_size,
                                           .max_period = config->max_pattern_size,
                                           .count = config->min_count,
                                           .min_layout_run = config->min_layout_run,
                                           .vocab = vocab};
    detectors->patterns[1] = (smp_pattern){.min_period = 1,
                                           .max_period = config->max_consecutive > 0 ? 1 : 0,
                                           .count = config->max_consecutive};
    detectors->patterns[2] = (smp_pattern){
        .min_period = 2, .max_period = config->ngram_size, .count = config->ngram_repeats};
    return detectors;
}

void smp_detectors_destroy(smp_detectors *detectors) {
    if (detectors == NULL) {
        return;
    }
    const sampler_allocator *allocator = &detectors->vocab->allocator;
    for (size_t index = 0; index < PATTERN_RULE_COUNT; index++) {
        smp_pattern_release(&detectors->patterns[index], allocator);
    }
    smp_auto_destroy(detectors->automatic);
    smp_release(allocator, detectors);
}

bool smp_detectors_reserve(smp_detectors *detectors, const smp_loop_view *view, size_t capacity) {
    (void)view;
    for (size_t index = 0; index < PATTERN_RULE_COUNT; index++) {
        if (!smp_pattern_reserve(&detectors->patterns[index], &detectors->vocab->allocator,
                                 capacity)) {
            return false;
        }
    }
    return detectors->automatic == NULL || smp_auto_reserve(detectors->automatic, capacity);
}

bool smp_detectors_push(smp_detectors *detectors, const smp_loop_view *view) {
    const sampler_token *output = view->output;
    const size_t length = view->length;
    const bool ran_away = detectors->automatic != NULL && smp_auto_push(detectors->automatic, view);
    detectors->length = length;
    for (size_t index = 0; index < PATTERN_RULE_COUNT; index++) {
        detectors->period = smp_pattern_find(&detectors->patterns[index], output, length);
        if (detectors->period != 0) {
            detectors->rule = (sampler_loop_rule)(SAMPLER_LOOP_PATTERN + index);
            return true;
        }
    }
    detectors->rule = SAMPLER_LOOP_AUTO;
    return ran_away;
}

sampler_loop smp_detectors_describe(const smp_detectors *detectors, const smp_loop_view *view) {
    if (detectors->rule != SAMPLER_LOOP_AUTO) {
        return smp_repeat_describe(view->output, detectors->length, detectors->period,
                                   detectors->rule);
    }
    sampler_loop loop = smp_auto_describe(detectors->automatic, view->output);
    loop.evidence = smp_detectors_evidence(detectors);
    loop.score = smp_detectors_score(detectors);
    return loop;
}

uint32_t smp_detectors_evidence(const smp_detectors *detectors) {
    return detectors->automatic != NULL ? detectors->automatic->evidence : 0;
}

int32_t smp_detectors_score(const smp_detectors *detectors) {
    return detectors->automatic != NULL ? detectors->automatic->reading.finding.score : 0;
}

bool smp_detectors_suspect(const smp_detectors *detectors) {
    return detectors->automatic != NULL && smp_auto_suspect(detectors->automatic);
}

sampler_loop_rule smp_detectors_rule(const smp_detectors *detectors) {
    return detectors->rule;
}

void smp_detectors_rewind(smp_detectors *detectors, const smp_loop_view *view) {
    const sampler_token *output = view->output;
    const size_t length = view->length;
    for (size_t index = 0; index < PATTERN_RULE_COUNT; index++) {
        smp_pattern_rewind(&detectors->patterns[index], output, length);
    }
    if (detectors->automatic != NULL) {
        smp_auto_rewind(detectors->automatic, view);
    }
    detectors->length = length;
}
