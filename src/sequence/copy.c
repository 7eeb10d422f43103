/* One sampler from another: a clone, a copy into an existing one, and the same under a new chain.
 */
#include "base/error.h"
#include "sequence/sequence.h"
#include "stages/custom.h"

/* How many tokens the two have indexed alike. Beams share most of their history. */
static size_t shared_length(const smp_history *a, const smp_history *b) {
    const size_t prompt = a->output_start;
    if (prompt != b->output_start ||
        memcmp(a->tokens, b->tokens, prompt * sizeof(sampler_token)) != 0) {
        return 0;
    }
    size_t length = prompt;
    while (length < smp_min_size(a->length, b->length) && a->tokens[length] == b->tokens[length]) {
        length++;
    }
    return length;
}

static void copy_learned(sampler_state *to, const sampler_state *from) {
    smp_copy_items(to->learned, from->learned, smp_history_of(from)->length + 1, sizeof(double));
    to->pending = from->pending;
}

/* They have the same chain, and `to` has room. The guard is copied as it is. The indexes, which may
 * be far larger, go back to where the two part, and take in only the rest. */
static sampler_status copy_into(sampler_state *to, const sampler_state *from,
                                sampler_error *error) {
    const smp_history *history = smp_history_of(to);
    const size_t shared = shared_length(history, smp_history_of(from));
    smp_indexes_sync(&to->indexes, &(smp_history){history->tokens, shared,
                                                  smp_min_size(history->output_start, shared)});
    const bool is_copied = smp_guard_copy(&to->guard, &from->guard);
    smp_indexes_sync(&to->indexes, history);
    if (!is_copied) {
        return smp_out_of_memory(error, "the sampler");
    }
    to->seed = from->seed;
    copy_learned(to, from);
    return SAMPLER_OK;
}

/* The caller destroys `clone` even if this fails. */
static sampler_status make_clone(const sampler_state *from, size_t capacity, sampler_state **clone,
                                 sampler_error *error) {
    SMP_TRY(smp_sampler_new(smp_chain_of(from), &from->indexes, smp_history_of(from)->length,
                            capacity, clone, error));
    return copy_into(*clone, from, error);
}

sampler_status sampler_clone(const sampler_state *sampler, sampler_state **clone,
                             sampler_error *error) {
    SMP_REQUIRE(clone, error);
    *clone = NULL;
    SMP_TRY(smp_check_sampler(sampler, error));
    const bool was_reserved = sampler->buffers.reserved > 0;
    const size_t reserved = sampler->buffers.reserved - was_reserved;
    sampler_status status = make_clone(sampler, reserved, clone, error);
    if (status == SAMPLER_OK && was_reserved) {
        status = sampler->buffers.owns_workspace ? sampler_reserve(*clone, reserved, error)
                                                 : smp_reserve_buffers(*clone, reserved, error);
    }
    if (status != SAMPLER_OK) {
        sampler_destroy(*clone);
        *clone = NULL;
    }
    return status;
}

/* Moves all but its buffers from `made` into `sampler`, and destroys the rest. */
static void replace_sampler(sampler_state *sampler, sampler_state *made) {
    const sampler_state old = *sampler;
    *sampler = *made;
    *made = old;
    made->buffers = sampler->buffers;
    sampler->buffers = old.buffers;
    sampler_destroy(made);
}

/* Only a stage's own callback can copy its state, and that makes a new one. A stage that follows
 * the history is treated alike, since a clone tells it nothing. */
static bool has_custom_state(const sampler_chain *chain) {
    for (size_t at = 0; at < chain->stage_count; at++) {
        const sampler_stage_def *def = smp_custom_def(&chain->stages[at]);
        if (def != NULL && (def->create_state != NULL || def->rewind != NULL)) {
            return true;
        }
    }
    return false;
}

sampler_status sampler_copy(sampler_state *to, const sampler_state *from, sampler_error *error) {
    SMP_REQUIRE(to, error);
    SMP_REQUIRE(from, error);
    SMP_TRY(smp_check_sampler(from, error));
    const sampler_chain *chain = smp_chain_of(from);
    if (chain->vocab != smp_chain_of(to)->vocab) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "the two samplers were made for different vocabularies");
    }
    if (to == from) {
        return SAMPLER_OK;
    }
    if (chain != smp_chain_of(to) || smp_check_sampler(to, NULL) != SAMPLER_OK ||
        has_custom_state(chain)) {
        sampler_state *clone = NULL;
        const sampler_status status = make_clone(from, to->guard.capacity, &clone, error);
        if (status != SAMPLER_OK) {
            sampler_destroy(clone);
            return status;
        }
        replace_sampler(to, clone);
        return SAMPLER_OK;
    }
    const size_t length = smp_history_of(from)->length;
    SMP_TRY(smp_make_room(to, length - smp_min_size(length, smp_history_of(to)->length), error));
    return copy_into(to, from, error);
}

/* What was learned carries over only to a stage of the same kind and aim. */
static bool learns_alike(const sampler_state *sampler, const sampler_chain *chain) {
    const smp_stage *old = smp_chain_adaptive_stage(smp_chain_of(sampler));
    const smp_stage *next = smp_chain_adaptive_stage(chain);
    return sampler->learned != NULL && old != NULL && next != NULL && old->kind == next->kind &&
           old->kind->first_value(old) == next->kind->first_value(next);
}

sampler_status sampler_set_chain(sampler_state *sampler, const sampler_chain *chain,
                                 sampler_error *error) {
    SMP_REQUIRE(sampler, error);
    SMP_REQUIRE(chain, error);
    if (chain->vocab != smp_chain_of(sampler)->vocab) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT, "the chain was made for another vocabulary");
    }
    sampler_state *made = NULL;
    SMP_TRY(
        smp_sampler_load(chain, &sampler->guard.transcript, sampler->guard.capacity, &made, error));
    made->seed = sampler->seed;
    if (learns_alike(sampler, chain)) {
        copy_learned(made, sampler);
    }
    replace_sampler(sampler, made);
    return SAMPLER_OK;
}
