#include "control/hold.h"

#include "base/bits.h"
#include "base/memory.h"
#include "control/boundary.h"

/* A number is one symbol however long it is, so one that goes on and on is suspect by itself. */
enum { LONGEST_NUMBER_TOKENS = 12 };

smp_hold smp_hold_for(const smp_loop_config *config) {
    const size_t longest = config->automatic
                               ? SMP_MAX_PERIOD
                               : smp_max_size(config->max_pattern_size, config->ngram_size);
    return (smp_hold){
        .is_on = true,
        .masks_numbers = config->automatic,
        .two_copies = {.min_period = 1, .max_period = smp_max_size(longest, 1), .count = 2}};
}

bool smp_hold_reserve(smp_hold *hold, const sampler_allocator *allocator, size_t length,
                      size_t capacity) {
    if (!hold->is_on) {
        return true;
    }
    const bool is_new = hold->marks == NULL;
    if (!smp_grow(allocator, &hold->symbols, &hold->symbol_capacity,
                  is_new ? 0 : hold->marks[length].symbol_count, capacity, sizeof *hold->symbols) ||
        !smp_grow(allocator, &hold->marks, &hold->capacity, is_new ? 0 : length + 1, capacity + 1,
                  sizeof *hold->marks)) {
        return false;
    }
    hold->marks[0] = (smp_hold_mark){0};
    return smp_pattern_reserve(&hold->two_copies, allocator, capacity);
}

void smp_hold_release(smp_hold *hold, const sampler_allocator *allocator) {
    smp_pattern_release(&hold->two_copies, allocator);
    smp_release(allocator, hold->symbols);
    smp_release(allocator, hold->marks);
}

/* For a piece with digits, a negative hash in which each run of them counts alike; else the id. */
static sampler_token masked_symbol(smp_piece piece, sampler_token token, bool *is_all_digits) {
    uint64_t hash = 0;
    size_t digits = 0;
    for (size_t at = 0; at < piece.length; at++) {
        const bool is_digit = smp_is_ascii_digit(piece.bytes[at]);
        digits += is_digit;
        if (!is_digit || at == 0 || !smp_is_ascii_digit(piece.bytes[at - 1])) {
            hash = (hash + (is_digit ? '0' : piece.bytes[at]) + 1) * SMP_GOLDEN_RATIO;
        }
    }
    *is_all_digits = digits > 0 && digits == piece.length;
    return digits > 0 ? -1 - (sampler_token)(hash >> 34) : token;
}

/* Adds the token to the symbols, and notes whether they end in two copies. */
static void look_for_repeat(smp_hold *hold, smp_hold_mark *mark, const sampler_vocab *vocab,
                            sampler_token token) {
    const smp_piece piece = smp_vocab_piece(vocab, token);
    bool is_all_digits = false;
    const sampler_token symbol =
        hold->masks_numbers ? masked_symbol(piece, token, &is_all_digits) : token;
    if (is_all_digits && mark->number_tokens > 0) {
        mark->number_tokens =
            (uint8_t)smp_min_size(mark->number_tokens + 1U, LONGEST_NUMBER_TOKENS);
        mark->in_repeat |= mark->number_tokens == LONGEST_NUMBER_TOKENS;
        return;
    }
    mark->number_tokens = symbol < 0 && smp_is_ascii_digit(piece.bytes[piece.length - 1]);
    hold->symbols[mark->symbol_count++] = symbol;
    mark->in_repeat = smp_pattern_find(&hold->two_copies, hold->symbols, mark->symbol_count) != 0;
}

void smp_hold_push(smp_hold *hold, const smp_control *control, bool detectors_suspect) {
    const smp_history *history = control->history;
    const size_t length = smp_output_length(history);
    const sampler_token token = history->tokens[history->length - 1];
    smp_hold_mark *mark = &hold->marks[length];
    *mark = mark[-1];
    look_for_repeat(hold, mark, control->tracker->vocab, token);

    /* The detectors start afresh when a thought ends, so nothing before that can be hidden. */
    const bool ends_thought = smp_watched_from(control->tracker, history) == history->length;
    mark->is_suspect = (mark->in_repeat || detectors_suspect) && !ends_thought;
    if (!mark->is_suspect || !mark[-1].is_suspect) {
        mark->held_from = (uint32_t)length;
        mark->boundary = SMP_BOUNDARY_NONE;
        return;
    }
    const smp_boundary boundary = smp_boundary_at(control, history->length - 1, token);
    if (boundary > mark->boundary) {
        mark->held_from = (uint32_t)length - 1;
        mark->boundary = (uint8_t)boundary;
    }
}

void smp_hold_rewind(smp_hold *hold, size_t length) {
    if (hold->is_on) {
        smp_pattern_rewind(&hold->two_copies, hold->symbols, hold->marks[length].symbol_count);
    }
}
