/* A phrase is three words or numbers in a row, not counting gaps, nor the output's words that are
 * not paid for. So a row keeps its phrases when it goes from CSV to JSON. The table's size follows
 * from the prompt's length alone, so what it drops when crowded never depends on the room reserved.
 */
#include "loop/auto/purse.h"

#include "base/bits.h"
#include "loop/auto/counts.h"

#include <string.h>

enum { PURSE_MOST_TOKENS = 1 << 17, PURSE_MOST_CELLS = 1 << 18, PURSE_CELLS_PER_TOKEN = 4 };
enum { PURSE_PROBES = 8 };

/* A cell holds a check that is never 0, above what is left. */
enum { PURSE_COUNT_BITS = 14, PURSE_MOST_COUNT = (1 << PURSE_COUNT_BITS) - 1 };
#define PURSE_NO_CELL SIZE_MAX

/* The request is a prompt's last two windows of units. */
enum { ASKING_WINDOW = 128 };

/* Against 1 for each phrase that the prompt has had before. */
enum { REFRAIN_COST_OF_NEW = 2 };

/* A full gap is wording too: it is part of a rule, or of a row of emoji. */
static bool is_wording(const smp_unit *unit) {
    return !smp_unit_is_gap(unit) || unit->width >= SMP_UNIT_FULL_WIDTH;
}

static uint64_t hash_of_unit(const smp_unit *unit) {
    return smp_mix((uint64_t)(unit->kind + 1) << 32 | unit->value);
}

static uint64_t next_word_key(smp_phrase *phrase, const smp_unit *unit) {
    const bool is_ideograph = unit->kind == SMP_UNIT_IDEOGRAPH;
    const uint64_t word = hash_of_unit(unit) + (is_ideograph ? phrase->ideograph : 0);
    phrase->ideograph = is_ideograph ? unit->value : 0;
    return word * SMP_GOLDEN_RATIO;
}

static uint64_t next_phrase_key(smp_phrase *phrase, const smp_unit *unit) {
    phrase->hash = (phrase->hash << 22) + hash_of_unit(unit);
    return ~phrase->hash * SMP_GOLDEN_RATIO;
}

static uint32_t purse_check(uint64_t key) {
    return ((uint32_t)(key >> 28) | 1) << PURSE_COUNT_BITS;
}

/* The key's cell, or else the empty one where it would go. */
static size_t find_purse_cell(const smp_purse *purse, const uint32_t *values, uint64_t key) {
    for (size_t probe = 0; probe < PURSE_PROBES; probe++) {
        const size_t index = ((size_t)(key >> 46) + probe) & (purse->cell_count - 1);
        if (values[index] == 0 || (values[index] ^ purse_check(key)) <= PURSE_MOST_COUNT) {
            return index;
        }
    }
    return PURSE_NO_CELL;
}

/* Returns whether the purse held the key already. */
static bool deposit(const smp_purse *purse, uint32_t *values, uint64_t key) {
    const size_t index = find_purse_cell(purse, values, key);
    if (index == PURSE_NO_CELL) {
        return false;
    }
    const uint32_t count = values[index] & PURSE_MOST_COUNT;
    values[index] = purse_check(key) | (count + (count < PURSE_MOST_COUNT));
    return count > 0;
}

typedef struct prompt_reader {
    smp_purse purse;
    uint32_t *values;
    smp_phrase phrase;
    smp_count_reader counts;
    uint64_t last_words[SMP_REQUEST_FILTER_WORDS]; /* of this window alone */
    uint32_t refrain;
} prompt_reader;

static size_t filter_word(uint64_t key) {
    return (size_t)(key >> 58) % SMP_REQUEST_FILTER_WORDS;
}

static uint64_t filter_bits(uint64_t key) {
    return UINT64_C(1) << (key >> 52) % 64 | UINT64_C(1) << (key >> 46) % 64;
}

static void begin_window(prompt_reader *reader) {
    smp_counts_next_window(&reader->counts);
    reader->purse.refrain = reader->refrain;
    memcpy(reader->purse.request, reader->last_words, sizeof reader->last_words);
    memset(reader->last_words, 0, sizeof reader->last_words);
}

