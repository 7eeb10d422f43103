#include "candidates/entries.h"

enum { SHORT_LIST = 8, SHORT_FOR_RADIX = 48, RADIX_BITS = 8, RADIX = 1 << RADIX_BITS };

/* Bitwise operators keep this free of branches, which would be mispredicted half the time. */
static inline bool comes_before(smp_ranking order, const smp_entry *a, const smp_entry *b) {
    const double key_a = smp_ranking_key(order, a->logit);
    const double key_b = smp_ranking_key(order, b->logit);
    return (int)(key_a < key_b) | ((int)(key_a <= key_b) & (int)(a->id < b->id));
}

static inline void swap_entries(smp_entry *a, smp_entry *b) {
    const smp_entry held = *a;
    *a = *b;
    *b = held;
}

static void sift_entry_down(smp_entry *heap, size_t at, size_t count, smp_ranking order) {
    const smp_entry sifted = heap[at];
    for (size_t child = 2 * at + 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && comes_before(order, &heap[child], &heap[child + 1]);
        if (!comes_before(order, &sifted, &heap[child])) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = sifted;
}

void smp_entries_sort(smp_entry *entries, size_t count, smp_ranking order) {
    for (size_t at = count / 2; at-- > 0;) {
        sift_entry_down(entries, at, count, order);
    }
    while (count > 1) {
        swap_entries(&entries[0], &entries[--count]);
        sift_entry_down(entries, 0, count, order);
    }
}

/* Of a few entries spread over the array, the one that lies about `share` of the way along. */
static smp_entry *choose_pivot(smp_entry *entries, size_t count, smp_ranking order, double share) {
    enum { MOST_SAMPLES = 15 };
    const size_t sample_count = count > 512 ? MOST_SAMPLES : 3;
    const size_t stride = count / sample_count;
    smp_entry *samples[MOST_SAMPLES];
    for (size_t taken = 0; taken < sample_count; taken++) {
        smp_entry *sample = &entries[taken * stride + stride / 2];
        size_t at = taken;
        for (; at > 0 && comes_before(order, sample, samples[at - 1]); at--) {
            samples[at] = samples[at - 1];
        }
        samples[at] = sample;
    }
    /* Leaning toward the middle leaves the wanted entry in the smaller side. */
    return samples[1 + (size_t)(share * (double)(2 * sample_count - 6)) / 2];
}

SMP_ALWAYS_INLINE size_t partition_in(smp_entry *entries, size_t count, smp_ranking order) {
    const smp_entry pivot = entries[count - 1];
    size_t before = 0;
    for (size_t at = 0; at + 1 < count; at++) {
        const bool goes_before = comes_before(order, &entries[at], &pivot);
        swap_entries(&entries[at], &entries[before]);
        before += goes_before;
    }
    swap_entries(&entries[before], &entries[count - 1]);
    return before;
}

/* Returns where the pivot ends up. */
static size_t partition(smp_entry *entries, size_t count, smp_ranking order, double share) {
    swap_entries(choose_pivot(entries, count, order, share), &entries[count - 1]);
    const smp_ranking by_distance = {true, order.center};
    return order.by_distance ? partition_in(entries, count, by_distance)
                             : partition_in(entries, count, smp_by_logit());
}

/* Crafted logits could make every pivot a bad one, so after this many the rest is sorted. */
static unsigned partition_budget(size_t count) {
    return 2 * smp_ceil_log2(count) + 8;
}

void smp_entries_take_count(smp_entry *entries, size_t count, smp_ranking order, size_t wanted) {
    SMP_ASSERT(wanted >= 1 && wanted <= count);
    for (unsigned budget = partition_budget(count); count > SHORT_LIST && budget > 0; budget--) {
        const size_t pivot = partition(entries, count, order, (double)wanted / (double)count);
        if (pivot + 1 == wanted) {
            return;
        }
        if (pivot >= wanted) {
            count = pivot;
        } else {
            entries += pivot + 1;
            count -= pivot + 1;
            wanted -= pivot + 1;
        }
    }
    smp_entries_sort(entries, count, order);
}

static double weight_of(const smp_entry *entries, size_t count) {
    double even = 0;
    double odd = count % 2 == 1 ? entries[count - 1].weight : 0;
    for (size_t at = 0; at + 1 < count; at += 2) {
        even += entries[at].weight;
        odd += entries[at + 1].weight;
    }
    return even + odd;
}

size_t smp_entries_take_mass(smp_entry *entries, size_t count, smp_ranking order, double target) {
    size_t first = 0;
    size_t end = count;
    double reached = 0;
    for (unsigned budget = partition_budget(count); end - first > SHORT_LIST && budget > 0;
         budget--) {
        const size_t through = partition(entries + first, end - first, order, 0.5) + 1;
        const double with_pivot = reached + weight_of(entries + first, through);
        if (with_pivot >= target) {
            end = first + through - 1;
        } else {
            first += through;
            reached = with_pivot;
        }
    }
    smp_entries_sort(entries + first, end - first, order);
    for (; first < end; first++) {
        reached += entries[first].weight;
        if (reached >= target) {
            return first + 1;
        }
    }
    /* What lies at `end` is a pivot that was seen to reach the target. */
    return end < count ? end + 1 : 0;
}

size_t smp_entries_take_ties(smp_entry *entries, size_t count, smp_ranking order, size_t taken) {
    const double last_key = smp_ranking_key(order, entries[taken - 1].logit);
    for (size_t at = taken; at < count; at++) {
        if (smp_ranking_key(order, entries[at].logit) == last_key) {
            swap_entries(&entries[at], &entries[taken++]);
        }
    }
    return taken;
}

size_t smp_entries_keep_from(smp_entry *entries, size_t count, double low) {
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        /* Filters mostly drop nearly all, and then skipping beats copying. */
        while (at + 4 < count &&
               smp_max(smp_max(entries[at].logit, entries[at + 1].logit),
                       smp_max(entries[at + 2].logit, entries[at + 3].logit)) < low) {
            at += 4;
        }
        const bool stays = entries[at].logit >= low;
        entries[kept] = entries[at];
        kept += stays;
    }
    return kept;
}

