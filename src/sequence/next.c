/* A decode loop's one call, and the text that it hands over. One buffer holds a step's deltas and,
 * after them, their text. */
#include "base/error.h"
#include "base/memory.h"
#include "sequence/sequence.h"

/* Lists the spans' text from offset `from` on, or only measures it if `deltas` is null. Returns the
 * bytes of text, with their NULs. */
static uint64_t list_deltas(const smp_guard *guard, smp_shown shown, uint64_t from,
                            sampler_delta *deltas, size_t *count) {
    char *text = deltas != NULL ? (char *)(deltas + *count) : NULL;
    uint64_t size = 0;
    size_t found = 0;
    for (size_t index = smp_guard_span_count(guard, shown); index-- > 0;) {
        const smp_span_text span = smp_guard_span(guard, shown, index);
        const uint64_t start = span.start > from ? span.start : from;
        if (span.end > start && deltas != NULL) {
            const size_t length = (size_t)(span.end - start);
            smp_guard_copy_text(guard, start, length, text + size);
            text[size + length] = '\0';
            deltas[*count - 1 - found] = (sampler_delta){span.span, index, text + size, length};
        }
        found += span.end > start;
        size += span.end > start ? span.end - start + 1 : 0;
        if (span.start <= from) {
            break;
        }
    }
    *count = found;
    return size;
}

static sampler_status hand_over(sampler_state *sampler, sampler_token token,
                                const sampler_step **step, sampler_error *error) {
    smp_guard *guard = &sampler->guard;
    smp_buffers *buffers = &sampler->buffers;
    smp_outcome *outcome = &guard->transcript.outcome;
    const smp_shown shown = smp_guard_shown(guard);
    size_t count = 0;
    if (shown.bytes > outcome->handed_over) {
        const uint64_t size = list_deltas(guard, shown, outcome->handed_over, NULL, &count) +
                              (uint64_t)count * sizeof(sampler_delta);
        if (!smp_grow(smp_allocator_of(sampler), &buffers->deltas, &buffers->delta_bytes, 0,
                      (size_t)smp_min_u64(size, SIZE_MAX), 1)) {
            return smp_out_of_memory(error, "a step's text");
        }
        if (count > 0) {
            list_deltas(guard, shown, outcome->handed_over, buffers->deltas, &count);
        }
        /* It also passes over markers, or each step would search a run of empty spans again. */
        const uint64_t end = smp_guard_spans_end(guard, shown);
        outcome->handed_over = end > outcome->handed_over ? end : outcome->handed_over;
    }
    buffers->step = (sampler_step){token, outcome->finish, buffers->deltas, count};
    *step = &buffers->step;
    return SAMPLER_OK;
}

sampler_status sampler_take_text(sampler_state *sampler, const sampler_step **step,
                                 sampler_error *error) {
    SMP_REQUIRE(step, error);
    *step = NULL;
    SMP_REQUIRE(sampler, error);
    return hand_over(sampler, -1, step, error);
}

sampler_status sampler_next(sampler_state *sampler, const sampler_row *row,
                            const sampler_step **step, sampler_error *error) {
    SMP_REQUIRE(step, error);
    *step = NULL;
    SMP_TRY(smp_check_running(sampler, error));
    SMP_TRY(smp_make_room(sampler, 1, error));
    const smp_pending_update pending = sampler->pending;
    sampler_token token = -1;
    SMP_TRY(sampler_sample(sampler, row, &token, error));
    smp_accept(sampler, token);
    const sampler_status status = hand_over(sampler, token, step, error);
    if (status != SAMPLER_OK) {
        smp_rewind_to(sampler, smp_history_of(sampler)->length - 1);
        sampler->pending = pending;
    }
    return status;
}
