/* Creating, growing and copying a sampler, and changing its chain. */
#include "base/error.h"
#include "base/memory.h"
#include "sequence/sequence.h"
#include "stages/edit_list.h"

enum { FIRST_CAPACITY = 128 };

/* Room for the adaptive stage's values, with those of `from`, or else its first value throughout.
 */
static bool make_learned(const sampler_chain *chain, const double *from, size_t length,
                         size_t capacity, double **learned) {
    const smp_stage *adaptive = smp_chain_adaptive_stage(chain);
    *learned = NULL;
    if (adaptive == NULL) {
        return true;
    }
    *learned = smp_allocate(&chain->vocab->allocator, capacity + 1, sizeof **learned);
    const double first = adaptive->kind->first_value(adaptive);
    for (size_t at = 0; *learned != NULL && at <= length; at++) {
        (*learned)[at] = from != NULL ? from[at] : first;
    }
    return *learned != NULL;
}

/* Gives `to` its own copies of the tokens and learned values of `from`, with room to grow. */
static bool copy_by_position(const sampler_chain *chain, const smp_record *from, size_t capacity,
                             smp_record *to) {
    const sampler_allocator *allocator = &chain->vocab->allocator;
    const size_t length = from->history.length;
    sampler_token *tokens = smp_allocate(allocator, capacity, sizeof *tokens);
    double *learned = NULL;
    if (tokens == NULL || !make_learned(chain, from->learned, length, capacity, &learned)) {
        smp_release(allocator, tokens);
        return false;
    }
    if (length > 0) {
        memcpy(tokens, from->history.tokens, length * sizeof *tokens);
    }
    to->history.tokens = tokens;
    to->learned = learned;
    return true;
}

static void release_record(const sampler_allocator *allocator, smp_record *record) {
    smp_release(allocator, record->history.tokens);
    smp_release(allocator, record->learned);
    smp_release(allocator, record->turns);
    smp_release(allocator, record->log.events);
}

static sampler_status make_sampler(const sampler_chain *chain, const smp_record *record,
                                   const smp_derived *original, size_t capacity,
                                   sampler_state **sampler, sampler_error *error) {
    const sampler_allocator *allocator = &chain->vocab->allocator;
    sampler_state made = {.record = *record, .turn_capacity = record->turn_count};
    made.capacity = smp_min_size(smp_max_size(record->history.length + FIRST_CAPACITY, capacity),
                                 SAMPLER_MAX_HISTORY);
    if (!copy_by_position(chain, record, made.capacity, &made.record)) {
        return smp_out_of_memory(error, "the history");
    }
    made.record.turns =
        smp_duplicate(allocator, record->turns, record->turn_count, sizeof(smp_turn));
    sampler_state *home = smp_allocate(allocator, 1, sizeof *home);
    const sampler_status status =
        !smp_events_copy(&made.record.log, &record->log, allocator,
                         smp_control_event_room(chain->stopping, chain->markers, made.capacity)) ||
                made.record.turns == NULL || home == NULL
            ? smp_out_of_memory(error, "the sampler")
            : smp_derived_create(&made.derived, chain, &made.record.history, &made.record.log,
                                 made.capacity, original, error);
    if (status != SAMPLER_OK) {
        release_record(allocator, &made.record);
        smp_release(allocator, home);
        return status;
    }
    smp_add_owner(&chain->references);
    *home = made;
    *sampler = home;
    return SAMPLER_OK;
}

sampler_status smp_sampler_from_record(const sampler_chain *chain, const smp_record *record,
                                       const smp_derived *original, sampler_state **sampler,
                                       sampler_error *error) {
    return make_sampler(chain, record, original, 0, sampler, error);
}

sampler_status smp_clone_with_room(const sampler_state *sampler, size_t capacity,
                                   sampler_state **clone, sampler_error *error) {
    return make_sampler(smp_chain_of(sampler), &sampler->record, &sampler->derived, capacity, clone,
                        error);
}

sampler_status sampler_create(const sampler_chain *chain, uint64_t seed, sampler_state **sampler,
                              sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    *sampler = NULL;
    SMP_REQUIRE(chain, error);
    const smp_record empty = {.seed = smp_chain_seed(chain, seed), .pending = SMP_NO_UPDATE};
    return smp_sampler_from_record(chain, &empty, NULL, sampler, error);
}

/* Room for the text of one step: a token, and what was held before it. Its worst case, a whole
 * output of the longest piece, would dwarf all else, so held tokens count as roomy words. */
static sampler_status reserve_deltas(sampler_state *sampler, size_t length, sampler_error *error) {
    enum { BYTES_PER_HELD_TOKEN = 8 };
    const sampler_chain *chain = smp_chain_of(sampler);
    const size_t size = SAMPLER_MAX_ENTRY_LENGTH + 3 * chain->vocab->longest_piece +
                        (chain->stopping->hides_loops ? BYTES_PER_HELD_TOKEN * length : 0);
    return !smp_vocab_has_bytes(chain->vocab) ||
                   smp_grow(smp_allocator_of(sampler), &sampler->deltas, &sampler->delta_bytes, 0,
                            size, 1)
               ? SAMPLER_OK
               : smp_out_of_memory(error, "a step's text");
}

sampler_status sampler_clone(const sampler_state *sampler, sampler_state **clone,
                             sampler_error *error) {
    SMP_REQUIRE(clone, error);
    *clone = NULL;
    SMP_TRY(smp_check_sampler(sampler, error));
    const bool was_reserved = sampler->reserved > 0;
    SMP_TRY(smp_clone_with_room(sampler, sampler->reserved - was_reserved, clone, error));
    (*clone)->reserved = sampler->reserved;
    sampler_status status =
        was_reserved && sampler->owns_workspace ? smp_need_workspace(*clone, error) : SAMPLER_OK;
    if (status == SAMPLER_OK && was_reserved) {
        status = reserve_deltas(*clone, sampler->reserved - 1, error);
    }
    if (status != SAMPLER_OK) {
        sampler_destroy(*clone);
        *clone = NULL;
    }
    return status;
}

