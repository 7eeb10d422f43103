/* `auto` says the same of an output whatever was rewound or reserved on the way to it. */
#include "base/bits.h"
#include "loop/detectors.h"
#include "support/random.h"
#include "support/rig.h"

enum { MOST_PROMPT = 600, MOST_OUTPUT = 20000 };

/* Many units in a token, parts of characters, bytes that are no UTF-8, and no bytes at all. */
static const char *const PIECES[] = {" the",
                                     " sea",
                                     "s",
                                     ".\n",
                                     "7",
                                     "42",
                                     " ",
                                     "\n",
                                     "",
                                     "\xE5\xA4",
                                     "\xA7",
                                     "\xFF",
                                     "camelCase",
                                     "| ",
                                     " one, two, three, four, five, six, seven, eight, nine, ten",
                                     "                                "};

typedef struct walk {
    chooser random;
    smp_detectors *detectors;
    smp_loop_view view;
    size_t capacity;
    size_t distance; /* of the passage being copied, or 0 */
    size_t firings;
    sampler_token tokens[MOST_PROMPT + MOST_OUTPUT];
    uint64_t said[MOST_OUTPUT + 1]; /* at each length */
} walk;

static uint64_t opinion(const smp_detectors *detectors) {
    return (uint64_t)smp_detectors_score(detectors) << 33 |
           (uint64_t)smp_detectors_suspect(detectors) << 32 | smp_detectors_evidence(detectors);
}

/* The opinion, and above it a digest of the report, which is checked on the way. */
static uint64_t push_and_ask(smp_detectors *detectors, const smp_loop_view *view, size_t *firings) {
    if (!smp_detectors_push(detectors, view) || view->length % 61 != 0) {
        return opinion(detectors);
    }
    const sampler_loop loop = smp_detectors_describe(detectors, view);
    require(loop.period > 0 && loop.keep == loop.start + loop.period && loop.keep < view->length &&
                loop.found_at == view->length && loop.count >= 3 && loop.count <= view->length,
            "start %zu, period %zu, count %zu at %zu", loop.start, loop.period, loop.count,
            view->length);
    ++*firings;
    return smp_mix(loop.start * MOST_OUTPUT + loop.period + (loop.count << 16)) << 48 |
           opinion(detectors);
}

/* Copies at a changing distance, with slips, from the output and from the prompt. */
static void push_some_token(walk *w, size_t alphabet, size_t steadiness) {
    const size_t at = w->view.prompt_length + w->view.length;
    if (at >= w->capacity) {
        w->capacity = at + 1 + choose_below(&w->random, 200);
        assert_true(smp_detectors_reserve(w->detectors, &w->view, w->capacity));
    }
    if (choose_one_in(&w->random, 4 * steadiness)) {
        w->distance = choose_below(&w->random, choose_one_in(&w->random, 4) ? at + 1 : 40);
    }
    const bool copies =
        w->distance > 0 && w->distance <= at && !choose_one_in(&w->random, steadiness);
    w->tokens[at] =
        copies ? w->tokens[at - w->distance] : (sampler_token)choose_below(&w->random, alphabet);
    w->view.length++;
    w->said[w->view.length] = push_and_ask(w->detectors, &w->view, &w->firings);
}

/* Mostly as a draft does, and now and then to about where the rings end. */
static void maybe_rewind(walk *w) {
    const size_t most = choose_one_in(&w->random, 5000) ? 4000
                        : choose_one_in(&w->random, 40) ? 12
                                                        : 0;
    w->view.length -= choose_below(&w->random, smp_min_size(most, w->view.length) + 1);
    if (most > 0) {
        smp_detectors_rewind(w->detectors, &w->view);
        assert_int_equal(opinion(w->detectors), w->said[w->view.length] << 16 >> 16);
    }
}

static void check_against_one_pass(const walk *w, const smp_loop_config *config,
                                   const sampler_vocab *vocab) {
    smp_detectors *fresh = smp_detectors_create(config, vocab);
    smp_loop_view view = w->view;
    size_t firings = 0;
    assert_true(smp_detectors_reserve(fresh, &view, 100000));
    for (view.length = 1; view.length <= w->view.length; view.length++) {
        assert_int_equal(push_and_ask(fresh, &view, &firings), w->said[view.length]);
    }
    smp_detectors_destroy(fresh);
}

static void auto_says_the_same_whatever_was_rewound_or_reserved(void **state) {
    (void)state;
    size_t firings = 0;
    for (size_t seed = 0; seed < 12 + scaled(12); seed++) {
        sampler_vocab_def def = sampler_vocab_def_init(seed % 3 == 0 ? 1000 : COUNT_OF(PIECES));
        def.pieces = seed % 3 == 0 ? NULL : PIECES;
        def.piece_count = seed % 3 == 0 ? 0 : COUNT_OF(PIECES);
        test_rig rig = rig_open_def(&def, "");
        const smp_loop_config config = {.automatic = true,
                                        .patience = seed % 4 == 1 ? SMP_PATIENCE_SHORT
                                                                  : SMP_PATIENCE_NORMAL};
        walk *w = must_allocate(1, sizeof *w);
        w->random = chooser_init(seed);
        w->detectors = smp_detectors_create(&config, rig.vocab);
        const size_t prompt_length = seed % 2 * choose_below(&w->random, MOST_PROMPT);
        w->view = (smp_loop_view){.prompt = w->tokens,
                                  .prompt_length = prompt_length,
                                  .output = w->tokens + prompt_length};
        for (size_t at = 0; at < prompt_length; at++) {
            w->tokens[at] = (sampler_token)choose_below(&w->random, def.size);
        }
        while (w->view.length < (seed % 5 == 0 ? MOST_OUTPUT : 3000) - 1) {
            push_some_token(w, def.size, (size_t)16 << seed % 7);
            maybe_rewind(w);
        }
        check_against_one_pass(w, &config, rig.vocab);
        firings += w->firings;
        smp_detectors_destroy(w->detectors);
        free(w);
        rig_close(&rig);
    }
    assert_true(firings > 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_says_the_same_whatever_was_rewound_or_reserved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
