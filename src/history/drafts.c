/* Output often repeats its prompt or itself, so the best guess at the next token is what came next
 * at the earlier places that look most like the end of the history.
 *
 * The index. A context is the 1, 2, 4 or 8 tokens before a position; those are its four levels. A
 * hash table holds the latest occurrence of each distinct context, and each occurrence links to the
 * one before it:
 *
 *     position   0 1 2 3 4 5 6 7 8 9
 *     token      a b c a b d a b c b        the end of the history is "... c b"
 *     level 0        ^-----^-----^-- "b"    "b" came before positions 8, 5 and 2
 *     level 1              ^-----^-- "a b"  and "a b" before 8 and 5
 *
 * A position is entered level by level, up to the first context that is new: above, "b" was new at
 * position 2, which therefore has no level 1. So a token takes at most one slot of the table, and a
 * search can stop at the first context that it does not find. Taking a token back undoes exactly
 * those writes.
 *
 * The guess. The latest occurrences of the longest contexts each vote for the token that came next,
 * with a weight that grows with their likeness to the end. So do the places where all but the last
 * token matches, which carries a copy across a changed name or number. The winner's share of the
 * votes, with some held back for a token that nobody named, is its chance of being right.
 *
 * The check. In random data, matches are accidents and those chances are too high. So each position
 * records whether it repeated what last followed its longest context, and while the latest
 * positions do so less often than is usual in text, the odds of all guesses are scaled down. */
#include "history/drafts.h"

#include "base/bits.h"
#include "base/memory.h"

#include <string.h>

/* gcc vectorizes a short loop only if it has not unrolled it first. */
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 8
#define DRAFTS_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define DRAFTS_KEEP_LOOP
#endif

/* The weights and rates were chosen by replaying models' outputs, as bench/drafts does. */
enum {
    DRAFT_LEVELS = 4,
    COMPARED_TOKENS = 16,   /* how far back two places are compared */
    MATCHING_VOTERS = 6,    /* the most places that match the end */
    NEARLY_VOTERS = 4,      /* the most that match all but its last token, */
    NEAR_LEVELS = 2,        /* which are sought only if no more levels than this match */
    COPYING_LENGTH = 8,     /* a draft follows a match this long without a new search */
    UNNAMED_WEIGHT = 150,   /* the votes that are held back */
    CHECKED_POSITIONS = 24, /* how many of the latest positions the check looks at */
    ASSUMED_REPEATS = 1,    /* it begins as if so many had repeated, just as often as is usual */
    DID_REPEAT = 128,       /* a position's record is this bit, plus the usual rate for its level */
};

/* By level: how often, in percent, a context in text has the same follower as last time. */
static const uint8_t usual_repeat_rates[DRAFT_LEVELS] = {20, 40, 65, 95};

/* ---- The index ---- */

/* An occurrence is `position * DRAFT_LEVELS + level`. Position 0 has no context, so 0 is none. */
_Static_assert(SAMPLER_MAX_HISTORY <= UINT32_MAX / DRAFT_LEVELS, "an occurrence fits 32 bits");

/* The end of the history, or of a draft after it. `length` counts from the history's start, but
 * only as many tokens as are ever compared need lie before `end`. */
typedef struct draft_tail {
    const sampler_token *end;
    size_t length;
} draft_tail;

static bool occurrence_is_of(const sampler_token *tokens, uint32_t occurrence, draft_tail tail,
                             size_t level) {
    if (occurrence % DRAFT_LEVELS != level) {
        return false;
    }
    const sampler_token *place = tokens + occurrence / DRAFT_LEVELS;
    for (size_t back = (size_t)1 << level; back > 0; back--) {
        if (*(place - back) != *(tail.end - back)) {
            return false;
        }
    }
    return true;
}

/* Finds the slots of the tail's contexts from level 0 up, and returns how many. Only the last one
 * can be empty, and it is where that context would go. */
