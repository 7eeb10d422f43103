/* The scratch that a step needs, which a sampler owns or shares with the others of its thread. */
#include "base/error.h"
#include "base/memory.h"
#include "sequence/sequence.h"

sampler_status sampler_workspace_create(const sampler_vocab *vocab, sampler_workspace **workspace,
                                        sampler_error *error) {
    SMP_REQUIRE(workspace, error);
    *workspace = NULL;
    SMP_REQUIRE(vocab, error);
    const size_t mask_size = (vocab->size / 32 + 1) * sizeof(uint32_t);
    sampler_workspace *made = smp_allocate_zeroed(&vocab->allocator, 1, sizeof *made + mask_size);
    if (made != NULL) {
        made->allocator = vocab->allocator;
        made->candidates = smp_candidates_create(&vocab->allocator, vocab->size);
    }
    if (made == NULL || made->candidates == NULL) {
        smp_release(&vocab->allocator, made);
        return smp_out_of_memory(error, "a workspace");
    }
    *workspace = made;
    return SAMPLER_OK;
}

void sampler_workspace_destroy(sampler_workspace *workspace) {
    if (workspace != NULL && smp_drop_owner(&workspace->references)) {
        const sampler_allocator allocator = workspace->allocator;
        smp_candidates_destroy(&allocator, workspace->candidates);
        smp_release(&allocator, workspace);
    }
}

sampler_status smp_check_workspace(const sampler_state *sampler, const sampler_workspace *workspace,
                                   sampler_error *error) {
    const size_t size = smp_chain_of(sampler)->vocab->size;
    if (workspace != NULL && smp_candidates_vocab_size(workspace->candidates) != size) {
        return SMP_FAIL(
            error, SAMPLER_ERROR_ARGUMENT,
            "the workspace is for a vocabulary of %zu tokens, and the sampler's has %zu",
            smp_candidates_vocab_size(workspace->candidates), size);
    }
    return SAMPLER_OK;
}

sampler_status sampler_use_workspace(sampler_state *sampler, sampler_workspace *workspace,
                                     sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    SMP_TRY(smp_check_workspace(sampler, workspace, error));
    if (workspace != NULL) {
        smp_add_owner(&workspace->references);
    } else if (sampler->buffers.owns_workspace) {
        return SAMPLER_OK;
    }
    sampler_workspace_destroy(sampler->buffers.workspace);
    sampler->buffers.workspace = workspace;
    sampler->buffers.owns_workspace = false;
    return SAMPLER_OK;
}

sampler_status smp_need_workspace(sampler_state *sampler, sampler_error *error) {
    if (sampler->buffers.workspace == NULL) {
        SMP_TRY(sampler_workspace_create(smp_chain_of(sampler)->vocab, &sampler->buffers.workspace,
                                         error));
        sampler->buffers.owns_workspace = true;
    }
    return SAMPLER_OK;
}
