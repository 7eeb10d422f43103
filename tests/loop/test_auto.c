/* What the fitted part of `auto` catches, how it reports that, and what it leaves alone. */
#include "loop/lines.h"
#include "support/rig.h"

#include <inttypes.h>

#define KIND(write) write, #write

typedef struct kind {
    line_writer *write;
    const char *name;
    unsigned lines;
    bool needs_bytes;
    size_t within; /* tokens, for one that is caught */
} kind;

static const kind ENDLESS[] = {
    {KIND(same_sentence), 200, false, 1500},
    {KIND(alternating_steps), 200, false, 2000},
    {KIND(template_with_a_word), 300, true, 5000},
    {KIND(template_with_a_number), 300, false, 2000},
    {KIND(sentences_in_any_order), 800, false, 4000},
    {KIND(counting_up), 2000, true, 5000},
    {KIND(numbered_empty_row), 1000, true, 3000},
    {KIND(mixed_blanks), 1000, true, 600},
    {KIND(mixed_emoji), 6000, true, 4000},
    {KIND(same_tool_call), 100, false, 2000},
    {KIND(identical_row), 300, false, 2000},
};

static const kind SOUND[] = {
    {KIND(new_sentence), 400, false, 0},
    {KIND(counting_list), 400, false, 0},
    {KIND(verse_and_chorus), 4, false, 0},
    {KIND(identical_row), 20, true, 0},
    {KIND(box), 21, false, 0},
    {KIND(digit_grid), 60, true, 0},
    {KIND(times_table), 143, false, 0},
    {KIND(ruled_table), 100, true, 0},
    {KIND(switch_case), 40, true, 0},
    {KIND(json_record), 100, true, 0},
    {KIND(log_line), 100, true, 0},
    {KIND(template_with_a_number), 6, false, 0},
};

static scan_result scan_kind(const kind *of, int variant, scan_options options) {
    const script in = (script)(variant % SCRIPT_COUNT);
    options.ids_alone = variant >= SCRIPT_COUNT;
    say_lines(new_output(in), of->write, of->lines);
    say_new_words(new_prompt(in), 10);
    return scan(options);
}

/* Each script, and then each again without the bytes. */
static int variants_of(const kind *of) {
    return of->needs_bytes ? SCRIPT_COUNT : 2 * SCRIPT_COUNT;
}

static void endless_repeats_are_suspected_and_then_caught_in_any_script(void **state) {
    (void)state;
    for (const kind *of = ENDLESS; of < ENDLESS + COUNT_OF(ENDLESS); of++) {
        for (int variant = 0; variant < variants_of(of); variant++) {
            const scan_result result = scan_kind(of, variant, (scan_options){0});
            const sampler_loop loop = result.first;
            require(loop.found_at > 128 && loop.found_at <= of->within && loop.count >= 3 &&
                        loop.keep == loop.start + loop.period && loop.keep < loop.found_at / 2 &&
                        result.first_suspect <= loop.found_at && result.first_suspect > 0,
                    "%s, variant %d: found at %zu, period %zu, keep %zu, suspect at %zu", of->name,
                    variant, loop.found_at, loop.period, loop.keep, result.first_suspect);
        }
    }
}

static void lists_verse_tables_and_code_are_spared_in_any_script(void **state) {
    (void)state;
    for (const kind *of = SOUND; of < SOUND + COUNT_OF(SOUND); of++) {
        for (int variant = 0; variant < variants_of(of); variant++) {
            const scan_result result = scan_kind(of, variant, (scan_options){0});
            require(result.firings == 0, "%s, variant %d: cut at %zu", of->name, variant,
                    result.first.found_at);
        }
    }
    assert_int_equal(scan_kind(&SOUND[0], 0, (scan_options){0}).suspect_tokens, 0);
}

static void prose_is_caught_sooner_than_data(void **state) {
    (void)state;
    say_lines(new_output(LATIN), same_sentence, 200);
    const size_t prose = scan((scan_options){0}).first.found_at;
    say_lines(new_output(LATIN), identical_row, 200);
    assert_in_range(prose, 129, 256);
    assert_true(scan((scan_options){0}).first.found_at > prose);
}

static void the_verdict_does_not_depend_on_the_tokenizer(void **state) {
    (void)state;
    for (const kind *of = ENDLESS; of < ENDLESS + COUNT_OF(ENDLESS); of++) {
        passage *output = say_lines(new_output(POLISH), new_sentence, 20);
        say_lines(output, of->write, of->lines);
        const sampler_loop by_byte = scan((scan_options){.token_bytes = 1}).first;
        const sampler_loop by_five = scan((scan_options){.token_bytes = 5}).first;
        require(by_byte.found_byte > 0 && by_five.found_byte - by_byte.found_byte < 5 &&
                    by_byte.score == by_five.score && by_byte.evidence == by_five.evidence,
                "%s: found at bytes %" PRIu64 " and %" PRIu64, of->name, by_byte.found_byte,
                by_five.found_byte);
    }
}

