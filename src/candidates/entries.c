#include "candidates/entries.h"

enum { SHORT_LIST = 8, SHORT_FOR_RADIX = 48, RADIX_BITS = 8, RADIX = 1 << RADIX_BITS };

/* Of the floats from `inside` toward `outside`, the last whose key is at most the radius. */
static float interval_edge(smp_ranking order, double radius, int64_t inside, int64_t outside) {
    while (inside - outside > 1 || outside - inside > 1) {
        const int64_t middle = inside + (outside - inside) / 2;
        if (smp_ranking_key(order, (double)smp_float_at_ordinal(middle)) <= radius) {
            inside = middle;
        } else {
            outside = middle;
        }
    }
    return smp_float_at_ordinal(inside);
}

smp_interval smp_interval_within(smp_ranking order, double radius, bool inclusive) {
    const double reach = inclusive ? radius : -smp_next_double(-radius);
    if (!order.by_distance) {
        /* A host that flushes denormals makes the float after 0 equal to 0. */
        const float low = smp_float_at_least(-reach);
        return (smp_interval){!inclusive && radius == 0 && low == 0 ? FLT_MIN : low, FLT_MAX};
    }
    /* Each side starts from the other's first float, so that a side with none comes out empty. */
    const int64_t above = smp_float_ordinal(smp_float_at_least(order.center));
    const int64_t infinity = smp_float_ordinal(INFINITY);
    return (smp_interval){interval_edge(order, reach, above, -infinity),
                          interval_edge(order, reach, above - 1, infinity)};
}

static inline void swap_entries(smp_entry *a, smp_entry *b) {
    const smp_entry held = *a;
    *a = *b;
    *b = held;
}

static void sift_entry_down(smp_entry *heap, size_t at, size_t count, smp_ranking order) {
    const smp_entry sifted = heap[at];
    for (size_t child = 2 * at + 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && smp_comes_before(order, &heap[child], &heap[child + 1]);
        if (!smp_comes_before(order, &sifted, &heap[child])) {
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
        for (; at > 0 && smp_comes_before(order, sample, samples[at - 1]); at--) {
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
        const bool goes_before = smp_comes_before(order, &entries[at], &pivot);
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

double smp_entries_weight(const smp_entry *entries, size_t count, const smp_softmax *softmax) {
    const double *table = smp_exp_table();
    double total = 0;
    for (size_t at = 0; at < count; at++) {
        const double log_weight =
            smp_mul(entries[at].logit - softmax->max, softmax->inverse_temperature);
        const float weight = (float)smp_exp_with(table, log_weight);
        total += (double)(weight * (entries[at].id < 0 ? softmax->stride : 1));
    }
    return total;
}

size_t smp_entries_take_mass(smp_entry *entries, size_t count, smp_ranking order,
                             const smp_softmax *softmax, double target) {
    size_t first = 0;
    size_t end = count;
    double reached = 0;
    for (unsigned budget = partition_budget(count); end - first > SHORT_LIST && budget > 0;
         budget--) {
        const size_t through = partition(entries + first, end - first, order, 0.5) + 1;
        const double with_pivot = reached + smp_entries_weight(entries + first, through, softmax);
        if (with_pivot >= target) {
            end = first + through - 1;
        } else {
            first += through;
            reached = with_pivot;
        }
    }
    smp_entries_sort(entries + first, end - first, order);
    for (; first < end; first++) {
        reached += smp_entries_weight(entries + first, 1, softmax);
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

/* With no room for a second copy, each entry is swapped to the index of its id. */
static void sort_by_id_in_place(smp_entry *entries, size_t count, size_t capacity) {
    for (size_t at = count; at < capacity; at++) {
        entries[at] = (smp_entry){0, -1};
    }
    for (size_t at = 0; at < count; at++) {
        while (entries[at].id >= 0 && (size_t)entries[at].id != at) {
            swap_entries(&entries[at], &entries[entries[at].id]);
        }
    }
    for (size_t at = 0, kept = 0; kept < count; at++) {
        entries[kept] = entries[at];
        kept += entries[at].id >= 0;
    }
}

void smp_entries_sort_by_id(smp_entry *entries, size_t count, size_t capacity) {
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
    if (count > capacity / 2) {
        sort_by_id_in_place(entries, count, capacity);
        return;
    }
    smp_entry *spare = entries + count;
    _Static_assert(SAMPLER_MAX_VOCAB_SIZE <= 1 << 3 * RADIX_BITS, "an id has three digits");
    distribute_by_digit(entries, spare, count, 0);
    distribute_by_digit(spare, entries, count, RADIX_BITS);
    distribute_by_digit(entries, spare, count, 2 * RADIX_BITS);
    memcpy(entries, spare, count * sizeof *entries);
}
