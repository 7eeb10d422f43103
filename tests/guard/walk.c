#include "guard/walk.h"

#include "guard/chat.h"
#include "support/ledger.h"
#include "support/likeness.h"

#include <stdio.h>

enum { MOST_OUTPUT = 400, MOST_RUN = 30 };

typedef struct walk {
    chooser *random;
    walk_counts *counts;
    memory_ledger ledger;
    test_rig rig;
    sampler_state *spare; /* an earlier state, to be copied over */
    char recipe[400];
    bool hides;

    /* What a reader has been sent. */
    char text[CHAT_TEXT];
    char spans[2 * CHAT_TEXT];
    size_t tokens, span_count;
} walk;

#define CHOOSE(w, options) ((options)[choose_below((w)->random, COUNT_OF(options))])

static void choose_recipe(walk *w) {
    static const char *const markers[] = {
        "",
        THINKS CALLS,
        "spans=auto in_tool_call.top_k=3 in_reasoning.presence_penalty=2",
        "reasoning_start+=[258] reasoning_end+=[262,263] reasoning_end+=. tool_call_start=a",
        THINKS "reasoning_budget=9 reasoning_budget_message=Enough.",
        "reasoning_budget=0"};
    static const char *const loops[] = {
        "max_pattern_size=6 min_count=4", "max_pattern_size=4 min_count=2",
        "max_consecutive_tokens=5", "loop_detection=auto loop_patience=short",
        "loop_detection=auto loop_patience=short max_pattern_size=3 min_count=7"};
    static const char *const actions[] = {"stop", "escape", "escape max_escapes=9", "report"};
    static const char *const stops[] = {
        "",
        "ignore_eos=1",
        "stop+=.\n\n stop+=a<|im_start|>a",
        "min_tokens=20 stop+=Q: stop_in_reasoning=1",
        "max_tokens=60 mirostat=2",
        "max_tokens=30 host_rewinds=1",
        "max_tokens=50 draft_cost=0.1 no_repeat_ngram_size=9",
        "host_rewinds=1 banned_strings+=a. banned_strings+=m1, draft_cost=0.1",
        "host_rewinds=1 in_reasoning.banned_strings+=aa reasoning_soft_budget=6 stop+=2a"};
    const char *marker = CHOOSE(w, markers);
    const char *loop = CHOOSE(w, loops);
    const char *action = CHOOSE(w, actions);
    const char *stop = CHOOSE(w, stops);
    w->hides = !choose_one_in(w->random, 4);
    (void)snprintf(w->recipe, sizeof w->recipe, "%s %s loop_action=%s %s hide_loops=%d", marker,
                   loop, action, stop, w->hides);
}

static sampler_token choose_token(walk *w, size_t period) {
    static const char *const pieces[] = {
        "a",     "a", ".",           "\n",           " hm",         " The",        "1",
        "2",     ",", "\xC3",        "\xA9",         "<think>",     "</think>",    "</",
        "think", ">", "<tool_call>", "</tool_call>", ".</think>Q:", "<|im_start|>"};
    const size_t length = sampler_history_length(w->rig.sampler);
    if (period > 0 && period <= length) {
        return sampler_history(w->rig.sampler)[length - period];
    }
    return chat_token(choose_one_in(w->random, 60) ? "<|im_end|>" : CHOOSE(w, pieces));
}

static void note_what_is_shown(walk *w) {
    (void)snprintf(w->text, sizeof w->text, "%s", safe_text(w->rig.sampler));
    (void)snprintf(w->spans, sizeof w->spans, "%s", safe_spans(w->rig.sampler));
    w->span_count = sampler_span_count(w->rig.sampler);
    w->tokens = sampler_safe_tokens(w->rig.sampler);
}

static void check_nothing_is_taken_back(walk *w) {
    const sampler_state *sampler = w->rig.sampler;
    const size_t spans_sent = w->spans[0] != '\0' ? strlen(w->spans) - 1 : 0;
    require(strncmp(safe_text(sampler), w->text, strlen(w->text)) == 0, "%s\n\"%s\" became \"%s\"",
            w->recipe, w->text, safe_text(sampler));
    require(strncmp(safe_spans(sampler), w->spans, spans_sent) == 0, "%s\n\"%s\" became \"%s\"",
            w->recipe, w->spans, safe_spans(sampler));
    require(sampler_safe_tokens(sampler) >= w->tokens &&
                sampler_span_count(sampler) >= w->span_count,
            "%s\nthe safe tokens or spans fell", w->recipe);
    note_what_is_shown(w);
}

static void check_token_offsets(const walk *w) {
    const sampler_state *sampler = w->rig.sampler;
    const size_t length = sampler_output_length(sampler);
    for (size_t at = 0; at < length; at++) {
        if (sampler_token_is_hidden(sampler, at)) {
            assert_int_equal(sampler_text_offset(sampler, at),
                             sampler_text_offset(sampler, at + 1));
            w->counts->hidden++;
        }
    }
    assert_int_equal(sampler_text_offset(sampler, length), sampler_text_length(sampler));
    assert_int_equal(sampler_span_tokens(sampler, SAMPLER_SPAN_ANSWER) +
                         sampler_span_tokens(sampler, SAMPLER_SPAN_REASONING) +
                         sampler_span_tokens(sampler, SAMPLER_SPAN_TOOL_CALL),
                     length);
}

static bool can_go_on(const walk *w) {
    return !sampler_finish_reason(w->rig.sampler) &&
           sampler_output_length(w->rig.sampler) < MOST_OUTPUT;
}

