/* sampler_next and sampler_take_text, and that every way of reading text gives valid UTF-8. */
#include "guard/chat.h"
#include "support/ledger.h"
#include "support/likeness.h"
#include "support/random.h"

#include <stdio.h>

#define BAD "\xEF\xBF\xBD"

static sampler_row row_for(const char *piece) {
    static float logits[CHAT_SIZE];
    memset(logits, 0, sizeof logits);
    logits[chat_token(piece)] = 1000;
    return sampler_row_f32(logits, CHAT_SIZE);
}

/* A step's deltas, as "1 reasoning:hm|". */
static const char *listed(const sampler_step *step) {
    static char text[2 * CHAT_TEXT];
    text[0] = '\0';
    for (size_t at = 0, used = 0; at < step->delta_count; at++) {
        const sampler_delta *delta = &step->deltas[at];
        assert_int_equal(delta->length, strlen(delta->text));
        used +=
            (size_t)snprintf(text + used, sizeof text - used, "%d %s:%s|", (int)delta->span_index,
                             sampler_span_name(delta->span), delta->text);
    }
    return text;
}

static const char *next(sampler_state *sampler, const char *piece) {
    const sampler_row row = row_for(piece);
    const sampler_step *step = NULL;
    assert_ok(sampler_next(sampler, &row, &step, &error));
    assert_int_equal(step->token, chat_token(piece));
    assert_int_equal(step->finish, sampler_finish_reason(sampler));
    return listed(step);
}

static const char *take(sampler_state *sampler) {
    const sampler_step *step = NULL;
    assert_ok(sampler_take_text(sampler, &step, &error));
    assert_int_equal(step->token, -1);
    return listed(step);
}

static void a_step_has_the_text_that_became_safe_by_span(void **state) {
    (void)state;
    test_rig rig = chat_open(THINKS CALLS "stop+=ST");
    static const char *const steps[][2] = {
        {"<think>", ""}, {" hm", "1 reasoning: hm|"},
        {"\xC3", ""},    {"\xA9", "1 reasoning:\xC3\xA9|"},
        {"</", ""},      {".</think>Q:", "1 reasoning:</.|2 answer:Q:|"},
        {"S", ""},       {"a", "2 answer:Sa|"},
        {"S", ""},       {"T", ""}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        assert_string_equal(next(rig.sampler, steps[i][0]), steps[i][1]);
    }
    assert_int_equal(sampler_finish_reason(rig.sampler), SAMPLER_FINISH_STOP_STRING);
    assert_string_equal(take(rig.sampler), "");
    const sampler_row row = row_for("a");
    const sampler_step *step = NULL;
    assert_refused(sampler_next(rig.sampler, &row, &step, &error), SAMPLER_ERROR_FINISHED, "stop");
    rig_close(&rig);
}

static void the_cursor_follows_rewinds_turns_and_clones(void **state) {
    (void)state;
    test_rig rig = chat_open("stop+=ST");
    say(rig.sampler, "abS");
    assert_string_equal(take(rig.sampler), "0 answer:ab|");
    assert_ok(sampler_rewind(rig.sampler, 2, &error));
    assert_string_equal(next(rig.sampler, " The"), "0 answer: The|");
    say(rig.sampler, "S");
    sampler_state *clone = NULL;
    assert_ok(sampler_clone(rig.sampler, &clone, &error));
    assert_ok(sampler_cut_output(clone, &error));
    assert_string_equal(take(clone), "0 answer:S|");
    chat_prompt(rig.sampler, "?");
    assert_string_equal(next(rig.sampler, "x"), "0 answer:x|");
    assert_ok(sampler_rewind(rig.sampler, 2, &error));
    assert_string_equal(next(rig.sampler, "y"), "0 answer:Sy|");
    assert_ok(sampler_reset(rig.sampler, 1, &error));
    assert_string_equal(next(rig.sampler, "z"), "0 answer:z|");
    sampler_destroy(clone);
    rig_close(&rig);
}

static void a_step_that_has_no_memory_for_its_text_changes_nothing(void **state) {
    (void)state;
    memory_ledger ledger;
    ledger_init(&ledger);
    test_rig rig = chat_open_with(NULL, "mirostat=2", &ledger.allocator);
    const sampler_row row = row_for(" cat");
    draw(rig.sampler, &row);
    sampler_state *before = NULL;
    assert_ok(sampler_clone(rig.sampler, &before, &error));
    ledger.failing_call = ledger.calls + 1;
    const sampler_step *step = NULL;
    assert_refused(sampler_next(rig.sampler, &row, &step, &error), SAMPLER_ERROR_MEMORY, "text");
    assert_null(step);
    assert_alike(rig.sampler, before, CHAT_SIZE);
    assert_string_equal(next(rig.sampler, " cat"), "0 answer: cat|");
    sampler_destroy(before);
    rig_close(&rig);
}

