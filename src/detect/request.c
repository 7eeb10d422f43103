#include "detect/request.h"

#include "base/bits.h"
#include "detect/count_words.h"

#include <string.h>

enum {
    REQUEST_MOST_WORDS = SMP_REQUEST_HEAD + SMP_REQUEST_TAIL,
    LARGEST_COUNT = 100000,
    DAYS_A_YEAR = 366
};

void smp_request_add(smp_request *request, const smp_word *word, bool begins_message,
                     bool is_repeat) {
    if (begins_message) {
        request->first_word = request->words;
        request->lines = 0;
        request->repeats = 0;
        request->stretch = 0;
    }
    const smp_request_word kept = {word->value, word->kind, word->width,
                                   word->gap | (begins_message ? SMP_GAP_LINE : 0),
                                   word->gap_length};
    if (request->words - request->first_word < SMP_REQUEST_HEAD) {
        request->head[request->words - request->first_word] = kept;
    }
    request->tail[request->words++ % SMP_REQUEST_TAIL] = kept;
    request->lines += (kept.gap & SMP_GAP_LINE) != 0;
    request->stretch = is_repeat ? request->stretch + 1 : request->stretch - (request->stretch > 0);
    if (request->stretch >= request->repeats ||
        request->words - request->repeats_end > REQUEST_MOST_WORDS) {
        request->repeats = request->stretch;
        request->repeats_end = request->words;
    }
    request->has_filter = false;
    request->has_counts = false;
}

/* The request's words in order, with a blank one before them and three after. */
typedef struct request_text {
    smp_request_word words[1 + REQUEST_MOST_WORDS + 3];
    uint16_t meanings[1 + REQUEST_MOST_WORDS + 3]; /* as smp_count_words_mean gives them */
    size_t end;
    size_t last_message;
    bool asks; /* the last message has a word such as "write" */
} request_text;

static void lay_out_request(const smp_request *request, request_text *text) {
    const size_t tail = request->words - smp_min_size(request->words, SMP_REQUEST_TAIL);
    *text = (request_text){.end = 1, .last_message = 1};
    for (size_t at = request->first_word; at < tail && text->end <= SMP_REQUEST_HEAD; at++) {
        text->words[text->end++] = request->head[at - request->first_word];
    }
    for (size_t at = tail; at < request->words; at++) {
        text->last_message += at < request->first_word;
        text->words[text->end++] = request->tail[at % SMP_REQUEST_TAIL];
    }
}

static size_t filter_bit(uint32_t value) {
    return (value * UINT32_C(0x9E3779B1) >> 16) % SMP_REQUEST_FILTER_BITS;
}

static void fill_filter(smp_request *request) {
    request_text text;
    lay_out_request(request, &text);
    memset(request->filter, 0, sizeof request->filter);
    for (size_t at = 1; at < text.end; at++) {
        const size_t bit = filter_bit(text.words[at].value);
        request->filter[bit / 8] |= (uint8_t)(1 << bit % 8);
    }
    request->has_filter = true;
}

bool smp_request_has_word(smp_request *request, uint32_t value) {
    if (!request->has_filter) {
        fill_filter(request);
    }
    return (request->filter[filter_bit(value) / 8] >> filter_bit(value) % 8 & 1) != 0;
}

static bool is_spelt_number(uint16_t meaning) {
    return meaning > 0 && meaning < SMP_MEANS_TIMES;
}

static bool is_digits(const smp_request_word *word) {
    return word->kind == SMP_WORD_NUMBER;
}

/* Reads the number that starts at `*at`, and moves past it: "1,000", "two hundred and fifty".
 * A range such as "1-40" reads as its end. A decimal fraction, a version, a time or a date reads as
 * 0. */
static uint32_t read_number(const request_text *text, size_t *at) {
    const smp_request_word *word = &text->words[*at];
    uint64_t number = is_digits(word) ? word->value : text->meanings[*at];
    uint64_t last = number;
    for (word++, ++*at; word->gap_length <= 1 && (word->gap & SMP_GAP_LINE) == 0; word++, ++*at) {
        const uint16_t meaning = text->meanings[*at];
        if (is_digits(word) && is_digits(word - 1) && word->width == 3 && number < 1000) {
            number = number * 1000 + word->value;
        } else if (is_digits(word) && is_digits(word - 1) && (word->gap & SMP_GAP_BLANK) == 0) {
            const bool is_range =
                word->gap == SMP_GAP_PUNCTUATION && number == last && word->value > number;
            number = is_range ? word->value : 0;
            last = UINT64_MAX;
        } else if (is_spelt_number(meaning) && meaning >= 10 && meaning > last) {
            number += last * (meaning - 1U);
            last *= meaning;
        } else if (is_spelt_number(meaning) && meaning < last && last % 10 == 0) {
            number += meaning;
            last = meaning;
        } else if (meaning != SMP_MEANS_TO || last < 100 ||
                   !is_spelt_number(text->meanings[*at + 1])) {
            break;
        }
    }
    return number <= LARGEST_COUNT ? (uint32_t)number : 0;
}

/* Whether a word goes on with the phrase of the one before it. */
static bool follows_closely(const smp_request_word *word) {
    return (word->kind == SMP_WORD_LETTERS || word->kind == SMP_WORD_IDEOGRAPH) &&
           word->gap_length <= 1 && (word->gap & (SMP_GAP_LINE | SMP_GAP_COMMA)) == 0;
}

