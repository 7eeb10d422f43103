/* Each allocation of a long script fails in turn. The call must say so, leave every object as it
 * was, succeed when it is tried again, and lead to the same end with nothing leaked. */
#include "support/ledger.h"
#include "support/rig.h"
#include "support/rows.h"

enum { SIZE = 200, TOKENS = 300, MOST_CALLS = 1000, SNAPSHOT_ROOM = 16384 };

#define SCRIPT_ENDED ((sampler_status)99)

typedef struct world {
    memory_ledger ledger;
    sampler_settings *settings[2];
    sampler_vocab *vocab;
    sampler_chain *chains[4];
    sampler_state *samplers[3];
    sampler_workspace *workspace;
    sampler_detector *detectors[2];
    float logits[SIZE];
    sampler_token tokens[TOKENS];
    uint8_t snapshot[SNAPSHOT_ROOM];
    size_t snapshot_size;
} world;

static bool halve(void *context, void *state, const sampler_stage_view *view) {
    (void)context, (void)state;
    view->logits[0] /= 2;
    return true;
}

static sampler_status settings_call(world *w, size_t call, sampler_error *error) {
    static const char *const words[] = {"top_k=90",
                                        "top_p=0.99",
                                        "repetition_penalty=1.2",
                                        "penalty_window=-1",
                                        "penalty_exempt=[3,1]",
                                        "penalty_exempt=4,5,6",
                                        "dry_multiplier=0.3",
                                        "dry_sequence_breakers+=TO",
                                        "dry_sequence_breakers+=[1,2]",
                                        "logit_bias+=7:1",
                                        "logit_bias+=8:-inf",
                                        "suppress_tokens=[9]",
                                        "bad_words_ids+=[1,2]",
                                        "no_repeat_ngram_size=9",
                                        "min_tokens=2",
                                        "stop=never",
                                        "stop+=ever",
                                        "banned_strings+=dSTOP",
                                        "host_rewinds=1",
                                        "draft_cost=0.1",
                                        "stop_token_ids=[199]",
                                        "eos_token_id=[198]",
                                        "ignore_eos=1",
                                        "xtc_probability=0.5",
                                        "xtc_protected=[4]",
                                        "mirostat=2",
                                        "loop_detection=auto",
                                        "max_pattern_size=9000",
                                        "min_count=200",
                                        "hide_loops=1",
                                        "reasoning_start=ab",
                                        "reasoning_end+=d",
                                        "reasoning_end+=[1,1]",
                                        "reasoning_budget_message=c",
                                        "tool_call_start+=[20]",
                                        "loop_action=escape"};
    if (call < 2) {
        return sampler_settings_create(&w->ledger.allocator, &w->settings[call], error);
    }
    if (call - 2 < COUNT_OF(words)) {
        return recipe_apply(w->settings[0], words[call - 2], error);
    }
    switch (call - 2 - COUNT_OF(words)) {
    case 0:
        return sampler_settings_add_warning(w->settings[0], "a warning", error);
    case 1:
        return sampler_settings_merge(w->settings[1], w->settings[0], error);
    case 2:
        return recipe_apply(w->settings[1], "order=dry,penalties,top_k", error);
    case 3:
        return sampler_settings_set_number(w->settings[1], "adaptive_target", 0.3, error);
    case 4:
        return sampler_settings_set_integer(w->settings[1], "stop_token_ids", 197, error);
    case 5:
        return sampler_settings_unset(w->settings[1], "mirostat", error);
    default:
        return SCRIPT_ENDED;
    }
}

static sampler_status chain_call(world *w, size_t call, sampler_error *error) {
    sampler_vocab_def def = words_def();
    def.size = SIZE;
    def.allocator = &w->ledger.allocator;
    sampler_layers layers = sampler_layers_init();
    layers.family = "gemma4";
    layers.model_settings = w->settings[1];
    layers.request_settings = w->settings[1];
    const sampler_stage_def own = sampler_stage_def_init("halve", halve, NULL);
    switch (call) {
    case 0:
        return sampler_vocab_create(&def, &w->vocab, error);
    case 1:
        return sampler_chain_compile(w->settings[0], w->vocab, &w->chains[0], error);
    case 2:
        return sampler_chain_compile_layers(&layers, w->vocab, &w->chains[1], error);
    case 3:
        return sampler_chain_add_stage(w->chains[1], "adaptive_p", w->settings[1], error);
    case 4:
        return sampler_chain_create(w->settings[0], w->vocab, &w->chains[2], error);
    case 5:
        return sampler_chain_add_stage(w->chains[2], "penalties", w->settings[0], error);
    case 6:
        return sampler_chain_add_custom_stage(w->chains[2], 0, &own, error);
    case 7:
        return sampler_workspace_create(w->vocab, &w->workspace, error);
    case 8:
        return sampler_create(w->chains[0], 1, &w->samplers[0], error);
    default:
        return SCRIPT_ENDED;
    }
}

