#include "detect/key_table.h"

#include "base/bits.h"

#include <string.h>

enum { FEWEST_KEYS = 96 };

/* Three slots in four may be full. */
static size_t room_for_keys(const smp_key_table *table) {
    return table->capacity / 4 * 3;
}

static void enter_all_keys(smp_key_table *to, const smp_key_table *from) {
    for (size_t slot = 0; to->count < from->count; slot++) {
        if (from->slots[slot].key != 0) {
            *smp_key_table_slot(to, from->slots[slot].key) = from->slots[slot];
            to->count++;
        }
    }
}

bool smp_key_table_reserve(smp_key_table *table, const sampler_allocator *allocator, size_t count) {
    const size_t room = room_for_keys(table);
    if (count <= room) {
        return true;
    }
    count = smp_max_size(count, smp_max_size(room + room / 2, FEWEST_KEYS));
    smp_key_table larger = {.capacity = (count + 2) / 3 * 4};
    larger.slots = smp_allocate_zeroed(allocator, larger.capacity, sizeof *larger.slots);
    if (larger.slots == NULL) {
        return false;
    }
    enter_all_keys(&larger, table);
    smp_release(allocator, table->slots);
    *table = larger;
    return true;
}

void smp_key_table_clear(smp_key_table *table) {
    if (table->count > 0) {
        memset(table->slots, 0, table->capacity * sizeof *table->slots);
        table->count = 0;
    }
}

void smp_key_table_copy(smp_key_table *to, const smp_key_table *from) {
    if (to->capacity == from->capacity && from->count > 0) {
        memcpy(to->slots, from->slots, from->capacity * sizeof *from->slots);
        to->count = from->count;
    } else {
        smp_key_table_clear(to);
        enter_all_keys(to, from);
    }
}

smp_key_entry *smp_key_table_enter(smp_key_table *table, const sampler_allocator *allocator,
                                   uint32_t key) {
    smp_key_entry *entry = table->capacity > 0 ? smp_key_table_slot(table, key) : NULL;
    if (entry != NULL && entry->key == key) {
        return entry;
    }
    if (entry == NULL || table->count == room_for_keys(table)) {
        if (!smp_key_table_reserve(table, allocator, table->count + 1)) {
            return NULL;
        }
        entry = smp_key_table_slot(table, key);
    }
    entry->key = key;
    table->count++;
    return entry;
}