/* The meaning of the noun after a number, which an adjective or two may come before. */
static uint16_t noun_after(const request_text *text, size_t end) {
    for (size_t at = end; at < end + 3 && follows_closely(&text->words[at]); at++) {
        const uint16_t meaning = text->meanings[at];
        if (meaning == SMP_MEANS_TIMES || meaning == SMP_MEANS_LINES ||
            meaning == SMP_MEANS_WORDS || (meaning == SMP_MEANS_MEASURE && at == end)) {
            return meaning;
        }
        if (meaning != 0) {
            break;
        }
    }
    return 0;
}

/* What the number from `start` to `end` counts; SMP_COUNT_KINDS if it is no count. */
static smp_count_kind kind_of_count(const request_text *text, size_t start, size_t end) {
    const uint16_t before = text->words[start].gap_length <= 2 ? text->meanings[start - 1] : 0;
    const uint16_t noun = noun_after(text, end);
    const bool is_limit =
        before == SMP_MEANS_LIMIT || (start > 1 && text->meanings[start - 2] == SMP_MEANS_LIMIT &&
                                      text->meanings[start - 1] == SMP_MEANS_TO);
    if (noun == SMP_MEANS_MEASURE || noun == SMP_MEANS_WORDS || (is_limit && noun != 0)) {
        return SMP_COUNT_KINDS;
    }
    if (noun == SMP_MEANS_TIMES || (before == SMP_MEANS_TIMES && noun == 0)) {
        const bool is_product =
            (is_digits(&text->words[end + 1]) && text->words[end + 1].gap <= SMP_GAP_BLANK) ||
            (noun == 0 && start > 1 && is_digits(&text->words[start - 2]));
        return is_product ? SMP_COUNT_OF_THINGS : SMP_COUNT_OF_TIMES;
    }
    if (noun == SMP_MEANS_LINES) {
        return SMP_COUNT_OF_LINES;
    }
    if (before == SMP_MEANS_LABEL) {
        return SMP_COUNT_KINDS;
    }
    return follows_closely(&text->words[end]) && !is_limit ? SMP_COUNT_OF_THINGS
                                                           : SMP_COUNT_OF_ECHOES;
}

static void raise_count(uint32_t *most, uint32_t count) {
    *most = count > *most ? count : *most;
}

static void note_count(smp_asked_counts *counts, const request_text *text, size_t start, size_t end,
                       uint32_t number) {
    smp_count_kind kind = kind_of_count(text, start, end);
    const bool is_year = number >= 1900 && number < 2100 && number % 50 != 0;
    if (noun_after(text, end) == SMP_MEANS_WORDS) {
        raise_count(&counts->words, number);
    }
    if (kind == SMP_COUNT_KINDS || (is_year && kind < SMP_COUNT_OF_LINES)) {
        return;
    }

    /* "It failed 500 times" is a report, and so is anything in an earlier message. */
    kind = kind > SMP_COUNT_OF_THINGS && !text->asks ? SMP_COUNT_OF_ECHOES : kind;
    kind = start < text->last_message ? SMP_COUNT_OF_ECHOES : kind;
    for (size_t weaker = 0; weaker <= kind; weaker++) {
        raise_count(&counts->most[weaker], number);
    }
}

static void read_counts(smp_request *request) {
    request_text text;
    lay_out_request(request, &text);
    smp_count_words lexicon;
    smp_count_words_load(&lexicon);
    for (size_t at = 1; at < text.end; at++) {
        if (!is_digits(&text.words[at])) {
            text.meanings[at] = smp_count_words_mean(&lexicon, text.words[at].value);
        }
        text.asks |= at >= text.last_message && text.meanings[at] == SMP_MEANS_ASKING;
    }
    request->counts = (smp_asked_counts){0};
    size_t numbers = 0;
    for (size_t at = 1; at < text.end;) {
        const size_t start = at;
        if (is_digits(&text.words[at]) || is_spelt_number(text.meanings[at])) {
            const uint32_t number = read_number(&text, &at);
            note_count(&request->counts, &text, start, at, number);
            numbers += start >= text.last_message && number > SMP_LARGEST_SMALL_NUMBER;
        } else {
            at++;
        }
    }
    request->counts.things = request->counts.most[SMP_COUNT_OF_THINGS];
    if (numbers > SMP_FEW_NUMBERS || request->words - request->first_word > REQUEST_MOST_WORDS) {
        for (size_t kind = 0; kind < SMP_COUNT_OF_LINES; kind++) {
            request->counts.most[kind] = request->counts.most[SMP_COUNT_OF_LINES];
        }
    }
    for (size_t at = text.last_message; at < text.end; at++) {
        if (text.meanings[at] == SMP_MEANS_EACH &&
            (text.meanings[at + 1] == SMP_MEANS_DAY || text.meanings[at + 2] == SMP_MEANS_DAY)) {
            raise_count(&request->counts.most[SMP_COUNT_OF_DAYS], DAYS_A_YEAR);
            raise_count(&request->counts.things, DAYS_A_YEAR);
        }
    }
    request->has_counts = true;
}

const smp_asked_counts *smp_request_counts(smp_request *request) {
    if (!request->has_counts) {
        read_counts(request);
    }
    return &request->counts;
}
