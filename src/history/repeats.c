/* For DRY and the n-gram ban: after which earlier positions did the history end as it does now?
 *
 * Chains. The tokens before a position are its context. Each position is linked to the latest
 * earlier one whose context hashes alike, so following the links from the end visits every position
 * whose match is long enough to matter, and in ordinary text hardly any other. A token is added or
 * taken back in constant time.
 *
 * Data of few symbols is different: in random bits, a quarter of all positions match two tokens.
 * But only the longest match before each next token is wanted, and so three more chains share out
 * the lengths. The first two leave out a position if an earlier one has the same next token and the
 * same context as far as the chain measures, which bounds their length whatever the history's is.
 *
 *     chain    hashes      measures up to   holds
 *     short    0..4 tokens        6         positions that are new in 6 tokens and the next
 *     middle   6                 12         positions that are new in 12 tokens and the next
 *     long     12                any        every position
 *     window   0..4              any        every position
 *
 * The position that stands for the others may lie before a window, so windows use the last chain.
 *
 * Lengths. Comparing each visited position with the end would take quadratic time in a loop. So the
 * lengths come from Gusfield's Z algorithm, run backwards and on the linked positions alone. A
 * position inside an earlier match mirrors one that is nearer the end. That one has the same
 * context, so it is linked too and has been measured, and no token is compared twice.
 *
 * A match that is longer than its distance from the end means that the history ends in a periodic
 * run. A position with a whole period of the run behind it adds nothing, since the position one
 * period later has the same next token and matches at least as far. So the walk jumps to the
 * run's far end, and the lengths that it passed over follow from those of the first period. */
#include "history/repeats.h"

#include "base/bits.h"
#include "base/memory.h"

enum { SHORT_CHAIN, MIDDLE_CHAIN, LONG_CHAIN, WINDOW_CHAIN };
enum { SHORT_CONTEXT = 4, MIDDLE_CONTEXT = 6, LONG_CONTEXT = 12, LONG_RUN = 16 };

/* The search for an earlier position that can stand for a new one gives up after this many. */
enum { MOST_TWINS_TRIED = 8 };

static size_t hashed_length(const smp_repeats *repeats, size_t chain) {
    return chain == LONG_CHAIN     ? LONG_CONTEXT
           : chain == MIDDLE_CHAIN ? MIDDLE_CONTEXT
                                   : smp_min_size(repeats->shortest, SHORT_CONTEXT);
}

static uint32_t *head_before(const smp_repeats *repeats, size_t chain, const sampler_token *tokens,
                             size_t position) {
    uint64_t hash = 0;
    for (size_t at = position - hashed_length(repeats, chain); at < position; at++) {
        hash = (hash + (uint64_t)tokens[at] + 1) * SMP_GOLDEN_RATIO;
    }
    return &repeats->heads[chain << repeats->head_bits | hash >> (64 - repeats->head_bits)];
}

static uint32_t *links_of(const smp_repeats *repeats, size_t chain) {
    return repeats->links + chain * repeats->capacity;
}

/* Extends a match between the tokens before `a` and those before `b`. */
static size_t extend_match(const sampler_token *a, const sampler_token *b, size_t length,
                           size_t most) {
    while (length < most && *(a - 1 - length) == *(b - 1 - length)) {
        length++;
    }
    return length;
}

/* Puts a position at the head of a chain. Returns whether it has a twin among the chain's latest: a
 * position with the same hashed context and the same next token. */
static inline bool link_position(smp_repeats *repeats, size_t chain, const sampler_token *tokens,
                                 size_t position) {
    const size_t hashed = hashed_length(repeats, chain);
    if (position < hashed) {
        return false;
    }
    uint32_t *links = links_of(repeats, chain);
    uint32_t *head = head_before(repeats, chain, tokens, position);
    uint32_t link = links[position] = *head;
    SMP_ASSERT(link <= position); /* links point back, so every walk ends */
    *head = (uint32_t)position + 1;
    const size_t tries = chain == LONG_CHAIN || chain == MIDDLE_CHAIN ? MOST_TWINS_TRIED : 0;
    for (size_t tried = 0; tried < tries && link != 0; tried++, link = links[link - 1]) {
        if (extend_match(tokens + link, tokens + position + 1, 0, hashed + 1) > hashed) {
            return true;
        }
    }
    return false;
}

void smp_repeats_sync(smp_repeats *repeats, const smp_history *history) {
    const sampler_token *tokens = history->tokens;
    for (size_t at = repeats->indexed; at < history->length; at++) {
        link_position(repeats, WINDOW_CHAIN, tokens, at);
        if (!link_position(repeats, LONG_CHAIN, tokens, at) &&
            !link_position(repeats, MIDDLE_CHAIN, tokens, at)) {
            link_position(repeats, SHORT_CHAIN, tokens, at);
        }
    }
    for (size_t at = repeats->indexed; at-- > history->length;) {
        for (size_t chain = 0; chain < SMP_REPEAT_CHAINS; chain++) {
            if (at >= hashed_length(repeats, chain)) {
                uint32_t *head = head_before(repeats, chain, tokens, at);
                *head = *head == at + 1 ? links_of(repeats, chain)[at] : *head;
            }
        }
    }
    repeats->indexed = history->length;
}

