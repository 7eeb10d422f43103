/* The pattern rule under random walks of pushes, rewinds and growth, checked at every token. */
#include "guard/detectors.h"
#include "support/random.h"
#include "support/rig.h"

typedef struct walk {
    chooser random;
    smp_pattern pattern;
    const sampler_allocator *allocator;
    sampler_token tokens[3000];
    size_t length;
    size_t capacity;
    size_t lag; /* of the passage being copied, or 0 */
} walk;

/* Copies at a changing lag, with slips, make loops that nearly hold and that just do. */
static size_t push_some_token(walk *w, size_t alphabet, size_t longest, size_t steadiness) {
    if (w->length == w->capacity) {
        w->capacity += 1 + choose_below(&w->random, 200);
        assert_true(smp_pattern_reserve(&w->pattern, w->allocator, w->capacity));
    }
    if (choose_one_in(&w->random, 4 * steadiness)) {
        w->lag = choose_below(&w->random, longest + 1);
    }
    const bool copies = w->lag > 0 && w->lag <= w->length && !choose_one_in(&w->random, steadiness);
    w->tokens[w->length] =
        copies ? w->tokens[w->length - w->lag] : (sampler_token)choose_below(&w->random, alphabet);
    return smp_pattern_find(&w->pattern, w->tokens, ++w->length);
}

static void maybe_rewind(walk *w) {
    if (w->length == COUNT_OF(w->tokens) || choose_one_in(&w->random, 25)) {
        const size_t most = choose_one_in(&w->random, 30) || w->length < 12 ? w->length : 12;
        w->length -= 1 + choose_below(&w->random, most);
        smp_pattern_rewind(&w->pattern, w->tokens, w->length);
    }
}

static size_t matches_at_end(const walk *w, size_t period) {
    size_t count = 0;
    while (count + period < w->length &&
           w->tokens[w->length - 1 - count] == w->tokens[w->length - 1 - count - period]) {
        count++;
    }
    return count;
}

/* By id. Only the third and the last have a letter. */
static const char *const LAYOUT_PIECES[] = {"|", " 0", "\xD0\xB6", "", "\xE2\x94\x80", " a"};

static bool ends_in_layout(const walk *w, size_t period) {
    bool has_bytes = false;
    for (size_t at = w->length - period; at < w->length; at++) {
        if (w->tokens[at] == 2 || w->tokens[at] == 5) {
            return false;
        }
        has_bytes |= w->tokens[at] != 3;
    }
    return has_bytes;
}

static size_t naive_period(const walk *w, const smp_loop_config *config) {
    for (size_t period = config->min_pattern_size; period <= config->max_pattern_size; period++) {
        const size_t span = matches_at_end(w, period) + period;
        if (period <= w->length && span >= period * config->min_count &&
            (span >= config->min_layout_run || !ends_in_layout(w, period))) {
            return period;
        }
    }
    return 0;
}

static void check_report(const walk *w, size_t period, size_t count) {
    size_t shortest = 1;
    while (matches_at_end(w, shortest) + shortest < period * count) {
        shortest++;
    }
    const sampler_loop loop = smp_repeat_describe(w->tokens, w->length, period);
    const size_t span = matches_at_end(w, shortest) + shortest;
    assert_int_equal(loop.period, shortest);
    assert_int_equal(loop.start, w->length - span);
    assert_int_equal(loop.count, span / shortest);
    assert_int_equal(loop.keep, loop.start + shortest);
    assert_int_equal(loop.found_at, w->length);
}

static void the_pattern_rule_holds_exactly_where_the_naive_one_does(void **state) {
    (void)state;
    sampler_vocab_def def = sampler_vocab_def_init(COUNT_OF(LAYOUT_PIECES));
    def.pieces = LAYOUT_PIECES;
    def.piece_count = def.size;
    test_rig rig = rig_open_def(&def, "");
    size_t held = 0;
    for (size_t seed = 0; seed < scaled(200); seed++) {
        walk w = {.random = chooser_init(seed), .allocator = &rig.vocab->allocator};
        smp_loop_config config = {.max_pattern_size =
                                      1 + choose_below(&w.random, seed % 2 ? 200 : 9)};
        config.min_pattern_size = 1 + choose_below(&w.random, config.max_pattern_size);
        config.min_count = 2 + choose_below(&w.random, seed % 3 ? 2 : 20);
        config.min_layout_run = seed % 4 < 2 ? 0 : choose_below(&w.random, 80);
        w.pattern = (smp_pattern){.min_period = config.min_pattern_size,
                                  .max_period = config.max_pattern_size,
                                  .count = config.min_count,
                                  .min_layout_run = config.min_layout_run,
                                  .vocab = rig.vocab};
        for (size_t step = 0; step < 1500; step++) {
            const size_t found =
                push_some_token(&w, 2 + seed % 5, config.max_pattern_size + 2, 4U << seed % 7);
            const size_t period = naive_period(&w, &config);
            require(found == period, "seed %zu differs at step %zu", seed, step);
            if (found > 0 && held++ % 8 == 0) {
                check_report(&w, period, config.min_count);
            }
            maybe_rewind(&w);
        }
        smp_pattern_release(&w.pattern, w.allocator);
    }
    assert_true(held > 100);
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pattern_rule_holds_exactly_where_the_naive_one_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
