#include "guard/hold.h"

#include "base/bits.h"
#include "base/memory.h"
#include "text/boundary.h"

/* A long run of repeats stays suspect across a slip of this many tokens. */
enum { LONG_HOLD_TOKENS = 16, SLIP_TOKENS = 8 };

smp_hold smp_hold_for(const smp_loop_config *config) {
    const size_t longest = config->automatic
                               ? SMP_MAX_PERIOD
                               : smp_max_size(config->max_pattern_size, config->ngram_size);
    const smp_pattern two_copies = {
        .min_period = 1, .max_period = smp_max_size(longest, 1), .count = 2};
    return (smp_hold){.is_on = true,
                      .is_inexact = config->automatic,
                      .two_copies = two_copies,
                      .counter = {.two_copies = two_copies}};
}

bool smp_hold_reserve(smp_hold *hold, const sampler_allocator *allocator, size_t length,
                      size_t capacity) {
    if (!hold->is_on) {
        return true;
    }
    if (!smp_grow(allocator, &hold->marks, &hold->capacity, hold->marks != NULL ? length + 1 : 0,
                  capacity + 1, sizeof *hold->marks)) {
        return false;
    }
    hold->marks[0] = (smp_hold_mark){0};
    return smp_pattern_reserve(&hold->two_copies, allocator, capacity) &&
           (!hold->is_inexact ||
            smp_counter_reserve(&hold->counter, allocator, hold->marks[length].counter.symbols,
                                capacity));
}

void smp_hold_release(smp_hold *hold, const sampler_allocator *allocator) {
    smp_pattern_release(&hold->two_copies, allocator);
    smp_counter_release(&hold->counter, allocator);
    smp_release(allocator, hold->marks);
}

/* `mark` is still that of the token before. */
static bool ends_in_repeat(smp_hold *hold, smp_hold_mark *mark, const smp_control *control) {
    const sampler_token *output = smp_output(control->history);
    const size_t length = smp_output_length(control->history);
    const bool is_exact = smp_pattern_find(&hold->two_copies, output, length) != 0;
    if (!hold->is_inexact) {
        return is_exact;
    }
    const sampler_token token = output[length - 1];
    if (smp_counter_push(&hold->counter, &mark->counter, token,
                         smp_vocab_piece(control->tracker->vocab, token)) ||
        is_exact) {
        mark->grace = length - mark->held_from > LONG_HOLD_TOKENS ? SLIP_TOKENS : 0;
        return true;
    }
    const bool is_slip = mark->grace > 0;
    mark->grace -= is_slip;
    return is_slip;
}

void smp_hold_push(smp_hold *hold, const smp_control *control, bool detectors_suspect) {
    const smp_history *history = control->history;
    const size_t length = smp_output_length(history);
    const sampler_token token = history->tokens[history->length - 1];
    smp_hold_mark *mark = &hold->marks[length];
    *mark = mark[-1];
    const bool in_repeat = ends_in_repeat(hold, mark, control);

    /* The detectors start afresh when a thought ends, so nothing before that can be hidden. */
    const bool ends_thought = smp_watched_from(control->tracker, history) == history->length;
    mark->is_suspect = (in_repeat || detectors_suspect) && !ends_thought;
    if (!mark->is_suspect || !mark[-1].is_suspect) {
        mark->held_from = (uint32_t)length;
        mark->boundary = SMP_BOUNDARY_NONE;
        mark->grace = 0;
        return;
    }
    const smp_boundary boundary = smp_boundary_at(control, history->length - 1, token);
    if (boundary > mark->boundary) {
        mark->held_from = (uint32_t)length - 1;
        mark->boundary = (uint8_t)boundary;
    }
}

void smp_hold_rewind(smp_hold *hold, const sampler_token *output, size_t length) {
    if (hold->is_on) {
        smp_pattern_rewind(&hold->two_copies, output, length);
        smp_counter_rewind(&hold->counter, &hold->marks[length].counter);
    }
}
