/* One hash over the tokens and probabilities of many chains. Every kernel table, compiler, flag and
 * platform must give it. The inputs are made from integers, so that they are the same everywhere.
 *
 * A change in how the library rounds changes the hash, and then both this and the self-test's are
 * recorded anew. A change in the tokens breaks users' seeds, so it has a hash of its own. */
#include <sampler.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define GOLDEN_TOKENS UINT64_C(0x42f344b66a38727c)
#define GOLDEN_PROBABILITIES UINT64_C(0x5d310cd38675a089)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { CHAINS = 240, STEPS = 3, TOP = 8, HISTORY = 96, LARGEST_VOCAB = 33001 };

typedef struct golden {
    uint64_t random;
    uint64_t tokens;
    uint64_t probabilities;
} golden;

static sampler_error error;

static void check(sampler_status status) {
    if (status != SAMPLER_OK) {
        printf("failed: %s\n", error.message);
        exit(1);
    }
}

static void fold(uint64_t *hash, uint64_t value) {
    *hash = (*hash ^ value) * UINT64_C(0x9E3779B97F4A7C15);
    *hash ^= *hash >> 29;
}

static void fold_double(uint64_t *hash, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    fold(hash, bits);
}

static uint32_t below(golden *run, size_t bound) {
    run->random = run->random * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)((run->random >> 32) * bound >> 32);
}

/* A stage's name, then pairs of a setting and its value. */
static const char *const recipes[][8] = {
    {"penalties", "repetition_penalty", "1.3", "frequency_penalty", "0.07", "presence_penalty",
     "0.1"},
    {"dry", "dry_multiplier", "0.8", "dry_base", "1.3"},
    {"no_repeat_ngram", "no_repeat_ngram_size", "5"},
    {"top_n_sigma", "top_n_sigma", "3.3"},
    {"top_h", "top_h", "0.7"},
    {"top_k", "top_k", "40"},
    {"top_k", "top_k", "3000"},
    {"typical", "typical_p", "0.93"},
    {"typical", "typical_p", "0.4", "min_keep", "3"},
    {"top_p", "top_p", "0.95"},
    {"top_p", "top_p", "0.55"},
    {"min_p", "min_p", "0.003"},
    {"top_a", "top_a", "0.1"},
    {"epsilon", "epsilon_cutoff", "0.00002"},
    {"eta", "eta_cutoff", "0.0001"},
    {"xtc", "xtc_probability", "0.6", "xtc_threshold", "0.01"},
    {"temperature", "temperature", "0.7"},
    {"temperature", "temperature", "1.6"},
    {"temperature", "dynatemp_range", "0.4", "dynatemp_exponent", "1.3"},
    {"mirostat", "mirostat", "1"},
    {"mirostat", "mirostat", "2", "mirostat_tau", "7"},
    {"adaptive_p", "adaptive_target", "0.2"},
};

enum { LEARNING_RECIPES = 3 };

static void add_stage(sampler_chain *chain, const char *const *recipe) {
    sampler_settings *settings = NULL;
    check(sampler_settings_create(NULL, &settings, &error));
    for (size_t at = 1; recipe[at] != NULL; at += 2) {
        check(sampler_settings_set_string(settings, recipe[at], recipe[at + 1], &error));
    }
    check(sampler_chain_add_stage(chain, recipe[0], settings, &error));
    sampler_settings_destroy(settings);
}

static sampler_chain *empty_chain(const sampler_vocab *vocab, const char *isa) {
    sampler_settings *settings = NULL;
    sampler_chain *chain = NULL;
    check(sampler_settings_create(NULL, &settings, &error));
    check(sampler_settings_set_string(settings, "isa", isa, &error));
    check(sampler_settings_set_string(settings, "nan_policy", "ban", &error));
    check(sampler_chain_create(settings, vocab, &chain, &error));
    sampler_settings_destroy(settings);
    return chain;
}

/* A tail that thins out like a real row's, with a few tokens at -inf and NaN. */
static uint32_t logit_bits(golden *run, uint32_t steepness) {
    if (below(run, 200) == 0) {
        return below(run, 8) == 0 ? 0xFFC00000U : 0xFF800000U;
    }
    int32_t fixed = (int32_t)below(run, 1 << 16) - (3 << 16);
    for (unsigned level = 0; level < 16 && below(run, 2) == 0; level++) {
        fixed += (int32_t)steepness;
    }
    const float logit = (float)fixed / 65536;
    uint32_t bits = 0;
    memcpy(&bits, &logit, sizeof bits);
    return bits;
}

static uint16_t half_bits(uint32_t bits) {
    const uint32_t magnitude = bits & 0x7FFFFFFFU;
    const uint32_t half = magnitude >= 0x7F800000U  ? magnitude >> 13 & 0x7FFF
                          : magnitude < 0x38800000U ? magnitude >> 13 & 0x3FF
                                                    : (magnitude - 0x38000000U) >> 13;
    return (uint16_t)((bits >> 16 & 0x8000) | half);
}