static void a_reserved_step_releases_long_held_text_without_allocating(void **state) {
    (void)state;
    enum { COPIES = 1500 };
    memory_ledger ledger;
    ledger_init(&ledger);
    test_rig rig =
        chat_open_with(NULL, "hide_loops=1 max_consecutive_tokens=9999", &ledger.allocator);
    assert_ok(sampler_reserve(rig.sampler, COPIES + 1, &error));
    const size_t calls = ledger.calls;
    for (size_t at = 0; at < COPIES; at++) {
        next(rig.sampler, " Querc");
    }
    assert_true(strlen(next(rig.sampler, "us")) > (COPIES - 3) * strlen(" Querc"));
    assert_int_equal(ledger.calls, calls);
    rig_close(&rig);
}

static void bytes_that_are_no_character_read_as_the_replacement_character(void **state) {
    (void)state;
    static const char *const cases[][3] = {
        {"a\xE2\x82", "a" BAD, "answer:a" BAD "|"},
        {"\xF0\x9F\x99<|im_end|>", BAD, "answer:" BAD "|"},
        {"\x82\xE2z\xC0\xED\xA0", BAD BAD "z" BAD BAD BAD, "answer:" BAD BAD "z" BAD BAD BAD "|"},
        {"\xE2ST", BAD, "answer:" BAD "|"},
        {"\xE2<|im_start|>\x82\xAC", "\xE2\x82\xAC", "answer:\xE2\x82\xAC|"},
        {"\xE2<think>\x82", BAD "<think>" BAD, "answer:" BAD "|reasoning:" BAD "|"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        test_rig rig = chat_open(THINKS "stop+=ST");
        say(rig.sampler, cases[i][0]);
        assert_ok(sampler_cut_output(rig.sampler, &error));
        assert_string_equal(safe_text(rig.sampler), cases[i][1]);
        assert_string_equal(safe_spans(rig.sampler), cases[i][2]);
        rig_close(&rig);
    }
}

/* It knows the characters that the test below can make. */
static bool is_valid(const char *text) {
    for (size_t length = 0; *text != '\0'; text += length) {
        length = (unsigned char)*text < 0x80 ? 1 : *text == '\xF0' ? 4 : (*text & 0x20) ? 3 : 2;
        for (size_t at = 0; length > 1 && at < length; at++) {
            if (((text[at] & 0xC0) == 0x80) != (at > 0)) {
                return false;
            }
        }
    }
    return true;
}

static void the_deltas_of_any_bytes_are_valid_and_add_up_to_the_spans(void **state) {
    (void)state;
    static const char *const pieces[] = {"a",    "S",    "T",       "\xC3",     "\xE2",
                                         "\xF0", "\x9F", "\x9F",    "\x9F",     "</",
                                         "<A>",  "<B>",  "<think>", "</think>", "<|im_start|>"};
    static const char *const special[] = {"<A>", "<B>", NULL};
    test_rig rig = chat_open_with(special,
                                  THINKS "tool_call_start=<A> tool_call_end=<B> stop+=STS "
                                         "max_tokens=40 hide_loops=1 max_pattern_size=3 "
                                         "min_count=3 loop_action=escape",
                                  NULL);
    for (size_t seed = 0; seed < scaled(1000); seed++) {
        chooser random = chooser_init(seed);
        char sent[CHAT_TEXT] = "";
        size_t last_span = SIZE_MAX;
        assert_ok(sampler_reset(rig.sampler, 1, &error));
        while (!sampler_finish_reason(rig.sampler)) {
            const sampler_step *step = NULL;
            say(rig.sampler, pieces[choose_below(&random, COUNT_OF(pieces))]);
            assert_ok(sampler_take_text(rig.sampler, &step, &error));
            for (size_t at = 0; at < step->delta_count; at++) {
                const sampler_delta *delta = &step->deltas[at];
                const bool goes_on = delta->span_index == last_span;
                const size_t used = strlen(sent) - goes_on;
                (void)snprintf(sent + used, sizeof sent - used, "%s%s%s|",
                               goes_on ? "" : sampler_span_name(delta->span), goes_on ? "" : ":",
                               delta->text);
                last_span = delta->span_index;
                require(is_valid(delta->text), "seed %d", (int)seed);
            }
            require(is_valid(safe_text(rig.sampler)), "seed %d", (int)seed);
            assert_string_equal(sent, safe_spans(rig.sampler));
        }
    }
    rig_close(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_has_the_text_that_became_safe_by_span),
        cmocka_unit_test(the_cursor_follows_rewinds_turns_and_clones),
        cmocka_unit_test(a_step_that_has_no_memory_for_its_text_changes_nothing),
        cmocka_unit_test(a_reserved_step_releases_long_held_text_without_allocating),
        cmocka_unit_test(bytes_that_are_no_character_read_as_the_replacement_character),
        cmocka_unit_test(the_deltas_of_any_bytes_are_valid_and_add_up_to_the_spans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