static size_t find_contexts(const smp_drafts *drafts, const sampler_token *tokens, draft_tail tail,
                            uint32_t *slots[DRAFT_LEVELS]) {
    /* No guess depends on the hash. Starting it from an address keeps anyone from writing a prompt
     * whose contexts all collide. */
    uint64_t hash = (uintptr_t)drafts->slots;
    size_t hashed = 0;
    size_t level = 0;
    while (level < DRAFT_LEVELS && (size_t)1 << level <= tail.length) {
        for (; hashed < (size_t)1 << level; hashed++) {
            const sampler_token token = *(tail.end - 1 - hashed);
            hash = (hash ^ hash >> 32 ^ (uint32_t)token) * SMP_GOLDEN_RATIO;
        }
        size_t at = (size_t)((hash >> 32) * drafts->slot_count >> 32);
        while (drafts->slots[at] != 0 &&
               !occurrence_is_of(tokens, drafts->slots[at], tail, level)) {
            at = at + 1 < drafts->slot_count ? at + 1 : 0;
        }
        slots[level++] = &drafts->slots[at];
        if (drafts->slots[at] == 0) {
            break;
        }
    }
    return level;
}

static void index_position(smp_drafts *drafts, const sampler_token *tokens, size_t position) {
    uint32_t *slots[DRAFT_LEVELS];
    const draft_tail tail = {tokens + position, position};
    const size_t levels = find_contexts(drafts, tokens, tail, slots);
    drafts->records[position] = 0;
    for (size_t level = 0; level < levels; level++) {
        const uint32_t occurrence = (uint32_t)(position * DRAFT_LEVELS + level);
        if (*slots[level] != 0) {
            const bool repeats = tokens[*slots[level] / DRAFT_LEVELS] == tokens[position];
            drafts->records[position] =
                (uint8_t)(usual_repeat_rates[level] + (repeats ? DID_REPEAT : 0));
        }
        SMP_ASSERT(*slots[level] < occurrence);
        drafts->links[occurrence] = *slots[level];
        *slots[level] = occurrence;
    }
}

/* The position is the latest, so no other context has had to probe past a slot that it took. */
static void unindex_position(smp_drafts *drafts, const sampler_token *tokens, size_t position) {
    uint32_t *slots[DRAFT_LEVELS];
    const draft_tail tail = {tokens + position, position};
    const size_t levels = find_contexts(drafts, tokens, tail, slots);
    for (size_t level = 0; level < levels && *slots[level] != 0; level++) {
        SMP_ASSERT(*slots[level] == position * DRAFT_LEVELS + level);
        *slots[level] = drafts->links[*slots[level]];
    }
}

/* ---- The guess ---- */

/* Copies the last COMPARED_TOKENS of `length` tokens, with -1 for those before the first. */
static void copy_compared(const sampler_token *tokens, size_t length, sampler_token *copy) {
    for (size_t back = 1; back <= COMPARED_TOKENS; back++) {
        copy[COMPARED_TOKENS - back] = back <= length ? tokens[length - back] : -1;
    }
}

static void append_compared(sampler_token *copy, sampler_token token) {
    memmove(copy, copy + 1, (COMPARED_TOKENS - 1) * sizeof *copy);
    copy[COMPARED_TOKENS - 1] = token;
}

/* Bit i says whether the tail and the history before `position` agree i tokens from the end. */
static uint32_t compare_with_tail(const sampler_token *tokens, size_t position, draft_tail tail) {
    /* With a table in place of a shift, compilers compare several tokens at a time. */
    static const uint32_t bits[COMPARED_TOKENS] = {32768, 16384, 8192, 4096, 2048, 1024, 512, 256,
                                                   128,   64,    32,   16,   8,    4,    2,   1};
    sampler_token padded[COMPARED_TOKENS];
    const sampler_token *there = padded;
    if (position >= COMPARED_TOKENS) {
        there = tokens + position - COMPARED_TOKENS;
    } else {
        copy_compared(tokens, position, padded);
    }
    const sampler_token *here = tail.end - COMPARED_TOKENS;
    uint32_t equal = 0;
    DRAFTS_KEEP_LOOP
    for (size_t at = 0; at < COMPARED_TOKENS; at++) {
        equal += bits[at] & (0 - (uint32_t)(there[at] == here[at]));
    }
    return equal;
}

