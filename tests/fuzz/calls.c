/* Random chains, rows and calls, against the reference. */
#include "stages/trial/trial.h"
#include "support/test.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    chooser random = chooser_init(size);
    random.script = data;
    random.script_left = size;
    const size_t vocab_size = 1 + choose_below(&random, choose_below(&random, 8) == 7 ? 3000 : 150);
    trial_tally tally = {0, 0, 0};
    run_trial(&random, vocab_size, 1 + choose_below(&random, 6), &tally);
    assert_int_equal(tally.failed, 0);
    return 0;
}