/* Steps of every kind, with enough of them to make each array grow. */
static sampler_status decode_call(world *w, size_t call, sampler_error *error) {
    const sampler_row row = sampler_row_f32(w->logits, SIZE);
    const sampler_row rows[3] = {row, row, row};
    const sampler_token drafted[2] = {20, 21};
    const sampler_draft draft = sampler_draft_init(drafted, 2, rows);
    sampler_token tokens[3];
    size_t count = 0;
    if (call >= 150) {
        return SCRIPT_ENDED;
    }
    if (call % 10 == 0) {
        return sampler_accept_prompt(w->samplers[0], w->tokens, 1 + call / 10, error);
    }
    if (call % 10 == 3) {
        return sampler_sample(w->samplers[0], &row, tokens, error);
    }
    if (call % 10 == 7) {
        return sampler_propose(w->samplers[0], -1, tokens, 3, &count, error);
    }
    if (call % 10 == 8) {
        const sampler_step *step = NULL;
        return sampler_next(w->samplers[0], &row, &step, error);
    }
    return call % 2 ? sampler_speculate(w->samplers[0], &draft, tokens, &count, error)
                    : sampler_accept(w->samplers[0], w->tokens[call], error);
}

static sampler_status handover_call(world *w, size_t call, sampler_error *error) {
    const sampler_row row = sampler_row_f32(w->logits, SIZE);
    const sampler_batch batch = sampler_batch_init(w->samplers + 2, 1, &row, 0);
    sampler_token token = 0;
    switch (call) {
    case 0:
        return sampler_clone(w->samplers[0], &w->samplers[1], error);
    case 1:
        return sampler_set_chain(w->samplers[0], w->chains[1], error);
    case 2:
        return sampler_snapshot(w->samplers[0], w->snapshot, SNAPSHOT_ROOM, &w->snapshot_size,
                                error);
    case 3:
        return sampler_restore(w->vocab, w->snapshot, w->snapshot_size, &w->chains[3],
                               &w->samplers[2], error);
    case 4:
        return sampler_set_chain(w->samplers[1], w->chains[2], error);
    case 5:
        return sampler_sample_batch(&batch, &token, NULL, error);
    case 6:
        return sampler_use_workspace(w->samplers[2], w->workspace, error);
    case 7:
        return sampler_use_workspace(w->samplers[2], NULL, error);
    case 8:
        return sampler_sample(w->samplers[1], &row, &token, error);
    case 9:
        return sampler_reserve(w->samplers[2], 5000, error);
    default:
        return SCRIPT_ENDED;
    }
}

static sampler_status detector_call(world *w, size_t call, sampler_error *error) {
    const sampler_loop *loop = NULL;
    if (call == 0) {
        return sampler_detector_create(w->chains[0], &w->detectors[0], error);
    }
    if (call <= 70) {
        return sampler_detector_accept(w->detectors[0], w->tokens[call], error);
    }
    if (call == 71) {
        return sampler_detector_clone(w->detectors[0], &w->detectors[1], error);
    }
    return call == 72 ? sampler_detector_scan(w->detectors[1], w->tokens, TOKENS, &loop, error)
                      : SCRIPT_ENDED;
}

static uint64_t mix(uint64_t hash, const void *bytes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3U;
    }
    return hash * 31 + 1;
}

/* Of all that can be seen of the objects. Its own allocations are left out of the count. */
static uint64_t fingerprint(world *w) {
    static char text[SNAPSHOT_ROOM];
    const memory_ledger before = w->ledger;
    w->ledger.failing_call = 0;
    uint64_t hash = 0;
    for (size_t i = 0; i < 2 && w->settings[i]; i++) {
        for (size_t k = 0; sampler_setting_at(k); k++) {
            hash = mix(hash, text,
                       sampler_settings_format(w->settings[i], sampler_setting_at(k)->name, text,
                                               sizeof text));
        }
    }
    for (size_t i = 0; i < COUNT_OF(w->chains) && w->chains[i]; i++) {
        hash = mix(hash, text, sampler_chain_explain(w->chains[i], text, sizeof text));
        hash += sampler_chain_warning_count(w->chains[i]);
    }
    for (size_t i = 0; i < COUNT_OF(w->samplers) && w->samplers[i]; i++) {
        size_t size = 0;
        hash = mix(hash, text,
                   sampler_snapshot(w->samplers[i], text, sizeof text, &size, NULL) ? 0 : size);
        hash = mix(hash, text, sampler_read_text(w->samplers[i], 0, text, sizeof text));
    }
    for (size_t i = 0; i < 2 && w->detectors[i]; i++) {
        const sampler_loop *loop = sampler_detector_report(w->detectors[i]);
        hash = hash * 31 + (loop ? loop->found_at : 1);
    }
    w->ledger.calls = before.calls;
    w->ledger.failing_call = before.failing_call;
    return hash + (w->vocab != NULL) + (w->workspace != NULL);
}

