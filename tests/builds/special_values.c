/* NaN and infinity are noticed wherever they come in. Fast-math lets a compiler delete such checks,
 * so .ci/steps/flags links this with the library as each set of flags builds it. */
#include <sampler.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VOCAB = 200, SPECIAL = 77 };

#define EXPECT(condition) expect(condition, #condition)

static sampler_error error;
static const char *table;

static void expect(bool holds, const char *what) {
    if (!holds) {
        printf("%s: not %s (%s)\n", table, what, error.message);
        exit(1);
    }
}

/* The status of one draw from a row of `others`, with `special` at SPECIAL. */
static sampler_status draw(sampler_state *sampler, float others, float special,
                           sampler_token *token) {
    float logits[VOCAB];
    for (size_t id = 0; id < VOCAB; id++) {
        logits[id] = id == SPECIAL ? special : others;
    }
    const sampler_row row = sampler_row_f32(logits, VOCAB);
    return sampler_sample(sampler, &row, token, &error);
}

static void check_rows(sampler_state *sampler) {
    sampler_token token = -1;
    EXPECT(draw(sampler, 1, NAN, &token) == SAMPLER_ERROR_NAN && strstr(error.message, "77"));
    EXPECT(draw(sampler, -INFINITY, -INFINITY, &token) == SAMPLER_ERROR_NO_CANDIDATES);
    EXPECT(draw(sampler, -INFINITY, -50, &token) == SAMPLER_OK && token == SPECIAL);
    EXPECT(draw(sampler, 3e38F, INFINITY, &token) == SAMPLER_OK && token == SPECIAL);

    uint16_t halves[VOCAB] = {[SPECIAL] = 0x7FFF};
    sampler_row row = sampler_row_init(halves, SAMPLER_F16, VOCAB);
    EXPECT(sampler_sample(sampler, &row, &token, &error) == SAMPLER_ERROR_NAN);
    row.dtype = SAMPLER_BF16;
    EXPECT(sampler_sample(sampler, &row, &token, &error) == SAMPLER_ERROR_NAN);

    const float sparse[2] = {0, NAN};
    const sampler_token ids[2] = {3, SPECIAL};
    row = sampler_row_f32(sparse, 2);
    row.ids = ids;
    EXPECT(sampler_sample(sampler, &row, &token, &error) == SAMPLER_ERROR_NAN);
}

static void check_settings(const sampler_vocab *vocab, const char *name, double value) {
    sampler_settings *settings = NULL;
    sampler_chain *chain = NULL;
    sampler_state *sampler = NULL;
    EXPECT(!sampler_settings_create(NULL, &settings, &error));
    EXPECT(sampler_settings_set_number(settings, name, (double)NAN, &error));
    EXPECT(sampler_settings_set_number(settings, name, (double)INFINITY, &error));
    EXPECT(sampler_settings_set_string(settings, name, "nan", &error));
    EXPECT(sampler_settings_add_bias(settings, 0, (double)NAN, &error));
    EXPECT(!sampler_settings_add_bias(settings, 0, -(double)INFINITY, &error));
    EXPECT(!sampler_settings_set_number(settings, name, value, &error));
    EXPECT(!sampler_settings_set_string(settings, "isa", table, &error));
    EXPECT(!sampler_chain_compile(settings, vocab, &chain, &error));
    EXPECT(!sampler_create(chain, 1, &sampler, &error));
    check_rows(sampler);
    sampler_destroy(sampler);
    sampler_chain_destroy(chain);
    sampler_settings_destroy(settings);
}

int main(void) {
    static const char *const tables[] = {"scalar", "avx2", "avx512", "neon", "wasm"};
    const sampler_vocab_def def = sampler_vocab_def_init(VOCAB);
    sampler_vocab *vocab = NULL;
    table = "any";
    EXPECT(!sampler_vocab_create(&def, &vocab, &error));
    for (size_t at = 0; at < sizeof tables / sizeof *tables; at++) {
        table = tables[at];
        check_settings(vocab, "temperature", 0);
        check_settings(vocab, "temperature", 0.7);
        check_settings(vocab, "top_p", 0.9);
        check_settings(vocab, "typical_p", 0.9);
        check_settings(vocab, "top_n_sigma", 2);
        check_settings(vocab, "top_k", 5);
    }
    sampler_vocab_destroy(vocab);
    return 0;
}