static void the_report_names_the_evidence_and_keeps_one_copy(void **state) {
    (void)state;
    static const struct {
        line_writer *write;
        uint32_t shape;
        unsigned period_lines;
    } cases[] = {{same_sentence, SAMPLER_EVIDENCE_VERBATIM, 1},
                 {alternating_steps, SAMPLER_EVIDENCE_NUMBERED, 2},
                 {numbered_empty_row, SAMPLER_EVIDENCE_NUMBERED, 1},
                 {template_with_a_word, SAMPLER_EVIDENCE_PHRASES, 1},
                 {mixed_blanks, SAMPLER_EVIDENCE_BLANKS, 0}};
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        passage *output = say_lines(new_output(LATIN), new_sentence, 20);
        const size_t start = output->length;
        const size_t keep = say_lines(output, cases[at].write, cases[at].period_lines)->length;
        say_lines(say_lines(new_output(LATIN), new_sentence, 20), cases[at].write, 1000);
        const sampler_loop found = scan((scan_options){0}).first;
        require((found.evidence & 0xFF) == cases[at].shape &&
                    found.evidence < SAMPLER_EVIDENCE_FEW_COPIES &&
                    (found.evidence & (SAMPLER_EVIDENCE_SCORE | SAMPLER_EVIDENCE_LENGTH)) != 0 &&
                    ((found.evidence & SAMPLER_EVIDENCE_SCORE) != 0) ==
                        (found.score >= SAMPLER_LOOP_SCORE_ENOUGH) &&
                    found.exact == (cases[at].shape == SAMPLER_EVIDENCE_VERBATIM),
                "case %zu has evidence %" PRIx32 " and score %" PRId32, at, found.evidence,
                found.score);
        assert_in_range(found.start_byte, start - 12, start + 12);
        assert_in_range(found.keep_byte, keep - 12, keep + 12);
    }
}

static sampler_loop follow_exact_loop(size_t lead, size_t period, size_t alphabet) {
    chooser random = chooser_init(period);
    test_rig rig = rig_open(alphabet + lead, "loop_detection=auto");
    for (size_t at = 0; at < lead + 5 * period + 2100 && !sampler_finish_reason(rig.sampler);
         at++) {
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
    static const size_t periods[] = {1, 2, 7, 40, 130, 300, 1000, 4096, 12288};
    for (size_t at = 0; at < 2 * COUNT_OF(periods); at++) {
        const size_t period = periods[at / 2];
        const sampler_loop loop = follow_exact_loop(50, period, at % 2 == 0 ? 50000 : 40);
        require(loop.exact && loop.rule == SAMPLER_LOOP_AUTO && loop.start == 50 &&
                    loop.period == period && loop.keep == 50 + period && loop.count >= 3,
                "period %zu gave start %zu, period %zu, count %zu", period, loop.start, loop.period,
                loop.count);
    }
}

/* An escape depends on both. */
static void it_stops_firing_after_a_loop_and_is_quicker_when_that_resumes(void **state) {
    (void)state;
    static line_writer *const kinds[] = {same_sentence, alternating_steps, same_tool_call};
    for (size_t at = 0; at < COUNT_OF(kinds); at++) {
        passage *output = say_lines(new_output(LATIN), new_sentence, 20);
        const size_t lead = scan((scan_options){0}).length;
        say_lines(output, kinds[at], 50);
        const scan_result looping = scan((scan_options){0});
        say_lines(output, new_sentence, 12);
        const scan_result left = scan((scan_options){0});
        say_lines(output, kinds[at], 50);
        const scan_result resumed = scan((scan_options){0});
        assert_in_range(left.last_firing, looping.length, looping.length + 64);
        assert_int_equal(resumed.firings, 2);
        assert_in_range(resumed.latest_onset - left.length, 1, looping.first.found_at - lead - 1);
    }
}

/* Any change to a feature, a rule or the weights shows here, and so does a platform that differs.
 */
static void scores_are_the_same_everywhere(void **state) {
    (void)state;
    uint64_t digest = 0;
    for (int variant = 0; variant < 2 * SCRIPT_COUNT; variant++) {
        for (size_t at = 0; at < COUNT_OF(ENDLESS) + COUNT_OF(SOUND); at++) {
            const kind *of = at < COUNT_OF(SOUND) ? &SOUND[at] : &ENDLESS[at - COUNT_OF(SOUND)];
            const script in = (script)(variant % SCRIPT_COUNT);
            say_lines(say_lines(new_output(in), row_as_markdown, 40), of->write, of->lines / 2);
            say(say_lines(new_prompt(in), csv_row, 30), "Give %d rows.", 10 * variant);
            const char *settings = variant % 3 == 1 ? "loop_patience=short" : "";
            digest =
                digest * 31 + scan((scan_options){settings, variant >= SCRIPT_COUNT, 0}).digest;
        }
    }
    require(digest == UINT64_C(0x134499CAE543D5CB), "the digest is 0x%016" PRIX64, digest);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(endless_repeats_are_suspected_and_then_caught_in_any_script),
        cmocka_unit_test(lists_verse_tables_and_code_are_spared_in_any_script),
        cmocka_unit_test(prose_is_caught_sooner_than_data),
        cmocka_unit_test(the_verdict_does_not_depend_on_the_tokenizer),
        cmocka_unit_test(the_report_names_the_evidence_and_keeps_one_copy),
        cmocka_unit_test(exact_loops_are_reported_exactly_after_three_copies),
        cmocka_unit_test(it_stops_firing_after_a_loop_and_is_quicker_when_that_resumes),
        cmocka_unit_test(scores_are_the_same_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
