/* The scanner from inside: roles, checkpoints, and the table's own rules. */
#include "base/memory.h"
#include "spans/chat_formats.h"
#include "spans/model.h"
#include "spans/named_tokens.h"
#include "spans/thought.h"

#include <stdio.h>

static const sampler_token END = 256;

static smp_spans open_spans(const test_rig *rig, smp_marker_config config, smp_markers **markers) {
    config.end_tokens = (smp_ids){&END, 1};
    assert_true(smp_markers_compile(&config, rig->vocab, markers));
    smp_spans spans = {.markers = *markers, .allocator = &rig->vocab->allocator};
    assert_true(smp_spans_reserve(&spans, MODEL_MOST_TOKENS));
    return spans;
}

static void close_spans(test_rig *rig, smp_spans *spans, smp_markers *markers) {
    smp_spans_release(spans);
    smp_markers_destroy(markers);
    rig_close(rig);
}

static void a_prompts_tokens_have_the_roles_of_their_turns(void **state) {
    (void)state;
    /* Each capital stands in a message of the role with that initial, and R in a thought. */
    static const char *const prompts[] = {
        "{<e>}U{<|im_start|>}system\nS{<|im_start|>}user\n{<think>}U{<|im_start|>}assistant\n"
        "{<think>}R{</think>}A{<|im_start|>}user\n{<tool_response>}T",
        "{<e>}{[SYSTEM_PROMPT]}S{[INST]}U{[/INST]}A{[TOOL_RESULTS]}T{[/TOOL_RESULTS]}A",
        "{<e>}{<|start|>}developer{<|message|>}S{<|start|>}user{<|message|>}U{<|start|>}assistant"
        "{<|channel|>}analysis{<|message|>}R{<|end|>}{<|start|>}functions.f to=assistant"
        "{<|channel|>}commentary{<|message|>}T",
        "{<e>}{<|turn>}user\nU{<|turn>}model\nA{<|tool_response>}T{<tool_response|>}A",
        "{<e>}{<|start_header_id|>}ipython{<|end_header_id|>}T{<|start_header_id|>}assistantA"};
    for (size_t i = 0; i < 2 * COUNT_OF(prompts); i++) {
        test_rig rig = model_open(prompts[i / 2], true, "");
        smp_markers *markers = NULL;
        const smp_marker_config config = {.finds_formats = i % 2, .message = ""};
        smp_spans spans = open_spans(&rig, config, &markers);
        sampler_token tokens[MODEL_MOST_TOKENS];
        for (size_t at = 0, count = model_split(prompts[i / 2], NULL, tokens); at < count; at++) {
            smp_spans_push(&spans, &(smp_history){tokens, at + 1, at + 1}, false);
            const smp_token_label label = smp_spans_label(&spans, at);
            if (tokens[at] >= 'A' && tokens[at] <= 'Z') {
                const bool is_thought = tokens[at] == 'R';
                assert_int_equal("UAST"[label.role], is_thought ? 'A' : tokens[at]);
                assert_int_equal(label.span, is_thought && config.finds_formats);
                assert_false(label.is_marker);
            }
        }
        close_spans(&rig, &spans, markers);
    }
}

/* All that a caller can learn at the end of the history. */
static void describe(const smp_spans *spans, const smp_history *history, char *text, size_t size) {
    sampler_token forced[8] = {0};
    size_t cursor = 0;
    const size_t count = smp_thought_forced(spans, history, false, forced, COUNT_OF(forced));
    snprintf(text, size, "%d %zu %zu %zu %zu %zu %d %d %u", smp_spans_open(spans),
             smp_spans_tokens(spans, SAMPLER_SPAN_REASONING), smp_spans_switched_at(spans),
             smp_spans_first_thought_end(spans), smp_spans_last_thought_end(spans), count,
             forced[0], smp_thought_next_ban(spans, &cursor), (unsigned)spans->now.turn.markers);
}

