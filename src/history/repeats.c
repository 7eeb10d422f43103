/* For DRY and the n-gram ban: after which earlier positions did the history end as it does now?
 *
 * Each position is linked to the latest earlier one whose preceding few tokens hash alike.
 * Following the links from the end therefore visits every position whose match is long enough to
 * matter, and in ordinary text hardly any other. A token is added or taken back in constant time.
 *
 * Comparing each visited position with the end would take quadratic time in a loop. So the lengths
 * come from Gusfield's Z algorithm, run backwards and on the linked positions alone. A position
 * inside an earlier match mirrors one that is nearer the end. That one has the same preceding
 * tokens, so it is linked too and has been measured, and no token is compared twice.
 *
 * A match that is longer than its distance from the end means that the history ends in a periodic
 * run. A position with a whole period of the run behind it adds nothing, since the position one
 * period later has the same next token and matches at least as far. So the walk jumps to the
 * run's far end, and the lengths that it passed over follow from those of the first period. */
#include "history/repeats.h"

#include "base/bits.h"
#include "base/memory.h"

enum { LONGEST_HASHED = 4, LONG_RUN = 16 };

static size_t hashed_length(const smp_repeats *repeats) {
    return smp_min_size(repeats->shortest, LONGEST_HASHED);
}

static uint32_t *head_before(const smp_repeats *repeats, const sampler_token *tokens,
                             size_t position) {
    uint64_t hash = 0;
    for (size_t at = position - hashed_length(repeats); at < position; at++) {
        hash = (hash + (uint64_t)tokens[at] + 1) * SMP_GOLDEN_RATIO;
    }
    return &repeats->heads[hash >> (64 - repeats->head_bits)];
}

void smp_repeats_sync(smp_repeats *repeats, const smp_history *history) {
    const size_t first = hashed_length(repeats);
    for (size_t at = smp_max_size(repeats->indexed, first); at < history->length; at++) {
        uint32_t *head = head_before(repeats, history->tokens, at);
        repeats->links[at] = *head;
        *head = (uint32_t)at + 1;
    }
    for (size_t at = repeats->indexed; at-- > smp_max_size(history->length, first);) {
        *head_before(repeats, history->tokens, at) = repeats->links[at];
    }
    repeats->indexed = history->length;
}

bool smp_repeats_reserve(smp_repeats *repeats, const sampler_vocab *vocab,
                         const smp_history *history, size_t capacity, size_t shortest) {
    if (capacity <= repeats->capacity) {
        return true;
    }
    const sampler_allocator *allocator = &vocab->allocator;
    smp_repeats larger = {.shortest = shortest, .capacity = capacity};
    larger.head_bits = smp_ceil_log2(capacity / 2 + 2);
    larger.heads = smp_allocate_zeroed(allocator, (size_t)1 << larger.head_bits, sizeof(uint32_t));
    larger.links = smp_allocate(allocator, capacity, sizeof(uint32_t));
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

/* Extends a match between the tokens before `a` and those before `b`. */
static size_t extend_match(const sampler_token *a, const sampler_token *b, size_t length,
                           size_t most) {
    while (length < most && *(a - 1 - length) == *(b - 1 - length)) {
        length++;
    }
    return length;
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

const smp_counts *smp_repeats_find(smp_repeats *repeats, const smp_history *history, size_t begin,
                                   size_t first) {
    const sampler_token *tokens = history->tokens;
    const sampler_token *end = tokens + history->length;
    const size_t hashed = hashed_length(repeats);
    smp_counts_clear(&repeats->found);
    if (history->length - begin <= repeats->shortest) {
        return &repeats->found;
    }
    first = smp_max_size(first, begin + repeats->shortest);

    /* The box is the match that reaches furthest back, as distances from the end. */
    size_t box_start = 0;
    size_t box_end = 0;
    skipped_run run = {0, 0, 0};
    for (size_t link = *head_before(repeats, tokens, history->length); link > first;) {
        const size_t position = link - 1;
        const size_t distance = history->length - position;
        link = repeats->links[position];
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
        if (length >= repeats->shortest) {
            uint32_t *longest = smp_counts_at(&repeats->found, tokens[position]);
            *longest = (uint32_t)smp_max_size(*longest, length);
        }
        if (run.resumed_at == 0 && length >= 2 * distance + LONG_RUN) {
            /* NOLINTNEXTLINE(clang-analyzer-core.*): a link points back, so `distance` is not 0 */
            const size_t periods = (length - LONGEST_HASHED) / distance;
            run = (skipped_run){distance, periods * distance, box_end};
            link = history->length - run.resumed_at + 1;
        }
    }
    return &repeats->found;
}
