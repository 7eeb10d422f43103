/* The text detector's calls: chunks, spans, safe text, steps, and bad input. */
#include "detect/texts.h"
#include "support/ledger.h"

#define CAT "The cat sat on the mat by the door. "

#include <stdio.h>

static sampler_text_detector *open_hiding(void) {
    say(new_prompt(LATIN), "Where is the cat?");
    return open_detector(SAMPLER_TEXT_HIDE, SAMPLER_PATIENCE_NORMAL);
}

static void feed_times(sampler_text_detector *detector, sampler_span span, const char *chunk,
                       int times) {
    while (times-- > 0) {
        feed(detector, span, chunk);
    }
}

static void a_loop_is_cut_at_a_sentences_end_and_its_repeats_stay_hidden(void **state) {
    (void)state;
    sampler_text_detector *detector = open_hiding();
    feed(detector, SAMPLER_SPAN_ANSWER, "Well. ");
    feed_times(detector, SAMPLER_SPAN_ANSWER, CAT, 60);
    assert_ok(sampler_text_detector_finish(detector, false, &error));
    assert_string_equal(take_all(detector), "Well. " CAT CAT);
    const sampler_loop *loop = sampler_text_detector_stopped(detector);
    assert_true(loop->action == SAMPLER_LOOP_STOPPED && loop->score >= SAMPLER_LOOP_SCORE_ENOUGH);
    assert_int_equal(loop->start_byte, strlen("Well. "));
    assert_int_equal(loop->keep_byte, strlen("Well. " CAT));
    assert_int_equal(sampler_text_detector_loop_count(detector), 1);
    assert_int_equal(sampler_text_detector_loop_at(detector, 0)->found_at, loop->found_at);
    assert_null(sampler_text_detector_loop_at(detector, 1));
    sampler_text_detector_destroy(detector);
}

static void held_text_is_released_by_new_words_and_by_an_end_but_not_by_a_cut(void **state) {
    (void)state;
    for (int ending = 0; ending < 4; ending++) {
        new_prompt(LATIN);
        sampler_text_detector *detector = open_detector(SAMPLER_TEXT_HIDE, SAMPLER_PATIENCE_LONG);
        const int copies = ending == 3 ? 5 : 7;
        feed_times(detector, SAMPLER_SPAN_ANSWER, CAT, copies);
        assert_string_equal(take_all(detector), CAT CAT);
        if (ending == 0) {
            feed(detector, SAMPLER_SPAN_ANSWER, "Then ");
        } else {
            assert_ok(sampler_text_detector_finish(detector, ending >= 2, &error));
        }
        assert_int_equal(sampler_text_detector_stopped(detector) != NULL, ending == 2);
        assert_int_equal(strlen(take_all(detector)),
                         ending == 2 ? 0
                                     : (size_t)(copies - 2) * strlen(CAT) + (ending == 0 ? 5 : 0));
        sampler_text_detector_destroy(detector);
    }
}

static void the_answer_goes_on_after_a_looping_thought(void **state) {
    (void)state;
    sampler_text_detector *detector = open_hiding();
    feed_times(detector, SAMPLER_SPAN_REASONING, CAT, 80);
    assert_int_equal(sampler_text_detector_stopped(detector)->span, SAMPLER_SPAN_REASONING);
    sampler_text_detector_resume(detector);
    assert_null(sampler_text_detector_stopped(detector));
    feed(detector, SAMPLER_SPAN_ANSWER, CAT);
    assert_int_equal(sampler_text_detector_safe_length(detector), 81 * strlen(CAT));

    sampler_span span = SAMPLER_SPAN_TOOL_CALL;
    size_t length = 0;
    assert_string_equal(sampler_text_detector_take(detector, &span, &length), CAT CAT);
    assert_true(span == SAMPLER_SPAN_REASONING && length == 2 * strlen(CAT));
    assert_string_equal(sampler_text_detector_take(detector, &span, &length), CAT);
    assert_int_equal(span, SAMPLER_SPAN_ANSWER);

    feed_times(detector, SAMPLER_SPAN_ANSWER, CAT, 80);
    assert_int_equal(sampler_text_detector_loop_at(detector, 1)->start, 80 * strlen(CAT));
    assert_string_equal(take_all(detector), CAT);
    sampler_text_detector_destroy(detector);
}

