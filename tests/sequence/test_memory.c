/* What a sampler holds, and that a step allocates nothing. */
#include "support/ledger.h"
#include "support/rig.h"
#include "support/rows.h"

#define FULL_CHAIN                                                                                 \
    "ignore_eos=1 repetition_penalty=1.1 dry_multiplier=0.8 top_k=40 typical_p=0.95 top_p=0.95 "   \
    "min_p=0.05 xtc_probability=0.5 temperature=0.8 stop+=never "

static test_rig open_counted(memory_ledger *ledger, size_t size, const char *recipe) {
    ledger_init(ledger);
    sampler_vocab_def def = words_def();
    def.size = size;
    def.allocator = &ledger->allocator;
    return rig_open_def(&def, recipe);
}

static void take_step(sampler_state *sampler, size_t size, chooser *random, float *probabilities) {
    random_row row = random_row_create(random, size, true);
    sampler_token ids[20];
    double values[20];
    sampler_logprobs logprobs = sampler_logprobs_init(20, ids, values);
    sampler_details details = sampler_details_init();
    details.raw_logprobs = details.final_logprobs = &logprobs;
    details.probabilities = probabilities;
    details.probability_count = size;
    sampler_token tokens[2] = {0};
    if (sampler_sample_details(sampler, &row.row, &details, tokens, NULL) == SAMPLER_OK) {
        const sampler_token drafted = tokens[0];
        const sampler_row rows[2] = {row.row, row.row};
        const float *const q[1] = {probabilities};
        sampler_draft draft = sampler_draft_init(&drafted, 1, rows);
        draft.probabilities = q;
        size_t count = 0;
        if (choose_one_in(random, 2) || sampler_speculate(sampler, &draft, tokens, &count, NULL)) {
            assert_ok(sampler_accept(sampler, drafted, &error));
        }
    }
    random_row_destroy(&row);
}

static void fill_history(sampler_state *sampler, size_t size, size_t length, chooser *random) {
    float *probabilities = must_allocate(size, sizeof *probabilities);
    const size_t drawing_calls = scaled(3) < 3 ? 1 : 3;
    feed_prompt(sampler, "0 1 2");
    while (sampler_history_length(sampler) + 2 <= length) {
        const size_t call = choose_below(random, 40);
        if (sampler_finish_reason(sampler)) {
            assert_ok(sampler_rewind(sampler, 1, &error));
        } else if (call < 2 && sampler_history_length(sampler) >= 8) {
            assert_ok(sampler_rewind(sampler, 8, &error));
        } else if (call < 2 + drawing_calls) {
            take_step(sampler, size, random, probabilities);
        } else {
            assert_ok(sampler_accept(
                sampler, (sampler_token)choose_below(random, call < 20 ? 2 : size), &error));
        }
    }
    free(probabilities);
}

static void nothing_allocates_once_the_history_is_reserved(void **state) {
    (void)state;
    enum { SIZE = 2500, LENGTH = 600 };
    const char *const recipes[] = {
        FULL_CHAIN "nan_policy=ban loop_detection=auto",
        "nan_policy=ban frequency_penalty=0.1 penalty_window=-1 typical_p=0.99 mirostat=1",
        "nan_policy=ban no_repeat_ngram_size=3 bad_words_ids+=[0,1] top_h=0.9 adaptive_target=0.2",
        "nan_policy=ban max_pattern_size=4096 min_count=3 loop_action=escape top_p=0.99"};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        memory_ledger ledger;
        test_rig rig = open_counted(&ledger, SIZE, recipes[i]);
        chooser random = chooser_init(i);
        assert_ok(sampler_reserve(rig.sampler, LENGTH, &error));
        const size_t calls = ledger.calls;
        fill_history(rig.sampler, SIZE, LENGTH, &random);
        assert_ok(sampler_reset(rig.sampler, 5, &error));
        fill_history(rig.sampler, SIZE, LENGTH, &random);
        assert_int_equal(ledger.calls, calls);
        rig_close(&rig);
        assert_int_equal(ledger.live_blocks, 0);
    }
}

static void the_recommended_settings_take_50_bytes_a_token_at_most(void **state) {
    (void)state;
    static const char *const pieces[] = {"<think>", "</think>", "<|im_start|>", " a long word"};
    sampler_vocab_def def = sampler_vocab_def_init(COUNT_OF(pieces));
    def.pieces = pieces;
    def.piece_count = def.size;
    test_rig rig = rig_open_def(&def, "loop_detection=auto hide_loops=1 spans=auto");
    assert_true(sampler_chain_has_markers(rig.chain));
    for (size_t length = 100000; length < 2000000; length += length / 3) {
        size_t bytes = 0;
        size_t workspace = 0;
        assert_ok(sampler_chain_memory(rig.chain, length, NULL, &bytes, &workspace, &error));
        require(bytes <= 50 * length, "%d tokens take %d bytes each", (int)length,
                (int)(bytes / length));
    }
    rig_close(&rig);
}