typedef struct draft_voter {
    size_t position;
    uint32_t equal; /* as compare_with_tail gives */
} draft_voter;

typedef struct draft_voters {
    size_t count;
    draft_voter at[MATCHING_VOTERS + NEARLY_VOTERS];
} draft_voters;

/* Adds up to `most` of the latest places that match the tail apart from its last `changed` tokens,
 * which is 0 or 1. Longer contexts come first. Returns how many levels have such places. */
static inline size_t add_voters(const smp_drafts *drafts, const sampler_token *tokens,
                                draft_tail tail, size_t changed, size_t most,
                                draft_voters *voters) {
    uint32_t *slots[DRAFT_LEVELS];
    const draft_tail matched = {tail.end - changed, tail.length - changed};
    size_t levels = find_contexts(drafts, tokens, matched, slots);
    levels -= levels > 0 && *slots[levels - 1] == 0;
    for (size_t level = levels; level-- > 0;) {
        for (uint32_t at = *slots[level]; at != 0 && most > 0; at = drafts->links[at]) {
            const size_t position = at / DRAFT_LEVELS + changed;
            if (position == drafts->indexed) {
                continue; /* the end itself */
            }
            const uint32_t equal = compare_with_tail(tokens, position, tail);
            /* A longer match was visited a level higher, unless it was this context's first. */
            if (level + 1 < levels && drafts->links[at] != 0 &&
                smp_trailing_zeros(~(equal >> changed)) >= 2U << level) {
                continue;
            }
            most--;
            if (changed == 0 || equal % 2 == 0) {
                voters->at[voters->count++] = (draft_voter){position, equal};
            }
        }
    }
    return levels;
}

static void find_voters(const smp_drafts *drafts, const sampler_token *tokens, draft_tail tail,
                        draft_voters *voters) {
    voters->count = 0;
    if (add_voters(drafts, tokens, tail, 0, MATCHING_VOTERS, voters) <= NEAR_LEVELS) {
        add_voters(drafts, tokens, tail, 1, NEARLY_VOTERS, voters);
    }
}

/* Moves the voters that named `token` past it, and drops the others. Returns whether one of them
 * matches so far that a search would find little else. */
static bool advance_voters(draft_voters *voters, const smp_history *history, sampler_token token) {
    size_t kept = 0;
    bool is_copying = false;
    for (size_t at = 0; at < voters->count; at++) {
        const draft_voter voter = voters->at[at];
        if (history->tokens[voter.position] == token && voter.position + 1 < history->length) {
            const uint32_t equal = (voter.equal << 1 | 1) % (1U << COMPARED_TOKENS);
            voters->at[kept++] = (draft_voter){voter.position + 1, equal};
            is_copying |= smp_trailing_zeros(~equal) >= COPYING_LENGTH;
        }
    }
    voters->count = kept;
    return is_copying;
}

/* Returns the odds that the winner is right, which are 0 if there is no voter. A vote weighs the
 * square of a likeness: 3 for each token of the exact match that ends at the voter, and 1 more for
 * each of the last 8 that is equal, in that match or not. */
static double count_votes(const draft_voters *voters, const sampler_token *tokens,
                          sampler_token *winner) {
    sampler_token named[SMP_COUNT_OF(voters->at)];
    uint32_t votes[SMP_COUNT_OF(voters->at)] = {0};
    uint32_t total = UNNAMED_WEIGHT;
    uint32_t most = 0;
    for (size_t at = 0; at < voters->count; at++) {
        const uint32_t equal = voters->at[at].equal;
        const uint32_t likeness = 3 * smp_trailing_zeros(~equal) + smp_count_ones(equal & 0xFF);
        named[at] = tokens[voters->at[at].position];
        size_t first = 0; /* a token's votes gather at the first voter that names it */
        while (named[first] != named[at]) {
            first++;
        }
        votes[first] += likeness * likeness;
        total += likeness * likeness;
        *winner = votes[first] > most ? named[at] : *winner;
        most = votes[first] > most ? votes[first] : most;
    }
    return (double)most / (total - most);
}

