/* An allocator that counts, and that fails when told to. */
#ifndef TESTS_SUPPORT_LEDGER_H
#define TESTS_SUPPORT_LEDGER_H

#include "support/test.h"

typedef struct memory_ledger {
    sampler_allocator allocator;
    size_t calls;
    size_t failing_call; /* counted from 1; 0 is none */
    size_t live_blocks;
    size_t live_bytes;
    size_t peak_bytes;
} memory_ledger;

void ledger_init(memory_ledger *ledger);

#endif