static void history_that_is_not_reserved_grows_by_doubling(void **state) {
    (void)state;
    memory_ledger ledger;
    test_rig rig = open_counted(&ledger, WORDS_SIZE, FULL_CHAIN);
    const size_t calls = ledger.calls;
    for (size_t i = 0; i < 20000; i++) {
        assert_ok(sampler_accept(rig.sampler, (sampler_token)(i % 7), &error));
    }
    assert_in_range(ledger.calls - calls, 1, 200);
    rig_close(&rig);
}

static void prompt_may_be_the_samplers_own_history_while_that_grows(void **state) {
    (void)state;
    memory_ledger ledger;
    test_rig rig = open_counted(&ledger, WORDS_SIZE, "");
    feed_output(rig.sampler, "1 2 3");
    for (size_t length = 3; length < 3000; length *= 2) {
        assert_ok(sampler_accept_prompt(rig.sampler, sampler_history(rig.sampler), length, &error));
    }
    for (size_t i = 0; i < 3000; i++) {
        assert_int_equal(sampler_history(rig.sampler)[i], 1 + i % 3);
    }
    rig_close(&rig);
}

static void sampler_with_a_shared_workspace_holds_under_16_kb_but_for_auto(void **state) {
    (void)state;
    enum { SIZE = 262144 };
    const char *const recipes[] = {"", FULL_CHAIN, FULL_CHAIN "loop_detection=on",
                                   FULL_CHAIN "loop_detection=auto"};
    float *logits = must_allocate(SIZE, sizeof *logits);
    fill_row(logits, SIZE, ROW_MEDIUM, 1);
    const sampler_row row = sampler_row_f32(logits, SIZE);
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        memory_ledger ledger;
        test_rig rig = open_counted(&ledger, SIZE, recipes[i]);
        sampler_workspace *workspace = NULL;
        sampler_state *sampler = NULL;
        assert_ok(sampler_workspace_create(rig.vocab, &workspace, &error));
        const size_t before = ledger.live_bytes;
        assert_ok(sampler_create(rig.chain, 0, &sampler, &error));
        assert_ok(sampler_use_workspace(sampler, workspace, &error));
        for (sampler_token token = 100; token < 200; token++) {
            assert_ok(sampler_accept(sampler, token, &error));
        }
        draw(sampler, &row);
        assert_in_range(ledger.live_bytes - before, 1, strstr(recipes[i], "auto") ? 200000 : 16000);

        assert_ok(sampler_use_workspace(sampler, NULL, &error));
        sampler_workspace_destroy(workspace);
        draw(sampler, &row);
        sampler_destroy(sampler);
        rig_close(&rig);
        assert_int_equal(ledger.live_blocks, 0);
    }
    free(logits);
}

static void workspace_takes_at_most_16_bytes_a_token(void **state) {
    (void)state;
    const size_t sizes[] = {8000, 32000, 262144};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        memory_ledger ledger;
        test_rig rig = open_counted(&ledger, sizes[i], "");
        const size_t before = ledger.live_bytes;
        sampler_workspace *workspace = NULL;
        assert_ok(sampler_workspace_create(rig.vocab, &workspace, &error));
        assert_in_range(ledger.live_bytes - before, 1, 16 * sizes[i]);
        sampler_workspace_destroy(workspace);
        rig_close(&rig);
    }
}

#define EVERYTHING_ON                                                                              \
    FULL_CHAIN "nan_policy=ban penalty_window=-1 no_repeat_ngram_size=4 mirostat=2 "               \
               "loop_detection=auto loop_action=escape hide_loops=1 reasoning_start+=ST "          \
               "reasoning_end+=OP reasoning_budget=20"

static void clone_keeps_what_was_reserved(void **state) {
    (void)state;
    enum { SIZE = 2500, LENGTH = 900 };
    memory_ledger ledger;
    test_rig rig = open_counted(&ledger, SIZE, EVERYTHING_ON);
    assert_ok(sampler_reserve(rig.sampler, LENGTH, &error));
    sampler_state *clone = rig.sampler;
    for (size_t generation = 0; generation < 2; generation++) {
        assert_ok(sampler_clone(rig.sampler, &clone, &error));
        sampler_destroy(rig.sampler);
        rig.sampler = clone;
    }
    const size_t calls = ledger.calls;
    chooser random = chooser_init(1);
    fill_history(clone, SIZE, LENGTH, &random);
    assert_int_equal(ledger.calls, calls);
    rig_close(&rig);
    assert_int_equal(ledger.live_blocks, 0);
}

