/* The trees in weights.h were fitted to these definitions: after any change here, or to the units,
 * the matches or the purse, run tools/fit_detector. */
#include "loop/auto/features.h"

#include <string.h>

/* A moving average of a signal that is always full. */
enum { AVERAGE_FULL = SMP_BLOCK_UNITS * SMP_SIGNAL_FULL << 8 };

/* Differences below this part of AVERAGE_FULL are rounding. */
enum { AVERAGE_GRAIN = 64 };

enum { RECALL_DISTANCE = 192 };
enum { RATIO_OF_ONE = 128 };

static unsigned highest_bit(uint32_t word) {
#ifdef SMP_GNU_C
    return 31 - (unsigned)__builtin_clz(word);
#else
    unsigned bit = 0;
    while (word >>= 1) {
        bit++;
    }
    return bit;
#endif
}

/* About 4 log2(1 + value), which is below 128. */
static unsigned log_scale(uint32_t value) {
    const uint32_t word = value + (value < UINT32_MAX);
    const unsigned bit = highest_bit(word);
    return 4 * bit + (unsigned)((uint64_t)word << 2 >> bit & 3);
}

static uint8_t log_ratio(uint32_t above, uint32_t below) {
    return (uint8_t)(RATIO_OF_ONE + log_scale(above) - log_scale(below));
}

static void add_signal(smp_tallies *tallies, unsigned signal, bool holds) {
    tallies->block[signal] = (uint8_t)(tallies->block[signal] + holds * SMP_SIGNAL_FULL);
}

static void add_age(smp_tallies *tallies, unsigned age, bool happens) {
    tallies->ages[age] = (tallies->ages[age] + 1) * !happens;
}

static void add_cusum(smp_tallies *tallies, smp_cusum cusum, bool repeats, uint32_t cost) {
    const uint32_t sum = tallies->cusums[cusum];
    const uint32_t loss = (cost + 1) * !repeats;
    tallies->cusums[cusum] = sum + 1 - (loss < sum + 1 ? loss : sum + 1);
}

static void add_repeats(smp_tallies *tallies, const smp_matches *matches, const smp_match *match) {
    const uint8_t *counts = match->counts;
    for (unsigned gram = 0; gram < SMP_GRAM_COUNT; gram++) {
        uint8_t *wear = &tallies->block[SMP_SIGNAL_WEAR + gram];
        *wear = (uint8_t)(*wear + highest_bit(counts[gram] + 1U));
        add_signal(tallies, SMP_SIGNAL_SEEN + gram, counts[gram] > 0);
        add_age(tallies, SMP_AGE_NEW + gram, counts[gram] == 0);
    }
    /* The table forgets part of a very long period, and the run does not. */
    const bool is_third_copy =
        (counts[SMP_GRAM_4] >= 2) | (counts[SMP_GRAM_MASKED_6] >= 2) |
        (matches->masked.length > matches->masked.distance + SMP_BLOCK_UNITS);
    add_signal(tallies, SMP_SIGNAL_THIRD_COPY, is_third_copy);
    add_signal(tallies, SMP_SIGNAL_FORESEEN, match->is_foreseen);
    add_signal(tallies, SMP_SIGNAL_COUNTS_ON, match->counts_on);
    if (tallies->ages[SMP_AGE_SURPRISE] > tallies->longest_left && !match->is_foreseen) {
        tallies->longest_left = tallies->ages[SMP_AGE_SURPRISE];
    }
    tallies->passages += counts[SMP_GRAM_16] > 0;
    add_age(tallies, SMP_AGE_SURPRISE, !match->is_foreseen);
    add_cusum(tallies, SMP_CUSUM_FORESEEN_LENIENT, match->is_foreseen, 4);
    add_cusum(tallies, SMP_CUSUM_FORESEEN, match->is_foreseen, 24);
    add_cusum(tallies, SMP_CUSUM_THIRD_COPY_LENIENT, is_third_copy, 2);
    add_cusum(tallies, SMP_CUSUM_THIRD_COPY, is_third_copy, 24);
    add_cusum(tallies, SMP_CUSUM_PASSAGE, counts[SMP_GRAM_16] > 0, 2);
    add_cusum(tallies, SMP_CUSUM_VOCABULARY, counts[SMP_GRAM_WORD] >= 2, 64);
}

