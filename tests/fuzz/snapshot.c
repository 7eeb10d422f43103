/* Snapshots, with the size and the checksum repaired. */
#include "support/exercise.h"
#include "support/random.h"
#include "support/rig.h"
#include "support/seal.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

static size_t write_fresh_snapshot(chooser *random, uint8_t *data, size_t capacity) {
    static const char *const recipes[] = {
        "",
        "dry_multiplier=1 dry_sequence_breakers+=TO dry_sequence_breakers+=[1,2] stop+=STOP",
        "mirostat=1 max_tokens=9 seed=4",
        "dialect=vllm presence_penalty=1 penalty_exempt=[2] top_p=0.9 loop_detection=auto",
        "logit_bias+=3:-inf bad_words_ids+=[0,1] stop_token_ids=[14]",
        "adaptive_target=0.3 max_pattern_size=3 min_count=2 loop_action=report",
        "reasoning_start=a reasoning_end=d reasoning_budget_message=c max_consecutive_tokens=3 "
        "hide_loops=1",
        "tool_call_start=ab in_tool_call.top_k=2 max_pattern_size=2 min_count=3 loop_action=escape "
        "hide_loops=1",
        "order=xtc,top_k xtc_probability=0.5 top_k=5 max_consecutive_tokens=2 loop_action=escape"};
    test_rig rig = rig_open_words(recipes[choose_below(random, COUNT_OF(recipes))]);
    if (sampler_chain_stage_count(rig.chain) != 1 && choose_one_in(random, 3)) {
        add_stage_from(rig.chain, "dry", "dry_window=7");
        rig_restart(&rig);
    }
    const float logits[WORDS_SIZE] = {3, 3};
    const sampler_row row = sampler_row_f32(logits, WORDS_SIZE);
    for (size_t left = choose_below(random, 20); left > 0; left--) {
        if (sampler_finish_reason(rig.sampler) || choose_one_in(random, 8)) {
            feed_prompt(rig.sampler, "6");
        }
        assert_ok(sampler_reseed(rig.sampler, choose_bits(random), &error));
        assert_ok(sampler_accept(rig.sampler, draw(rig.sampler, &row), &error));
        size_t trimmed = 0;
        if (left % 2) {
            assert_ok(sampler_rewind_loop(rig.sampler, &trimmed, &error));
        }
    }
    size_t size = 0;
    const bool fits = sampler_snapshot(rig.sampler, data, capacity, &size, NULL) == SAMPLER_OK;
    rig_close(&rig);
    return fits ? size : 0;
}

/* Makes its own seeds, so that they are always in the current format. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    chooser random = chooser_init(seed);
    return size < SEAL_SMALLEST || choose_one_in(&random, 100)
               ? write_fresh_snapshot(&random, data, capacity)
               : LLVMFuzzerMutate(data, size, capacity);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *sealed = must_allocate(size, 1);
    memcpy(sealed, data, size);
    if (size >= SEAL_SMALLEST) {
        seal_snapshot(sealed, size);
    }
    exercise_snapshot(sealed, size);
    free(sealed);
    return 0;
}
