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

/* The weights and rates were chosen by replaying models' outputs, as bench/drafts does. */
enum {
    DRAFT_LEVELS = 4,
    COMPARED_TOKENS = 16,   /* how far back two places are compared */
    MATCHING_VOTERS = 8,    /* the most places that match the end */
    NEARLY_VOTERS = 4,      /* the most that match all but its last token */
    UNNAMED_WEIGHT = 150,   /* the votes that are held back */
    CHECKED_POSITIONS = 64, /* how many of the latest positions the check looks at */
    ASSUMED_REPEATS = 3,    /* it begins as if so many had repeated, just as often as is usual */
    DID_REPEAT = 128,       /* a position's record is this bit, plus the usual rate for its level */
};

/* By level: how often, in percent, a context in text has the same follower as last time. */
static const uint8_t usual_repeat_rates[DRAFT_LEVELS] = {20, 40, 65, 95};

/* ---- The index ---- */

/* An occurrence is `position * DRAFT_LEVELS + level`. Position 0 has no context, so 0 is none. */
_Static_assert(SAMPLER_MAX_HISTORY <= UINT32_MAX / DRAFT_LEVELS, "an occurrence fits 32 bits");

/* The first `length` tokens of the history and a draft after it. The last of them, as many as are
 * ever compared, lie before `end`. */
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
            hash = smp_mix(hash + (uint32_t)token);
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

typedef struct draft_voters {
    size_t count;
    size_t positions[MATCHING_VOTERS + NEARLY_VOTERS];
} draft_voters;

/* Adds up to `wanted` places whose context is the tail's, apart from its last `skipped` tokens. */
static void find_voters(const smp_drafts *drafts, const sampler_token *tokens, draft_tail tail,
                        size_t skipped, size_t wanted, draft_voters *voters) {
    uint32_t *slots[DRAFT_LEVELS];
    const draft_tail matched = {tail.end - skipped, tail.length - skipped};
    const size_t most = voters->count + wanted;
    for (size_t level = find_contexts(drafts, tokens, matched, slots); level-- > 0;) {
        uint32_t occurrence = *slots[level];
        for (size_t left = wanted; occurrence != 0 && left > 0 && voters->count < most; left--) {
            const size_t position = occurrence / DRAFT_LEVELS + skipped;
            bool is_new = position < drafts->indexed;
            for (size_t at = 0; at < voters->count; at++) {
                is_new &= voters->positions[at] != position;
            }
            voters->positions[voters->count] = position;
            voters->count += is_new;
            occurrence = drafts->links[occurrence];
        }
    }
}

/* The tokens before `position` of the history and a draft after it, with -1 before their start. */
static void copy_compared(const smp_history *history, const sampler_token *draft, size_t position,
                          sampler_token copy[COMPARED_TOKENS]) {
    for (size_t at = COMPARED_TOKENS; at-- > 0;) {
        copy[at] = position == 0                  ? -1
                   : --position < history->length ? history->tokens[position]
                                                  : draft[position - history->length];
    }
}

/* The square of a likeness: 3 for each token of the exact match that ends at the voter, and 1 more
 * for each of the last 8 that is equal, in that match or not. */
static uint32_t weight_of_voter(const smp_history *history, size_t position, draft_tail tail) {
    /* With a table in place of a shift, compilers compare several tokens at a time. */
    static const uint32_t bits[COMPARED_TOKENS] = {32768, 16384, 8192, 4096, 2048, 1024, 512, 256,
                                                   128,   64,    32,   16,   8,    4,    2,   1};
    sampler_token padded[COMPARED_TOKENS];
    const sampler_token *there = padded;
    if (position >= COMPARED_TOKENS) {
        there = history->tokens + position - COMPARED_TOKENS;
    } else {
        copy_compared(history, NULL, position, padded);
    }
    const sampler_token *here = tail.end - COMPARED_TOKENS;
    uint32_t equal = 0;
    for (size_t at = 0; at < COMPARED_TOKENS; at++) {
        equal += bits[at] & (0 - (uint32_t)(there[at] == here[at]));
    }
    const uint32_t likeness = 3 * smp_trailing_zeros(~equal) + smp_count_ones(equal & 0xFF);
    return likeness * likeness;
}

/* Returns the odds that `token` comes after the tail, which are 0 if there is no guess. */
static double guess_after(const smp_drafts *drafts, const smp_history *history, draft_tail tail,
                          sampler_token *token) {
    const sampler_token *tokens = history->tokens;
    draft_voters voters = {0};
    find_voters(drafts, tokens, tail, 0, MATCHING_VOTERS, &voters);
    find_voters(drafts, tokens, tail, 1, NEARLY_VOTERS, &voters);
    /* A token's votes gather at the first voter that names it. */
    uint32_t votes[SMP_COUNT_OF(voters.positions)] = {0};
    uint32_t total = UNNAMED_WEIGHT;
    size_t winner = 0;
    for (size_t at = 0; at < voters.count; at++) {
        const uint32_t weight = weight_of_voter(history, voters.positions[at], tail);
        size_t first = 0;
        while (tokens[voters.positions[first]] != tokens[voters.positions[at]]) {
            first++;
        }
        votes[first] += weight;
        total += weight;
        winner = votes[first] > votes[winner] ? first : winner;
    }
    *token = tokens[voters.positions[winner]];
    return (double)votes[winner] / (total - votes[winner]);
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
    size_t count = forced;
    while (count < capacity) {
        sampler_token last[COMPARED_TOKENS];
        copy_compared(history, tokens, history->length + count, last);
        const draft_tail tail = {last + COMPARED_TOKENS, history->length + count};
        sampler_token guess = 0;
        const double odds = guess_after(drafts, history, tail, &guess) * trust;
        all_right *= odds / (1 + odds);
        /* One more token pays if it yields more for its cost than the pass does so far. */
        if (all_right * (1 + cost * (double)count) <= cost * expected ||
            (size_t)guess >= vocab_size) {
            break;
        }
        expected += all_right;
        tokens[count++] = guess;
    }
    return count;
}
