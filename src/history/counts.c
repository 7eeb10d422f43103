#include "history/counts.h"

#include "base/bits.h"
#include "base/memory.h"

/* This hash spreads a vocabulary's ids evenly, so that no choice of them makes a long chain. */
static uint32_t *first_link_of(const smp_counts *counts, sampler_token id) {
    return &counts->buckets[(uint64_t)id * SMP_GOLDEN_RATIO >> (64 - counts->bucket_bits)];
}

/* The link that points at the token, or the empty one at the end of its bucket. */
static uint32_t *link_to(const smp_counts *counts, sampler_token id) {
    uint32_t *link = first_link_of(counts, id);
    while (*link != 0 && counts->tokens[*link - 1].id != id) {
        link = &counts->tokens[*link - 1].next;
    }
    return link;
}

uint32_t smp_counts_of(const smp_counts *counts, sampler_token id) {
    const uint32_t link = counts->distinct > 0 ? *link_to(counts, id) : 0;
    return link != 0 ? counts->tokens[link - 1].count : 0;
}

uint32_t *smp_counts_at(smp_counts *counts, sampler_token id) {
    uint32_t *link = link_to(counts, id);
    if (*link == 0) {
        SMP_ASSERT(counts->distinct < counts->capacity);
        counts->tokens[counts->distinct++] = (smp_count){id, 0, 0};
        *link = (uint32_t)counts->distinct;
    }
    return &counts->tokens[*link - 1].count;
}

static void count_token(smp_counts *counts, sampler_token id, size_t vocab_size) {
    if ((size_t)id < vocab_size) {
        ++*smp_counts_at(counts, id);
    }
}

static void uncount_token(smp_counts *counts, sampler_token id, size_t vocab_size) {
    if ((size_t)id >= vocab_size) {
        return;
    }
    uint32_t *link = link_to(counts, id);
    const uint32_t freed = *link;
    SMP_ASSERT(freed != 0); /* the stretch is as it was when it was counted */
    smp_count *token = &counts->tokens[freed - 1];
    if (--token->count > 0) {
        return;
    }
    *link = token->next;
    if (freed != counts->distinct--) {
        const smp_count *last = &counts->tokens[counts->distinct];
        *link_to(counts, last->id) = freed;
        *token = *last;
    }
}

bool smp_counts_reserve(smp_counts *counts, const sampler_allocator *allocator, size_t capacity) {
    if (capacity <= counts->capacity) {
        return true;
    }
    smp_counts larger = {.capacity = capacity, .begin = counts->begin, .end = counts->end};
    larger.bucket_bits = smp_ceil_log2(capacity + 1);
    larger.tokens = smp_allocate(allocator, capacity, sizeof *larger.tokens);
    larger.buckets =
        smp_allocate_zeroed(allocator, (size_t)1 << larger.bucket_bits, sizeof *larger.buckets);
    if (larger.tokens == NULL || larger.buckets == NULL) {
        smp_counts_release(&larger, allocator);
        return false;
    }
    for (size_t at = 0; at < counts->distinct; at++) {
        *smp_counts_at(&larger, counts->tokens[at].id) = counts->tokens[at].count;
    }
    smp_counts_release(counts, allocator);
    *counts = larger;
    return true;
}

void smp_counts_release(smp_counts *counts, const sampler_allocator *allocator) {
    smp_release(allocator, counts->tokens);
    smp_release(allocator, counts->buckets);
}

void smp_counts_clear(smp_counts *counts) {
    while (counts->distinct > 0) {
        *first_link_of(counts, counts->tokens[--counts->distinct].id) = 0;
    }
}

void smp_counts_cover(smp_counts *counts, const sampler_token *history, size_t begin, size_t end,
                      size_t vocab_size) {
    if (begin >= counts->end || end <= counts->begin) {
        smp_counts_clear(counts);
        counts->begin = begin;
        counts->end = begin;
    }
    /* Shrinking first keeps within the capacity. */
    while (counts->begin < begin) {
        uncount_token(counts, history[counts->begin++], vocab_size);
    }
    while (counts->end > end) {
        uncount_token(counts, history[--counts->end], vocab_size);
    }
    while (counts->begin > begin) {
        count_token(counts, history[--counts->begin], vocab_size);
    }
    while (counts->end < end) {
        count_token(counts, history[counts->end++], vocab_size);
    }
}