static void note_phrase(prompt_reader *reader, bool is_repeated) {
    smp_purse *purse = &reader->purse;
    purse->repeated_phrases += is_repeated;
    if (is_repeated) {
        reader->refrain++;
    } else {
        reader->refrain -= (uint32_t)smp_min_size(reader->refrain, REFRAIN_COST_OF_NEW);
    }
    purse->refrain = reader->refrain > purse->refrain ? reader->refrain : purse->refrain;
}

static void read_prompt_unit(void *context, const smp_unit *unit) {
    prompt_reader *reader = context;
    if (++reader->purse.units % ASKING_WINDOW == 0) {
        begin_window(reader);
    }
    reader->purse.lines += unit->breaks_line;
    reader->purse.gaps += smp_unit_is_gap(unit);
    smp_counts_read(&reader->counts, unit);
    if (is_wording(unit)) {
        const uint64_t word = next_word_key(&reader->phrase, unit);
        reader->last_words[filter_word(word)] |= filter_bits(word);
        reader->purse.request[filter_word(word)] |= filter_bits(word);
        deposit(&reader->purse, reader->values, word);
        note_phrase(reader, deposit(&reader->purse, reader->values,
                                    next_phrase_key(&reader->phrase, unit)));
    } else {
        reader->phrase.ideograph = 0;
    }
}

size_t smp_purse_cells(size_t token_count) {
    const size_t wanted = smp_min_size(token_count, PURSE_MOST_TOKENS) * PURSE_CELLS_PER_TOKEN;
    return (size_t)1 << smp_ceil_log2(smp_min_size(wanted + 1024, PURSE_MOST_CELLS));
}

smp_purse smp_purse_fill(smp_cells *cells, const sampler_vocab *vocab, const sampler_token *prompt,
                         size_t prompt_length) {
    prompt_reader reader = {.values = cells->purse};
    if (prompt_length == 0) {
        return reader.purse;
    }
    reader.purse.cell_count = smp_purse_cells(prompt_length);
    memset(cells->purse, 0, reader.purse.cell_count * sizeof *cells->purse);
    smp_counts_begin(&reader.counts);
    smp_splitter splitter = {0};
    const size_t first = prompt_length - smp_min_size(prompt_length, PURSE_MOST_TOKENS);
    for (size_t index = first; index < prompt_length; index++) {
        smp_split_token(&splitter, vocab, prompt, index, read_prompt_unit, &reader);
    }
    smp_split_end(&splitter, read_prompt_unit, &reader);
    reader.purse.asked_count = smp_counts_asked(&reader.counts);
    return reader.purse;
}

/* Returns the cell as it was: 0 if the prompt lacks the key. */
static uint32_t withdraw(const smp_purse *purse, smp_cells *cells, uint64_t key) {
    const size_t index = find_purse_cell(purse, cells->purse, key);
    const uint32_t cell = index == PURSE_NO_CELL ? 0 : cells->purse[index];
    if ((cell & PURSE_MOST_COUNT) > 0) {
        smp_cells_write(cells, SMP_GRAM_CELLS + index, cell - 1);
    }
    return cell;
}

smp_payment smp_purse_pay(const smp_purse *purse, smp_cells *cells, smp_phrase *phrase,
                          const smp_unit *unit) {
    smp_payment payment = {.is_wording = is_wording(unit)};
    if (!payment.is_wording || purse->cell_count == 0) {
        phrase->ideograph = 0;
        return payment;
    }
    const uint64_t key = next_word_key(phrase, unit);
    const uint32_t word = withdraw(purse, cells, key);
    payment.is_in_prompt = word != 0;
    payment.is_in_request =
        word != 0 && (~purse->request[filter_word(key)] & filter_bits(key)) == 0;
    payment.word_is_paid = (word & PURSE_MOST_COUNT) > 0;
    if (payment.word_is_paid) {
        payment.phrase_is_paid =
            (withdraw(purse, cells, next_phrase_key(phrase, unit)) & PURSE_MOST_COUNT) > 0;
    }
    return payment;
}
