#include "loop/watch.h"

#include "base/memory.h"
#include "loop/pattern.h"
#include "loop/runaway.h"

/* The pattern, consecutive and n-gram detectors are one rule with different numbers. */
enum { WATCH_PATTERN_COUNT = 3 };

struct smp_watch {
    const sampler_vocab *vocab;
    smp_pattern patterns[WATCH_PATTERN_COUNT]; /* in the order of sampler_loop_rule */
    bool automatic;
    smp_runaway runaway;

    /* What the latest push found. */
    size_t length;
    size_t period;
    sampler_loop_rule rule;
};

smp_watch *smp_watch_create(const smp_loop_config *config, const sampler_vocab *vocab) {
    smp_watch *watch = smp_allocate_zeroed(&vocab->allocator, 1, sizeof *watch);
    if (watch == NULL) {
        return NULL;
    }
    watch->vocab = vocab;
    watch->automatic = config->automatic;
    watch->runaway.vocab = vocab;
    watch->patterns[0] = (smp_pattern){.min_period = config->min_pattern_size,
                                       .max_period = config->max_pattern_size,
                                       .count = config->min_count};
    watch->patterns[1] = (smp_pattern){.min_period = 1,
                                       .max_period = config->max_consecutive > 0 ? 1 : 0,
                                       .count = config->max_consecutive};
    watch->patterns[2] = (smp_pattern){
        .min_period = 2, .max_period = config->ngram_size, .count = config->ngram_repeats};
    return watch;
}

void smp_watch_destroy(smp_watch *watch) {
    if (watch == NULL) {
        return;
    }
    const sampler_allocator *allocator = &watch->vocab->allocator;
    for (size_t index = 0; index < WATCH_PATTERN_COUNT; index++) {
        smp_pattern_release(&watch->patterns[index], allocator);
    }
    smp_runaway_release(&watch->runaway);
    smp_release(allocator, watch);
}

bool smp_watch_reserve(smp_watch *watch, const sampler_token *output, size_t capacity) {
    (void)output;
    for (size_t index = 0; index < WATCH_PATTERN_COUNT; index++) {
        if (!smp_pattern_reserve(&watch->patterns[index], &watch->vocab->allocator, capacity)) {
            return false;
        }
    }
    return !watch->automatic || smp_runaway_reserve(&watch->runaway, capacity);
}

bool smp_watch_push(smp_watch *watch, const sampler_token *output, size_t length) {
    const bool ran_away = watch->automatic && smp_runaway_push(&watch->runaway, output);
    watch->length = length;
    for (size_t index = 0; index < WATCH_PATTERN_COUNT; index++) {
        watch->period = smp_pattern_find(&watch->patterns[index], output, length);
        if (watch->period != 0) {
            watch->rule = (sampler_loop_rule)(SAMPLER_LOOP_PATTERN + index);
            return true;
        }
    }
    watch->rule = SAMPLER_LOOP_AUTO;
    return ran_away;
}

sampler_loop smp_watch_describe(const smp_watch *watch, const sampler_token *output) {
    if (watch->rule == SAMPLER_LOOP_AUTO) {
        return smp_runaway_describe(&watch->runaway, output);
    }
    return smp_repeat_describe(output, watch->length, watch->period, watch->rule);
}

sampler_loop_rule smp_watch_rule(const smp_watch *watch) {
    return watch->rule;
}

void smp_watch_rewind(smp_watch *watch, const sampler_token *output, size_t length) {
    for (size_t index = 0; index < WATCH_PATTERN_COUNT; index++) {
        smp_pattern_rewind(&watch->patterns[index], output, length);
    }
    smp_runaway_rewind(&watch->runaway, output, length);
    watch->length = length;
}
