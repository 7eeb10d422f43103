#include "detect/verdict.h"

#include "base/bits.h"
#include "detect/gibberish.h"
#include "detect/scorer.h"

enum { BLOCK_SUM = SMP_SUM_FULL * SMP_BLOCK_WORDS };

static int32_t sum_enough(const smp_judgement *judgement, sampler_patience patience) {
    const int32_t percent = patience == SAMPLER_PATIENCE_SHORT          ? SMP_SHORT_PERCENT
                            : patience == SAMPLER_PATIENCE_LONG         ? SMP_LONG_PERCENT
                            : judgement->span == SAMPLER_SPAN_REASONING ? SMP_THOUGHT_PERCENT
                                                                        : 100;
    return SMP_SUM_FULL / 4 * percent / 25;
}

static bool is_repeating(const smp_judgement *judgement) {
    return judgement->signs.ages[SMP_AGE_THIRD_COPY] < SMP_REPEATING_WORDS ||
           judgement->runs.exact.length >= SMP_REPEATING_WORDS;
}

/* One word again and again is data if a bracket or the like came just before: "[null, null". */
static bool is_prose(const smp_judgement *judgement, const smp_run *run) {
    return 3 * run->tally.prose >= 2 * run->tally.words &&
           (run->distance > 2 ||
            judgement->signs.ages[SMP_AGE_SYNTAX] > run->length + SMP_REPEATING_WORDS);
}

/* Most of the last few hundred words are old passages, but few of them have come twice before. */
static bool is_second_copy(const smp_judgement *judgement) {
    const uint16_t *lately = judgement->signs.averages[SMP_LONG_AVERAGE];
    return lately[SMP_SIGN_OLD_PASSAGE] > SMP_AVERAGE_FULL / 2 &&
           lately[SMP_SIGN_PASSAGE_COPIES] < SMP_AVERAGE_FULL / 8;
}

/* ---- What excuses a repeat ---- */

/* Each word or phrase of the prompt that is used for the first time excuses one round. */
static bool uses_up_prompt(const smp_judgement *judgement, const smp_run *periodic) {
    const smp_runs *runs = &judgement->runs;
    const uint32_t round =
        periodic != NULL ? periodic->distance : runs->round + runs->round / 2 + SMP_BLOCK_WORDS;
    return judgement->signs.ages[SMP_AGE_FIRST_USE] < smp_min_size(round, SMP_LONGEST_ROUND) ||
           smp_signs_copy_prompt(&judgement->signs, runs);
}

/* "List 100 animals" does not ask for one animal a hundred times, after forty others. So the
 * copies must open the reply, unless the request gave both their words and "100 times". Rows that
 * count may start again, as days do each month, while the reply has hardly any other words. A
 * count down brings its own count. */
static bool is_asked_for(const smp_judgement *judgement, const smp_run *run, smp_request *request) {
    const smp_signs *signs = &judgement->signs;
    const smp_run_tally *tally = &run->tally;
    const bool is_data = !is_prose(judgement, run);
    const bool counts = tally->counted > 0 && (is_data || tally->steps == 0);
    const bool goes_on = counts && signs->new_words <= run->distance + SMP_PREAMBLE_WORDS / 2;
    const bool opens_reply =
        goes_on || signs->words - run->length <= run->distance + SMP_PREAMBLE_WORDS;
    const bool is_echo = tally->foreign == 0;
    const bool has_lines = (tally->lines + 1) * run->distance > tally->words;
    if (2 * tally->falls > tally->counted) {
        return true;
    }
    if (!opens_reply && !is_echo) {
        return false;
    }
    const smp_count_kind least = opens_reply && counts    ? SMP_COUNT_OF_DAYS
                                 : opens_reply && is_echo ? SMP_COUNT_OF_ECHOES
                                 : opens_reply && is_data ? SMP_COUNT_OF_THINGS
                                 : has_lines              ? SMP_COUNT_OF_LINES
                                                          : SMP_COUNT_OF_TIMES;
    const uint32_t words = goes_on && signs->words > run->length + SMP_PREAMBLE_WORDS
                               ? signs->words - SMP_PREAMBLE_WORDS
                               : run->length;
    const uint32_t round = run->distance * (counts ? judgement->runs.cycle : 1);
    return words / round < smp_copies_for_count(smp_request_counts(request)->most[least]);
}