static void
an_answer_may_copy_what_the_first_thought_did_but_thoughts_that_come_again_loop(void **state) {
    (void)state;
    const text *log = say_times(new_prompt(LATIN), CAT, 100);
    sampler_text_detector *detector = open_detector(SAMPLER_TEXT_HIDE, SAMPLER_PATIENCE_NORMAL);
    feed(detector, SAMPLER_SPAN_REASONING, log->bytes);
    feed(detector, SAMPLER_SPAN_ANSWER, log->bytes);
    assert_null(sampler_text_detector_stopped(detector));
    for (int round = 0; round < 600; round++) {
        feed(detector, SAMPLER_SPAN_REASONING, "Let me think about that once more. ");
        feed(detector, SAMPLER_SPAN_ANSWER, "It is by the door. ");
    }
    assert_non_null(sampler_text_detector_stopped(detector));
    sampler_text_detector_destroy(detector);
}

static void watching_holds_nothing_and_reports_each_loop_once(void **state) {
    (void)state;
    new_prompt(LATIN);
    text *reply = new_reply(LATIN);
    for (int loop = 0; loop < 3; loop++) {
        say_times(say_prose(reply, 8), CAT, 60);
    }
    sampler_text_detector *detector = open_detector(SAMPLER_TEXT_REPORT, SAMPLER_PATIENCE_NORMAL);
    feed(detector, SAMPLER_SPAN_ANSWER, reply->bytes);
    assert_string_equal(take_all(detector), reply->bytes);
    assert_null(sampler_text_detector_stopped(detector));
    assert_int_equal(sampler_text_detector_loop_count(detector), 3);
    assert_int_equal(sampler_text_detector_loop_at(detector, 2)->action, SAMPLER_LOOP_REPORTED);
    assert_true(sampler_text_detector_score(detector) >= SAMPLER_LOOP_SCORE_ENOUGH);
    feed(detector, SAMPLER_SPAN_ANSWER, say_prose(new_reply(LATIN), 5)->bytes);
    assert_in_range(sampler_text_detector_score(detector), 0, 30);
    sampler_text_detector_destroy(detector);
}

static void safe_text_is_utf8_and_ends_between_characters(void **state) {
    (void)state;
    sampler_text_detector *detector = open_hiding();
    feed(detector, SAMPLER_SPAN_ANSWER, "a\xF0\x9F");
    assert_ok(sampler_text_detector_feed(detector, SAMPLER_SPAN_TOOL_CALL, NULL, 0, &error));
    assert_int_equal(sampler_text_detector_safe_length(detector), 1);
    assert_string_equal(take_all(detector), "a");
    feed(detector, SAMPLER_SPAN_ANSWER, "\x8C\xB2\xFFy\xE2\x82z\xE2");
    assert_string_equal(take_all(detector), "🌲\xEF\xBF\xBDy\xEF\xBF\xBDz");
    assert_ok(sampler_text_detector_finish(detector, true, &error));
    assert_string_equal(take_all(detector), "\xEF\xBF\xBD");
    sampler_text_detector_destroy(detector);
}

