#include "guard/repeat.h"

#include <string.h>

/* Most matches end within a few tokens. The long ones are left to libc, which compares in bulk. */
enum { REPEAT_PROBE = 4, REPEAT_SMALL_BLOCK = 16, REPEAT_LARGE_BLOCK = 256 };

static size_t extend_by_blocks(const sampler_token *output, size_t period, size_t from, size_t to,
                               size_t block) {
    while (to - from >= block &&
           memcmp(output + to - block, output + to - block - period, block * sizeof *output) == 0) {
        to -= block;
    }
    return to;
}

size_t smp_repeat_extend(const sampler_token *output, size_t period, size_t from, size_t to) {
    for (size_t step = 0; to > from && output[to - 1] == output[to - 1 - period]; step++) {
        to--;
        if (step == REPEAT_PROBE) {
            to = extend_by_blocks(output, period, from, to, REPEAT_LARGE_BLOCK);
            to = extend_by_blocks(output, period, from, to, REPEAT_SMALL_BLOCK);
        }
    }
    return to;
}

/* With two whole copies, a shorter period must divide this one (Fine and Wilf, 1965). */
static size_t shortest_period(const sampler_token *output, size_t length, size_t period) {
    const size_t from = length - period;
    for (size_t shorter = 1; shorter <= period / 2; shorter++) {
        if (output[length - 1] == output[length - 1 - shorter] && period % shorter == 0 &&
            smp_repeat_extend(output, shorter, from, length) == from) {
            return shorter;
        }
    }
    return period;
}

sampler_loop smp_repeat_describe(const sampler_token *output, size_t length, size_t period) {
    sampler_loop loop = {.found_at = length, .exact = true};
    loop.period = shortest_period(output, length, period);
    loop.keep = smp_repeat_extend(output, loop.period, loop.period, length);
    loop.start = loop.keep - loop.period;
    loop.count = (length - loop.start) / loop.period;
    return loop;
}
