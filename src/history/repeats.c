#include "history/repeats.h"

#include "base/bits.h"
#include "base/memory.h"

enum { LONGEST_HASHED = 4 };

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

/* Gusfield's Z algorithm, run backwards and on the linked positions alone. A position inside the
 * match that reaches furthest back mirrors one nearer the end, which is linked too and so has been
 * measured. Hence no token is compared twice. */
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
    size_t box_start = 0;
    size_t box_end = 0;
    for (size_t link = *head_before(repeats, tokens, history->length); link > first;
         link = repeats->links[link - 1]) {
        const size_t position = link - 1;
        const size_t distance = history->length - position;
        size_t length = extend_match(tokens + position, end, 0, hashed);
        if (length < hashed) {
            continue;
        }
        if (distance + hashed < box_end) {
            length = smp_min_size(repeats->lengths[distance - box_start], box_end - distance);
        }
        if (distance + length >= box_end) {
            length = extend_match(tokens + position, end, length, position - begin);
            box_start = distance;
            box_end = distance + length;
        }
        repeats->lengths[distance] = (uint32_t)length;

        if (length >= repeats->shortest) {
            uint32_t *longest = smp_counts_at(&repeats->found, tokens[position]);
            *longest = (uint32_t)smp_max_size(*longest, length);
        }
    }
    return &repeats->found;
}