static void a_length_limit_hides_copies_but_not_data_that_counts(void **state) {
    (void)state;
    static const struct {
        const char *before, *after;
        bool is_loop;
    } rows[] = {{" ", ",", false},
                {"| ", " | open | - |\n", false},
                {"", ". Stir the pot again, and then wait.\n", true}};
    for (size_t at = 0; at < COUNT_OF(rows); at++) {
        sampler_text_detector *detector = open_hiding();
        size_t fed = 0;
        for (int number = 21; number < 29; number++) {
            char row[64];
            fed += (size_t)snprintf(row, sizeof row, "%s%d%s", rows[at].before, number,
                                    rows[at].after);
            feed(detector, SAMPLER_SPAN_ANSWER, row);
        }
        assert_null(sampler_text_detector_stopped(detector));
        assert_ok(sampler_text_detector_finish(detector, true, &error));
        assert_int_equal(sampler_text_detector_stopped(detector) != NULL, rows[at].is_loop);
        assert_int_equal(sampler_text_detector_safe_length(detector) < fed, rows[at].is_loop);
        sampler_text_detector_destroy(detector);
    }
}

static uint64_t digest_of(const sampler_text_detector *detector) {
    uint64_t digest = sampler_text_detector_safe_length(detector);
    for (size_t index = 0; index < sampler_text_detector_loop_count(detector); index++) {
        const sampler_loop *loop = sampler_text_detector_loop_at(detector, index);
        const uint64_t fields[] = {loop->start,    loop->period,         loop->count,
                                   loop->keep,     loop->found_at,       loop->kind,
                                   loop->evidence, (uint64_t)loop->score};
        require(loop->start <= loop->keep && loop->keep <= loop->found_at,
                "a loop is out of order");
        for (size_t at = 0; at < COUNT_OF(fields); at++) {
            digest = digest * 1000003 + fields[at];
        }
    }
    return (digest * 1000003 + (uint64_t)sampler_text_detector_score(detector)) * 1000003 +
           sampler_text_detector_evidence(detector);
}

/* The digest also shows that every platform agrees. It changes with the weights. */
static void chunks_and_clones_make_no_difference(void **state) {
    (void)state;
    uint64_t all = 0;
    size_t loops = 0;
    for (unsigned seed = 0; seed < 36; seed++) {
        chooser random = chooser_init(seed);
        say_anything(new_prompt(LATIN), 100 * seed);
        text *reply = new_reply(LATIN);
        reply->random = chooser_init(seed + 100);
        say_anything(reply, 12000);
        const sampler_text_action action = (sampler_text_action)(seed % 3);
        sampler_text_detector *whole = open_detector(action, (sampler_patience)(seed / 3 % 3));
        sampler_text_detector *split = NULL;
        assert_ok(sampler_text_detector_clone(whole, &split, &error));
        feed(whole, SAMPLER_SPAN_ANSWER, reply->bytes);
        const char *left = say(new_prompt(LATIN), "%s", take_all(whole))->bytes;
        for (size_t at = 0, length = 0; at < reply->length; at += length) {
            length = choose_below(&random, 9);
            length = length < reply->length - at ? length : reply->length - at;
            assert_ok(sampler_text_detector_feed(split, SAMPLER_SPAN_ANSWER, reply->bytes + at,
                                                 length, &error));
            if (choose_one_in(&random, 500)) {
                sampler_text_detector *original = split;
                assert_ok(sampler_text_detector_clone(original, &split, &error));
                sampler_text_detector_destroy(original);
            }
            const char *taken = take_all(split);
            require(strncmp(left, taken, strlen(taken)) == 0, "seed %u shows other text", seed);
            left += strlen(taken);
        }
        require(*left == '\0' && digest_of(split) == digest_of(whole), "seed %u differs", seed);
        all = all * 31 + digest_of(whole);
        loops += sampler_text_detector_loop_count(whole);
        sampler_text_detector_destroy(whole);
        sampler_text_detector_destroy(split);
    }
    assert_true(loops > 20);
    assert_int_equal(all, UINT64_C(0x6e06cd7fd786b3de));
}

static void add_step(sampler_text_detector *detector, const char *remark, const char *call,
                     const char *result) {
    add_message(detector, SAMPLER_ROLE_ASSISTANT, remark);
    assert_ok(sampler_text_detector_add_text(detector, SAMPLER_SPAN_TOOL_CALL, call, strlen(call),
                                             &error));
    add_message(detector, SAMPLER_ROLE_TOOL, result);
}

