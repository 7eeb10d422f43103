/* The table has a fixed number of slots, and a later hash takes a slot from an earlier one. A short
 * output gets fewer entries, but probes among them for the same slots. So what is forgotten, and
 * with it every answer, is independent of the room reserved. */
#include "loop/copies.h"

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

static uint32_t copy_entry_hash(const smp_copies *copies, uint32_t entry) {
    return copies->tokens[copy_entry_position(entry)].hashes[(entry - 1) % COPY_CONTEXT_COUNT];
}

static size_t copy_slot(uint32_t hash) {
    return (uint32_t)(hash * UINT32_C(0x9E3779B1)) >> (32 - COPY_SLOT_BITS);
}

static uint32_t *find_copy_entry(const smp_copies *copies, uint32_t hash) {
    const size_t slot = copy_slot(hash);
    if (copies->entry_count == COPY_SLOT_COUNT) {
        return &copies->entries[slot];
    }
    for (size_t probe = slot;; probe++) {
        uint32_t *entry = &copies->entries[probe & (copies->entry_count - 1)];
        if (*entry == 0 || copy_slot(copy_entry_hash(copies, *entry)) == slot) {
            return entry;
        }
    }
}

bool smp_copies_reserve(smp_copies *copies, const sampler_allocator *allocator, size_t capacity) {
    if (!smp_grow(allocator, &copies->tokens, &copies->capacity, copies->length, capacity,
                  sizeof *copies->tokens)) {
        return false;
    }
    const size_t half_full = smp_min_size(2 * COPY_CONTEXT_COUNT * capacity, COPY_SLOT_COUNT);
    const size_t entry_count = (size_t)1 << smp_ceil_log2(half_full);
    if (entry_count <= copies->entry_count) {
        return true;
    }
    uint32_t *entries = smp_allocate_zeroed(allocator, entry_count, sizeof *entries);
    if (entries == NULL) {
        return false;
    }
    smp_release(allocator, copies->entries);
    copies->entries = entries;
    copies->entry_count = entry_count;
    for (size_t position = 0; position < copies->length; position++) {
        for (size_t context = 0; context < COPY_CONTEXT_COUNT; context++) {
            *find_copy_entry(copies, copies->tokens[position].hashes[context]) =
                copy_entry(position, context);
        }
    }
    return true;
}

void smp_copies_release(smp_copies *copies, const sampler_allocator *allocator) {
    smp_release(allocator, copies->tokens);
    smp_release(allocator, copies->entries);
}

/* Enters the context that ends at `position`, and returns how far back it last stood, or 0. */
static size_t enter_copy_context(smp_copies *copies, size_t position, size_t context,
                                 uint32_t hash) {
    uint32_t *entry = find_copy_entry(copies, hash);
    const uint32_t earlier = *entry;
    copies->tokens[position].hashes[context] = hash;
    copies->tokens[position].displaced[context] = earlier;
    *entry = copy_entry(position, context);

    const size_t lag = position - copy_entry_position(earlier);
    const bool found =
        earlier != 0 && lag <= SMP_MAX_PERIOD && copy_entry_hash(copies, earlier) == hash;
    return found ? lag : 0;
}

void smp_copies_push(smp_copies *copies, const sampler_token *output) {
    const size_t position = copies->length++;
    smp_copy *copy = &copies->tokens[position];
    const uint64_t token = (uint64_t)output[position] + 1;
    const uint64_t pair = position > 0 ? ((uint64_t)output[position - 1] + 1) << 32 | token : token;

    /* Each step shifts older tokens up by a bit, so the 33rd has left the hash. */
    const uint32_t rolled = position > 0 ? copy[-1].hashes[COPY_LONG] << 1 : 0;
    const size_t short_lag =
        enter_copy_context(copies, position, COPY_SHORT, (uint32_t)(smp_mix(pair) >> 32));
    const size_t long_lag =
        enter_copy_context(copies, position, COPY_LONG, rolled + (uint32_t)smp_mix(token));

    /* The lag outlives a miss, which is how a copy goes on after a changed slot. */
    size_t lag = position > 0 ? copy[-1].lag : 0;
    size_t depth = 0;
    if (lag != 0 && output[position] == output[position - lag]) {
        copy->kind = SMP_COPY_FOLLOWED;
        depth = copies->tokens[position - lag].depth;
        if (long_lag != 0) {
            depth = smp_max_size(depth, copies->tokens[position - long_lag].depth);
        }
        depth = smp_min_size(depth + 1, SMP_MAX_COPY_DEPTH);
    } else if (long_lag != 0 || short_lag != 0) {
        copy->kind = SMP_COPY_JUMP;
        lag = long_lag != 0 ? long_lag : short_lag;
    } else {
        copy->kind = SMP_COPY_NEW;
    }
    copy->lag = (uint16_t)lag;
    copy->depth = (uint8_t)depth;
}

void smp_copies_rewind(smp_copies *copies, size_t length) {
    if (length == 0 && copies->length > copies->entry_count / 16) {
        memset(copies->entries, 0, copies->entry_count * sizeof *copies->entries);
        copies->length = 0;
    }
    while (copies->length > length) {
        const smp_copy *copy = &copies->tokens[--copies->length];
        for (size_t context = COPY_CONTEXT_COUNT; context-- > 0;) {
            *find_copy_entry(copies, copy->hashes[context]) = copy->displaced[context];
        }
    }
}
