#include "support/rig.h"

enum { MOST_FED = 256 };

sampler_vocab_def words_def(void) {
    static const char *const pieces[WORDS_SIZE] = {
        "a",      "b", "c",    "ab",   "\n",   "x:y",      "ST", "OP",
        "aSTOPb", "",  "\xE2", "\x82", "\xAC", "\xC3\xA9", "d",  "<end>"};
    static const sampler_token end = WORDS_END;
    sampler_vocab_def def = sampler_vocab_def_init(WORDS_SIZE);
    def.pieces = pieces;
    def.piece_count = WORDS_SIZE;
    def.end_tokens = &end;
    def.end_token_count = 1;
    return def;
}

test_rig rig_open_def(const sampler_vocab_def *def, const char *recipe) {
    test_rig rig = {NULL, NULL, NULL};
    assert_ok(sampler_vocab_create(def, &rig.vocab, &error));
    rig.chain = chain_from(rig.vocab, recipe);
    rig_restart(&rig);
    return rig;
}

test_rig rig_open(size_t vocab_size, const char *recipe) {
    const sampler_vocab_def def = sampler_vocab_def_init(vocab_size);
    return rig_open_def(&def, recipe);
}

test_rig rig_open_words(const char *recipe) {
    const sampler_vocab_def def = words_def();
    return rig_open_def(&def, recipe);
}

void rig_restart(test_rig *rig) {
    sampler_destroy(rig->sampler);
    assert_ok(sampler_create(rig->chain, RIG_SEED, &rig->sampler, &error));
}

void rig_close(test_rig *rig) {
    sampler_destroy(rig->sampler);
    sampler_chain_destroy(rig->chain);
    sampler_vocab_destroy(rig->vocab);
}

void feed_prompt(sampler_state *sampler, const char *ids) {
    sampler_token tokens[MOST_FED] = {0};
    const size_t count = parse_ids(ids, tokens, MOST_FED);
    assert_ok(sampler_accept_prompt(sampler, tokens, count, &error));
}

void feed_output(sampler_state *sampler, const char *ids) {
    sampler_token tokens[MOST_FED] = {0};
    const size_t count = parse_ids(ids, tokens, MOST_FED);
    for (size_t i = 0; i < count; i++) {
        assert_ok(sampler_accept(sampler, tokens[i], &error));
    }
}

size_t rewind_loop(sampler_state *sampler) {
    size_t count = 99; /* so that a count that was never written does not pass for 0 */
    assert_ok(sampler_rewind_loop(sampler, &count, &error));
    return count;
}

sampler_token draw(sampler_state *sampler, const sampler_row *row) {
    sampler_token token = -1;
    assert_ok(sampler_sample(sampler, row, &token, &error));
    return token;
}

sampler_token draw_with(sampler_state *sampler, const sampler_row *row, float *probabilities,
                        size_t count) {
    sampler_details details = sampler_details_init();
    details.probabilities = probabilities;
    details.probability_count = count;
    sampler_token token = -1;
    assert_ok(sampler_sample_details(sampler, row, &details, &token, &error));
    return token;
}

uint8_t *snapshot_of(const sampler_state *sampler, size_t *size) {
    assert_ok(sampler_snapshot(sampler, NULL, 0, size, &error));
    uint8_t *bytes = must_allocate(*size, 1);
    assert_ok(sampler_snapshot(sampler, bytes, *size, size, &error));
    return bytes;
}

void assert_text(const sampler_state *sampler, const char *wanted) {
    char text[256] = "";
    assert_int_equal(sampler_read_text(sampler, 0, text, sizeof text - 1),
                     sampler_text_length(sampler));
    assert_string_equal(text, wanted);
}

void *must_allocate(size_t count, size_t size) {
    void *memory = calloc(count > 0 ? count : 1, size);
    require(memory != NULL, "the test itself is out of memory");
    return memory;
}

size_t scaled(size_t usual) {
#ifdef TESTS_EMULATED
    const double unless_told = 0.05;
#else
    const double unless_told = 1;
#endif
    const char *scale = getenv("SAMPLER_TEST_SCALE");
    const double factor = scale ? strtod(scale, NULL) : unless_told;
    return factor > 0 ? (size_t)ceil((double)usual * factor) : usual;
}