static void
an_agent_is_stuck_after_five_idle_steps_whatever_it_says_until_it_recovers(void **state) {
    (void)state;
    static const char *const calls[] = {"shell {\"command\": \"ls\"}", "read {\"path\": \"a.py\"}",
                                        "test {}"};
    for (size_t period = 1; period <= COUNT_OF(calls); period++) {
        sampler_text_detector *detector = open_hiding();
        for (size_t step = 1; step <= 12; step++) {
            add_step(detector, say_sentence(new_reply(LATIN), step)->bytes, calls[step % period],
                     "nothing");
            assert_int_equal(sampler_text_detector_is_stuck(detector), step >= period + 5);
        }
        add_step(detector, "", "write {\"path\": \"b.py\"}", "nothing");
        assert_false(sampler_text_detector_is_stuck(detector));
        assert_int_equal(sampler_text_detector_stuck_at(detector), period + 5);
        sampler_text_detector_reset(detector);
        assert_int_equal(sampler_text_detector_stuck_at(detector), 0);
        sampler_text_detector_destroy(detector);
    }
}

static void polling_that_moves_on_and_paging_are_not_stuck(void **state) {
    (void)state;
    for (int pages = 0; pages < 2; pages++) {
        sampler_text_detector *detector = open_hiding();
        for (unsigned step = 1; step <= 40; step++) {
            const text *call = say(new_prompt(LATIN), "get {\"page\": %u}", pages ? step : 1);
            const text *result =
                say(say_prose(new_reply(LATIN), 20), " %u%% done", pages ? 1 : step);
            add_step(detector, "", call->bytes, result->bytes);
        }
        assert_int_equal(sampler_text_detector_stuck_at(detector), 0);
        sampler_text_detector_destroy(detector);
    }
}

static void bad_calls_are_refused_and_change_nothing(void **state) {
    (void)state;
    sampler_text_detector *detector = NULL;
    sampler_text_detector_def def = sampler_text_detector_def_init();
    def.options = 0x80;
    assert_refused(sampler_text_detector_create(&def, &detector, &error), SAMPLER_ERROR_ARGUMENT,
                   "options");
    assert_ok(sampler_text_detector_create(NULL, &detector, &error));
    feed(detector, SAMPLER_SPAN_ANSWER, "Hello");
    assert_refused(sampler_text_detector_begin_message(detector, (sampler_role)4, &error),
                   SAMPLER_ERROR_ARGUMENT, "role 4");
    assert_refused(sampler_text_detector_feed(detector, (sampler_span)3, "a", 1, &error),
                   SAMPLER_ERROR_ARGUMENT, "span 3");
    assert_refused(sampler_text_detector_feed(detector, SAMPLER_SPAN_ANSWER, NULL, 1, &error),
                   SAMPLER_ERROR_ARGUMENT, "text");
    assert_refused(sampler_text_detector_feed(detector, SAMPLER_SPAN_ANSWER, "a",
                                              SAMPLER_MAX_CONVERSATION_BYTES - 4, &error),
                   SAMPLER_ERROR_LIMIT, "67108864");
    assert_refused(
        sampler_text_detector_add_text(detector, SAMPLER_SPAN_ANSWER, "a", SIZE_MAX, &error),
        SAMPLER_ERROR_LIMIT, "67108864");
    assert_ok(sampler_text_detector_finish(detector, false, &error));
    assert_refused(sampler_text_detector_feed(detector, SAMPLER_SPAN_ANSWER, "a", 1, &error),
                   SAMPLER_ERROR_FINISHED, "finished");
    assert_string_equal(take_all(detector), "Hello");
    sampler_text_detector_destroy(detector);
}

