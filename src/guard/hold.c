#include "guard/hold.h"

#include "base/bits.h"
#include "base/memory.h"

smp_hold smp_hold_for(const smp_loop_config *config) {
    const size_t longest = smp_max_size(smp_max_size(config->max_pattern_size, config->ngram_size),
                                        config->max_consecutive > 0);
    return (smp_hold){
        .two_copies = {.min_period = 1, .max_period = config->hides ? longest : 0, .count = 2}};
}

bool smp_hold_reserve(smp_hold *hold, const sampler_allocator *allocator, size_t length,
                      size_t capacity) {
    if (hold->two_copies.max_period == 0) {
        return true;
    }
    if (!smp_grow(allocator, &hold->marks, &hold->capacity, hold->marks != NULL ? length + 1 : 0,
                  capacity + 1, sizeof *hold->marks)) {
        return false;
    }
    hold->marks[0] = (smp_hold_mark){0};
    return smp_pattern_reserve(&hold->two_copies, allocator, capacity);
}

void smp_hold_release(smp_hold *hold, const sampler_allocator *allocator) {
    smp_pattern_release(&hold->two_copies, allocator);
    smp_release(allocator, hold->marks);
}

void smp_hold_push(smp_hold *hold, const smp_history *history, const sampler_vocab *vocab,
                   const smp_spans *spans, bool restarts) {
    const sampler_token *output = smp_output(history);
    const size_t length = smp_output_length(history);
    const bool is_suspect = smp_pattern_find(&hold->two_copies, output, length) != 0 && !restarts;
    smp_hold_mark *mark = &hold->marks[length];
    if (!is_suspect || !mark[-1].is_suspect) {
        *mark = (smp_hold_mark){length & 0x1FFFFFF, SMP_BOUNDARY_NONE, is_suspect};
        return;
    }
    const smp_boundary boundary =
        smp_output_boundary(vocab, spans, history, length - 1, output[length - 1]);
    *mark = boundary > mark[-1].boundary
                ? (smp_hold_mark){(length - 1) & 0x1FFFFFF, boundary & 7, true}
                : mark[-1];
}
