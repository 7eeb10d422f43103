/* What `auto` catches, and the sound repetition that it leaves alone. */
#include "loop/texts.h"
#include "support/rig.h"

typedef void line_writer(text *to, size_t line);

static const text *lines_of(line_writer *write, size_t count, script in) {
    text *output = new_text(in);
    for (size_t line = 1; line <= count; line++) {
        write(output, line);
    }
    return output;
}

static void check_caught(line_writer *write, const char *name, script in, bool with_bytes) {
    const sampler_loop loop = scan_text(lines_of(write, 120, in), with_bytes);
    require(loop.found_at >= 128 && loop.found_at <= 900 && !loop.exact && loop.count >= 3 &&
                loop.keep == loop.start + loop.period && loop.keep < loop.found_at / 2,
            "%s in script %d, bytes %d: found at %zu, period %zu, keep %zu", name, (int)in,
            with_bytes, loop.found_at, loop.period, loop.keep);
}

static void check_spared(line_writer *write, const char *name, size_t count, script in,
                         bool with_bytes) {
    const sampler_loop loop = scan_text(lines_of(write, count, in), with_bytes);
    require(loop.found_at == 0, "%s in script %d, bytes %d: cut at %zu", name, (int)in, with_bytes,
            loop.found_at);
}

#define assert_caught(write, in, with_bytes) check_caught(write, #write, in, with_bytes)
#define assert_spared(write, count, in, with_bytes)                                                \
    check_spared(write, #write, count, in, with_bytes)

static void alternating_steps(text *to, size_t line) {
    say_number(to, 2 * line + 1);
    say(to, ".");
    say_fixed_words(to, line % 2, 12);
    say(to, ".\n");
}

static void template_with_a_word(text *to, size_t line) {
    (void)line;
    say_fixed_words(to, 1, 7);
    say_new_words(to, 1);
    say_fixed_words(to, 2, 7);
    say(to, ".");
}

static void template_with_a_number(text *to, size_t line) {
    say(to, "In the year ");
    say_number(to, 1200 + 7 * line);
    say(to, " the guild met again and voted to build one more hall by the river. ");
}

static void numbered_loops_and_templates_are_caught_in_any_script(void **state) {
    (void)state;
    for (int with_bytes = 0; with_bytes < 2; with_bytes++) {
        for (int in = 0; in < SCRIPT_COUNT; in++) {
            assert_caught(alternating_steps, (script)in, with_bytes);
            assert_caught(template_with_a_word, (script)in, with_bytes);
        }
        assert_caught(template_with_a_number, LATIN, with_bytes);
    }
}

static void counting_list(text *to, size_t line) {
    say_number(to, line);
    say(to, ".");
    say_new_words(to, 3);
    say(to, "\n");
}

static void verse_and_chorus(text *to, size_t line) {
    for (size_t verse = 0; verse < 4; verse++) {
        say_new_words(to, 6);
        say(to, "\n");
    }
    for (size_t chorus = 0; chorus < (line == 5 ? 8U : 4U); chorus++) {
        say_fixed_words(to, chorus % 4, 6);
        say(to, "\n");
    }
}

static void long_quotation(text *to, size_t line) {
    say_new_words(to, line);
    say_fixed_words(to, 1, 900);
}

static void lists_choruses_and_quotations_are_spared_in_any_script(void **state) {
    (void)state;
    for (int with_bytes = 0; with_bytes < 2; with_bytes++) {
        for (int in = 0; in < SCRIPT_COUNT; in++) {
            assert_spared(counting_list, 400, (script)in, with_bytes);
            assert_spared(verse_and_chorus, 5, (script)in, with_bytes);
            assert_spared(long_quotation, 2, (script)in, with_bytes);
        }
    }
}

static void ruled_table(text *to, size_t line) {
    say(to, line % 10 == 1 ? "+--------------------+----------+----------+\n|" : "|");
    say_new_words(to, 1);
    say(to, choose_one_in(&to->random, 2) ? "      | yes      | " : "      | no       | ");
    say_number(to, choose_below(&to->random, 1000));
    say(to, "      |\n");
}

static void identical_row(text *to, size_t line) {
    (void)line;
    say(to, "| n/a | n/a |\n");
}

static void box(text *to, size_t line) {
    say(to, line % 20 == 1 ? "+----------------------------------------+\n"
                           : "|                                        |\n");
}

static void digit_grid(text *to, size_t line) {
    for (size_t column = 0; column < 16; column++) {
        say_number(to, choose_below(&to->random, line > 30 ? 2 : 10));
        say(to, column < 15 ? " " : "\n");
    }
}

static void times_table(text *to, size_t line) {
    say_number(to, line / 12 + 1);
    say(to, " times ");
    say_number(to, line % 12 + 1);
    say(to, " is ");
    say_number(to, (line / 12 + 1) * (line % 12 + 1));
    say(to, "\n");
}

static void tables_boxes_and_arithmetic_are_spared(void **state) {
    (void)state;
    for (int with_bytes = 0; with_bytes < 2; with_bytes++) {
        assert_spared(identical_row, 20, LATIN, with_bytes);
        assert_spared(box, 21, LATIN, with_bytes);
        assert_spared(digit_grid, 60, LATIN, with_bytes);
        assert_spared(times_table, 143, LATIN, with_bytes);
    }
    assert_spared(ruled_table, 100, LATIN, true);
}

static void switch_case(text *to, size_t line) {
    say(to, "    case ");
    say_number(to, line);
    say(to, ":\n        name = lookup(table, \"");
    say_new_words(to, 1);
    say(to, "\");\n        break;\n");
}

static void json_record(text *to, size_t line) {
    say(to, "  {\"id\": ");
    say_number(to, line);
    say(to, ", \"name\": \"");
    say_new_words(to, 1);
    say(to, "\", \"score\": ");
    say_number(to, choose_below(&to->random, 1000));
    say(to, "},\n");
}

static void log_line(text *to, size_t line) {
    say_number(to, 120000 + 37 * line);
    say(to, choose_one_in(&to->random, 4) ? " WARN worker " : " INFO worker ");
    say_number(to, choose_below(&to->random, 8));
    say(to, " served /api/items/");
    say_number(to, choose_below(&to->random, 10000));
    say(to, " in ");
    say_number(to, choose_below(&to->random, 500));
    say(to, " ms\n");
}

static void code_and_data_are_spared_given_the_bytes(void **state) {
    (void)state;
    assert_spared(switch_case, 40, LATIN, true);
    assert_spared(json_record, 100, LATIN, true);
    assert_spared(log_line, 200, LATIN, true);
}

static sampler_loop follow_exact_loop(size_t lead, size_t period, size_t alphabet) {
    chooser random = chooser_init(period);
    test_rig rig = rig_open(alphabet + lead, "loop_detection=auto");
    for (size_t at = 0; at < lead + 4 * period + 400 && !sampler_finish_reason(rig.sampler); at++) {
        const sampler_token token = at < lead ? (sampler_token)(alphabet + at)
                                    : at < lead + period
                                        ? (sampler_token)choose_below(&random, alphabet)
                                        : sampler_history(rig.sampler)[at - period];
        assert_ok(sampler_accept(rig.sampler, token, &error));
    }
    require(sampler_finish_reason(rig.sampler) == SAMPLER_FINISH_LOOP,
            "period %zu over %zu ids was missed", period, alphabet);
    const sampler_loop loop = *sampler_loop_report(rig.sampler);
    rig_close(&rig);
    return loop;
}

static void exact_loops_are_reported_exactly_after_three_copies(void **state) {
    (void)state;
    static const size_t periods[] = {1, 2, 7, 40, 130, 300, 1000, 4095, 4096};
    for (size_t at = 0; at < 2 * COUNT_OF(periods); at++) {
        const size_t period = periods[at / 2];
        const sampler_loop loop = follow_exact_loop(50, period, at % 2 == 0 ? 50000 : 40);
        require(loop.exact && loop.rule == SAMPLER_LOOP_AUTO && loop.start == 50 &&
                    loop.period == period && loop.keep == 50 + period && loop.count >= 3 &&
                    loop.found_at >= 50 + 128,
                "period %zu gave start %zu, period %zu, count %zu", period, loop.start, loop.period,
                loop.count);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbered_loops_and_templates_are_caught_in_any_script),
        cmocka_unit_test(lists_choruses_and_quotations_are_spared_in_any_script),
        cmocka_unit_test(tables_boxes_and_arithmetic_are_spared),
        cmocka_unit_test(code_and_data_are_spared_given_the_bytes),
        cmocka_unit_test(exact_loops_are_reported_exactly_after_three_copies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