static void clone_has_room_to_log_every_loop(void **state) {
    (void)state;
    enum { SIZE = 100, LOOPS = 150, COPIES = 3 };
    memory_ledger ledger;
    test_rig rig = open_counted(&ledger, SIZE, "max_consecutive_tokens=3 loop_action=report");
    assert_ok(sampler_reserve(rig.sampler, (size_t)LOOPS * COPIES, &error));
    for (size_t at = 0, calls = ledger.calls; at < (size_t)LOOPS * COPIES; at++) {
        if (at == 100) {
            sampler_state *original = rig.sampler;
            assert_ok(sampler_clone(original, &rig.sampler, &error));
            sampler_destroy(original);
            calls = ledger.calls;
        }
        assert_ok(sampler_accept(rig.sampler, (sampler_token)(at / COPIES % 2), &error));
        assert_int_equal(ledger.calls, calls);
    }
    assert_int_equal(sampler_loop_count(rig.sampler), LOOPS);
    rig_close(&rig);
}

typedef struct arena {
    char *bytes;
    size_t used;
    size_t size;
} arena;

static void *allocate_from_arena(void *context, size_t size) {
    arena *from = context;
    size = (size + 63) / 64 * 64;
    if (size > from->size - from->used) {
        return NULL;
    }
    from->used += size;
    return from->bytes + from->used - size;
}

static void keep_in_arena(void *context, void *memory) {
    (void)context;
    (void)memory;
}

static void arena_of_the_size_that_the_chain_gives_is_just_enough(void **state) {
    (void)state;
    enum { SIZE = 2500, LENGTH = 700, ROOMY = 1 << 22 };
    const char *const recipes[] = {
        "nan_policy=ban", EVERYTHING_ON,
        "nan_policy=ban max_pattern_size=300 min_count=3 adaptive_target=0.2"};
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        arena memory = {must_allocate(ROOMY, 1), 0, ROOMY};
        const sampler_allocator allocator =
            sampler_allocator_init(allocate_from_arena, keep_in_arena, &memory);
        sampler_vocab_def def = words_def();
        def.size = SIZE;
        def.allocator = &allocator;
        test_rig rig = rig_open_def(&def, recipes[i]);

        memory_ledger scratch;
        ledger_init(&scratch);
        size_t sampler_bytes = 0;
        size_t workspace_bytes = 0;
        memory.size = memory.used;
        assert_ok(sampler_chain_memory(rig.chain, LENGTH, &scratch.allocator, &sampler_bytes,
                                       &workspace_bytes, &error));
        assert_int_equal(scratch.live_blocks, 0);
        assert_in_range(workspace_bytes, 12 * SIZE, 17 * SIZE);

        memory.size += sampler_bytes + workspace_bytes;
        rig_restart(&rig);
        assert_ok(sampler_reserve(rig.sampler, LENGTH, &error));
        assert_int_equal(memory.used, memory.size);
        chooser random = chooser_init(i);
        fill_history(rig.sampler, SIZE, LENGTH, &random);

        for (scratch.failing_call = 1, scratch.calls = 0;
             sampler_chain_memory(rig.chain, LENGTH, &scratch.allocator, &sampler_bytes,
                                  &workspace_bytes, NULL) == SAMPLER_ERROR_MEMORY;
             scratch.failing_call++, scratch.calls = 0) {
            assert_int_equal(scratch.live_blocks, 0);
        }
        rig_close(&rig);
        free(memory.bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_allocates_once_the_history_is_reserved),
        cmocka_unit_test(the_recommended_settings_take_50_bytes_a_token_at_most),
        cmocka_unit_test(history_that_is_not_reserved_grows_by_doubling),
        cmocka_unit_test(prompt_may_be_the_samplers_own_history_while_that_grows),
        cmocka_unit_test(clone_keeps_what_was_reserved),
        cmocka_unit_test(clone_has_room_to_log_every_loop),
        cmocka_unit_test(arena_of_the_size_that_the_chain_gives_is_just_enough),
        cmocka_unit_test(workspace_takes_at_most_16_bytes_a_token),
        cmocka_unit_test(sampler_with_a_shared_workspace_holds_under_16_kb_but_for_auto),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