static sampler_row make_row(golden *run, size_t size) {
    static uint32_t wide[LARGEST_VOCAB];
    static uint16_t narrow[LARGEST_VOCAB];
    static uint32_t mask[LARGEST_VOCAB / 32 + 1];
    const sampler_dtype dtype = (sampler_dtype)below(run, 3);
    const uint32_t steepness = 20000 + below(run, 70000);
    for (size_t id = 0; id < size; id++) {
        wide[id] = logit_bits(run, steepness);
        narrow[id] = dtype == SAMPLER_F16 ? half_bits(wide[id]) : (uint16_t)(wide[id] >> 16);
    }
    sampler_row row = sampler_row_init(dtype == SAMPLER_F32 ? (void *)wide : narrow, dtype, size);
    if (below(run, 3) == 0) {
        row.mask = mask;
        row.mask_words = (size + 31) / 32;
        for (size_t word = 0; word < row.mask_words; word++) {
            mask[word] = below(run, 2) == 0 ? UINT32_MAX : below(run, UINT32_MAX);
        }
    }
    return row;
}

static void hash_step(golden *run, sampler_state *sampler, const sampler_row *row) {
    sampler_token ids[2][TOP];
    double values[2][TOP];
    sampler_logprobs reports[2] = {sampler_logprobs_init(TOP, ids[0], values[0]),
                                   sampler_logprobs_init(TOP, ids[1], values[1])};
    size_t kept[8] = {0};
    sampler_details details = sampler_details_init();
    details.raw_logprobs = &reports[0];
    details.final_logprobs = &reports[1];
    details.kept = kept;
    details.kept_count = COUNT_OF(kept);
    sampler_token token = 0;
    sampler_token token_alone = 0;
    (void)sampler_sample(sampler, row, &token_alone, NULL);
    const sampler_status status = sampler_sample_details(sampler, row, &details, &token, &error);

    /* A draw without details defers its filters, and must come out the same. */
    if (token_alone != token) {
        fold(&run->tokens, 1);
    }
    fold(&run->tokens, status == SAMPLER_OK ? (uint64_t)token : UINT64_MAX);
    if (status == SAMPLER_ERROR_NO_CANDIDATES) {
        return;
    }
    check(status);
    check(sampler_accept(sampler, token, &error));
    for (size_t at = 0; at < COUNT_OF(kept); at++) {
        fold(&run->probabilities, kept[at]);
    }
    for (size_t report = 0; report < 2; report++) {
        fold_double(&run->probabilities, reports[report].token_logprob);
        for (size_t at = 0; at < reports[report].top_count; at++) {
            fold(&run->probabilities, (uint64_t)ids[report][at]);
            fold_double(&run->probabilities, values[report][at]);
        }
    }
}

static void hash_chain(golden *run, const sampler_vocab *vocab, const char *isa) {
    sampler_chain *chain = empty_chain(vocab, isa);
    for (uint32_t left = below(run, 5); left > 0; left--) {
        add_stage(chain, recipes[below(run, COUNT_OF(recipes) - LEARNING_RECIPES)]);
    }
    if (below(run, 8) == 0) {
        add_stage(chain, recipes[COUNT_OF(recipes) - 1 - below(run, LEARNING_RECIPES)]);
    }
    sampler_state *sampler = NULL;
    check(sampler_create(chain, run->random, &sampler, &error));
    sampler_token history[HISTORY];
    for (size_t at = 0; at < HISTORY; at++) {
        history[at] = at >= 9 && below(run, 4) > 0
                          ? history[at - 9]
                          : (sampler_token)below(run, sampler_vocab_size(vocab));
    }
    check(sampler_accept_prompt(sampler, history, HISTORY, &error));
    const sampler_row row = make_row(run, sampler_vocab_size(vocab));
    for (size_t step = 0; step < STEPS; step++) {
        hash_step(run, sampler, &row);
    }
    sampler_destroy(sampler);
    sampler_chain_destroy(chain);
}

static bool table_is_golden(sampler_vocab *const *vocabs, size_t count, const char *isa) {
    golden run = {1, 0, 0};
    for (size_t at = 0; at < CHAINS; at++) {
        hash_chain(&run, vocabs[at % count], isa);
    }
    const bool is_golden = run.tokens == GOLDEN_TOKENS && run.probabilities == GOLDEN_PROBABILITIES;
    printf("%s: tokens %08lx%08lx, probabilities %08lx%08lx: %s\n", isa,
           (unsigned long)(run.tokens >> 32), (unsigned long)(uint32_t)run.tokens,
           (unsigned long)(run.probabilities >> 32), (unsigned long)(uint32_t)run.probabilities,
           is_golden ? "golden" : "WRONG");
    return is_golden;
}

int main(void) {
    static const size_t sizes[] = {37, 700, 2048, 5003, 9000, LARGEST_VOCAB};
    static const char *const tables[] = {"scalar", "avx2", "avx512", "neon", "wasm"};
    sampler_vocab *vocabs[COUNT_OF(sizes)];
    for (size_t at = 0; at < COUNT_OF(sizes); at++) {
        const sampler_vocab_def def = sampler_vocab_def_init(sizes[at]);
        check(sampler_vocab_create(&def, &vocabs[at], &error));
    }
    bool is_golden = true;
    for (size_t at = 0; at < COUNT_OF(tables); at++) {
        sampler_chain *probe = empty_chain(vocabs[0], tables[at]);
        if (strcmp(sampler_chain_isa(probe), tables[at]) == 0) {
            is_golden &= table_is_golden(vocabs, COUNT_OF(sizes), tables[at]);
        }
        sampler_chain_destroy(probe);
    }
    for (size_t at = 0; at < COUNT_OF(sizes); at++) {
        sampler_vocab_destroy(vocabs[at]);
    }
    check(sampler_self_test(NULL, &error));
    return is_golden ? 0 : 1;
}
