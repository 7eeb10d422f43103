#include "detect/signs.h"

#include "base/bits.h"

#include <string.h>

enum { FEATURE_FULL = 128 };

static uint32_t copying_most(const smp_runs *runs) {
    return runs->round < 8 ? 8 : runs->round > 32 ? 32 : runs->round;
}

static uint8_t full_if(bool is_so) {
    return is_so ? SMP_SIGN_FULL : 0;
}

static void add_signs_of_repeat(uint8_t *block, const smp_runs *runs, const smp_sighting *seen) {
    static const uint8_t logarithms[SMP_MOST_SEEN + 1] = {0, 0, 1, 2, 2, 2, 3, 3,
                                                          3, 3, 3, 4, 4, 4, 4, 4};
    const uint32_t *distances = seen->distances;
    block[SMP_SIGN_OLD_WORD] += full_if(distances[SMP_GRAM_WORD] != 0);
    block[SMP_SIGN_OLD_PHRASE] += full_if(distances[SMP_GRAM_PHRASE] != 0);
    block[SMP_SIGN_OLD_PASSAGE] += full_if(distances[SMP_GRAM_PASSAGE] != 0);
    block[SMP_SIGN_OLD_SHAPE] += full_if(distances[SMP_GRAM_SHAPE] != 0);
    block[SMP_SIGN_PHRASE_COPIES] += logarithms[seen->entry->phrase_seen];
    block[SMP_SIGN_PASSAGE_COPIES] += logarithms[seen->entry->passage_seen];
    block[SMP_SIGN_PERIODIC] += full_if(smp_runs_periodic(runs) != NULL);
    block[SMP_SIGN_SLOT_CHANGED] += full_if(runs->change == SMP_SLOT_CHANGED);
    block[SMP_SIGN_SLOT_COUNTED] += full_if(runs->change == SMP_SLOT_COUNTED);
    block[SMP_SIGN_NEAR_WORD] += full_if(distances[SMP_GRAM_WORD] - 1 < SMP_NEAR_WORDS);
    block[SMP_SIGN_COPIES_PROMPT] += full_if(seen->drew & SMP_DREW_PHRASE);
    block[SMP_SIGN_FIRST_USE] += full_if(seen->drew & SMP_DREW_FIRST);
}

static void add_signs_of_form(uint8_t *block, const smp_sighting *seen) {
    const smp_word *word = seen->word;

    block[SMP_SIGN_FOREIGN] += full_if(seen->is_foreign);
    block[SMP_SIGN_PROSE] += full_if(seen->is_prose);
    block[SMP_SIGN_IDEOGRAPH] += full_if(word->kind == SMP_WORD_IDEOGRAPH);
    block[SMP_SIGN_SLOT] += full_if(seen->entry->identity & SMP_IS_SLOT);
    block[SMP_SIGN_SYMBOLS] +=
        full_if(word->kind == SMP_WORD_SYMBOLS || word->kind == SMP_WORD_BLANKS);
    block[SMP_SIGN_STUTTER] += full_if(word->period != 0);
    block[SMP_SIGN_ID] += full_if(word->kind == SMP_WORD_ID);
    block[SMP_SIGN_SYNTAX] += full_if(word->gap & SMP_GAP_SYNTAX);
    block[SMP_SIGN_LINE] += full_if(word->gap & SMP_GAP_LINE);
    block[SMP_SIGN_SENTENCE] += full_if(smp_word_begins_sentence(word));
}

static void age_unless(uint32_t *age, bool happens) {
    *age = happens ? 0 : *age + 1;
}

/* Words that the prompt lacks may be a new format's, so a quarter of all words is enough. But of
 * those that it has, over half must come in its order. */
static uint8_t copying_after(const smp_signs *signs, const smp_runs *runs, unsigned drew) {
    const int change = drew & (SMP_DREW_PHRASE | SMP_DREW_FIRST) ? 3
                       : drew & SMP_DREW_WORD                    ? -4
                                                                 : -1;
    const int copying = signs->copying + change;
    return copying < 0 ? 0 : (uint8_t)smp_min_size((size_t)copying, copying_most(runs));
}

/* A counter passes each of the prompt's numbers some time, so it takes two close together to mean
 * anything. */
static bool takes_from_prompt(smp_signs *signs, const smp_runs *runs, unsigned drew) {
    const bool is_first = (drew & SMP_DREW_FIRST) != 0;
    if (runs->change != SMP_SLOT_COUNTED) {
        return is_first;
    }
    signs->counters_drawn = (uint8_t)(signs->counters_drawn << 1 | is_first);
    return is_first && signs->counters_drawn / 2 % 8 != 0;
}

