/* The table has a fixed number of slots, and a later hash takes a slot from an earlier one. A short
 * output gets fewer entries, but probes among them for the same slots. So what is forgotten, and
 * with it every answer, is independent of the room reserved. */
#include "loop/matches.h"

#include "base/bits.h"
#include "base/memory.h"
#include "loop/repeat.h"

#include <string.h>

enum { COPY_SLOT_BITS = 15, COPY_SLOT_COUNT = 1 << COPY_SLOT_BITS };
enum { COPY_SHORT, COPY_LONG, COPY_CONTEXT_COUNT };

/* An entry is 0 while empty. */
static uint32_t copy_entry(size_t position, size_t context) {
    return (uint32_t)(position * COPY_CONTEXT_COUNT + context + 1);
}

static size_t copy_entry_position(uint32_t entry) {
    return (entry - 1) / COPY_CONTEXT_COUNT;
}

static uint32_t copy_entry_hash(const smp_matches *matches, uint32_t entry) {
    return matches->tokens[copy_entry_position(entry)].hashes[(entry - 1) % COPY_CONTEXT_COUNT];
}

static size_t copy_slot(uint32_t hash) {
    return (uint32_t)(hash * UINT32_C(0x9E3779B1)) >> (32 - COPY_SLOT_BITS);
}

static uint32_t *find_copy_entry(const smp_matches *matches, uint32_t hash) {
    const size_t slot = copy_slot(hash);
    if (matches->entry_count == COPY_SLOT_COUNT) {
        return &matches->entries[slot];
    }
    for (size_t probe = slot;; probe++) {
        uint32_t *entry = &matches->entries[probe & (matches->entry_count - 1)];
        if (*entry == 0 || copy_slot(copy_entry_hash(matches, *entry)) == slot) {
            return entry;
        }
    }
}

bool smp_matches_reserve(smp_matches *matches, const sampler_allocator *allocator,
                         size_t capacity) {
    if (!smp_grow(allocator, &matches->tokens, &matches->capacity, matches->length, capacity,
                  sizeof *matches->tokens)) {
        return false;
    }
    const size_t half_full = smp_min_size(2 * COPY_CONTEXT_COUNT * capacity, COPY_SLOT_COUNT);
    const size_t entry_count = (size_t)1 << smp_ceil_log2(half_full);
    if (entry_count <= matches->entry_count) {
        return true;
    }
    uint32_t *entries = smp_allocate_zeroed(allocator, entry_count, sizeof *entries);
    if (entries == NULL) {
        return false;
    }
    smp_release(allocator, matches->entries);
    matches->entries = entries;
    matches->entry_count = entry_count;
    for (size_t position = 0; position < matches->length; position++) {
        for (size_t context = 0; context < COPY_CONTEXT_COUNT; context++) {
            *find_copy_entry(matches, matches->tokens[position].hashes[context]) =
                copy_entry(position, context);
        }
    }
    return true;
}

void smp_matches_release(smp_matches *matches, const sampler_allocator *allocator) {
    smp_release(allocator, matches->tokens);
    smp_release(allocator, matches->entries);
}

/* Enters the context that ends at `position`, and returns how far back it last stood, or 0. */
static size_t enter_copy_context(smp_matches *matches, size_t position, size_t context,
                                 uint32_t hash) {
    uint32_t *entry = find_copy_entry(matches, hash);
    const uint32_t earlier = *entry;
    matches->tokens[position].hashes[context] = hash;
    matches->tokens[position].displaced[context] = earlier;
    *entry = copy_entry(position, context);

    const size_t distance = position - copy_entry_position(earlier);
    const bool found =
        earlier != 0 && distance <= SMP_MAX_PERIOD && copy_entry_hash(matches, earlier) == hash;
    return found ? distance : 0;
}

void smp_matches_push(smp_matches *matches, const sampler_token *output) {
    const size_t position = matches->length++;
    smp_copy *copy = &matches->tokens[position];
    const uint64_t token = (uint64_t)output[position] + 1;
    const uint64_t pair = position > 0 ? ((uint64_t)output[position - 1] + 1) << 32 | token : token;

    /* Each step shifts older tokens up by a bit, so the 33rd has left the hash. */
    const uint32_t rolled = position > 0 ? copy[-1].hashes[COPY_LONG] << 1 : 0;
    const size_t short_distance =
        enter_copy_context(matches, position, COPY_SHORT, (uint32_t)(smp_mix(pair) >> 32));
    const size_t long_distance =
        enter_copy_context(matches, position, COPY_LONG, rolled + (uint32_t)smp_mix(token));

    /* The distance outlives a miss, which is how a copy goes on after a changed slot. */
    size_t distance = position > 0 ? copy[-1].distance : 0;
    size_t depth = 0;
    if (distance != 0 && output[position] == output[position - distance]) {
        copy->kind = SMP_COPY_FOLLOWED;
        depth = matches->tokens[position - distance].depth;
        if (long_distance != 0) {
            depth = smp_max_size(depth, matches->tokens[position - long_distance].depth);
        }
        depth = smp_min_size(depth + 1, SMP_MAX_COPY_DEPTH);
    } else if (long_distance != 0 || short_distance != 0) {
        copy->kind = SMP_COPY_JUMP;
        distance = long_distance != 0 ? long_distance : short_distance;
    } else {
        copy->kind = SMP_COPY_NEW;
    }
    copy->distance = (uint16_t)distance;
    copy->depth = (uint8_t)depth;
}

void smp_matches_rewind(smp_matches *matches, size_t length) {
    if (length == 0 && matches->length > matches->entry_count / 16) {
        memset(matches->entries, 0, matches->entry_count * sizeof *matches->entries);
        matches->length = 0;
    }
    while (matches->length > length) {
        const smp_copy *copy = &matches->tokens[--matches->length];
        for (size_t context = COPY_CONTEXT_COUNT; context-- > 0;) {
            *find_copy_entry(matches, copy->hashes[context]) = copy->displaced[context];
        }
    }
}