static void a_rewind_finds_the_state_that_was_there(void **state) {
    (void)state;
    static const char *const samples[] = {
        "{<e>}a. {<think>}{</think>}\n{<tool_call>}{</tool_call>}{<|im_start|>}assistant",
        "{<e>}<think>a.</think> <tool_call></tool_call>{<|im_start|>}assistant",
        "{<e>}{<|start|>}assistant to={<|channel|>}analysis{<|message|>}a.{<|end|>}{<|call|>}",
        "{<e>}{<|inner_prefix|>}a{<|tools_prefix|>}.{<|tools_suffix|>}{<|inner_suffix|>}",
        "{<e>}{<|channel>}thought\na\xC3{<channel|>}{<|turn>}model"};
    static char seen[MODEL_MOST_TOKENS][96];
    for (size_t trial = 0; trial < scaled(40); trial++) {
        chooser random = chooser_init(trial);
        const char *sample = samples[trial % COUNT_OF(samples)];
        test_rig rig = model_open(sample, trial % 2, "");
        smp_markers *markers = NULL;
        const smp_marker_config config = {
            .finds_formats = true, .limits = {9, 4, 3, 60}, .message = "a.a"};
        smp_spans spans = open_spans(&rig, config, &markers);
        sampler_token words[MODEL_MOST_TOKENS];
        sampler_token tokens[MODEL_MOST_TOKENS];
        size_t starts[MODEL_MOST_TOKENS] = {0};
        const size_t word_count = model_split(sample, &random, words);
        smp_history history = {tokens, 0, 0};
        describe(&spans, &history, seen[0], sizeof *seen);
        for (size_t step = 0, word = 0; step + 1 < MODEL_MOST_TOKENS; step++) {
            if (choose_one_in(&random, 40)) {
                history.length -= choose_below(&random, history.length < 50 ? history.length : 50);
                history.output_start = starts[history.length];
                smp_spans_rewind(&spans, tokens, history.length);
                char now[sizeof *seen];
                describe(&spans, &history, now, sizeof now);
                assert_string_equal(now, seen[history.length]);
            }
            word = choose_one_in(&random, 5) ? choose_below(&random, word_count) : word + 1;
            const bool asks = choose_one_in(&random, 30);
            tokens[history.length] = words[word % word_count];
            if (!choose_one_in(&random, 8)) {
                smp_thought_forced(&spans, &history, asks, &tokens[history.length], 1);
            }
            const bool is_prompt = choose_one_in(&random, smp_output_length(&history) ? 50 : 2);
            history.length++;
            starts[history.length] = history.output_start =
                is_prompt ? history.length : history.output_start;
            smp_spans_push(&spans, &history, asks);
            describe(&spans, &history, seen[history.length], sizeof *seen);
        }
        close_spans(&rig, &spans, markers);
    }
}

/* Only tokens of certain shapes are looked at unless they are special, and the table must keep to
 * those. */
static void every_token_in_the_table_is_found_without_being_special(void **state) {
    (void)state;
    const smp_chat_format *format = NULL;
    for (size_t index = 0; (format = smp_chat_format_at(index)) != NULL; index++) {
        const char *const fields[] = {format->needs,     format->thought_start, format->thought_end,
                                      format->after_end, format->call_start,    format->call_end,
                                      format->framing,   format->turn,          format->user,
                                      format->assistant, format->system,        format->tool};
        char sample[MODEL_MOST_TOKENS] = "{<e>}";
        for (size_t at = 0; at < COUNT_OF(fields); at++) {
            strncat(sample, fields[at] != NULL ? fields[at] : "",
                    sizeof sample - strlen(sample) - 1);
        }
        test_rig rig = model_open(sample, false, "");
        smp_named_tokens named = {0};
        assert_true(smp_named_tokens_collect(&named, rig.vocab));
        for (const char *name = sample; (name = strchr(name, '{')) != NULL;) {
            name++;
            const smp_piece piece = {(const uint8_t *)name, strcspn(name, "}")};
            require(smp_named_token_spelt(&named, piece) >= 0, "not found: %s", name);
        }
        smp_release(&rig.vocab->allocator, named.sorted);
        rig_close(&rig);
    }
}

static void a_given_text_marker_opens_a_prefilled_thought_under_auto_too(void **state) {
    (void)state;
    static const char *const recipes[] = {
        "spans=auto", "spans=auto reasoning_start=<think> reasoning_end=</think>"};
    for (size_t is_given = 0; is_given < 2; is_given++) {
        test_rig rig = model_open("{<e>}", false, recipes[is_given]);
        model_prompt(rig.sampler, "Why? <think>Let me", NULL);
        assert_int_equal(sampler_open_span(rig.sampler),
                         is_given ? SAMPLER_SPAN_REASONING : SAMPLER_SPAN_ANSWER);
        model_say(rig.sampler, " see.</think>Use the <think> tag", NULL);
        assert_int_equal(sampler_open_span(rig.sampler), SAMPLER_SPAN_ANSWER);
        rig_close(&rig);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prompts_tokens_have_the_roles_of_their_turns),
        cmocka_unit_test(a_given_text_marker_opens_a_prefilled_thought_under_auto_too),
        cmocka_unit_test(a_rewind_finds_the_state_that_was_there),
        cmocka_unit_test(every_token_in_the_table_is_found_without_being_special),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
