#include "loop/auto/counts.h"

#include <string.h>

enum { MOST_ASKED = 100000 };

/* In a prompt with no more numbers than this, any of them may be a count. */
enum { FEW_NUMBERS = 3 };

/* English, and the round numbers of Polish, German, Spanish and French, in UTF-8. */
static const struct number_word {
    char spelling[18];
    uint16_t value;
} NUMBER_WORDS[] = {
    /* clang-format off */
    {"two", 2}, {"three", 3}, {"four", 4}, {"five", 5}, {"six", 6}, {"seven", 7}, {"eight", 8},
    {"nine", 9}, {"ten", 10}, {"eleven", 11}, {"twelve", 12}, {"dozen", 12}, {"thirteen", 13},
    {"fourteen", 14}, {"fifteen", 15}, {"sixteen", 16}, {"seventeen", 17}, {"eighteen", 18},
    {"nineteen", 19}, {"twenty", 20}, {"thirty", 30}, {"forty", 40}, {"fifty", 50}, {"sixty", 60},
    {"seventy", 70}, {"eighty", 80}, {"ninety", 90}, {"hundred", 100}, {"thousand", 1000},
    {"dziesi\304\231\304\207", 10}, {"dwadzie\305\233cia", 20}, {"trzydzie\305\233ci", 30},
    {"pi\304\231\304\207dziesi\304\205t", 50}, {"sto", 100},
    {"zehn", 10}, {"zwanzig", 20}, {"drei\303\237ig", 30}, {"f\303\274nfzig", 50}, {"hundert", 100},
    {"diez", 10}, {"veinte", 20}, {"treinta", 30}, {"cincuenta", 50}, {"cien", 100},
    {"dix", 10}, {"vingt", 20}, {"trente", 30}, {"cinquante", 50}, {"cent", 100},
    /* clang-format on */
};

/* The hash's own slot, or else the empty one where it would go. */
static size_t number_word_slot(const smp_count_reader *reader, uint32_t hash) {
    size_t slot = hash % SMP_NUMBER_WORD_SLOTS;
    while (reader->slots[slot] != 0 && reader->hashes[slot] != hash) {
        slot = (slot + 1) % SMP_NUMBER_WORD_SLOTS;
    }
    return slot;
}

void smp_counts_begin(smp_count_reader *reader) {
    memset(reader, 0, sizeof *reader);
    for (size_t index = 0; index < SMP_COUNT_OF(NUMBER_WORDS); index++) {
        const uint32_t hash = smp_unit_value_of_word(NUMBER_WORDS[index].spelling);
        const size_t slot = number_word_slot(reader, hash);
        reader->slots[slot] = (uint8_t)(index + 1);
        reader->hashes[slot] = hash;
    }
}

static bool is_spoken(const smp_unit *unit) {
    return unit->width > 0 && (unit->kind == SMP_UNIT_WORD || unit->kind == SMP_UNIT_IDEOGRAPH);
}

static bool may_be_count(uint32_t number) {
    const bool is_year = number >= 1900 && number < 2100 && number % 50 != 0;
    return number <= MOST_ASKED && !is_year;
}

static uint32_t larger_count(uint32_t count, uint32_t number) {
    return number > count && may_be_count(number) ? number : count;
}

/* "1,000", "1.000" and "1 000". */
static bool continues_thousands(const smp_count_reader *reader, const smp_unit *unit) {
    const smp_unit *before = reader->before;
    const bool is_separated = before[0].kind == SMP_UNIT_PUNCTUATION && before[0].width == 2;
    return unit->width == 6 && unit->value % 100 == 0 && reader->number < 1000 &&
           before[is_separated].kind == SMP_UNIT_NUMBER;
}

/* A count stands next to a word in any language: "50 times", "do 500.", "20回", "16x16". The
 * numbers of a table or a formula do not. */
static void read_digits(smp_count_reader *reader, const smp_unit *unit) {
    bool is_count = reader->before[0].kind == SMP_UNIT_NUMBER && is_spoken(unit);
    if (unit->kind == SMP_UNIT_NUMBER) {
        const bool continues = continues_thousands(reader, unit);
        reader->number = (continues ? reader->number * 1000 : 0) + unit->value;
        reader->follows_word = continues ? reader->follows_word : is_spoken(&reader->before[0]);
        reader->number_count += !continues && may_be_count(reader->number);
        reader->largest_number = larger_count(reader->largest_number, reader->number);
        is_count = reader->follows_word;
    }
    if (is_count) {
        reader->this_window = larger_count(reader->this_window, reader->number);
    }
}

/* "Twenty-five" adds, and "two hundred" multiplies. */
static void read_number_word(smp_count_reader *reader, const smp_unit *unit) {
    const size_t index = reader->slots[number_word_slot(reader, unit->value)];
    if (index == 0 || unit->kind != SMP_UNIT_WORD) {
        reader->spelt = smp_unit_is_gap(unit) ? reader->spelt : 0;
        return;
    }
    const uint32_t value = NUMBER_WORDS[index - 1].value;
    const uint32_t before = reader->spelt;
    if (value >= 100 && before > 0 && before < value) {
        reader->spelt = before * value;
    } else {
        reader->spelt = value + (before % 10 == 0 && before > value ? before : 0);
    }
    reader->this_window = larger_count(reader->this_window, reader->spelt);
}

void smp_counts_read(smp_count_reader *reader, const smp_unit *unit) {
    read_digits(reader, unit);
    read_number_word(reader, unit);
    reader->before[1] = reader->before[0];
    reader->before[0] = *unit;
}

void smp_counts_next_window(smp_count_reader *reader) {
    *(reader->is_past_first_window ? &reader->last_window : &reader->first_window) =
        reader->this_window;
    reader->is_past_first_window = true;
    reader->this_window = 0;
}

uint32_t smp_counts_asked(const smp_count_reader *reader) {
    const uint32_t count =
        larger_count(larger_count(reader->first_window, reader->last_window), reader->this_window);
    return reader->number_count <= FEW_NUMBERS ? larger_count(count, reader->largest_number)
                                               : count;
}
