#include "detect/recent.h"

#include "base/bits.h"

#include <string.h>

/* An n-gram's hash is a shift register: each word moves the older ones up, until they are gone. */
static const uint8_t GRAM_WORDS[SMP_GRAM_KINDS] = {1, 3, 13, 4};
static const uint8_t GRAM_SHIFTS[SMP_GRAM_KINDS] = {0, 22, 5, 16};

enum { ALL_CELLS = SMP_GRAM_KINDS * SMP_GRAM_CELLS };

_Static_assert((SMP_RECENT_REACH + 1) * SMP_WORD_MOST_BYTES < 1 << SMP_POSITION_BITS,
               "the positions within reach must differ in their low bits");

static void copy_ring(smp_recent *to, const smp_recent *from, size_t words) {
    to->oldest = (uint32_t)smp_max_size(from->oldest, words - smp_min_size(words, to->capacity));
    for (uint32_t word = to->oldest; word < words; word++) {
        *smp_recent_at(to, word) = *smp_recent_at(from, word);
    }
}

bool smp_recent_reserve(smp_recent *recent, const sampler_allocator *allocator, size_t words,
                        size_t capacity) {
    if (capacity <= recent->capacity) {
        return true;
    }
    smp_recent larger = {.cells = recent->cells, .capacity = (size_t)1 << smp_ceil_log2(capacity)};
    larger.ring = smp_allocate(allocator, larger.capacity, sizeof *larger.ring);
    if (larger.ring != NULL && larger.cells == NULL) {
        larger.cells = smp_allocate_zeroed(allocator, ALL_CELLS, sizeof *larger.cells);
    }
    if (larger.ring == NULL || larger.cells == NULL) {
        smp_release(allocator, larger.ring);
        return false;
    }
    copy_ring(&larger, recent, words);
    smp_release(allocator, recent->ring);
    *recent = larger;
    return true;
}

void smp_recent_copy(smp_recent *to, const smp_recent *from, size_t words) {
    copy_ring(to, from, words);
    if (words > 0) {
        memcpy(to->cells, from->cells, ALL_CELLS * sizeof *to->cells);
    }
}

static uint64_t hash_after(uint64_t hash, uint32_t identity, smp_gram gram) {
    if (gram == SMP_GRAM_WORD) {
        return identity & SMP_VALUE_MASK;
    }
    const uint64_t mixed =
        (gram == SMP_GRAM_SHAPE ? smp_shape_of(identity) : identity) * SMP_GOLDEN_RATIO;
    return (hash << GRAM_SHIFTS[gram]) + (mixed ^ mixed >> 32);
}

static uint16_t *cell_of_gram(const smp_recent *recent, uint64_t hash, smp_gram gram) {
    return &recent->cells[(size_t)gram * SMP_GRAM_CELLS +
                          (hash * SMP_GOLDEN_RATIO >> 48) % SMP_GRAM_CELLS];
}

uint32_t smp_recent_match(const smp_recent *recent, const smp_recent_cursor *cursor,
                          uint32_t distance, uint32_t most, bool by_shape) {
    most = (uint32_t)smp_min_size(most, cursor->words - cursor->first - distance);
    uint32_t length = 0;
    for (uint32_t word = cursor->words - 1; length < most; length++, word--) {
        const uint32_t one = smp_recent_at(recent, word)->identity;
        const uint32_t other = smp_recent_at(recent, word - distance)->identity;
        if (one != other && !(by_shape && smp_shape_of(one) == smp_shape_of(other))) {
            break;
        }
    }
    return length;
}

/* If the n-gram before matched at the same distance, only the last word is left to compare. */
static inline bool gram_matches(const smp_recent *recent, const smp_recent_cursor *cursor,
                                uint32_t identity, uint32_t distance, smp_gram gram) {
    if (distance - 1 >= SMP_WINDOW_WORDS ||
        distance + GRAM_WORDS[gram] > cursor->words - cursor->first) {
        return false;
    }
    const uint32_t other = smp_recent_at(recent, cursor->words - 1 - distance)->identity;
    if (gram == SMP_GRAM_WORD) {
        return ((identity ^ other) & SMP_VALUE_MASK) == 0;
    }
    const bool by_shape = gram == SMP_GRAM_SHAPE;
    return (by_shape ? smp_shape_of(identity) == smp_shape_of(other) : identity == other) &&
           (distance == cursor->distances[gram] ||
            smp_recent_match(recent, cursor, distance, GRAM_WORDS[gram], by_shape) ==
                GRAM_WORDS[gram]);
}

static inline void enter_gram(smp_recent *recent, smp_recent_cursor *cursor, smp_recent_word *entry,
                              smp_gram gram) {
    cursor->hashes[gram] = hash_after(cursor->hashes[gram], entry->identity, gram);
    uint16_t *cell = cell_of_gram(recent, cursor->hashes[gram], gram);
    const uint32_t distance = (uint16_t)(cursor->words - *cell);
    entry->overwritten[gram] = *cell;
    *cell = (uint16_t)cursor->words;
    cursor->distances[gram] =
        gram_matches(recent, cursor, entry->identity, distance, gram) ? distance : 0;
}

static unsigned seen_once_more(unsigned seen) {
    return seen + (seen < SMP_MOST_SEEN);
}

smp_recent_word *smp_recent_push(smp_recent *recent, smp_recent_cursor *cursor,
                                 const smp_word *word, uint64_t position) {
    const bool is_slot =
        word->kind == SMP_WORD_NUMBER || (word->kind == SMP_WORD_LETTERS && word->length == 1);
    const uint32_t number = cursor->words++;
    recent->oldest += number - recent->oldest == recent->capacity;
    smp_recent_word *entry = smp_recent_at(recent, number);
    *entry = (smp_recent_word){.identity = (uint32_t)word->gap_hash << 24 |
                                           (is_slot ? SMP_IS_SLOT : 0) | word->value,
                               .position = position % (1 << SMP_POSITION_BITS)};
    enter_gram(recent, cursor, entry, SMP_GRAM_WORD);
    enter_gram(recent, cursor, entry, SMP_GRAM_PHRASE);
    enter_gram(recent, cursor, entry, SMP_GRAM_PASSAGE);
    enter_gram(recent, cursor, entry, SMP_GRAM_SHAPE);
    const uint32_t *distances = cursor->distances;
    if (distances[SMP_GRAM_PHRASE] != 0) {
        entry->phrase_seen =
            seen_once_more(
                smp_recent_at(recent, number - distances[SMP_GRAM_PHRASE])->phrase_seen) &
            SMP_MOST_SEEN;
    }
    if (distances[SMP_GRAM_PASSAGE] != 0) {
        entry->passage_seen =
            seen_once_more(
                smp_recent_at(recent, number - distances[SMP_GRAM_PASSAGE])->passage_seen) &
            SMP_MOST_SEEN;
    }
    return entry;
}

void smp_recent_undo(smp_recent *recent, uint32_t first, uint32_t end) {
    for (uint32_t word = end; word-- > first;) {
        for (smp_gram gram = 0; gram < SMP_GRAM_KINDS; gram++) {
            uint64_t hash = 0;
            for (uint32_t back = (uint32_t)smp_min_size(GRAM_WORDS[gram], word + 1); back-- > 0;) {
                hash = hash_after(hash, smp_recent_at(recent, word - back)->identity, gram);
            }
            *cell_of_gram(recent, hash, gram) = smp_recent_at(recent, word)->overwritten[gram];
        }
    }
}
