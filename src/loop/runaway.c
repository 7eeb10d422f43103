#include "loop/runaway.h"

#include "base/bits.h"
#include "base/memory.h"
#include "loop/repeat.h"

enum { CHECKPOINT_SPACING = 16 };

/* A shorter exact repeat is a detail of the loop, such as a line's padding. */
enum { EXACT_MIN_TOKENS = 128 };

/* Bounds the time that a report takes, however long the evidence has been building. */
enum { ONSET_REACH = 8 * SMP_MAX_PERIOD };

bool smp_runaway_reserve(smp_runaway *runaway, size_t capacity) {
    const sampler_allocator *allocator = &runaway->vocab->allocator;
    const size_t used = (runaway->copies.length + CHECKPOINT_SPACING - 1) / CHECKPOINT_SPACING;
    return smp_grow(allocator, &runaway->checkpoints, &runaway->checkpoint_capacity, used,
                    capacity / CHECKPOINT_SPACING + 1, sizeof *runaway->checkpoints) &&
           smp_copies_reserve(&runaway->copies, allocator, capacity);
}

void smp_runaway_release(smp_runaway *runaway) {
    smp_release(&runaway->vocab->allocator, runaway->checkpoints);
    smp_copies_release(&runaway->copies, &runaway->vocab->allocator);
}

bool smp_runaway_push(smp_runaway *runaway, const sampler_token *output) {
    const size_t position = runaway->copies.length;
    if (position % CHECKPOINT_SPACING == 0) {
        runaway->checkpoints[position / CHECKPOINT_SPACING] = runaway->evidence;
    }
    smp_copies_push(&runaway->copies, output);
    const smp_copy *copy = &runaway->copies.tokens[position];
    smp_evidence_add(&runaway->evidence, runaway->vocab, output, position, copy);
    return smp_evidence_suffices(&runaway->evidence, copy);
}

void smp_runaway_rewind(smp_runaway *runaway, const sampler_token *output, size_t length) {
    if (length >= runaway->copies.length) {
        return;
    }
    smp_copies_rewind(&runaway->copies, length);
    runaway->evidence = runaway->checkpoints[length / CHECKPOINT_SPACING];
    for (size_t position = length - length % CHECKPOINT_SPACING; position < length; position++) {
        smp_evidence_add(&runaway->evidence, runaway->vocab, output, position,
                         &runaway->copies.tokens[position]);
    }
}

/* Where the ending begins in which copied tokens most outnumber new ones. */
static size_t onset_of_copying(const smp_runaway *runaway) {
    const size_t length = runaway->copies.length;
    const size_t age = smp_max_size(runaway->evidence.verbatim.age, runaway->evidence.wording.age);
    const size_t floor = length - smp_min_size(age, ONSET_REACH);
    size_t onset = length - 1;
    int32_t surplus = 0;
    int32_t best = 0;
    for (size_t position = length; position-- > floor;) {
        const uint8_t kind = runaway->copies.tokens[position].kind;
        surplus += kind == SMP_COPY_NEW ? -2 : 1;
        if (surplus > best) {
            best = surplus;
            onset = position;
        }
    }
    return onset;
}

/* The lag of most copied tokens, by Boyer and Moore's vote. */
static size_t usual_lag(const smp_copies *copies, size_t from) {
    size_t lag = 0;
    size_t lead = 0;
    for (size_t position = from; position < copies->length; position++) {
        const smp_copy *copy = &copies->tokens[position];
        if (copy->kind == SMP_COPY_FOLLOWED) {
            lag = lead == 0 ? copy->lag : lag;
            lead = copy->lag == lag ? lead + 1 : lead - 1;
        }
    }
    return smp_max_size(lag, 1);
}

sampler_loop smp_runaway_describe(const smp_runaway *runaway, const sampler_token *output) {
    const size_t length = runaway->copies.length;
    const size_t lag = runaway->copies.tokens[length - 1].lag;
    const size_t matched = length - smp_repeat_extend(output, lag, lag, length);
    if (matched >= lag && matched + lag >= EXACT_MIN_TOKENS) {
        const sampler_loop exact = smp_repeat_describe(output, length, lag, SAMPLER_LOOP_AUTO);
        if (exact.count >= 3) {
            return exact;
        }
    }
    const size_t onset = onset_of_copying(runaway);
    sampler_loop loop = {.found_at = length, .rule = SAMPLER_LOOP_AUTO, .exact = false};
    loop.period = usual_lag(&runaway->copies, onset);
    loop.keep =
        smp_repeat_extend(output, loop.period, loop.period, smp_max_size(onset, loop.period));
    loop.start = loop.keep - loop.period;
    loop.count = (length - loop.start) / loop.period;
    return loop;
}
