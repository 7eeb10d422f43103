/* Creating a sampler, giving it room, and destroying it. */
#include "base/error.h"
#include "base/memory.h"
#include "sequence/sequence.h"

enum { FIRST_CAPACITY = 128 };

/* The worst case for held text, all of it the longest piece, would dwarf a sampler's other memory.
 */
enum { BYTES_PER_HELD_TOKEN = 8 };

static sampler_status grow_to(sampler_state *sampler, size_t capacity, sampler_error *error) {
    const smp_history *history = smp_history_of(sampler);
    if (capacity <= sampler->guard.capacity) {
        return SAMPLER_OK;
    }
    const bool learns = smp_chain_adaptive_stage(smp_chain_of(sampler)) != NULL;
    if ((learns &&
         !smp_grow(smp_allocator_of(sampler), &sampler->learned, &sampler->learned_capacity,
                   sampler->learned != NULL ? history->length + 1 : 0, capacity + 1,
                   sizeof *sampler->learned)) ||
        !smp_indexes_reserve(&sampler->indexes, history, capacity) ||
        !smp_guard_reserve(&sampler->guard, capacity)) {
        return smp_out_of_memory(error, "the history");
    }
    return SAMPLER_OK;
}

sampler_status smp_make_room(sampler_state *sampler, size_t count, sampler_error *error) {
    if (count <= sampler->guard.capacity - smp_history_of(sampler)->length) {
        return SAMPLER_OK;
    }
    size_t capacity = 0;
    SMP_TRY(smp_guard_plan_room(&sampler->guard, smp_history_of(sampler)->length, count, &capacity,
                                error));
    return grow_to(sampler, capacity, error);
}

sampler_status smp_sampler_new(const sampler_chain *chain, const smp_indexes *original,
                               size_t length, size_t capacity, sampler_state **sampler,
                               sampler_error *error) {
    sampler_state *made = smp_allocate_zeroed(&chain->vocab->allocator, 1, sizeof *made);
    if (made == NULL) {
        return smp_out_of_memory(error, "the sampler");
    }
    smp_add_owner(&chain->references);
    made->indexes.chain = chain;
    made->buffers.edit_list.allocator = made->buffers.probe.allocator = &chain->vocab->allocator;
    made->pending = SMP_NO_UPDATE;
    sampler_status status =
        smp_guard_init(&made->guard, chain->vocab, chain->stopping, chain->markers)
            ? smp_indexes_create(&made->indexes, original, error)
            : smp_out_of_memory(error, "the sampler");
    for (size_t span = 0; chain->stopping->host_rewinds && span < SMP_CHAIN_SPANS; span++) {
        made->guard.banned = chain->banned[span] != NULL ? chain->banned : made->guard.banned;
    }
    if (status == SAMPLER_OK) {
        capacity = smp_max_size(length + FIRST_CAPACITY, capacity);
        status = grow_to(made, smp_min_size(capacity, SAMPLER_MAX_HISTORY), error);
    }
    if (status != SAMPLER_OK) {
        sampler_destroy(made);
        return status;
    }
    const smp_stage *adaptive = smp_chain_adaptive_stage(chain);
    for (size_t at = 0; adaptive != NULL && at <= length; at++) {
        made->learned[at] = at > 0 ? made->learned[0] : adaptive->kind->first_value(adaptive);
    }
    *sampler = made;
    return SAMPLER_OK;
}

sampler_status smp_sampler_load(const sampler_chain *chain, const smp_transcript *transcript,
                                size_t capacity, sampler_state **sampler, sampler_error *error) {
    SMP_TRY(smp_sampler_new(chain, NULL, transcript->history.length, capacity, sampler, error));
    if (!smp_guard_load(&(*sampler)->guard, transcript)) {
        sampler_destroy(*sampler);
        *sampler = NULL;
        return smp_out_of_memory(error, "the history");
    }
    smp_indexes_grow(&(*sampler)->indexes, smp_history_of(*sampler), 0);
    return SAMPLER_OK;
}

sampler_status sampler_create(const sampler_chain *chain, uint64_t seed, sampler_state **sampler,
                              sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    *sampler = NULL;
    SMP_REQUIRE(chain, error);
    SMP_TRY(smp_sampler_new(chain, NULL, 0, 0, sampler, error));
    (*sampler)->seed = smp_chain_seed(chain, seed);
    return SAMPLER_OK;
}

void sampler_destroy(sampler_state *sampler) {
    if (sampler == NULL) {
        return;
    }
    const sampler_chain *chain = smp_chain_of(sampler);
    const sampler_allocator *allocator = smp_allocator_of(sampler);
    smp_buffers *buffers = &sampler->buffers;
    smp_edit_list_release(&buffers->edit_list);
    smp_edit_list_release(&buffers->probe);
    smp_release(allocator, buffers->deltas);
    sampler_workspace_destroy(buffers->workspace);
    smp_release(allocator, sampler->learned);
    smp_indexes_release(&sampler->indexes);
    smp_guard_release(&sampler->guard);
    smp_release(allocator, sampler);
    sampler_chain_destroy((sampler_chain *)chain);
}

sampler_status smp_check_sampler(const sampler_state *sampler, sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    if (sampler->indexes.slot_count != smp_chain_of(sampler)->slot_count) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "the chain has gained a stage since this sampler was created");
    }
    return SAMPLER_OK;
}

sampler_status smp_need_probe(sampler_state *sampler, sampler_error *error) {
    smp_edit_list *probe = &sampler->buffers.probe;
    if (probe->capacity == 0) {
        smp_edit_list_start(probe, SAMPLER_EDIT_LISTED, (smp_ids){NULL, 0});
    }
    return probe->capacity > 0 ? SAMPLER_OK : smp_out_of_memory(error, "a draft");
}

sampler_status smp_reserve_buffers(sampler_state *sampler, size_t length, sampler_error *error) {
    const smp_guard *guard = &sampler->guard;
    smp_buffers *buffers = &sampler->buffers;
    /* A step's text is what was held, and one token whose every byte may need replacing. */
    const size_t size = SAMPLER_MAX_ENTRY_LENGTH + 3 * guard->vocab->longest_piece +
                        (guard->rules->loops.hides ? BYTES_PER_HELD_TOKEN * length : 0);
    if (smp_vocab_has_bytes(guard->vocab) &&
        !smp_grow(smp_allocator_of(sampler), &buffers->deltas, &buffers->delta_bytes, 0, size, 1)) {
        return smp_out_of_memory(error, "a step's text");
    }
    if (sampler->indexes.drafts.capacity > 0) {
        SMP_TRY(smp_need_probe(sampler, error));
    }
    buffers->reserved = smp_max_size(buffers->reserved, length + 1);
    return SAMPLER_OK;
}

sampler_status sampler_reserve(sampler_state *sampler, size_t history_length,
                               sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    if (history_length > SAMPLER_MAX_HISTORY) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT,
                        "a history of %zu tokens is past the limit of %d", history_length,
                        SAMPLER_MAX_HISTORY);
    }
    SMP_TRY(grow_to(sampler, history_length, error));
    SMP_TRY(smp_need_workspace(sampler, error));
    return smp_reserve_buffers(sampler, history_length, error);
}

sampler_status sampler_reseed(sampler_state *sampler, uint64_t seed, sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    sampler->seed = seed;
    return SAMPLER_OK;
}