static void insertion_sort_by_id(smp_entry *entries, size_t count) {
    for (size_t next = 1; next < count; next++) {
        const smp_entry entry = entries[next];
        size_t at = next;
        for (; at > 0 && entries[at - 1].id > entry.id; at--) {
            entries[at] = entries[at - 1];
        }
        entries[at] = entry;
    }
}

static void distribute_by_digit(const smp_entry *from, smp_entry *to, size_t count,
                                unsigned shift) {
    uint32_t starts[RADIX + 1] = {0};
    for (size_t at = 0; at < count; at++) {
        starts[((uint32_t)from[at].id >> shift) % RADIX + 1]++;
    }
    for (size_t digit = 1; digit < RADIX; digit++) {
        starts[digit] += starts[digit - 1];
    }
    for (size_t at = 0; at < count; at++) {
        to[starts[((uint32_t)from[at].id >> shift) % RADIX]++] = from[at];
    }
}

void smp_entries_sort_by_id(smp_entry *entries, size_t count, smp_entry *spare) {
    size_t ascending = 1;
    while (ascending < count && entries[ascending - 1].id < entries[ascending].id) {
        ascending++;
    }
    if (ascending >= count) {
        return;
    }
    if (count <= SHORT_FOR_RADIX) {
        insertion_sort_by_id(entries, count);
        return;
    }
    _Static_assert(SAMPLER_MAX_VOCAB_SIZE <= 1 << 3 * RADIX_BITS, "an id has three digits");
    distribute_by_digit(entries, spare, count, 0);
    distribute_by_digit(spare, entries, count, RADIX_BITS);
    distribute_by_digit(entries, spare, count, 2 * RADIX_BITS);
    memcpy(entries, spare, count * sizeof *entries);
}
