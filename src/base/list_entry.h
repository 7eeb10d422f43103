/* A read-only list of strings and runs of ids: stop strings, markers, breakers, bad words. */
#ifndef SMP_LIST_ENTRY_H
#define SMP_LIST_ENTRY_H

#include "sampler.h"

/* Either a string or a run of ids, and never empty. The other pointer is null. */
typedef struct smp_list_entry {
    const uint8_t *bytes;
    const sampler_token *ids;
    size_t length;
} smp_list_entry;

typedef struct smp_stored_entry {
    uint32_t offset; /* in the list's bytes; a run's is aligned for ids */
    uint16_t length;
    bool is_run;
} smp_stored_entry;

/* All zero is an empty one. */
typedef struct smp_list {
    const uint8_t *bytes;
    const smp_stored_entry *entries;
    size_t count;
} smp_list;

static inline smp_list_entry smp_list_at(smp_list list, size_t index) {
    const smp_stored_entry stored = list.entries[index];
    const void *start = list.bytes + stored.offset;
    const smp_list_entry entry = {stored.is_run ? NULL : start, stored.is_run ? start : NULL,
                                  stored.length};
    return entry;
}

#endif
