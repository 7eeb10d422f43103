/* A growing hash table of the words or phrases of a conversation. It keeps each key's 32 bits and
 * never drops one, so no result depends on how much room it was given. */
#ifndef SMP_DETECT_KEY_TABLE_H
#define SMP_DETECT_KEY_TABLE_H

#include "base/memory.h"

typedef struct smp_key_entry {
    uint32_t key;    /* 0 in an empty slot */
    uint8_t count;   /* how often the conversation has it; it stays at UINT8_MAX */
    uint8_t used[2]; /* how often the reply has drawn on it, before and after its first restart */
    bool is_users;
} smp_key_entry;

/* Zero it to start. */
typedef struct smp_key_table {
    smp_key_entry *slots;
    size_t capacity;
    size_t count;
} smp_key_table;

/* Room for `count` keys in all. On failure nothing changes. */
SMP_INTERNAL bool smp_key_table_reserve(smp_key_table *table, const sampler_allocator *allocator,
                                        size_t count);
SMP_INTERNAL void smp_key_table_clear(smp_key_table *table);

/* `to` must have room. */
SMP_INTERNAL void smp_key_table_copy(smp_key_table *to, const smp_key_table *from);

/* The key's entry, or the empty slot where it would go. The table must have some room. */
static inline smp_key_entry *smp_key_table_slot(const smp_key_table *table, uint32_t key) {
    size_t slot = (size_t)((uint64_t)key * table->capacity >> 32);
    while (table->slots[slot].key != key && table->slots[slot].key != 0) {
        slot = slot + 1 < table->capacity ? slot + 1 : 0;
    }
    return &table->slots[slot];
}

/* The key's entry, with a count of 0 if it is new. Null if there is no memory. */
SMP_INTERNAL smp_key_entry *smp_key_table_enter(smp_key_table *table,
                                                const sampler_allocator *allocator, uint32_t key);

/* A well-mixed key that is never 0. */
static inline uint32_t smp_key_of(uint64_t hash) {
    return (uint32_t)((hash ^ hash >> 29) * UINT64_C(0xBF58476D1CE4E5B9) >> 32) | 1;
}

/* The hash of the last three values: each moves the older ones up, until they are gone. */
static inline uint64_t smp_triple_after(uint64_t triple, uint32_t value) {
    return (triple << 22) + (value + UINT64_C(1)) * UINT64_C(0x9E3779B97F4A7C15);
}

#endif
