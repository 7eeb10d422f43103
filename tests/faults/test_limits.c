/* Each limit admits what it states, and refuses one more before spending memory on it. */
#include "support/ledger.h"
#include "support/likeness.h"
#include "support/rig.h"

#define assert_past_limit(call) assert_refused(call, SAMPLER_ERROR_LIMIT, "")

enum { LITTLE_MEMORY = 100000 };

static void vocabulary_is_limited(void **state) {
    (void)state;
    memory_ledger ledger;
    ledger_init(&ledger);
    sampler_vocab *vocab = NULL;
    sampler_vocab_def def = sampler_vocab_def_init(SAMPLER_MAX_VOCAB_SIZE + 1);
    def.allocator = &ledger.allocator;
    assert_past_limit(sampler_vocab_create(&def, &vocab, &error));

    enum { TOO_MANY = SAMPLER_MAX_VOCAB_BYTES / SAMPLER_MAX_PIECE_BYTES + 1 };
    static const char *pieces[TOO_MANY];
    static size_t lengths[TOO_MANY];
    static char bytes[SAMPLER_MAX_PIECE_BYTES + 1];
    for (size_t i = 0; i < TOO_MANY; i++) {
        pieces[i] = bytes;
        lengths[i] = SAMPLER_MAX_PIECE_BYTES;
    }
    def.size = def.piece_count = TOO_MANY;
    def.pieces = pieces;
    def.piece_lengths = lengths;
    assert_past_limit(sampler_vocab_create(&def, &vocab, &error));
    def.size = def.piece_count = 1;
    lengths[0]++;
    assert_past_limit(sampler_vocab_create(&def, &vocab, &error));
    sampler_vocab_def ends = def;
    lengths[0]--;
    ends.end_tokens = (const sampler_token[]){0};
    ends.end_token_count = SAMPLER_MAX_SETTING_ITEMS + 1;
    assert_past_limit(sampler_vocab_create(&ends, &vocab, &error));
    assert_in_range(ledger.peak_bytes, 0, LITTLE_MEMORY);

    def.size = SAMPLER_MAX_VOCAB_SIZE;
    assert_ok(sampler_vocab_create(&def, &vocab, &error));
    assert_int_equal(sampler_vocab_size(vocab), SAMPLER_MAX_VOCAB_SIZE);
    sampler_vocab_destroy(vocab);
}

static void history_is_limited(void **state) {
    (void)state;
    test_rig rig = rig_open(4, "");
    sampler_token *tokens = must_allocate(SAMPLER_MAX_HISTORY + 1, sizeof *tokens);
    assert_past_limit(sampler_reserve(rig.sampler, SAMPLER_MAX_HISTORY + 1, &error));
    assert_past_limit(sampler_accept_prompt(rig.sampler, tokens, SAMPLER_MAX_HISTORY + 1, &error));
    assert_ok(sampler_accept_prompt(rig.sampler, tokens, SAMPLER_MAX_HISTORY - 1, &error));
    assert_past_limit(sampler_accept_prompt(rig.sampler, tokens, SIZE_MAX, &error));
    assert_ok(sampler_accept(rig.sampler, 1, &error));
    assert_past_limit(sampler_accept(rig.sampler, 1, &error));
    const float logits[4] = {0};
    const sampler_row row = sampler_row_f32(logits, 4);
    const sampler_draft draft = sampler_draft_init(NULL, 0, &row);
    size_t count = 0;
    assert_past_limit(sampler_speculate(rig.sampler, &draft, tokens, &count, &error));
    assert_int_equal(sampler_history_length(rig.sampler), SAMPLER_MAX_HISTORY);

    sampler_detector *detector = NULL;
    const sampler_loop *loop = NULL;
    assert_ok(sampler_detector_create(rig.chain, &detector, &error));
    assert_past_limit(
        sampler_detector_scan(detector, tokens, SAMPLER_MAX_HISTORY + 1, &loop, &error));
    assert_ok(sampler_detector_scan(detector, tokens, SAMPLER_MAX_HISTORY, &loop, &error));
    assert_past_limit(sampler_detector_accept(detector, 0, &error));
    sampler_detector_destroy(detector);
    free(tokens);
    rig_close(&rig);
}