/* Each call is tried again if it fails, so the end must be as if none had. */
#define RETRIED(call)                                                                              \
    require((call) == SAMPLER_OK || (call) == SAMPLER_OK, "%s failed twice", #call)

static uint64_t digest_under(memory_ledger *ledger, const text *prompt, const text *reply) {
    sampler_text_detector_def def = sampler_text_detector_def_init();
    def.allocator = &ledger->allocator;
    def.action = SAMPLER_TEXT_REPORT;
    def.options = SAMPLER_TEXT_FIND_STUCK;
    sampler_text_detector *detector = NULL;
    sampler_text_detector *clone = NULL;
    RETRIED(sampler_text_detector_create(&def, &detector, NULL));
    for (size_t role = 0; role < 4; role++) {
        RETRIED(sampler_text_detector_begin_message(detector, (sampler_role)role, NULL));
        RETRIED(sampler_text_detector_add_text(detector, SAMPLER_SPAN_ANSWER, prompt->bytes,
                                               1000 * role, NULL));
    }
    for (size_t at = 0; at < 8000; at += 1000) {
        RETRIED(sampler_text_detector_feed(detector, SAMPLER_SPAN_ANSWER, reply->bytes + at, 1000,
                                           NULL));
    }
    RETRIED(sampler_text_detector_clone(detector, &clone, NULL));
    const uint64_t digest = digest_of(clone) + strlen(take_all(clone));
    sampler_text_detector_destroy(detector);
    sampler_text_detector_destroy(clone);
    assert_int_equal(ledger->live_blocks, 0);
    return digest;
}

static void a_call_that_runs_out_of_memory_changes_nothing(void **state) {
    (void)state;
    const text *prompt = say_anything(new_prompt(LATIN), 3000);
    const text *reply = say_times(say(new_reply(LATIN), "%s", prompt->bytes), CAT, 200);
    memory_ledger ledger;
    ledger_init(&ledger);
    const uint64_t expected = digest_under(&ledger, prompt, reply);
    for (size_t failing = ledger.calls; failing > 0; failing--) {
        ledger_init(&ledger);
        ledger.failing_call = failing;
        assert_int_equal(digest_under(&ledger, prompt, reply), expected);
    }
}

static void with_offsets_only_memory_does_not_grow_with_the_reply(void **state) {
    (void)state;
    memory_ledger ledger;
    ledger_init(&ledger);
    sampler_text_detector_def def = sampler_text_detector_def_init();
    def.allocator = &ledger.allocator;
    def.options = SAMPLER_TEXT_OFFSETS_ONLY;
    sampler_text_detector *detector = NULL;
    assert_ok(sampler_text_detector_create(&def, &detector, &error));
    const text *reply = say_prose(new_reply(LATIN), 20000);
    feed(detector, SAMPLER_SPAN_ANSWER, reply->bytes);
    assert_int_equal(sampler_text_detector_safe_length(detector), reply->length);
    assert_null(sampler_text_detector_take(detector, NULL, NULL));
    assert_in_range(ledger.peak_bytes, 0, 400 * 1024);
    sampler_text_detector_destroy(detector);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_is_cut_at_a_sentences_end_and_its_repeats_stay_hidden),
        cmocka_unit_test(held_text_is_released_by_new_words_and_by_an_end_but_not_by_a_cut),
        cmocka_unit_test(the_answer_goes_on_after_a_looping_thought),
        cmocka_unit_test(
            an_answer_may_copy_what_the_first_thought_did_but_thoughts_that_come_again_loop),
        cmocka_unit_test(watching_holds_nothing_and_reports_each_loop_once),
        cmocka_unit_test(a_length_limit_hides_copies_but_not_data_that_counts),
        cmocka_unit_test(safe_text_is_utf8_and_ends_between_characters),
        cmocka_unit_test(chunks_and_clones_make_no_difference),
        cmocka_unit_test(
            an_agent_is_stuck_after_five_idle_steps_whatever_it_says_until_it_recovers),
        cmocka_unit_test(polling_that_moves_on_and_paging_are_not_stuck),
        cmocka_unit_test(bad_calls_are_refused_and_change_nothing),
        cmocka_unit_test(a_call_that_runs_out_of_memory_changes_nothing),
        cmocka_unit_test(with_offsets_only_memory_does_not_grow_with_the_reply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
