/* How much memory a chain's samplers need. Rather than keep a formula beside every allocation,
 * which would drift, it makes a sampler and counts. To keep that out of the caller's arena, the
 * sampler is made for a stand-in: a shallow copy of the chain and its vocabulary, with a counting
 * allocator. */
#include "base/error.h"
#include "base/memory.h"
#include "sequence/sequence.h"

enum { ARENA_ALIGNMENT = 64 };

typedef struct stand_in {
    sampler_allocator scratch;
    size_t bytes;
    sampler_vocab vocab;
    sampler_chain chain;
} stand_in;

static void *allocate_counted(void *context, size_t size) {
    stand_in *copy = context;
    copy->bytes += (size + ARENA_ALIGNMENT - 1) / ARENA_ALIGNMENT * ARENA_ALIGNMENT;
    return copy->scratch.allocate(copy->scratch.context, size);
}

static void release_counted(void *context, void *memory) {
    const stand_in *copy = context;
    smp_release(&copy->scratch, memory);
}

/* Other threads may be changing an object's count of owners, which comes first, so it is not read.
 */
static void copy_past_references(void *to, const void *from, size_t size) {
    _Static_assert(offsetof(sampler_vocab, references) + offsetof(sampler_chain, references) == 0,
                   "the count of owners comes first");
    const size_t skipped = sizeof(smp_references);
    memcpy((char *)to + skipped, (const char *)from + skipped, size - skipped);
}

sampler_status sampler_chain_memory(const sampler_chain *chain, size_t history_length,
                                    const sampler_allocator *scratch, size_t *sampler_bytes,
                                    size_t *workspace_bytes, sampler_error *error) {
    SMP_REQUIRE(chain, error);
    SMP_REQUIRE(sampler_bytes, error);
    SMP_REQUIRE(workspace_bytes, error);
    sampler_allocator allocator;
    SMP_TRY(smp_allocator_adopt(scratch, &allocator, error));
    stand_in *copy = smp_allocate_zeroed(&allocator, 1, sizeof *copy);
    if (copy == NULL) {
        return smp_out_of_memory(error, "measuring a chain");
    }
    copy->scratch = allocator;
    copy_past_references(&copy->vocab, chain->vocab, sizeof copy->vocab);
    copy_past_references(&copy->chain, chain, sizeof copy->chain);
    copy->vocab.allocator = sampler_allocator_init(allocate_counted, release_counted, copy);
    copy->chain.vocab = &copy->vocab;
    for (size_t at = 0; at < chain->stage_count; at++) {
        copy->chain.stages[at].vocab = &copy->vocab;
    }

    sampler_state *sampler = NULL;
    sampler_status status = sampler_create(&copy->chain, 0, &sampler, error);
    const size_t created = copy->bytes;
    status = status != SAMPLER_OK ? status : smp_need_workspace(sampler, error);
    const size_t workspace = copy->bytes - created;
    status = status != SAMPLER_OK ? status : sampler_reserve(sampler, history_length, error);
    if (status == SAMPLER_OK) {
        *sampler_bytes = copy->bytes - workspace;
        *workspace_bytes = workspace;
    }
    sampler_destroy(sampler);
    smp_release(&allocator, copy);
    return status;
}