/* Rounds of one shape, in a third of which or more some slot does other than count; or hardly
 * anything but such slots. */
static bool keeps_changing(const smp_judgement *judgement) {
    const smp_runs *runs = &judgement->runs;
    const uint16_t *lately = judgement->signs.averages[SMP_LONG_AVERAGE];
    const uint32_t changed = lately[SMP_SIGN_SLOT_CHANGED];
    const bool has_rounds = runs->shape_length > 2 * runs->round &&
                            runs->round <= SMP_LONGEST_MOVE &&
                            3 * changed * runs->round >= SMP_AVERAGE_FULL;
    const bool is_numbers =
        judgement->signs.averages[SMP_RECENT_AVERAGE][SMP_SIGN_SLOT] > SMP_AVERAGE_FULL / 3 * 2 &&
        changed > SMP_AVERAGE_FULL / SMP_LONGEST_MOVE &&
        4 * changed > lately[SMP_SIGN_SLOT_COUNTED];
    return (has_rounds || is_numbers) &&
           runs->steady.length < SMP_PROBE_WORDS + 2 * runs->steady.distance &&
           runs->exact.length < SMP_PROBE_WORDS + runs->exact.distance;
}

/* The same few words in long old stretches that never come twice in a row. Chance does not do that,
 * but a recursion does, such as the Tower of Hanoi's when its pegs have names. */
static bool recurses(const smp_signs *signs) {
    return signs->ages[SMP_AGE_CAME_ROUND] > SMP_RECURSION_WORDS &&
           signs->ages[SMP_AGE_LONG_MATCH] < SMP_RECURSION_WORDS / 4 &&
           signs->averages[SMP_RECENT_AVERAGE][SMP_SIGN_NEAR_WORD] > SMP_AVERAGE_FULL / 2;
}

static uint32_t excuses_for_repeat(const smp_judgement *judgement, smp_request *request) {
    const smp_run *periodic = smp_runs_periodic(&judgement->runs);
    const bool is_asked =
        periodic != NULL && periodic->length > 2 && is_asked_for(judgement, periodic, request);
    return (uses_up_prompt(judgement, periodic) ? SAMPLER_EVIDENCE_USES_PROMPT : 0U) |
           (is_asked ? SAMPLER_EVIDENCE_ASKED_FOR : 0U) |
           (keeps_changing(judgement) || (periodic == NULL && recurses(&judgement->signs))
                ? SAMPLER_EVIDENCE_CHANGING
                : 0U);
}

static bool is_short_of_three(const smp_run *run) {
    return run->length > 0 && run->length >= smp_min_size(run->distance, SMP_PROBE_WORDS) &&
           !smp_run_has_copies(run, 3);
}

/* A long match may reach back over several copies, so its words' own copies are counted as well. */
static bool awaits_third_copy(const smp_judgement *judgement, const smp_recent_word *entry) {
    const smp_runs *runs = &judgement->runs;
    return judgement->signs.ages[SMP_AGE_THIRD_COPY] >= SMP_REPEATING_WORDS ||
           (is_short_of_three(&runs->exact) &&
            (entry->passage_seen < 3 || is_second_copy(judgement))) ||
           (is_short_of_three(&runs->steady) && entry->phrase_seen < 3);
}

/* ---- What is a loop in the end ---- */

bool smp_verdict_needs_score(const smp_judgement *judgement) {
    return is_repeating(judgement) && (judgement->evidence & SMP_EVIDENCE_EXCUSES) == 0;
}

/* "12. Oak", "13. Oak", but not a numbered row of data, nor a label for each line of the request.
 */
static bool list_sticks(const smp_judgement *judgement, const smp_request *request) {
    const smp_run *run = &judgement->runs.steady;
    const uint32_t sentences = judgement->signs.averages[SMP_RECENT_AVERAGE][SMP_SIGN_SENTENCE];
    return run->tally.items >= 3 && run->tally.items == run->tally.counted &&
           run->tally.foreign + run->tally.prose > 0 &&
           2 * sentences * run->distance > SMP_AVERAGE_FULL &&
           !smp_signs_within_lines(&judgement->signs, &judgement->runs, request);
}