/* ---- The check ---- */

/* How often the latest positions repeated a context's last follower, as a share of what is usual in
 * text; at most 1. */
static double trust_in_matches(const smp_drafts *drafts, const smp_history *history) {
    uint32_t repeats = ASSUMED_REPEATS;
    uint32_t usual = 100 * ASSUMED_REPEATS;
    for (size_t at = smp_window_start(history, CHECKED_POSITIONS); at < history->length; at++) {
        repeats += drafts->records[at] / DID_REPEAT;
        usual += drafts->records[at] % DID_REPEAT;
    }
    return 100 * repeats < usual ? 100.0 * repeats / usual : 1;
}

/* ---- The interface ---- */

void smp_drafts_sync(smp_drafts *drafts, const smp_history *history) {
    while (drafts->indexed > history->length) {
        unindex_position(drafts, history->tokens, --drafts->indexed);
    }
    while (drafts->indexed < history->length) {
        index_position(drafts, history->tokens, drafts->indexed++);
    }
}

bool smp_drafts_reserve(smp_drafts *drafts, const sampler_allocator *allocator,
                        const smp_history *history, size_t capacity) {
    if (capacity <= drafts->capacity) {
        return true;
    }
    /* 23 bytes a token, with the table never more than two thirds full. */
    smp_drafts larger = {.capacity = capacity, .slot_count = capacity + capacity / 2};
    larger.slots = smp_allocate_zeroed(allocator, larger.slot_count, sizeof *larger.slots);
    larger.links = smp_allocate(allocator, capacity, DRAFT_LEVELS * sizeof *larger.links);
    larger.records = smp_allocate(allocator, capacity, sizeof *larger.records);
    if (larger.slots == NULL || larger.links == NULL || larger.records == NULL) {
        smp_drafts_release(&larger, allocator);
        return false;
    }
    smp_drafts_sync(&larger, history);
    smp_drafts_release(drafts, allocator);
    *drafts = larger;
    return true;
}

void smp_drafts_release(smp_drafts *drafts, const sampler_allocator *allocator) {
    smp_release(allocator, drafts->slots);
    smp_release(allocator, drafts->links);
    smp_release(allocator, drafts->records);
}

size_t smp_drafts_propose(const smp_drafts *drafts, const smp_history *history, size_t vocab_size,
                          double cost, sampler_token *tokens, size_t forced, size_t capacity) {
    SMP_ASSERT(drafts->indexed == history->length && forced <= capacity);
    if (history->length == 0) {
        return forced;
    }
    const double trust = trust_in_matches(drafts, history);
    double all_right = 1;                 /* the chance that the whole draft is accepted */
    double expected = 1 + (double)forced; /* the tokens that the pass will yield */
    sampler_token last[COMPARED_TOKENS];
    copy_compared(history->tokens, history->length, last);
    size_t count = 0;
    while (count < forced) {
        append_compared(last, tokens[count++]);
    }
    draft_voters voters = {0};
    bool is_copying = false;
    while (count < capacity) {
        if (!is_copying) {
            const draft_tail tail = {last + COMPARED_TOKENS, history->length + count};
            find_voters(drafts, history->tokens, tail, &voters);
        }
        sampler_token guess = 0;
        const double odds = count_votes(&voters, history->tokens, &guess) * trust;
        all_right *= odds / (1 + odds);
        /* One more token pays if it yields more for its cost than the pass does so far. */
        if (all_right * (1 + cost * (double)count) <= cost * expected ||
            (size_t)guess >= vocab_size) {
            break;
        }
        expected += all_right;
        tokens[count++] = guess;
        append_compared(last, guess);
        is_copying = advance_voters(&voters, history, guess);
    }
    return count;
}
