/* The reply's half of detect.h: the path of one word, and the report. */
#include "base/bits.h"
#include "detect/hold.h"
#include "detect/state.h"
#include "detect/verdict.h"

#include <string.h>

/* A held repeat of so many copies is a loop, if the reply is cut in it. */
enum { HELD_COPIES = 4 };

static uint64_t position_read(const smp_reading *reading) {
    return reading->position + smp_split_open_length(&reading->splitter);
}

uint64_t smp_detect_held_from(const smp_detect *detect) {
    const smp_text_hold *hold = &detect->reading.judgement.hold;
    return hold->words > 0 ? hold->from : position_read(&detect->reading);
}

int32_t smp_detect_score(const smp_detect *detect) {
    return smp_verdict_score(&detect->reading.judgement, detect->config.patience);
}

uint32_t smp_detect_evidence(const smp_detect *detect) {
    return smp_verdict_evidence(&detect->reading.judgement, detect->config.patience);
}

/* The bytes from one word to the last. */
static uint64_t bytes_in_last_words(const smp_detect *detect, uint32_t words) {
    const smp_reading *reading = &detect->reading;
    const uint32_t last = reading->cursor.words - 1;
    return smp_recent_position(&detect->recent, last, reading->position) -
           smp_recent_position(&detect->recent, last - words, reading->position);
}

static void describe_repeat(const smp_detect *detect, const smp_word *last,
                            smp_detect_report *report) {
    const smp_reading *reading = &detect->reading;
    const smp_runs *runs = &reading->judgement.runs;
    const smp_run *run = smp_runs_periodic(runs);
    if (run == NULL || !smp_run_has_copies(run, 3)) {
        const smp_recent_word *entry = smp_recent_at(&detect->recent, reading->cursor.words - 1);
        report->period = bytes_in_last_words(detect, runs->round);
        report->count = entry->phrase_seen < 2 ? 3 : entry->phrase_seen + 1U;
        report->keep = report->start;
        report->start -= smp_min_u64(report->start, report->period);
        report->period = smp_min_u64(report->period, (report->found_at - report->start) / 3);
        report->period += report->period == 0;
        report->count =
            (size_t)smp_min_u64(report->count, (report->found_at - report->start) / report->period);
        return;
    }
    report->start = run->start;
    report->keep = run->keep;
    report->period = bytes_in_last_words(detect, run->distance);
    report->count = 1 + run->length / run->distance;
    report->exact = run == &runs->exact && !reading->judgement.is_blank;

    /* A syllable or a mark may repeat within the words. */
    if (report->exact && last != NULL && last->period != 0 && last->gap_length == 0 &&
        run->distance <= last->period && report->period == run->distance * (uint64_t)last->length) {
        report->period = (uint64_t)last->length * last->period / last->width;
        report->keep = report->start + report->period;
        report->count = (size_t)((reading->position - report->start) / report->period);
    }
}

static smp_detect_report describe_loop(const smp_detect *detect, sampler_loop_kind kind,
                                       const smp_word *last) {
    const smp_judgement *judgement = &detect->reading.judgement;
    smp_detect_report report = {.found_at = position_read(&detect->reading),
                                .hide_from = smp_detect_held_from(detect),
                                .kind = kind,
                                .span = (sampler_span)judgement->span,
                                .evidence = smp_detect_evidence(detect),
                                .score = smp_detect_score(detect)};
    report.start = kind == SAMPLER_LOOP_KIND_WORD_SALAD ? judgement->gibberish.salad.start
                   : kind == SAMPLER_LOOP_KIND_GARBAGE  ? judgement->gibberish.garbage.start
                                                        : judgement->repeat.start;
    report.keep = report.start;
    if (kind == SAMPLER_LOOP_KIND_REPEAT) {
        describe_repeat(detect, last, &report);
    }
    return report;
}

const smp_detect_report *smp_detect_loop(const smp_detect *detect) {
    return &detect->reading.judgement.loop;
}

bool smp_detect_in_loop(const smp_detect *detect) {
    return detect->reading.judgement.is_in_loop;
}

bool smp_detect_holds_loop(const smp_detect *detect, smp_detect_report *report) {
    const smp_judgement *judgement = &detect->reading.judgement;
    const smp_run *run = smp_runs_periodic(&judgement->runs);
    if (run == NULL || run->length < HELD_COPIES * run->distance ||
        judgement->hold.unexcused < HELD_COPIES * run->distance ||
        !smp_verdict_says_nothing(judgement, run, &detect->conversation.request)) {
        return false;
    }
    *report = describe_loop(detect, SAMPLER_LOOP_KIND_REPEAT, NULL);
    report->evidence =
        (report->evidence & ~(uint32_t)(SAMPLER_EVIDENCE_PATIENCE | SAMPLER_EVIDENCE_SCORE)) |
        SAMPLER_EVIDENCE_LENGTH;
    return true;
}

bool smp_detect_suspects_loop(const smp_detect *detect, smp_detect_report *report) {
    sampler_loop_kind kind = SAMPLER_LOOP_KIND_REPEAT;
    if (!smp_verdict_is_halfway(&detect->reading.judgement, detect->config.patience, &kind)) {
        return smp_detect_holds_loop(detect, report);
    }
    *report = describe_loop(detect, kind, NULL);
    return true;
}