bool smp_verdict_says_nothing(const smp_judgement *judgement, const smp_run *run,
                              const smp_request *request) {
    return run == &judgement->runs.exact || is_prose(judgement, run) ||
           list_sticks(judgement, request);
}

/* How many words of the repeat fill the sum at the latest, or 0 if there is no limit. */
static int32_t endless_words(const smp_judgement *judgement, const smp_request *request) {
    const smp_runs *runs = &judgement->runs;
    const smp_signs *signs = &judgement->signs;
    const smp_run *exact = &runs->exact;
    if (judgement->is_blank && exact->length >= SMP_BLOCK_WORDS) {
        return SMP_ENDLESS_BLANKS;
    }
    if (list_sticks(judgement, request)) {
        return SMP_ENDLESS_PROSE;
    }
    if (!smp_run_has_copies(exact, 3) || exact->length < SMP_REPEATING_WORDS) {
        const bool is_stale = signs->averages[SMP_LONG_AVERAGE][SMP_SIGN_OLD_WORD] >=
                              SMP_AVERAGE_FULL - SMP_AVERAGE_FULL / 256;
        return runs->shape_length > 2 * runs->round + SMP_BLOCK_WORDS ? SMP_ENDLESS_COUNTING
               : is_stale                                             ? SMP_ENDLESS_PHRASES
                                                                      : 0;
    }

    /* An answer may be as repetitive as the data that it was given, or have a label for each line.
     */
    const bool is_explained = smp_signs_within_repeats(signs, request) ||
                              (exact->tally.lines > 0 && exact->distance <= SMP_LABEL_WORDS &&
                               smp_signs_within_lines(signs, runs, request));
    if (!is_explained && is_prose(judgement, exact)) {
        return exact->distance <= SMP_LABEL_WORDS ? SMP_ENDLESS_WORD : SMP_ENDLESS_PROSE;
    }
    if (exact->length < SMP_PROBE_WORDS) {
        return SMP_ENDLESS_COUNTING;
    }
    if (is_explained) {
        return SMP_ENDLESS_EXPLAINED;
    }
    return 2 * signs->averages[SMP_RECENT_AVERAGE][SMP_SIGN_STUTTER] > SMP_AVERAGE_FULL
               ? SMP_ENDLESS_STUTTER
               : SMP_ENDLESS_VERBATIM;
}

int32_t smp_verdict_least_gain(const smp_judgement *judgement, const smp_request *request) {
    if (!smp_verdict_needs_score(judgement)) {
        return -BLOCK_SUM / (is_repeating(judgement) ? SMP_EXCUSED_WORDS : SMP_RECOVERY_WORDS);
    }
    const int32_t words = endless_words(judgement, request);
    return words > 0 ? BLOCK_SUM / words : -SMP_SUM_FULL;
}

/* Steps of a few words each are prose even with amounts or years in them: "7. Add 1/2 cup of rice".
 * Only the numbers that count tell against that. */
static bool are_worded_steps(const smp_run_tally *tally) {
    return tally->step_lines == tally->steps && tally->prose >= SMP_STEP_WORDS * tally->steps &&
           3 * tally->prose >= 2 * (tally->words - tally->numbers + tally->counted);
}

/* Two repeats are known to be loops sooner than the sum can tell. */
static bool is_loop_at_once(const smp_judgement *judgement, const smp_word *word,
                            sampler_patience patience) {
    const smp_run *steady = &judgement->runs.steady;
    if (patience == SAMPLER_PATIENCE_SHORT &&
        (smp_run_has_copies(&judgement->runs.exact, SMP_SHORT_COPIES) ||
         judgement->signs.stutter > SMP_SHORT_COPIES * word->period - 1U)) {
        return word->kind != SMP_WORD_NUMBER || judgement->runs.exact.distance > 1;
    }
    return 2 * steady->length >= (SMP_NUMBERED_HALF_ROUNDS - 2) * steady->distance &&
           steady->tally.steps >= 4 &&
           (is_prose(judgement, steady) || are_worded_steps(&steady->tally));
}

/* Rows, or lines of code, that each bring a new word may be a long list. */
static bool has_new_rows(const smp_judgement *judgement) {
    const uint32_t round = judgement->runs.round;
    const bool is_code =
        judgement->signs.averages[SMP_RECENT_AVERAGE][SMP_SIGN_PROSE] < SMP_AVERAGE_FULL / 2;
    return judgement->signs.ages[SMP_AGE_NEW_WORD] < (is_code                     ? SMP_LONGEST_MOVE
                                                      : round <= SMP_LONGEST_MOVE ? round
                                                                                  : 0);
}