static bool leave_alone(void *context, void *state, const sampler_stage_view *view) {
    (void)context, (void)state, (void)view;
    return true;
}

static void stages_are_limited(void **state) {
    (void)state;
    test_rig rig = rig_open(4, "");
    sampler_settings *settings = settings_from("top_k=2");
    for (size_t i = 0; i < SAMPLER_MAX_STAGES; i++) {
        add_stage_from(rig.chain, "penalties", "presence_penalty=0.0078125");
        assert_ok(recipe_apply(settings, "order+=top_k", &error));
    }
    const sampler_stage_def own = sampler_stage_def_init("own", leave_alone, NULL);
    assert_past_limit(sampler_chain_add_stage(rig.chain, "dry", NULL, &error));
    assert_past_limit(sampler_chain_add_custom_stage(rig.chain, 0, &own, &error));
    sampler_chain *chain = NULL;
    const sampler_status status = recipe_apply(settings, "order+=top_k", NULL);
    assert_int_equal(status ? status : sampler_chain_compile(settings, rig.vocab, &chain, NULL),
                     SAMPLER_ERROR_LIMIT);
    sampler_settings_destroy(settings);

    rig_restart(&rig);
    feed_output(rig.sampler, "0");
    const float logits[4] = {0};
    const sampler_row row = sampler_row_f32(logits, 4);
    float p[4];
    draw_with(rig.sampler, &row, p, 4);
    assert_near(p[0] / p[1], exp(-2), 1e-6);
    rig_close(&rig);
}

static void ids_and_biases_are_limited(void **state) {
    (void)state;
    enum { MOST = SAMPLER_MAX_SETTING_ITEMS };
    test_rig rig = rig_open(MOST + 1, "");
    sampler_settings *settings = settings_from("presence_penalty=1");
    sampler_token *ids = must_allocate(MOST + 1, sizeof *ids);
    for (sampler_token id = 0; id < MOST; id++) {
        ids[id] = id;
        require(!sampler_settings_add_bias(settings, id, -INFINITY, NULL), "bias %d", (int)id);
    }
    assert_past_limit(sampler_settings_add_bias(settings, MOST, 1, &error));
    assert_past_limit(sampler_settings_set_ids(settings, "penalty_exempt", ids, MOST + 1, &error));
    assert_ok(sampler_settings_set_ids(settings, "penalty_exempt", ids, MOST, &error));
    sampler_chain *chain = NULL;
    assert_ok(sampler_chain_compile(settings, rig.vocab, &chain, &error));
    assert_ok(sampler_set_chain(rig.sampler, chain, &error));
    float *logits = must_allocate(MOST + 1, sizeof *logits);
    const sampler_row row = sampler_row_f32(logits, MOST + 1);
    assert_int_equal(draw(rig.sampler, &row), MOST);
    assert_ok(sampler_set_chain(rig.sampler, rig.chain, &error));
    sampler_chain_destroy(chain);
    sampler_settings_destroy(settings);
    free(logits);
    free(ids);
    rig_close(&rig);
}

static sampler_status add_entry(sampler_settings *settings, const char *name, size_t length,
                                sampler_error *error) {
    static sampler_token ids[SAMPLER_MAX_ENTRY_LENGTH + 1];
    static char text[SAMPLER_MAX_ENTRY_LENGTH + 1];
    memset(text, 'a', length);
    return strcmp(name, "bad_words_ids") == 0
               ? sampler_settings_add_ids(settings, name, ids, length, error)
               : sampler_settings_add_string(settings, name, text, length, error);
}

static void fill_list(const sampler_vocab *vocab, const char *name, size_t entries, size_t length) {
    sampler_settings *settings = settings_from("dry_multiplier=1");
    assert_past_limit(add_entry(settings, name, SAMPLER_MAX_ENTRY_LENGTH + 1, &error));
    for (size_t i = 0; i < entries; i++) {
        require(!add_entry(settings, name, length, NULL), "%s refused entry %d", name, (int)i);
    }
    assert_past_limit(add_entry(settings, name, 1, &error));
    sampler_chain *chain = NULL;
    assert_ok(sampler_chain_compile(settings, vocab, &chain, &error));
    sampler_chain_destroy(chain);
    sampler_settings_destroy(settings);
}

