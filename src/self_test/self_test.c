/* Runs a few chains over a made-up row on each kernel table, and compares every bit of the results
 * with those of a sound build. It catches fused, reordered or widened arithmetic, and lost NaN. */
#include "base/error.h"
#include "base/memory.h"
#include "base/random.h"
#include "sequence/sequence.h"

#define SELF_TEST_HASH UINT64_C(0x65e85e51332a6275)

enum { SELF_TEST_VOCAB = 3001, SELF_TEST_STEPS = 4, SELF_TEST_TOP = 3 };

typedef struct self_test {
    sampler_vocab *vocab;
    sampler_settings *settings;
    float *logits;
    uint64_t hash;
    sampler_error *error;
} self_test;

static sampler_status hash_steps(self_test *test, sampler_state *sampler) {
    sampler_token ids[SELF_TEST_TOP];
    double logprobs[SELF_TEST_TOP];
    sampler_logprobs raw = sampler_logprobs_init(0, NULL, NULL);
    sampler_logprobs final = sampler_logprobs_init(SELF_TEST_TOP, ids, logprobs);
    sampler_details details = sampler_details_init();
    details.raw_logprobs = &raw;
    details.final_logprobs = &final;
    const sampler_row row = sampler_row_f32(test->logits, SELF_TEST_VOCAB);
    for (unsigned step = 0; step < SELF_TEST_STEPS; step++) {
        sampler_token token = 0;
        SMP_TRY(sampler_sample_details(sampler, &row, &details, &token, test->error));
        SMP_TRY(sampler_accept(sampler, token, test->error));
        test->hash = smp_random_at(test->hash, (uint64_t)token);
        test->hash = smp_random_at(test->hash, smp_double_bits(raw.token_logprob));
        for (size_t at = 0; at < final.top_count; at++) {
            test->hash = smp_random_at(test->hash, smp_double_bits(logprobs[at]));
        }
    }
    return SAMPLER_OK;
}

/* Each setting joins those before it, and makes another chain. */
static sampler_status hash_chains(self_test *test, const char *isa) {
    static const char *const added[][2] = {
        {"temperature", "0.7"}, {"repetition_penalty", "1.3"}, {"top_p", "0.97"},
        {"typical_p", "0.9"},   {"top_n_sigma", "3.1"},        {"dynatemp_range", "0.3"},
    };
    SMP_TRY(sampler_settings_create(&test->vocab->allocator, &test->settings, test->error));
    SMP_TRY(sampler_settings_set_string(test->settings, "isa", isa, test->error));
    SMP_TRY(sampler_settings_set_string(test->settings, "nan_policy", "ban", test->error));
    sampler_status status = SAMPLER_OK;
    for (size_t at = 0; at < SMP_COUNT_OF(added) && status == SAMPLER_OK; at++) {
        SMP_TRY(
            sampler_settings_set_string(test->settings, added[at][0], added[at][1], test->error));
        sampler_chain *chain = NULL;
        SMP_TRY(sampler_chain_compile(test->settings, test->vocab, &chain, test->error));
        sampler_state *sampler = NULL;
        status = sampler_create(chain, at, &sampler, test->error);
        if (status == SAMPLER_OK) {
            status = hash_steps(test, sampler);
        }
        sampler_destroy(sampler);
        sampler_chain_destroy(chain);
    }
    return status;
}

static sampler_status test_each_table(self_test *test) {
    for (size_t id = 0; id < SELF_TEST_VOCAB; id++) {
        test->logits[id] = (float)(smp_random_at(0, id) >> 44) / 0x1p17F;
    }
    test->logits[5] = -INFINITY;
    test->logits[700] = smp_float_from_bits(0xFFC00000U);
    const smp_kernels *table = NULL;
    for (size_t at = 0; (table = smp_kernels_at(test->vocab->cpu_features, at)) != NULL; at++) {
        test->hash = 0;
        const sampler_status status = hash_chains(test, table->name);
        sampler_settings_destroy(test->settings);
        if (status == SAMPLER_ERROR_MEMORY) {
            return status;
        }
        if (status != SAMPLER_OK || test->hash != SELF_TEST_HASH) {
            return SMP_FAIL(test->error, SAMPLER_ERROR_BUILD,
                            "this build's arithmetic differs from other builds' (%s kernels, hash "
                            "%08lx%08lx); look for fast-math flags or a changed rounding mode",
                            table->name, (unsigned long)(test->hash >> 32),
                            (unsigned long)(uint32_t)test->hash);
        }
    }
    return SAMPLER_OK;
}

sampler_status sampler_self_test(const sampler_allocator *allocator, sampler_error *error) {
    self_test test = {.error = error};
    sampler_vocab_def def = sampler_vocab_def_init(SELF_TEST_VOCAB);
    def.allocator = allocator;
    SMP_TRY(sampler_vocab_create(&def, &test.vocab, error));
    test.logits = smp_allocate(&test.vocab->allocator, SELF_TEST_VOCAB, sizeof *test.logits);
    const sampler_status status =
        test.logits != NULL ? test_each_table(&test) : smp_out_of_memory(error, "the self-test");
    smp_release(&test.vocab->allocator, test.logits);
    sampler_vocab_destroy(test.vocab);
    return status;
}