void sampler_destroy(sampler_state *sampler) {
    if (sampler == NULL) {
        return;
    }
    const sampler_chain *chain = smp_chain_of(sampler);
    const sampler_allocator *allocator = smp_allocator_of(sampler);
    if (sampler->edit_list != NULL) {
        smp_edit_list_release(sampler->edit_list);
        smp_release(allocator, sampler->edit_list);
    }
    smp_release(allocator, sampler->deltas);
    sampler_workspace_destroy(sampler->workspace);
    smp_derived_release(&sampler->derived);
    release_record(allocator, &sampler->record);
    smp_release(allocator, sampler);
    sampler_chain_destroy((sampler_chain *)chain);
}

const sampler_chain *sampler_get_chain(const sampler_state *sampler) {
    return sampler != NULL ? smp_chain_of(sampler) : NULL;
}

sampler_status smp_check_sampler(const sampler_state *sampler, sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    if (sampler->derived.slot_count != smp_chain_of(sampler)->slot_count) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "the chain has gained a stage since this sampler was created");
    }
    return SAMPLER_OK;
}

sampler_status smp_grow_to(sampler_state *sampler, size_t capacity, sampler_error *error) {
    if (capacity <= sampler->capacity) {
        return SAMPLER_OK;
    }
    smp_record *record = &sampler->record;
    const smp_record old = *record;
    if (!smp_reserve_events(record, smp_chain_of(sampler), capacity) ||
        !smp_derived_reserve(&sampler->derived, &record->history, capacity) ||
        !copy_by_position(smp_chain_of(sampler), &old, capacity, record)) {
        return smp_out_of_memory(error, "the history");
    }
    smp_release(smp_allocator_of(sampler), old.history.tokens);
    smp_release(smp_allocator_of(sampler), old.learned);
    sampler->capacity = capacity;
    return SAMPLER_OK;
}

static sampler_status check_history_limit(size_t length, size_t more, sampler_error *error) {
    if (more > SAMPLER_MAX_HISTORY - length) {
        return SMP_FAIL(error, SAMPLER_ERROR_LIMIT,
                        "%zu tokens after %zu would take the history past the limit of %d", more,
                        length, SAMPLER_MAX_HISTORY);
    }
    return SAMPLER_OK;
}

sampler_status smp_make_room(sampler_state *sampler, size_t count, sampler_error *error) {
    const size_t length = sampler->record.history.length;
    SMP_TRY(check_history_limit(length, count, error));
    if (length + count <= sampler->capacity) {
        return SAMPLER_OK;
    }
    /* A long prompt gets room for an answer too, so that its first token does not index it again.
     */
    const size_t roomy = smp_max_size(2 * sampler->capacity, length + count + count / 8);
    return smp_grow_to(sampler, smp_min_size(roomy, SAMPLER_MAX_HISTORY), error);
}

sampler_status sampler_reserve(sampler_state *sampler, size_t history_length,
                               sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    SMP_TRY(check_history_limit(0, history_length, error));
    SMP_TRY(smp_grow_to(sampler, history_length, error));
    SMP_TRY(smp_need_workspace(sampler, error));
    SMP_TRY(reserve_deltas(sampler, history_length, error));
    sampler->reserved = smp_max_size(sampler->reserved, history_length + 1);
    return SAMPLER_OK;
}

sampler_status sampler_reseed(sampler_state *sampler, uint64_t seed, sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    sampler->record.seed = seed;
    return SAMPLER_OK;
}

/* What was learned carries over only to a stage of the same kind and aim. */
static bool learns_alike(const sampler_state *sampler, const sampler_chain *chain) {
    const smp_stage *old = smp_chain_adaptive_stage(smp_chain_of(sampler));
    const smp_stage *next = smp_chain_adaptive_stage(chain);
    return sampler->record.learned != NULL && old != NULL && next != NULL &&
           old->kind == next->kind && old->kind->first_value(old) == next->kind->first_value(next);
}

sampler_status sampler_set_chain(sampler_state *sampler, const sampler_chain *chain,
                                 sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    SMP_REQUIRE(chain, error);
    if (chain->vocab != smp_chain_of(sampler)->vocab) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "the chain was made for another vocabulary");
    }
    smp_record *record = &sampler->record;
    const bool keeps_learned = learns_alike(sampler, chain);
    double *learned = NULL;
    if (!smp_reserve_events(record, chain, sampler->capacity) ||
        !make_learned(chain, keeps_learned ? record->learned : NULL, record->history.length,
                      sampler->capacity, &learned)) {
        return smp_out_of_memory(error, "the history");
    }
    smp_derived derived;
    const sampler_status status = smp_derived_create(&derived, chain, &record->history,
                                                     &record->log, sampler->capacity, NULL, error);
    if (status != SAMPLER_OK) {
        smp_release(smp_allocator_of(sampler), learned);
        return status;
    }
    smp_release(smp_allocator_of(sampler), record->learned);
    smp_derived_release(&sampler->derived);
    smp_add_owner(&chain->references);
    sampler_chain_destroy((sampler_chain *)smp_chain_of(sampler));
    sampler->derived = derived;
    record->learned = learned;
    record->pending = keeps_learned ? record->pending : SMP_NO_UPDATE;
    return SAMPLER_OK;
}
