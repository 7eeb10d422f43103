#include "loop/auto.h"

#include "base/bits.h"
#include "base/memory.h"
#include "loop/repeat.h"

enum { CHECKPOINT_SPACING = 16 };

/* A shorter exact repeat is a detail of the loop, such as a line's padding. */
enum { EXACT_MIN_TOKENS = 128 };

/* Bounds the time that a report takes, however long the score has been building. */
enum { ONSET_REACH = 8 * SMP_MAX_PERIOD };

bool smp_auto_reserve(smp_auto *detector, size_t capacity) {
    const sampler_allocator *allocator = &detector->vocab->allocator;
    const size_t used = (detector->matches.length + CHECKPOINT_SPACING - 1) / CHECKPOINT_SPACING;
    return smp_grow(allocator, &detector->checkpoints, &detector->checkpoint_capacity, used,
                    capacity / CHECKPOINT_SPACING + 1, sizeof *detector->checkpoints) &&
           smp_matches_reserve(&detector->matches, allocator, capacity);
}

void smp_auto_release(smp_auto *detector) {
    smp_release(&detector->vocab->allocator, detector->checkpoints);
    smp_matches_release(&detector->matches, &detector->vocab->allocator);
}

bool smp_auto_push(smp_auto *detector, const sampler_token *output) {
    const size_t position = detector->matches.length;
    if (position % CHECKPOINT_SPACING == 0) {
        detector->checkpoints[position / CHECKPOINT_SPACING] = detector->score;
    }
    smp_matches_push(&detector->matches, output);
    const smp_copy *copy = &detector->matches.tokens[position];
    smp_score_add(&detector->score, detector->vocab, output, position, copy);
    return smp_score_suffices(&detector->score, copy);
}

void smp_auto_rewind(smp_auto *detector, const sampler_token *output, size_t length) {
    if (length >= detector->matches.length) {
        return;
    }
    smp_matches_rewind(&detector->matches, length);
    detector->score = detector->checkpoints[length / CHECKPOINT_SPACING];
    for (size_t position = length - length % CHECKPOINT_SPACING; position < length; position++) {
        smp_score_add(&detector->score, detector->vocab, output, position,
                      &detector->matches.tokens[position]);
    }
}

/* Where the ending begins in which copied tokens most outnumber new ones. */
static size_t onset_of_copying(const smp_auto *detector) {
    const size_t length = detector->matches.length;
    const size_t age = smp_max_size(detector->score.verbatim.age, detector->score.wording.age);
    const size_t floor = length - smp_min_size(age, ONSET_REACH);
    size_t onset = length - 1;
    int32_t surplus = 0;
    int32_t best = 0;
    for (size_t position = length; position-- > floor;) {
        const uint8_t kind = detector->matches.tokens[position].kind;
        surplus += kind == SMP_COPY_NEW ? -2 : 1;
        if (surplus > best) {
            best = surplus;
            onset = position;
        }
    }
    return onset;
}

/* The distance of most copied tokens, by Boyer and Moore's vote. */
static size_t usual_distance(const smp_matches *matches, size_t from) {
    size_t distance = 0;
    size_t lead = 0;
    for (size_t position = from; position < matches->length; position++) {
        const smp_copy *copy = &matches->tokens[position];
        if (copy->kind == SMP_COPY_FOLLOWED) {
            distance = lead == 0 ? copy->distance : distance;
            lead = copy->distance == distance ? lead + 1 : lead - 1;
        }
    }
    return smp_max_size(distance, 1);
}

sampler_loop smp_auto_describe(const smp_auto *detector, const sampler_token *output) {
    const size_t length = detector->matches.length;
    const size_t distance = detector->matches.tokens[length - 1].distance;
    const size_t matched = length - smp_repeat_extend(output, distance, distance, length);
    if (matched >= distance && matched + distance >= EXACT_MIN_TOKENS) {
        const sampler_loop exact = smp_repeat_describe(output, length, distance, SAMPLER_LOOP_AUTO);
        if (exact.count >= 3) {
            return exact;
        }
    }
    const size_t onset = onset_of_copying(detector);
    sampler_loop loop = {.found_at = length, .rule = SAMPLER_LOOP_AUTO, .exact = false};
    loop.period = usual_distance(&detector->matches, onset);
    loop.keep =
        smp_repeat_extend(output, loop.period, loop.period, smp_max_size(onset, loop.period));
    loop.start = loop.keep - loop.period;
    loop.count = (length - loop.start) / loop.period;
    return loop;
}
