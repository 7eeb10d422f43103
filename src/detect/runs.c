#include "detect/runs.h"

#include "base/bits.h"

typedef struct run_context {
    const smp_recent *recent;
    const smp_recent_cursor *cursor;
    uint64_t position;
} run_context;

static uint32_t identity_before(const run_context *in, uint32_t distance) {
    return smp_recent_at(in->recent, in->cursor->words - 1 - distance)->identity;
}

/* A copy's first word may have another gap, as at the start of the text. */
static uint32_t measure_run(const run_context *in, uint32_t distance, bool by_shape) {
    if (distance == 0) {
        return 0;
    }
    const uint32_t length =
        smp_recent_match(in->recent, in->cursor, distance, SMP_PROBE_WORDS - 1, by_shape);
    if (length == 0 || length + distance == in->cursor->words - in->cursor->first) {
        return length;
    }
    const uint32_t one = identity_before(in, length);
    const uint32_t other = identity_before(in, length + distance);
    const uint32_t difference = by_shape ? smp_shape_of(one) ^ smp_shape_of(other) : one ^ other;
    return length + ((difference & (SMP_IS_SLOT | SMP_VALUE_MASK)) == 0);
}

static void begin_run(smp_run *run, const run_context *in, uint32_t distance, uint32_t length) {
    *run = (smp_run){.distance = distance, .length = length};
    if (distance > 0) {
        const uint32_t second = in->cursor->words - length;
        run->start = smp_recent_position(in->recent, second - distance, in->position);
        run->keep =
            length > 0 ? smp_recent_position(in->recent, second, in->position) : in->position;
    }
}

static void tally_run(smp_run *run, const smp_run_tally *word) {
    run->tally.words++;
    run->tally.prose += word->prose;
    run->tally.foreign += word->foreign;
    run->tally.lines += word->lines;
    run->tally.numbers += word->numbers;
    run->tally.counted += word->counted;
    run->tally.falls += word->falls;
    run->tally.items += word->items;
    run->tally.steps += word->steps;
    run->tally.step_lines += word->step_lines;
}

static void push_exact(smp_run *run, const run_context *in, const uint32_t *distances) {
    if (run->length > 0 && identity_before(in, 0) == identity_before(in, run->distance)) {
        run->length++;
        return;
    }
    const uint32_t distance = distances[SMP_GRAM_PASSAGE] != 0  ? distances[SMP_GRAM_PASSAGE]
                              : distances[SMP_GRAM_PHRASE] != 0 ? distances[SMP_GRAM_PHRASE]
                                                                : distances[SMP_GRAM_WORD];
    begin_run(run, in, distance, measure_run(in, distance, false));
}

/* How far a slot moved in a round, `rounds` before the last. */
static uint32_t step_of_slot(const run_context *in, uint32_t distance, uint32_t rounds) {
    return identity_before(in, rounds * distance) - identity_before(in, (rounds + 1) * distance);
}

/* Whether a slot moved as it did in the last round, or a cycle of rounds ago, as the last number of
 * "1.0, 1.1, 2.0, 2.1" does. Each failure tries the next length of cycle. */
static bool step_comes_round(smp_runs *runs, const run_context *in, uint32_t step) {
    const uint32_t distance = runs->steady.distance;
    const uint32_t cycle = runs->tried_cycle + 2U;
    if (2 * distance > SMP_WINDOW_WORDS || step == step_of_slot(in, distance, 1)) {
        return true;
    }
    if (runs->shape_length > cycle * distance + 1 && (cycle + 1) * distance <= SMP_WINDOW_WORDS &&
        step == step_of_slot(in, distance, cycle)) {
        runs->cycle = (uint8_t)cycle;
        return true;
    }
    runs->tried_cycle = (uint8_t)((runs->tried_cycle + 1) % (SMP_LONGEST_CYCLE - 1));
    return false;
}

static void push_shape(smp_runs *runs, const run_context *in, const uint32_t *distances,
                       smp_run_tally *tally) {
    smp_run *steady = &runs->steady;
    uint32_t distance = steady->distance;
    runs->change = SMP_SLOT_SAME;
    if (runs->shape_length == 0 ||
        smp_shape_of(identity_before(in, 0)) != smp_shape_of(identity_before(in, distance))) {
        distance = distances[distances[SMP_GRAM_SHAPE] != 0 ? SMP_GRAM_SHAPE : SMP_GRAM_WORD];
        runs->shape_length = measure_run(in, distance, true);
        runs->cycle = 1;
        begin_run(steady, in, distance, (uint32_t)smp_min_size(runs->shape_length, distance + 1));
        return;
    }
    runs->shape_length++;
    steady->length++;

    /* The first two copies cannot show whether a slot counts, so it is taken to. */
    const uint32_t step = step_of_slot(in, distance, 0);
    if (step == 0) {
        return;
    }
    if (runs->shape_length > distance + 1 && !step_comes_round(runs, in, step)) {
        runs->change = SMP_SLOT_CHANGED;
        begin_run(steady, in, distance, 0);
        return;
    }
    const uint32_t value = identity_before(in, 0) & SMP_VALUE_MASK;
    runs->change = SMP_SLOT_COUNTED;
    tally->counted = 1;
    tally->falls = step == UINT32_MAX && value <= SMP_LONGEST_COUNTDOWN;
    tally->items = step == 1 && tally->lines > 0;
    tally->steps = step > 1 && step <= SMP_LONGEST_CYCLE && value == runs->last_counted + 1;
    tally->step_lines = tally->steps > 0 && tally->lines > 0;
    runs->last_counted = value;
}

void smp_runs_push(smp_runs *runs, const smp_recent *recent, const smp_recent_cursor *cursor,
                   uint64_t position, smp_run_tally tally) {
    const run_context in = {recent, cursor, position};
    push_exact(&runs->exact, &in, cursor->distances);
    tally_run(&runs->exact, &tally);
    push_shape(runs, &in, cursor->distances, &tally);
    tally_run(&runs->steady, &tally);
    if (runs->shape_length >= SMP_SHORTEST_ROUND) {
        runs->round = runs->steady.distance;
    }
}