void smp_signs_add(smp_signs *signs, const smp_runs *runs, const smp_sighting *seen) {
    const smp_word *word = seen->word;
    const bool is_old_phrase = seen->distances[SMP_GRAM_PHRASE] != 0;
    for (size_t age = 0; signs->words == 0 && age < SMP_AGE_COUNT; age++) {
        signs->ages[age] = SMP_WINDOW_WORDS;
    }
    add_signs_of_repeat(signs->block, runs, seen);
    add_signs_of_form(signs->block, seen);
    age_unless(&signs->ages[SMP_AGE_NEW_WORD],
               seen->distances[SMP_GRAM_WORD] == 0 && runs->change != SMP_SLOT_COUNTED);
    age_unless(&signs->ages[SMP_AGE_NEW_PHRASE], !is_old_phrase);
    age_unless(&signs->ages[SMP_AGE_FIRST_USE],
               takes_from_prompt(signs, runs, seen->drew) &&
                   signs->ages[SMP_AGE_THIRD_COPY] < SMP_REPEATING_WORDS);
    age_unless(&signs->ages[SMP_AGE_THIRD_COPY], seen->entry->phrase_seen >= 2 ||
                                                     smp_run_has_copies(&runs->exact, 3) ||
                                                     smp_run_has_copies(&runs->steady, 3));
    age_unless(&signs->ages[SMP_AGE_CAME_ROUND],
               (smp_run_has_copies(&runs->exact, 2) && runs->exact.length >= SMP_SHORTEST_ROUND) ||
                   (smp_run_has_copies(&runs->steady, 4) &&
                    runs->steady.length >= 4 * SMP_SHORTEST_ROUND));
    age_unless(&signs->ages[SMP_AGE_LONG_MATCH],
               smp_max_size(runs->shape_length, runs->exact.length) >= SMP_LONG_MATCH_WORDS);
    age_unless(&signs->ages[SMP_AGE_SYNTAX], word->gap & SMP_GAP_SYNTAX);
    signs->words++;
    signs->new_words += seen->distances[SMP_GRAM_WORD] == 0 && word->kind != SMP_WORD_NUMBER;
    signs->old_phrases += is_old_phrase;
    signs->lines += (word->gap & SMP_GAP_LINE) != 0;
    signs->stutter = word->kind != SMP_WORD_LETTERS || word->period == 0 ? 0
                     : word->gap != 0                                    ? word->width
                                      : signs->stutter + word->width;
    signs->copying = copying_after(signs, runs, seen->drew);
}

bool smp_signs_copy_prompt(const smp_signs *signs, const smp_runs *runs) {
    return 2 * signs->copying > copying_most(runs);
}

bool smp_signs_within_lines(const smp_signs *signs, const smp_runs *runs,
                            const smp_request *request) {
    return signs->words <= smp_copies_for_count(request->lines) * runs->round;
}

void smp_signs_end_block(smp_signs *signs) {
    enum { SCALE = SMP_AVERAGE_FULL / (SMP_SIGN_FULL * SMP_BLOCK_WORDS) };
    for (size_t sign = 0; sign < SMP_SIGN_COUNT; sign++) {
        uint16_t *recent = &signs->averages[SMP_RECENT_AVERAGE][sign];
        uint16_t *longer = &signs->averages[SMP_LONG_AVERAGE][sign];
        *recent = (uint16_t)(*recent - (*recent + 3) / 4 + signs->block[sign] * (SCALE / 4));
        *longer = (uint16_t)(*longer - (*longer + 31) / 32 + signs->block[sign] * (SCALE / 32));
        uint16_t *longest = &signs->averages[SMP_LONGEST_AVERAGE][sign];
        *longest =
            (uint16_t)(*longest - (*longest + 127) / 128 + signs->block[sign] * (SCALE / 128));
    }
    memset(signs->block, 0, sizeof signs->block);
}

/* 12 log2(1 + n / unit), by straight lines between the powers of two, and no more than 144. */
static uint8_t log_feature(uint64_t n, uint32_t unit) {
    uint64_t sixteenths = smp_min_u64(16 + 16 * n / (unit + (unit == 0)), 16 << 12);
    unsigned octaves = 0;
    for (; sixteenths >= 32; sixteenths /= 2) {
        octaves++;
    }
    return (uint8_t)(12 * octaves + (sixteenths - 16) * 3 / 4);
}

static uint8_t feature_if(bool is_so) {
    return is_so ? FEATURE_FULL : 0;
}

void smp_signs_features(const smp_signs *signs, const smp_runs *runs, smp_request *request,
                        uint8_t features[SMP_FEATURE_COUNT]) {
    for (size_t average = 0; average < SMP_AVERAGE_COUNT; average++) {
        for (size_t sign = 0; sign < SMP_SIGN_COUNT; sign++) {
            features[average * SMP_SIGN_COUNT + sign] =
                (uint8_t)(signs->averages[average][sign] / (SMP_AVERAGE_FULL / FEATURE_FULL));
        }
    }
    const uint32_t round = runs->round;
    features[SMP_FEATURE_EXACT_LENGTH] = log_feature(runs->exact.length, 2);
    features[SMP_FEATURE_EXACT_COPIES] = log_feature(4 * runs->exact.length, runs->exact.distance);
    features[SMP_FEATURE_STEADY_LENGTH] = log_feature(runs->steady.length, 2);
    features[SMP_FEATURE_STEADY_COPIES] =
        log_feature(4 * runs->steady.length, runs->steady.distance);
    features[SMP_FEATURE_SINCE_NEW_WORD] = log_feature(signs->ages[SMP_AGE_NEW_WORD], 2);
    features[SMP_FEATURE_SINCE_NEW_PHRASE] = log_feature(signs->ages[SMP_AGE_NEW_PHRASE], 2);
    features[SMP_FEATURE_ROUNDS_SINCE_FIRST_USE] = log_feature(
        smp_min_u64(16 * (uint64_t)signs->ages[SMP_AGE_FIRST_USE] / (round + 8), 128), 1);
    features[SMP_FEATURE_SINCE_CAME_ROUND] =
        log_feature(smp_min_size(signs->ages[SMP_AGE_CAME_ROUND], 1024), 2);
    features[SMP_FEATURE_ROUND] = log_feature(round, 1);

    const uint64_t rounds = smp_copies_for_count(smp_request_counts(request)->things);
    features[SMP_FEATURE_WITHIN_COUNT] =
        feature_if(signs->words <= rounds * round || signs->lines - 2 <= rounds);
    features[SMP_FEATURE_WITHIN_LINES] = feature_if(smp_signs_within_lines(signs, runs, request));
    features[SMP_FEATURE_NEW_PHRASES] = log_feature(signs->words - signs->old_phrases, 32);
    features[SMP_FEATURE_WITHIN_REPEATS] = feature_if(smp_signs_within_repeats(signs, request));
}