/* The fewest words of the repeat that may fill the sum. Long reasoning goes over its ground again
 * and again, so unless a block comes round, the more a reply has said, the longer it may. */
static uint32_t fewest_words(const smp_judgement *judgement) {
    const smp_run *periodic = smp_runs_periodic(&judgement->runs);
    const uint32_t said = judgement->signs.words - judgement->signs.old_phrases;
    const bool comes_round = periodic != NULL && periodic->length >= SMP_REPEATING_WORDS;
    const uint32_t fewest =
        comes_round || said <= SMP_LONG_REPLY
            ? 1
            : (uint32_t)smp_min_size(SMP_WORDS_EARNED * (size_t)(said - SMP_LONG_REPLY),
                                     SMP_MOST_EARNED);
    return has_new_rows(judgement) && fewest < SMP_NEW_ROWS_WORDS ? SMP_NEW_ROWS_WORDS : fewest;
}

static int32_t gain_of_block(smp_judgement *judgement, smp_request *request) {
    const int32_t least = smp_verdict_least_gain(judgement, request);
    if (!smp_verdict_needs_score(judgement)) {
        return least;
    }
    uint8_t features[SMP_FEATURE_COUNT];
    smp_signs_features(&judgement->signs, &judgement->runs, request, features);
    const int32_t most = (int32_t)(BLOCK_SUM / fewest_words(judgement));
    const int32_t scored = smp_score_block(features);
    const int32_t gain = scored < most ? scored : most;
    judgement->is_at_limit = gain < least;
    return gain < least ? least : gain;
}

/* ---- The verdict ---- */

static sampler_loop_kind kind_of_repeat(const smp_judgement *judgement) {
    const uint16_t *lately = judgement->signs.averages[SMP_RECENT_AVERAGE];
    const bool is_reworded = judgement->hold.words < 2 * SMP_LONG_HOLD_WORDS &&
                             !smp_run_has_copies(&judgement->runs.exact, 3) &&
                             !smp_run_has_copies(&judgement->runs.steady, 3) &&
                             lately[SMP_SIGN_PASSAGE_COPIES] < SMP_AVERAGE_FULL / 4 &&
                             lately[SMP_SIGN_NEAR_WORD] < SMP_AVERAGE_FULL / 2 &&
                             lately[SMP_SIGN_PROSE] > SMP_AVERAGE_FULL / 2;
    return is_reworded ? SAMPLER_LOOP_KIND_PARAPHRASE : SAMPLER_LOOP_KIND_REPEAT;
}

static bool find_loop(const smp_judgement *judgement, smp_request *request, int32_t enough,
                      sampler_loop_kind *kind) {
    if (judgement->repeat.value >= enough && (judgement->evidence & SMP_EVIDENCE_AGAINST) == 0) {
        *kind = kind_of_repeat(judgement);
        return true;
    }
    const smp_gibberish *gibberish = &judgement->gibberish;
    if (gibberish->garbage.value < enough && gibberish->salad.value < enough) {
        return false;
    }

    /* A list of words that was asked for looks like salad. */
    const smp_asked_counts *counts = smp_request_counts(request);
    *kind = 2 * gibberish->garbage.value >= enough ? SAMPLER_LOOP_KIND_GARBAGE
                                                   : SAMPLER_LOOP_KIND_WORD_SALAD;
    return gibberish->garbage.value >= enough ||
           judgement->signs.words > 2 * smp_max_size(counts->words, counts->things);
}

static void end_loop_if_over(smp_judgement *judgement, int32_t enough) {
    const smp_gibberish *gibberish = &judgement->gibberish;
    const bool is_gibberish = judgement->loop.kind == SAMPLER_LOOP_KIND_WORD_SALAD ||
                              judgement->loop.kind == SAMPLER_LOOP_KIND_GARBAGE;
    if (is_gibberish) {
        judgement->is_in_loop =
            2 * gibberish->salad.value >= enough || 2 * gibberish->garbage.value >= enough;
    } else if (judgement->signs.ages[SMP_AGE_THIRD_COPY] >= SMP_LOOP_OVER_WORDS ||
               2 * judgement->repeat.value < enough) {
        judgement->is_in_loop = false;
        judgement->repeat.value = 0;
    }
}