static void tear_down(world *w) {
    sampler_detector_destroy(w->detectors[0]);
    sampler_detector_destroy(w->detectors[1]);
    for (size_t i = 0; i < COUNT_OF(w->samplers); i++) {
        sampler_destroy(w->samplers[i]);
    }
    sampler_workspace_destroy(w->workspace);
    for (size_t i = 0; i < COUNT_OF(w->chains); i++) {
        sampler_chain_destroy(w->chains[i]);
    }
    sampler_vocab_destroy(w->vocab);
    sampler_settings_destroy(w->settings[0]);
    sampler_settings_destroy(w->settings[1]);
    require(w->ledger.live_blocks == 0, "failing allocation %d leaks", (int)w->ledger.failing_call);
}

/* Returns how many allocations were asked for. The last fingerprint goes to `end`. */
static size_t run_script(size_t failing_call, uint64_t *end) {
    static sampler_status (*const parts[])(world *, size_t, sampler_error *) = {
        settings_call, chain_call, decode_call, handover_call, detector_call};
    static size_t calls_after[MOST_CALLS]; /* these two are kept from the run with no failure */
    static uint64_t print_before[MOST_CALLS];
    static world w;
    memset(&w, 0, sizeof w);
    ledger_init(&w.ledger);
    w.ledger.failing_call = failing_call;
    fill_row(w.logits, SIZE, ROW_UNIFORM, 1);
    w.logits[20] = 7;
    for (size_t i = 0; i < TOKENS; i++) {
        w.tokens[i] = (sampler_token)(i < 100 ? 16 + i * 7 % 90 : i % 3);
    }
    for (size_t part = 0, call = 0, n = 0; part < COUNT_OF(parts); n++) {
        print_before[n] = failing_call ? print_before[n] : fingerprint(&w);
        const bool is_due = w.ledger.calls < failing_call && failing_call <= calls_after[n];
        sampler_error error = {SAMPLER_OK, {0}, ""};
        sampler_status status = parts[part](&w, call, &error);
        calls_after[n] = failing_call ? calls_after[n] : w.ledger.calls;
        if (is_due) {
            require(status == SAMPLER_ERROR_MEMORY && strstr(error.message, "memory"),
                    "part %d, call %d gave status %d: %s", (int)part, (int)call, (int)status,
                    error.message);
            require(fingerprint(&w) == print_before[n], "part %d, call %d left a trace", (int)part,
                    (int)call);
            status = parts[part](&w, call, &error);
        }
        require(status == SAMPLER_OK || status == SCRIPT_ENDED, "part %d, call %d: %s", (int)part,
                (int)call, error.message);
        part += status == SCRIPT_ENDED;
        call = status == SCRIPT_ENDED ? 0 : call + 1;
    }
    *end = fingerprint(&w);
    tear_down(&w);
    return w.ledger.calls;
}

static void each_failed_allocation_is_reported_and_leaves_no_trace(void **state) {
    (void)state;
    uint64_t wanted = 0;
    const size_t allocations = run_script(0, &wanted);
    assert_true(allocations > 50);
    const size_t stride = 1 + 19 / scaled(20);
    for (size_t failing = 1; failing <= allocations; failing += stride) {
        uint64_t end = 0;
        run_script(failing, &end);
        require(end == wanted, "failing allocation %d changes the end", (int)failing);
    }
    print_message("# %d allocations\n", (int)allocations);
}

static void self_test_reports_a_failed_allocation(void **state) {
    (void)state;
    sampler_status status = SAMPLER_ERROR_MEMORY;
    /* A whole self-test makes many, so the later ones are sampled. */
    for (size_t failing = 1; status != SAMPLER_OK; failing += 1 + failing / 16 * failing) {
        memory_ledger ledger;
        ledger_init(&ledger);
        ledger.failing_call = failing;
        status = sampler_self_test(&ledger.allocator, NULL);
        assert_int_equal(status, ledger.calls < failing ? SAMPLER_OK : SAMPLER_ERROR_MEMORY);
        assert_int_equal(ledger.live_blocks, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaves_no_trace),
        cmocka_unit_test(self_test_reports_a_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
