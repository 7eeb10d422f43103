/* Objects keep alive what they use, and a sampler can be copied into another's memory. */
#include "support/ledger.h"
#include "support/likeness.h"
#include "support/random.h"
#include "support/rig.h"
#include "support/rows.h"

enum { KINDS = 5, BEAMS = 4, BEAM_STEPS = 150 };

static test_rig open_counted(memory_ledger *ledger, const char *recipe) {
    ledger_init(ledger);
    sampler_vocab_def def = words_def();
    def.allocator = &ledger->allocator;
    return rig_open_def(&def, recipe);
}

static sampler_token draw_from_row(sampler_state *sampler, uint64_t number) {
    float logits[WORDS_SIZE];
    fill_row(logits, WORDS_SIZE, ROW_UNIFORM, number);
    const sampler_row row = sampler_row_f32(logits, WORDS_SIZE);
    return draw(sampler, &row);
}

static void destroy_in_order(size_t order) {
    memory_ledger ledger;
    test_rig rig = open_counted(&ledger, "dry_multiplier=1 ignore_eos=1 loop_detection=auto");
    sampler_workspace *workspace = NULL;
    sampler_detector *detector = NULL;
    assert_ok(sampler_workspace_create(rig.vocab, &workspace, &error));
    assert_ok(sampler_use_workspace(rig.sampler, workspace, &error));
    assert_ok(sampler_detector_create(rig.chain, &detector, &error));
    size_t kinds[KINDS] = {0, 1, 2, 3, 4};
    for (size_t left = KINDS; left > 0; order /= left--) {
        const size_t kind = kinds[order % left];
        kinds[order % left] = kinds[left - 1];
        sampler_vocab_destroy(kind == 0 ? rig.vocab : NULL);
        sampler_chain_destroy(kind == 1 ? rig.chain : NULL);
        sampler_workspace_destroy(kind == 2 ? workspace : NULL);
        if (kind == 3) {
            sampler_destroy(rig.sampler);
            rig.sampler = NULL;
        } else if (kind == 4) {
            sampler_detector_destroy(detector);
            detector = NULL;
        }
        if (rig.sampler != NULL) {
            assert_ok(sampler_accept(rig.sampler, draw_from_row(rig.sampler, left), &error));
        }
        if (detector != NULL) {
            assert_ok(sampler_detector_accept(detector, 1, &error));
        }
    }
    assert_int_equal(ledger.live_blocks, 0);
}

static void objects_go_on_working_whatever_is_destroyed_first(void **state) {
    (void)state;
    for (size_t order = 0; order < 5 * 4 * 3 * 2; order++) {
        destroy_in_order(order);
    }
}

static void a_chain_is_freed_when_its_last_sampler_leaves_it(void **state) {
    (void)state;
    memory_ledger ledger;
    test_rig rig = open_counted(&ledger, "top_k=2");
    const size_t blocks = ledger.live_blocks;
    for (size_t turn = 0; turn < 3; turn++) {
        sampler_chain_destroy(rig.chain);
        assert_ok(sampler_set_chain(rig.sampler, sampler_get_chain(rig.sampler), &error));
        rig.chain = chain_from(rig.vocab, "top_k=2");
        assert_ok(sampler_set_chain(rig.sampler, rig.chain, &error));
        assert_int_equal(ledger.live_blocks, blocks);
    }
    rig_close(&rig);
}

static void search_beams(const char *recipe) {
    memory_ledger ledger;
    test_rig rig = open_counted(&ledger, recipe);
    chooser random = chooser_init(strlen(recipe));
    sampler_state *beams[BEAMS];
    for (size_t at = 0; at < BEAMS; at++) {
        assert_ok(sampler_create(rig.chain, at, &beams[at], &error));
        assert_ok(sampler_reserve(beams[at], 4 * BEAM_STEPS, &error));
        feed_prompt(beams[at], at == 0 ? "1 2" : "6 7 1");
    }
    for (size_t step = 0; step < BEAM_STEPS; step++) {
        sampler_state *from = beams[choose_below(&random, BEAMS)];
        sampler_state *to = beams[choose_below(&random, BEAMS)];
        const size_t calls = ledger.calls;
        assert_ok(sampler_copy(to, from, &error));
        assert_int_equal(ledger.calls, calls);
        assert_alike(to, from, WORDS_SIZE);
        for (size_t at = 0; at < BEAMS; at++) {
            const sampler_token token = (sampler_token)choose_below(&random, 8);
            assert_ok(
                sampler_finish_reason(beams[at])
                    ? sampler_rewind(beams[at], sampler_output_length(beams[at]) / 2 + 1, &error)
                    : sampler_accept(beams[at], step % 40 < 25 ? token : 1, &error));
        }
    }
    for (size_t at = 0; at < BEAMS; at++) {
        sampler_destroy(beams[at]);
    }
    rig_close(&rig);
}

static void beams_are_copied_without_allocating(void **state) {
    (void)state;
    search_beams("frequency_penalty=0.2 penalty_window=-1 dry_multiplier=0.5 stop+=STOPa");
    search_beams("mirostat=2 max_pattern_size=3 min_count=4 loop_action=report");
    search_beams("max_pattern_size=3 min_count=6 loop_action=escape hide_loops=1");
    search_beams("reasoning_start+=[6] reasoning_end+=[7] reasoning_budget=30 loop_detection=on");
}

static void a_failed_copy_changes_nothing(void **state) {
    (void)state;
    memory_ledger ledger;
    test_rig rig = open_counted(&ledger, "dry_multiplier=1");
    for (size_t turn = 0; turn < 50; turn++) {
        feed_prompt(rig.sampler, "1 2");
        feed_output(rig.sampler, "0 1");
    }
    sampler_chain *other = chain_from(rig.vocab, "mirostat=2");
    const sampler_chain *const chains[] = {rig.chain, other};
    for (size_t at = 0; at < COUNT_OF(chains); at++) {
        sampler_state *to = NULL;
        sampler_state *as_it_was = NULL;
        assert_ok(sampler_create(chains[at], 9, &to, &error));
        feed_output(to, "3 4");
        assert_ok(sampler_clone(to, &as_it_was, &error));
        size_t failing = 0;
        do {
            ledger.failing_call = 0;
            assert_alike(to, as_it_was, WORDS_SIZE);
            ledger.failing_call = ledger.calls + ++failing;
        } while (sampler_copy(to, rig.sampler, NULL) == SAMPLER_ERROR_MEMORY);
        ledger.failing_call = 0;
        assert_true(failing > 1);
        assert_alike(to, rig.sampler, WORDS_SIZE);
        sampler_destroy(as_it_was);
        sampler_destroy(to);
    }
    test_rig stranger = rig_open_words("");
    assert_refused(sampler_copy(stranger.sampler, rig.sampler, &error), SAMPLER_ERROR_ARGUMENT,
                   "different vocabularies");
    rig_close(&stranger);
    sampler_chain_destroy(other);
    rig_close(&rig);
    assert_int_equal(ledger.live_blocks, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_go_on_working_whatever_is_destroyed_first),
        cmocka_unit_test(a_chain_is_freed_when_its_last_sampler_leaves_it),
        cmocka_unit_test(beams_are_copied_without_allocating),
        cmocka_unit_test(a_failed_copy_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
