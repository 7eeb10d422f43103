/* Random chains against the reference. `test_against_reference BAND SEED` replays one. */
#include "stages/trial/trial.h"
#include "support/rig.h"

typedef struct size_band {
    size_t smallest, largest, trials, steps;
} size_band;

/* The library changes method with the number of candidates, so each range gets its share. */
static size_band bands[] = {{1, 8, 300, 6},        {9, 200, 400, 6},      {900, 1200, 100, 4},
                            {1200, 9000, 100, 3},  {30000, 70000, 12, 2}, {151936, 151936, 3, 1},
                            {262144, 262144, 3, 1}};

static void run_seed(const size_band *band, uint64_t seed, trial_tally *tally) {
    chooser random = chooser_init(seed * COUNT_OF(bands) + (uint64_t)(band - bands));
    const size_t size = band->smallest + choose_below(&random, band->largest - band->smallest + 1);
    const size_t failed = tally->failed;
    run_trial(&random, size, band->steps, tally);
    if (tally->failed > failed) {
        print_error("replay with the arguments %d %d\n\n", (int)(band - bands), (int)seed);
    }
}

static void agrees(void **state) {
    const size_band *band = *state;
    trial_tally tally = {0, 0, 0};
    for (size_t seed = 0; seed < scaled(band->trials) && tally.failed < 5; seed++) {
        run_seed(band, seed, &tally);
    }
    print_message("# %d rows agreed, %d too close to call\n", (int)tally.agreed,
                  (int)tally.skipped);
    assert_int_equal(tally.failed, 0);
    assert_true(tally.agreed > 0 && tally.skipped <= 1 + tally.agreed / 100);
}

int main(int argc, char **argv) {
    if (argc == 3) {
        trial_tally tally = {0, 0, 0};
        run_seed(&bands[strtoul(argv[1], NULL, 10) % COUNT_OF(bands)], strtoul(argv[2], NULL, 10),
                 &tally);
        return tally.failed > 0;
    }
    const struct CMUnitTest tests[] = {
        {"agrees_on_a_handful_of_tokens", agrees, NULL, NULL, &bands[0]},
        {"agrees_on_a_few_blocks", agrees, NULL, NULL, &bands[1]},
        {"agrees_around_a_thousand_tokens", agrees, NULL, NULL, &bands[2]},
        {"agrees_on_thousands_of_tokens", agrees, NULL, NULL, &bands[3]},
        {"agrees_on_tens_of_thousands_of_tokens", agrees, NULL, NULL, &bands[4]},
        {"agrees_on_151936_tokens", agrees, NULL, NULL, &bands[5]},
        {"agrees_on_262144_tokens", agrees, NULL, NULL, &bands[6]},
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
