#include "support/ledger.h"

typedef union block_header {
    size_t size;
    max_align_t alignment;
} block_header;

static void *allocate(void *context, size_t size) {
    memory_ledger *ledger = context;
    if (++ledger->calls == ledger->failing_call) {
        return NULL;
    }
    block_header *header = malloc(sizeof *header + size);
    if (header == NULL) {
        return NULL;
    }
    header->size = size;
    ledger->live_blocks++;
    ledger->live_bytes += size;
    if (ledger->live_bytes > ledger->peak_bytes) {
        ledger->peak_bytes = ledger->live_bytes;
    }
    /* A host's allocator need not hand out zeros. */
    return memset(header + 1, 0xA5, size);
}

static void release(void *context, void *memory) {
    memory_ledger *ledger = context;
    require(memory != NULL && ledger->live_blocks > 0, "released what was not allocated");
    block_header *header = (block_header *)memory - 1;
    ledger->live_blocks--;
    ledger->live_bytes -= header->size;
    volatile unsigned char *bytes =
        memory; /* so that a read after this shows without a sanitizer */
    for (size_t i = 0; i < header->size && i < 256; i++) {
        bytes[i] = 0x5A;
    }
    free(header);
}

void ledger_init(memory_ledger *ledger) {
    memset(ledger, 0, sizeof *ledger);
    ledger->allocator = sampler_allocator_init(allocate, release, ledger);
}
