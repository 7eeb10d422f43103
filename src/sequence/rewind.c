/* Taking tokens back: some, a loop's repeats, or all. */
#include "base/error.h"
#include "sequence/sequence.h"

static void follow_rewind(sampler_state *sampler) {
    sampler->pending = SMP_NO_UPDATE;
    smp_indexes_rewind(&sampler->indexes, smp_history_of(sampler));
}

void smp_rewind_to(sampler_state *sampler, size_t length) {
    if (length < smp_history_of(sampler)->length) {
        smp_guard_rewind(&sampler->guard, length);
        follow_rewind(sampler);
    }
}

sampler_status sampler_rewind(sampler_state *sampler, size_t count, sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    const size_t length = smp_history_of(sampler)->length;
    if (count > length) {
        return SMP_FAIL(error, SAMPLER_ERROR_ARGUMENT,
                        "cannot rewind %zu tokens: the history has %zu", count, length);
    }
    smp_rewind_to(sampler, length - count);
    return SAMPLER_OK;
}

sampler_status sampler_rewind_loop(sampler_state *sampler, size_t *count, sampler_error *error) {
    SMP_REQUIRE(count, error);
    *count = 0;
    SMP_TRY(smp_check_sampler(sampler, error));
    *count = smp_guard_take_back(&sampler->guard);
    if (*count > 0) {
        follow_rewind(sampler);
    }
    return SAMPLER_OK;
}

sampler_status sampler_reset(sampler_state *sampler, uint64_t seed, sampler_error *error) {
    SMP_TRY(smp_check_sampler(sampler, error));
    smp_rewind_to(sampler, 0);
    sampler->guard.transcript.outcome = (smp_outcome){0};
    sampler->guard.transcript.log.count = 0;
    sampler->seed = smp_chain_seed(smp_chain_of(sampler), seed);
    sampler->pending = SMP_NO_UPDATE;
    return SAMPLER_OK;
}
