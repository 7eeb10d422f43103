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

static void longest_match_before_each_token_is_found(void **state) {
    (void)state;
    test_rig rig = rig_open(SIZE, "");
    sampler_token tokens[LONGEST];
    for (uint64_t seed = 0; seed < scaled(4000); seed++) {
        chooser random = chooser_init(seed);
        const smp_history history = {tokens, fill_with_runs(tokens, &random), 0};
        const size_t shortest = choose_below(&random, 7);
        const size_t begin = choose_one_in(&random, 2) ? choose_below(&random, history.length) : 0;
        long wanted[SIZE] = {-1, -1, -1, -1};
        for (size_t next = begin; next < history.length; next++) {
            size_t length = 0;
            while (length < next - begin &&
                   tokens[next - 1 - length] == tokens[history.length - 1 - length]) {
                length++;
            }
            if (length >= shortest && (long)length > wanted[tokens[next]]) {
                wanted[tokens[next]] = (long)length;
            }
        }

        smp_repeats repeats = {0};
        assert_true(smp_repeats_reserve(&repeats, rig.vocab, &history, LONGEST, shortest));
        const smp_counts *found = smp_repeats_find(&repeats, &history, begin, begin);
        long got[SIZE] = {-1, -1, -1, -1};
        for (size_t at = 0; at < found->distinct; at++) {
            got[found->tokens[at].id] = (long)found->tokens[at].count;
        }
        require(memcmp(got, wanted, sizeof got) == 0, "history %d gives other lengths", (int)seed);
        smp_repeats_release(&repeats, &rig.vocab->allocator);
    }
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(longest_match_before_each_token_is_found)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