static void add_output(walk *w, bool may_rewind) {
    sampler_state *sampler = w->rig.sampler;
    const size_t period = choose_below(w->random, 6);
    const bool obeys = !choose_one_in(w->random, 4);
    const size_t calls = w->ledger.calls;
    for (size_t left = 1 + choose_below(w->random, period > 0 ? MOST_RUN : 6);
         left > 0 && can_go_on(w); left--) {
        const bool in_thought = sampler_open_span(sampler) == SAMPLER_SPAN_REASONING;
        const sampler_token forced = obeys && in_thought ? forced_token(sampler) : -1;
        w->counts->forced += forced >= 0;
        assert_ok(sampler_accept(sampler, forced >= 0 ? forced : choose_token(w, period), &error));
        check_nothing_is_taken_back(w);
        size_t count = 0;
        if (may_rewind) {
            assert_ok(sampler_rewind_loop(sampler, &count, &error));
        }
        w->counts->rewound += count;
        if (count > 0) {
            (w->hides ? check_nothing_is_taken_back : note_what_is_shown)(w);
        }
    }
    assert_int_equal(w->ledger.calls, calls);
}

static void check_alike(walk *w, sampler_state *other, const char *how) {
    const char *difference = first_difference(w->rig.sampler, other, CHAT_SIZE);
    require(difference == NULL, "%s\n%s differs in its %s", w->recipe, how, difference);
}

/* How many bytes a step hands over. */
static size_t take_text(sampler_state *sampler) {
    const sampler_step *step = NULL;
    size_t length = 0;
    assert_ok(sampler_take_text(sampler, &step, &error));
    for (size_t at = 0; at < step->delta_count; at++) {
        length += step->deltas[at].length;
    }
    return length;
}

static void check_copies_and_detour(walk *w) {
    sampler_state *sampler = w->rig.sampler;
    test_rig restored = {NULL, NULL, NULL};
    sampler_state *clone = NULL;
    size_t size = 0;
    uint8_t *snapshot = snapshot_of(sampler, &size);
    assert_ok(sampler_clone(sampler, &clone, &error));
    assert_ok(
        sampler_restore(w->rig.vocab, snapshot, size, &restored.chain, &restored.sampler, &error));
    check_alike(w, clone, "a clone");
    check_alike(w, restored.sampler, "a restored snapshot");
    assert_int_equal(take_text(restored.sampler), take_text(sampler));

    const size_t length = sampler_history_length(sampler);
    add_output(w, false);
    for (size_t at = length; at < sampler_history_length(sampler); at++) {
        assert_ok(sampler_accept(restored.sampler, sampler_history(sampler)[at], &error));
    }
    /* What Mirostat learns depends on the draws too, which the copy has not made. */
    if (strstr(w->recipe, "mirostat") == NULL) {
        check_alike(w, restored.sampler, "a restored snapshot that went on");
    }
    if (sampler_output_length(sampler) > 0 && choose_one_in(w->random, 3)) {
        chat_prompt(sampler, "<think>a");
    }
    assert_ok(sampler_rewind(sampler, sampler_history_length(sampler) - length, &error));
    check_alike(w, clone, "a detour");
    sampler_destroy(clone);
    rig_close(&restored);
    free(snapshot);
}

static void go_on_in_a_copy(walk *w) {
    sampler_state *copy = w->spare;
    assert_ok(sampler_copy(copy, w->rig.sampler, &error));
    check_alike(w, copy, "a copy");
    w->spare = w->rig.sampler;
    w->rig.sampler = copy;
}

static void make_call(walk *w) {
    sampler_state *sampler = w->rig.sampler;
    const size_t length = sampler_history_length(sampler);
    const size_t call = choose_below(w->random, 16);
    if (call < 9 && can_go_on(w)) {
        add_output(w, call < 4);
    } else if (call < 12) {
        check_copies_and_detour(w);
    }
    if (call == 12 && can_go_on(w)) {
        assert_ok(sampler_close_thought(sampler, &error));
    } else if (call == 13 || call == 14) {
        assert_ok(sampler_rewind(
            sampler, choose_below(w->random, 1 + (call == 13 && length > 9 ? 9 : length)), &error));
    } else if (call == 15 && choose_one_in(w->random, 2)) {
        assert_ok(sampler_cut_output(sampler, &error));
        check_nothing_is_taken_back(w);
    } else if (call == 15 || (!can_go_on(w) && choose_one_in(w->random, 2))) {
        static const char *const prompts[] = {
            "<|im_end|><think>", "</", "a",
            "<|im_start|>user\nSay hm 99 times.<|im_start|>assistant\n"};
        chat_prompt(sampler, CHOOSE(w, prompts));
    }
    note_what_is_shown(w);
    check_token_offsets(w);
    w->counts->escapes += sampler_escape_count(sampler);
}

void walk_controls(chooser *random, size_t calls, walk_counts *counts) {
    walk *w = must_allocate(1, sizeof *w);
    w->random = random;
    w->counts = counts;
    ledger_init(&w->ledger);
    choose_recipe(w);
    w->rig = chat_open_with(NULL, w->recipe, &w->ledger.allocator);
    assert_ok(sampler_create(w->rig.chain, 0, &w->spare, &error));
    for (size_t call = 0; call < calls; call++) {
        if (choose_one_in(w->random, 4)) {
            go_on_in_a_copy(w);
        }
        assert_ok(sampler_reserve(w->rig.sampler, sampler_history_length(w->rig.sampler) + MOST_RUN,
                                  &error));
        make_call(w);
    }
    sampler_destroy(w->spare);
    rig_close(&w->rig);
    assert_int_equal(w->ledger.live_bytes, 0);
    free(w);
}