static void add_payment(smp_tallies *tallies, const smp_unit *unit, const smp_match *match,
                        smp_payment payment) {
    const bool is_number = unit->kind == SMP_UNIT_NUMBER;
    const bool is_new_word = match->counts[SMP_GRAM_WORD] == 0;
    const bool is_new_phrase = match->counts[SMP_GRAM_4] == 0;
    const bool is_taken =
        (payment.word_is_paid & is_new_word) |
        (is_new_phrase & (payment.phrase_is_paid | (payment.word_is_paid & is_number)));
    const bool is_recalled =
        payment.is_in_prompt & (match->distances[SMP_GRAM_WORD] >= RECALL_DISTANCE);
    add_signal(tallies, SMP_SIGNAL_WORDING, payment.is_wording);
    add_signal(tallies, SMP_SIGNAL_PAID_WORD, payment.word_is_paid);
    add_signal(tallies, SMP_SIGNAL_PAID_PHRASE, payment.phrase_is_paid);
    add_signal(tallies, SMP_SIGNAL_TAKEN, is_taken);
    add_signal(tallies, SMP_SIGNAL_RECALLED, is_recalled);
    add_signal(tallies, SMP_SIGNAL_FOREIGN,
               payment.is_wording & !payment.is_in_request & !is_number);
    add_age(tallies, SMP_AGE_PAID_WORD, payment.word_is_paid);
    add_age(tallies, SMP_AGE_PAID_PHRASE, payment.phrase_is_paid);
    add_age(tallies, SMP_AGE_TAKEN, is_taken);
    add_age(tallies, SMP_AGE_RECALLED, is_recalled | is_taken);
}

static void add_spelling(smp_tallies *tallies, const smp_unit *unit) {
    const uint8_t kind = unit->kind;
    add_signal(tallies, SMP_SIGNAL_PROSE,
               (kind <= SMP_UNIT_IDEOGRAPH) & (tallies->last_kind == kind));
    add_signal(tallies, SMP_SIGNAL_NUMBER, kind == SMP_UNIT_NUMBER);
    add_signal(tallies, SMP_SIGNAL_IDEOGRAPH, kind == SMP_UNIT_IDEOGRAPH);
    add_signal(tallies, SMP_SIGNAL_SYNTAX, kind == SMP_UNIT_SYNTAX);
    add_signal(tallies, SMP_SIGNAL_BLANK, kind == SMP_UNIT_BLANK);
    add_signal(tallies, SMP_SIGNAL_FULL_GAP,
               smp_unit_is_gap(unit) & (unit->width >= SMP_UNIT_FULL_WIDTH));
    add_signal(tallies, SMP_SIGNAL_FULL_WORD,
               ((kind == SMP_UNIT_WORD) | (kind == SMP_UNIT_NUMBER)) &
                   (unit->width >= SMP_UNIT_FULL_WIDTH));
    add_signal(tallies, SMP_SIGNAL_LINE, unit->breaks_line);
    add_age(tallies, SMP_AGE_TEXT, !smp_unit_is_gap(unit));
    add_age(tallies, SMP_AGE_INK, kind != SMP_UNIT_BLANK);
    tallies->opening += tallies->lines < SMP_OPENING_LINES;
    tallies->lines += unit->breaks_line;
    const bool is_next_item = (kind == SMP_UNIT_NUMBER) & (unit->value == tallies->item + 1);
    tallies->item += is_next_item;
    tallies->since_item = (tallies->since_item + 1) * !is_next_item;
    tallies->last_kind = kind;
}

void smp_tallies_add(smp_tallies *tallies, const smp_matches *matches, const smp_unit *unit,
                     const smp_match *match, smp_payment payment) {
    add_repeats(tallies, matches, match);
    add_payment(tallies, unit, match, payment);
    add_spelling(tallies, unit);
}

void smp_tallies_end_block(smp_tallies *tallies) {
    for (unsigned scale = 0; scale < SMP_SCALE_COUNT; scale++) {
        const unsigned shift = 2 + 2 * scale;
        for (unsigned signal = 0; signal < SMP_SIGNAL_COUNT; signal++) {
            uint16_t *average = &tallies->averages[scale][signal];
            *average = (uint16_t)(*average - (*average >> shift) +
                                  (tallies->block[signal] << (8 - shift)));
        }
    }
    memcpy(tallies->last_blocks[1], tallies->last_blocks[0], sizeof tallies->block);
    memcpy(tallies->last_blocks[0], tallies->block, sizeof tallies->block);
    memset(tallies->block, 0, sizeof tallies->block);
}

/* As log odds, since 99% differs from 95% as much as 20% does from 50%. */
static uint8_t log_odds(uint32_t average) {
    const uint32_t parts = AVERAGE_FULL / AVERAGE_GRAIN;
    const uint32_t share = average < AVERAGE_FULL ? average / AVERAGE_GRAIN : parts;
    return log_ratio(share, parts - share);
}

