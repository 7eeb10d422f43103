/* The index behind DRY, against comparing every position with the end. The histories are full of
 * periodic runs, since the walk skips through those. */
#include "history/repeats.h"
#include "support/random.h"
#include "support/rig.h"

enum { SIZE = 4, LONGEST = 400 };

static size_t fill_with_runs(sampler_token *tokens, chooser *random) {
    const size_t length = 1 + choose_below(random, LONGEST);
    const size_t usual_period = 1 + choose_below(random, 7);
    for (size_t at = 0; at < length;) {
        const size_t period =
            choose_one_in(random, 3) ? 1 + choose_below(random, 90) : usual_period;
        tokens[at++] = (sampler_token)choose_below(random, SIZE);
        for (size_t left = choose_below(random, 120); left > 0 && at < length; left--, at++) {
            tokens[at] =
                at >= period ? tokens[at - period] : (sampler_token)choose_below(random, 2);
        }
    }
    return length;
}

/* Mostly bits, which repeat their contexts often enough for positions to be left out of chains. */
static size_t fill_with_bits(sampler_token *tokens, chooser *random) {
    const size_t ones = 2 + choose_below(random, 6);
    for (size_t at = 0; at < LONGEST; at++) {
        tokens[at] = choose_one_in(random, 100) ? (sampler_token)choose_below(random, SIZE)
                                                : choose_one_in(random, ones);
    }
    return LONGEST;
}

static bool finds_longest_matches(smp_repeats *repeats, const smp_history *history, size_t begin) {
    const sampler_token *tokens = history->tokens;
    long wanted[SIZE] = {-1, -1, -1, -1};
    for (size_t next = begin; next < history->length; next++) {
        size_t length = 0;
        while (length < next - begin &&
               tokens[next - 1 - length] == tokens[history->length - 1 - length]) {
            length++;
        }
        if (length >= repeats->shortest && tokens[next] < SIZE &&
            (long)length > wanted[tokens[next]]) {
            wanted[tokens[next]] = (long)length;
        }
    }
    const smp_counts *found = smp_repeats_find(repeats, history, begin, begin);
    long got[SIZE] = {-1, -1, -1, -1};
    for (size_t at = 0; at < found->distinct; at++) {
        assert_true(found->tokens[at].id < SIZE);
        got[found->tokens[at].id] = (long)found->tokens[at].count;
    }
    return memcmp(got, wanted, sizeof got) == 0;
}

static void longest_match_before_each_token_is_found(void **state) {
    (void)state;
    test_rig rig = rig_open(SIZE, "");
    sampler_token tokens[LONGEST];
    for (uint64_t seed = 0; seed < scaled(4000); seed++) {
        chooser random = chooser_init(seed);
        smp_history history = {
            tokens, (seed % 2 == 0 ? fill_with_runs : fill_with_bits)(tokens, &random), 0};
        for (size_t left = choose_below(&random, 3); left > 0; left--) {
            tokens[choose_below(&random, history.length)] = INT32_MAX - (sampler_token)(left - 1);
        }
        smp_repeats repeats = {0};
        const size_t shortest = choose_below(&random, choose_one_in(&random, 4) ? 16 : 5);
        assert_true(smp_repeats_reserve(&repeats, rig.vocab, &history, LONGEST, shortest));
        for (size_t rewinds = 0; rewinds < 3 && history.length > 0; rewinds++) {
            const size_t begin =
                choose_one_in(&random, 2) ? choose_below(&random, history.length) : 0;
            require(finds_longest_matches(&repeats, &history, begin),
                    "history %d gives other lengths", (int)seed);
            history.length -= 1 + choose_below(&random, history.length / 2);
            smp_repeats_sync(&repeats, &history);
            tokens[history.length++] = (sampler_token)choose_below(&random, 2);
            smp_repeats_sync(&repeats, &history);
        }
        smp_repeats_release(&repeats, &rig.vocab->allocator);
    }
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(longest_match_before_each_token_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