static void lists_are_limited_in_entries_in_length_and_in_all(void **state) {
    (void)state;
    const char *const names[] = {"stop", "dry_sequence_breakers", "bad_words_ids"};
    test_rig rig = rig_open_words("");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        fill_list(rig.vocab, names[i], SAMPLER_MAX_LIST_ENTRIES, 1);
        fill_list(rig.vocab, names[i], SAMPLER_MAX_SETTING_ITEMS / SAMPLER_MAX_ENTRY_LENGTH,
                  SAMPLER_MAX_ENTRY_LENGTH);
    }
    rig_close(&rig);
}

static void snapshot_is_limited_before_it_is_read(void **state) {
    (void)state;
    test_rig rig = rig_open(4, "");
    test_rig restored = {NULL, NULL, NULL};
    const uint8_t start[1] = {0};
    assert_past_limit(sampler_restore(rig.vocab, start, (size_t)SAMPLER_MAX_SNAPSHOT_BYTES + 1,
                                      &restored.chain, &restored.sampler, &error));
    rig_close(&rig);
}

static void million_tokens_of_history_work(void **state) {
    (void)state;
    enum { LENGTH = 1000000, SIZE = 3000 };
    test_rig rig =
        rig_open(SIZE, "dry_multiplier=1 dry_base=1 frequency_penalty=0.001 penalty_window=-1");
    sampler_token *tokens = must_allocate(LENGTH, sizeof *tokens);
    for (size_t i = 0; i < LENGTH; i++) {
        tokens[i] = (sampler_token)(i % 1000);
    }
    assert_ok(sampler_accept_prompt(rig.sampler, tokens, LENGTH, &error));
    static float logits[SIZE];
    static float p[SIZE];
    const sampler_row row = sampler_row_f32(logits, SIZE);
    draw_with(rig.sampler, &row, p, SIZE);
    assert_near(p[0] / p[SIZE - 1], exp(-2), 1e-6);
    assert_near(p[1] / p[SIZE - 1], exp(-1), 1e-6);

    size_t size = 0;
    uint8_t *bytes = snapshot_of(rig.sampler, &size);
    test_rig restored = {NULL, NULL, NULL};
    assert_ok(sampler_restore(rig.vocab, bytes, size, &restored.chain, &restored.sampler, &error));
    assert_ok(sampler_rewind(restored.sampler, LENGTH - 5000, &error));
    rig_restart(&rig);
    assert_ok(sampler_accept_prompt(rig.sampler, tokens, 5000, &error));
    assert_alike(rig.sampler, restored.sampler, SIZE);
    free(bytes);
    free(tokens);
    rig_close(&restored);
    rig_close(&rig);
}

static void vocabulary_of_four_million_works(void **state) {
    (void)state;
    enum { SIZE = 4000000 };
    float *logits = must_allocate(SIZE, sizeof *logits);
    logits[SIZE - 1] = (float)log(SIZE - 1);
    const sampler_row row = sampler_row_f32(logits, SIZE);
    test_rig rig = rig_open(SIZE, "top_p=0.75");
    size_t kept = 0;
    sampler_token best = 0;
    double logprob = 0;
    sampler_logprobs final = sampler_logprobs_init(1, &best, &logprob);
    sampler_details details = sampler_details_init();
    details.kept = &kept;
    details.kept_count = 1;
    details.final_logprobs = &final;
    sampler_token token = 0;
    assert_ok(sampler_sample_details(rig.sampler, &row, &details, &token, &error));
    assert_int_equal(best, SIZE - 1);
    assert_near(logprob, log(2.0 / 3), 1e-5);
    assert_near(kept, SIZE / 2.0, 2e-6 * 2 * SIZE);
    free(logits);
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vocabulary_is_limited),
        cmocka_unit_test(stages_are_limited),
        cmocka_unit_test(snapshot_is_limited_before_it_is_read),
        cmocka_unit_test(million_tokens_of_history_work),

        /* These four are too slow to emulate. */
        cmocka_unit_test(history_is_limited),
        cmocka_unit_test(ids_and_biases_are_limited),
        cmocka_unit_test(lists_are_limited_in_entries_in_length_and_in_all),
        cmocka_unit_test(vocabulary_of_four_million_works),
    };
    return run_first_tests(tests, COUNT_OF(tests) - (scaled(20) > 1 ? 0 : 4));
}