static void read_measures(const smp_tallies *tallies, const smp_matches *matches,
                          const smp_purse *purse, uint8_t *measures) {
    const smp_run *exact = &matches->exact;
    const smp_run *masked = &matches->masked;
    const uint32_t stale = tallies->cusums[SMP_CUSUM_THIRD_COPY_LENIENT];
    const uint32_t foreseen = tallies->cusums[SMP_CUSUM_FORESEEN_LENIENT];
    const uint32_t copies = (stale > foreseen ? stale : foreseen) / (masked->distance + 1);
    measures[SMP_MEASURE_EXACT_LENGTH] = (uint8_t)log_scale(exact->length);
    measures[SMP_MEASURE_EXACT_COPIES] = log_ratio(exact->length, exact->distance);
    measures[SMP_MEASURE_MASKED_LENGTH] = (uint8_t)log_scale(masked->length);
    measures[SMP_MEASURE_MASKED_COPIES] = log_ratio(masked->length, masked->distance);
    measures[SMP_MEASURE_STALE_COPIES] = (uint8_t)log_scale(copies);
    measures[SMP_MEASURE_STALE_SHARE] = log_ratio(stale, matches->length);
    measures[SMP_MEASURE_PASSAGE_SHARE] =
        log_ratio(tallies->cusums[SMP_CUSUM_PASSAGE], matches->length);
    measures[SMP_MEASURE_COPIES_OVER_ASKED] = log_ratio(copies, purse->asked_count);
    measures[SMP_MEASURE_LINES_OVER_ASKED] = log_ratio(tallies->lines, purse->asked_count);
    measures[SMP_MEASURE_COPIES_OVER_PROMPT_LINES] = log_ratio(copies, purse->lines);
    measures[SMP_MEASURE_STALE_OVER_PROMPT] = log_ratio(stale, purse->units);
    measures[SMP_MEASURE_ROUNDS_SINCE_TAKEN] =
        log_ratio(tallies->ages[SMP_AGE_TAKEN], masked->distance);
    measures[SMP_MEASURE_PASSAGES] = (uint8_t)log_scale(tallies->passages);
    measures[SMP_MEASURE_PASSAGES_OVER_NEW] =
        log_ratio(tallies->passages, matches->length - tallies->passages);
    measures[SMP_MEASURE_COPIES_OF_PASSAGE] =
        tallies->last_blocks[0][SMP_SIGNAL_WEAR + (int)SMP_GRAM_64];
    measures[SMP_MEASURE_COPIES_OF_TEMPLATE] =
        tallies->last_blocks[0][SMP_SIGNAL_WEAR + (int)SMP_GRAM_MASKED_32];
    measures[SMP_MEASURE_STALE_OVER_PROMPT_REPEATS] = log_ratio(stale, purse->repeated_phrases);
    measures[SMP_MEASURE_OVER_LONGEST_LEFT] =
        log_ratio(tallies->ages[SMP_AGE_SURPRISE], tallies->longest_left);
    measures[SMP_MEASURE_STALE_OVER_REFRAIN] = log_ratio(stale, purse->refrain);
    measures[SMP_MEASURE_COPIES_OVER_PROMPT_GAPS] = log_ratio(copies, purse->gaps);
    measures[SMP_MEASURE_ITEM_OVER_ASKED] = log_ratio(tallies->item, purse->asked_count);
    measures[SMP_MEASURE_ITEM_OVER_PROMPT_GAPS] = log_ratio(tallies->item, purse->gaps);
    measures[SMP_MEASURE_ASKED] = (uint8_t)log_scale(purse->asked_count);
    measures[SMP_MEASURE_ITEM] = (uint8_t)log_scale(tallies->item);
    measures[SMP_MEASURE_SINCE_ITEM] = (uint8_t)log_scale(tallies->since_item);
    measures[SMP_MEASURE_PROMPT] = (uint8_t)log_scale(purse->units);
    measures[SMP_MEASURE_EXACT_DISTANCE] = (uint8_t)log_scale(exact->distance);
    measures[SMP_MEASURE_MASKED_DISTANCE] = (uint8_t)log_scale(masked->distance);
    measures[SMP_MEASURE_POSITION] = (uint8_t)log_scale(matches->length);
}

void smp_features_read(const smp_tallies *tallies, const smp_matches *matches,
                       const smp_purse *purse, uint8_t features[SMP_FEATURE_COUNT]) {
    for (unsigned scale = 0; scale < SMP_SCALE_COUNT; scale++) {
        for (unsigned signal = 0; signal < SMP_SIGNAL_COUNT; signal++) {
            features[SMP_FEATURE_AVERAGES + scale * SMP_SIGNAL_COUNT + signal] =
                log_odds(tallies->averages[scale][signal]);
        }
    }
    for (unsigned age = 0; age < SMP_AGE_COUNT; age++) {
        features[SMP_FEATURE_AGES + age] = (uint8_t)log_scale(tallies->ages[age]);
    }
    for (unsigned cusum = 0; cusum < SMP_CUSUM_COUNT; cusum++) {
        features[SMP_FEATURE_CUSUMS + cusum] = (uint8_t)log_scale(tallies->cusums[cusum]);
    }
    read_measures(tallies, matches, purse, features + SMP_FEATURE_MEASURES);
}
