/* The reply's recent words, and an index that finds what each new word repeats.
 *
 * The words lie in a ring. Four hash tables give the latest place where each of four n-grams ended.
 * A word keeps the four cells that it overwrote, so taking it back is four stores:
 *
 *     table   cell = 57 -> 90                 the trigram "on the mat" hashes to this cell
 *                     v      v
 *     ring    ... on the mat ... on the mat   word 90 keeps 57, and lies 33 words after it
 *
 * A cell is only a hint, and is checked against the ring. A cell that another n-gram has taken
 * hides a repeat, in the same way on every platform. An old cell does no harm, so a new reply or a
 * restart need not clear the tables.
 *
 * Words match if their gaps do too. Their *shapes* match if they differ only in being different
 * numbers or single letters, so "2. Stir" has the shape of "4. Stir". */
#ifndef SMP_DETECT_RECENT_H
#define SMP_DETECT_RECENT_H

#include "base/memory.h"
#include "detect/tuning.h"
#include "text/words.h"

typedef enum smp_gram {
    SMP_GRAM_WORD,    /* one word, whatever its gap */
    SMP_GRAM_PHRASE,  /* 3 words */
    SMP_GRAM_PASSAGE, /* 13 words */
    SMP_GRAM_SHAPE,   /* the shapes of 4 words */
    SMP_GRAM_KINDS
} smp_gram;

enum { SMP_GRAM_CELLS = 1 << 14, SMP_POSITION_BITS = 21, SMP_MOST_SEEN = 15 };

/* How far back a match is measured when it is found, which bounds the cost of a word. */
enum { SMP_PROBE_WORDS = 64 };

/* How far before a word the ring is read. */
enum { SMP_RECENT_REACH = SMP_WINDOW_WORDS + SMP_PROBE_WORDS };

/* An identity holds, from the top: the gap's hash, SMP_IS_SLOT, and the word's value. */
enum { SMP_IS_SLOT = 1 << SMP_WORD_VALUE_BITS, SMP_VALUE_MASK = SMP_IS_SLOT - 1 };

typedef struct smp_recent_word {
    uint32_t identity;
    unsigned position : SMP_POSITION_BITS; /* the low bits of where it begins, after its gap */
    unsigned drew : 3;                     /* from the prompt's index */
    unsigned phrase_seen : 4;              /* how often its phrase came before */
    unsigned passage_seen : 4;
    uint16_t overwritten[SMP_GRAM_KINDS];
} smp_recent_word;

/* Zero it to start. Words are numbered from the reply's first. */
typedef struct smp_recent {
    uint16_t *cells; /* a table for each smp_gram, of the low bits of a word's number */
    smp_recent_word *ring;
    size_t capacity; /* a power of two */
    uint32_t oldest; /* words before this have been overwritten */
} smp_recent;

/* Where the reply has got to. Zero it to start. A restart only moves `first`. */
typedef struct smp_recent_cursor {
    uint64_t hashes[SMP_GRAM_KINDS];
    uint32_t words;
    uint32_t first; /* the first word since the last restart */
    uint32_t
        distances[SMP_GRAM_KINDS]; /* back to each of the last word's n-grams; 0 if it is new */
} smp_recent_cursor;

/* Room for `capacity` words, keeping the first `words`. On failure nothing changes. */
SMP_INTERNAL bool smp_recent_reserve(smp_recent *recent, const sampler_allocator *allocator,
                                     size_t words, size_t capacity);

/* `to` must have room. */
SMP_INTERNAL void smp_recent_copy(smp_recent *to, const smp_recent *from, size_t words);

/* Adds a word that begins at `position`. */
SMP_INTERNAL smp_recent_word *smp_recent_push(smp_recent *recent, smp_recent_cursor *cursor,
                                              const smp_word *word, uint64_t position);

/* Takes back the words from `first` up to `end`, which is the last. */
SMP_INTERNAL void smp_recent_undo(smp_recent *recent, uint32_t first, uint32_t end);

/* How many of the last words match those `distance` before them, up to `most`. */
SMP_INTERNAL uint32_t smp_recent_match(const smp_recent *recent, const smp_recent_cursor *cursor,
                                       uint32_t distance, uint32_t most, bool by_shape);

static inline smp_recent_word *smp_recent_at(const smp_recent *recent, uint32_t word) {
    return &recent->ring[word & (recent->capacity - 1)];
}

/* Where a recent word begins. `position` is any later place in the reply. */
static inline uint64_t smp_recent_position(const smp_recent *recent, uint32_t word,
                                           uint64_t position) {
    return position - (position - smp_recent_at(recent, word)->position) % (1 << SMP_POSITION_BITS);
}

static inline uint32_t smp_shape_of(uint32_t identity) {
    return identity & SMP_IS_SLOT ? identity & ~(uint32_t)SMP_VALUE_MASK : identity;
}

#endif