bool smp_verdict_add(smp_judgement *judgement, const smp_sighting *seen, smp_request *request,
                     sampler_patience patience, sampler_loop_kind *kind) {
    const int32_t enough = sum_enough(judgement, patience);
    const int32_t most = enough + enough / 4;
    judgement->is_blank = seen->word->kind == SMP_WORD_BLANKS;
    smp_signs_add(&judgement->signs, &judgement->runs, seen);
    smp_gibberish_add(&judgement->gibberish, seen, judgement->signs.words, most);
    const bool ends_block = judgement->signs.words % SMP_BLOCK_WORDS == 0;
    if (ends_block) {
        smp_signs_end_block(&judgement->signs);
    }
    judgement->evidence = excuses_for_repeat(judgement, request);
    if (ends_block) {
        smp_sum_add(&judgement->repeat, gain_of_block(judgement, request),
                    is_second_copy(judgement) ? enough / 2 : most, seen->start);
    }
    if (judgement->evidence == 0 && is_loop_at_once(judgement, seen->word, patience)) {
        const int32_t lacking = SMP_SUM_FULL - judgement->repeat.value;
        smp_sum_add(&judgement->repeat, lacking > 0 ? lacking : 0, most, seen->start);
        judgement->is_at_limit = true;
    } else if (awaits_third_copy(judgement, seen->entry)) {
        judgement->evidence |= SAMPLER_EVIDENCE_FEW_COPIES;
    }
    if (judgement->is_in_loop) {
        end_loop_if_over(judgement, enough);
        return false;
    }
    judgement->is_in_loop = find_loop(judgement, request, enough, kind);
    return judgement->is_in_loop;
}

bool smp_verdict_is_halfway(const smp_judgement *judgement, sampler_patience patience,
                            sampler_loop_kind *kind) {
    *kind = kind_of_repeat(judgement);
    return 2 * judgement->repeat.value > sum_enough(judgement, patience) &&
           (judgement->evidence & SMP_EVIDENCE_AGAINST) == 0;
}

int32_t smp_verdict_score(const smp_judgement *judgement, sampler_patience patience) {
    const size_t sum = smp_max_size((size_t)judgement->repeat.value,
                                    smp_max_size((size_t)judgement->gibberish.salad.value,
                                                 (size_t)judgement->gibberish.garbage.value));
    return (int32_t)((uint64_t)sum * SAMPLER_LOOP_SCORE_ENOUGH /
                     (uint64_t)sum_enough(judgement, patience));
}

static uint32_t form_of_repeat(const smp_judgement *judgement) {
    const smp_run *periodic = smp_runs_periodic(&judgement->runs);
    if (periodic == NULL) {
        return SAMPLER_EVIDENCE_PHRASES;
    }
    return periodic != &judgement->runs.exact ? SAMPLER_EVIDENCE_NUMBERED
           : judgement->is_blank              ? SAMPLER_EVIDENCE_BLANKS
                                              : SAMPLER_EVIDENCE_VERBATIM;
}

uint32_t smp_verdict_evidence(const smp_judgement *judgement, sampler_patience patience) {
    const int32_t enough = sum_enough(judgement, patience);
    const int32_t repeat = judgement->repeat.value;
    uint32_t evidence = 0;
    if (judgement->signs.words > 0 && (is_repeating(judgement) || judgement->signs.stutter > 0)) {
        evidence = form_of_repeat(judgement) | judgement->evidence;
        if (repeat >= enough || repeat >= SMP_SUM_FULL) {
            evidence |= judgement->is_at_limit ? SAMPLER_EVIDENCE_LENGTH : SAMPLER_EVIDENCE_SCORE;
            evidence |= repeat < enough ? SAMPLER_EVIDENCE_PATIENCE : 0U;
        }
    }
    const smp_gibberish *gibberish = &judgement->gibberish;
    return evidence | (2 * gibberish->salad.value >= enough ? SAMPLER_EVIDENCE_RARE_WORDS : 0U) |
           (2 * gibberish->garbage.value >= enough ? SAMPLER_EVIDENCE_MIXED_SCRIPTS : 0U);
}