static bool judge_word(smp_detect *detect, const smp_word *word) {
    smp_reading *reading = &detect->reading;
    smp_judgement *judgement = &reading->judgement;
    smp_conversation *conversation = &detect->conversation;
    smp_sighting seen = {
        .word = word, .distances = reading->cursor.distances, .start = reading->position};
    const uint64_t position = reading->position + word->gap_length;
    seen.end = reading->position = position + word->length;
    smp_recent_word *entry = smp_recent_push(&detect->recent, &reading->cursor, word, position);
    seen.entry = entry;

    /* A numbered list does not draw on the line numbers of a file that a tool has shown. */
    const bool numbers_line = word->kind == SMP_WORD_NUMBER && (word->gap & SMP_GAP_LINE) != 0;
    seen.drew =
        smp_prompt_index_draw(&conversation->index, &reading->drawing, word->value, numbers_line);
    entry->drew = seen.drew & (SMP_DREW_WORD | SMP_USED_WORD | SMP_USED_PHRASE);

    const bool is_spoken = smp_word_is_spoken(word);
    seen.is_prose = is_spoken && (word->gap & SMP_GAP_SYNTAX) == 0 &&
                    (word->kind == SMP_WORD_IDEOGRAPH || (word->gap & SMP_GAP_BLANK) != 0 ||
                     (word->gap == 0 && word->script != SMP_SCRIPT_LATIN));
    seen.is_foreign = is_spoken && ((seen.drew & SMP_IS_IN_PROMPT) == 0 ||
                                    !smp_request_has_word(&conversation->request, word->value));
    smp_runs_push(&judgement->runs, &detect->recent, &reading->cursor, seen.end,
                  (smp_run_tally){.prose = seen.is_prose,
                                  .foreign = seen.is_foreign,
                                  .lines = (word->gap & SMP_GAP_LINE) != 0,
                                  .numbers = word->kind == SMP_WORD_NUMBER});

    sampler_loop_kind kind = SAMPLER_LOOP_KIND_REPEAT;
    const bool is_found =
        smp_verdict_add(judgement, &seen, &conversation->request, detect->config.patience, &kind);
    smp_text_hold_add(&judgement->hold, &judgement->runs, &seen,
                      judgement->evidence & SMP_EVIDENCE_EXCUSES);
    if (is_found) {
        judgement->loop = describe_loop(detect, kind, word);
    }
    return is_found;
}

static void begin_reply(smp_detect *detect) {
    if (!detect->has_reply) {
        smp_detect_end_part(detect);
        detect->has_reply = true;
    }
}

bool smp_detect_read(smp_detect *detect, sampler_span span, const uint8_t **at,
                     const uint8_t *end) {
    begin_reply(detect);
    detect->reading.judgement.span = (uint8_t)span;
    smp_word word;
    while (smp_split(&detect->reading.splitter, at, end, &word)) {
        if (!detect->config.finds_loops) {
            detect->reading.position += word.gap_length + word.length;
        } else if (judge_word(detect, &word)) {
            return true;
        }
    }
    return false;
}

static void end_piece(smp_detect *detect) {
    if (++detect->pieces % SMP_CHECKPOINT_PIECES == 0 && detect->checkpoint_capacity > 0) {
        const size_t number = detect->pieces / SMP_CHECKPOINT_PIECES;
        detect->checkpoints[number % detect->checkpoint_capacity] = detect->reading;
        detect->oldest_checkpoint +=
            number - detect->oldest_checkpoint == detect->checkpoint_capacity;
    }
}

bool smp_detect_push(smp_detect *detect, sampler_span span, const uint8_t *bytes, size_t length) {
    const uint8_t *end = length > 0 ? bytes + length : bytes;
    bool is_found = false;
    while (smp_detect_read(detect, span, &bytes, end)) {
        is_found = true;
    }
    end_piece(detect);
    return is_found;
}

bool smp_detect_push_id(smp_detect *detect, sampler_span span, sampler_token id, size_t width) {
    begin_reply(detect);
    smp_reading *reading = &detect->reading;
    reading->judgement.span = (uint8_t)span;
    bool is_found = false;
    smp_word word;
    if (detect->config.finds_loops) {
        is_found = smp_split_flush(&reading->splitter, &word) && judge_word(detect, &word);
        word = smp_split_id(&reading->splitter, (uint32_t)id, width);
        is_found |= judge_word(detect, &word);
    } else {
        reading->position += width;
    }
    end_piece(detect);
    return is_found;
}

void smp_detect_restart(smp_detect *detect) {
    begin_reply(detect);
    smp_reading *reading = &detect->reading;
    reading->position = position_read(reading) + reading->splitter.partial_length;
    reading->splitter = (smp_splitter){0};
    reading->cursor.first = reading->cursor.words;
    if (!reading->drawing.has_restarted) {
        reading->first_restart = reading->cursor.words;
    }
    reading->drawing.has_restarted = true;
    reading->drawing.words = 0;
    memset(&reading->judgement, 0, sizeof reading->judgement);
}