bool smp_repeats_reserve(smp_repeats *repeats, const sampler_vocab *vocab,
                         const smp_history *history, size_t capacity, size_t shortest) {
    if (capacity <= repeats->capacity) {
        return true;
    }
    const sampler_allocator *allocator = &vocab->allocator;
    smp_repeats larger = {.shortest = shortest, .vocab_size = vocab->size, .capacity = capacity};
    larger.head_bits = smp_ceil_log2(capacity / 2 + 2);
    larger.heads = smp_allocate_zeroed(allocator, (size_t)SMP_REPEAT_CHAINS << larger.head_bits,
                                       sizeof(uint32_t));
    larger.links = smp_allocate(allocator, capacity, SMP_REPEAT_CHAINS * sizeof(uint32_t));
    larger.lengths = smp_allocate(allocator, capacity + 1, sizeof(uint32_t));
    if (larger.heads == NULL || larger.links == NULL || larger.lengths == NULL ||
        !smp_counts_reserve(&larger.found, allocator, smp_min_size(capacity, vocab->size))) {
        smp_repeats_release(&larger, allocator);
        return false;
    }
    smp_repeats_sync(&larger, history);
    smp_repeats_release(repeats, allocator);
    *repeats = larger;
    return true;
}

void smp_repeats_release(smp_repeats *repeats, const sampler_allocator *allocator) {
    smp_release(allocator, repeats->heads);
    smp_release(allocator, repeats->links);
    smp_release(allocator, repeats->lengths);
    smp_counts_release(&repeats->found, allocator);
}

static void record_match(smp_repeats *repeats, sampler_token next, size_t length) {
    if (length >= repeats->shortest && (size_t)next < repeats->vocab_size) {
        uint32_t *longest = smp_counts_at(&repeats->found, next);
        *longest = (uint32_t)smp_max_size(*longest, length);
    }
}

/* Walks the short or the middle chain, and measures as far as the next one hashes. */
static void find_bounded_matches(smp_repeats *repeats, size_t chain, const smp_history *history) {
    const sampler_token *tokens = history->tokens;
    const uint32_t *links = links_of(repeats, chain);
    const size_t most = hashed_length(repeats, chain + 1);
    for (size_t link = *head_before(repeats, chain, tokens, history->length); link != 0;) {
        const size_t position = link - 1;
        link = links[position];
        record_match(repeats, tokens[position],
                     extend_match(tokens + position, tokens + history->length, 0,
                                  smp_min_size(position, most)));
    }
}

/* A run at the end of the history with a short period, whose middle was not visited. */
typedef struct skipped_run {
    size_t period;
    size_t resumed_at; /* the distance at which the walk went on; 0 if nothing was skipped */
    size_t length;
} skipped_run;

/* The length of the match at a linked distance that the walk has passed. */
static size_t length_at(const smp_repeats *repeats, const skipped_run *run, size_t distance) {
    if (distance >= run->resumed_at || distance <= run->period) {
        return repeats->lengths[distance];
    }
    return smp_min_size(repeats->lengths[(distance - 1) % run->period + 1], run->length - distance);
}

/* Walks a chain that holds every position, down to `first`. */
static void find_whole_matches(smp_repeats *repeats, size_t chain, const smp_history *history,
                               size_t begin, size_t first) {
    const sampler_token *tokens = history->tokens;
    const sampler_token *end = tokens + history->length;
    const uint32_t *links = links_of(repeats, chain);
    const size_t hashed = hashed_length(repeats, chain);

    /* The box is the match that reaches furthest back, as distances from the end. */
    size_t box_start = 0;
    size_t box_end = 0;
    skipped_run run = {0, 0, 0};
    for (size_t link = *head_before(repeats, chain, tokens, history->length); link > first;) {
        const size_t position = link - 1;
        const size_t distance = history->length - position;
        link = links[position];
        size_t length = extend_match(tokens + position, end, 0, hashed);
        if (length < hashed) {
            continue; /* the hashes only collided */
        }
        if (distance + hashed < box_end) {
            length =
                smp_min_size(length_at(repeats, &run, distance - box_start), box_end - distance);
        }
        if (distance + length >= box_end) {
            length = extend_match(tokens + position, end, length, position - begin);
        }
        repeats->lengths[distance] = (uint32_t)length;
        if (distance + length <= box_end) {
            continue; /* its mirror matches as far, and has the same next token */
        }
        box_start = distance;
        box_end = distance + length;
        record_match(repeats, tokens[position], length);
        if (run.resumed_at == 0 && length >= 2 * distance + LONG_RUN) {
            /* NOLINTNEXTLINE(clang-analyzer-core.*): a link points back, so `distance` is not 0 */
            const size_t periods = (length - LONG_CONTEXT) / distance;
            run = (skipped_run){distance, periods * distance, box_end};
            link = history->length - run.resumed_at + 1;
        }
    }
}

const smp_counts *smp_repeats_find(smp_repeats *repeats, const smp_history *history, size_t begin,
                                   size_t first) {
    smp_counts_clear(&repeats->found);
    if (history->length - begin <= repeats->shortest) {
        return &repeats->found;
    }
    if (begin > 0 || first > repeats->shortest || history->length < LONG_CONTEXT) {
        find_whole_matches(repeats, WINDOW_CHAIN, history, begin,
                           smp_max_size(first, begin + repeats->shortest));
    } else {
        find_bounded_matches(repeats, SHORT_CHAIN, history);
        find_bounded_matches(repeats, MIDDLE_CHAIN, history);
        find_whole_matches(repeats, LONG_CHAIN, history, 0, repeats->shortest);
    }
    return &repeats->found;
}
