/* Where the loop that `auto` has found begins, and its period, in tokens. Three guesses are tried:
 * that the tokens repeat exactly, that they do but for their numbers, and that phrases recur at a
 * typical distance. */
#include "base/bits.h"
#include "loop/auto/auto.h"
#include "loop/repeat.h"

/* Units that are chunks of a long word or rule may cycle out of step with the tokens. */
enum { EXACT_MOST_MULTIPLE = 4 };

/* Against 1 for each unit whose phrase is not new. */
enum { ONSET_COST_OF_NEW = 2 };

static uint32_t units_in_reach(const smp_auto *detector) {
    return (uint32_t)smp_min_size(detector->reading.matches.length, SMP_TRAIL_REACH);
}

static size_t token_of_unit(const smp_auto *detector, uint32_t position) {
    return smp_trail_at(&detector->tables->trail, position)->token;
}

/* Where the ending begins in which repeated phrases most outnumber new ones. */
static uint32_t onset_of_repeats(const smp_auto *detector) {
    const uint32_t end = detector->reading.matches.length;
    uint32_t onset = end - 1;
    int32_t surplus = 0;
    int32_t best = 0;
    for (uint32_t position = end; position-- > end - units_in_reach(detector);) {
        surplus += smp_trail_at(&detector->tables->trail, position)->distance != 0
                       ? 1
                       : -ONSET_COST_OF_NEW;
        if (surplus > best) {
            best = surplus;
            onset = position;
        }
    }
    return onset;
}

/* Found by bisection, as there is no room to sort in. */
static uint32_t median_distance(const smp_auto *detector, uint32_t from) {
    uint32_t low = 1;
    uint32_t high = SMP_TRAIL_LENGTH;
    while (low < high) {
        const uint32_t middle = (low + high) / 2;
        int32_t balance = 0;
        for (uint32_t position = from; position < detector->reading.matches.length; position++) {
            const uint32_t distance = smp_trail_at(&detector->tables->trail, position)->distance;
            balance += distance == 0 ? 0 : distance <= middle ? 1 : -1;
        }
        low = balance >= 0 ? low : middle + 1;
        high = balance >= 0 ? middle : high;
    }
    return low;
}

static bool find_exact_loop(const smp_auto *detector, const sampler_token *output,
                            sampler_loop *loop) {
    const uint32_t distance = detector->reading.matches.exact.distance;
    const uint32_t last = detector->reading.matches.length - 1;
    const size_t length = detector->length;
    for (uint32_t span = distance;
         span <= EXACT_MOST_MULTIPLE * distance && span < units_in_reach(detector);
         span += distance) {
        const size_t period = token_of_unit(detector, last) - token_of_unit(detector, last - span);
        if (period > 0 && period <= length / 3 &&
            smp_repeat_extend(output, period, length - 2 * period, length) == length - 2 * period) {
            *loop = smp_repeat_describe(output, length, period, SAMPLER_LOOP_AUTO);
            return true;
        }
    }
    return false;
}

/* The first copy is `distance` units from `first` on. */
static sampler_loop estimated_loop(const smp_auto *detector, uint32_t first, uint32_t distance) {
    const uint32_t end = detector->reading.matches.length;
    distance = (uint32_t)smp_min_size(distance, (end - first) / 3);
    sampler_loop loop = {.found_at = detector->length, .rule = SAMPLER_LOOP_AUTO};
    loop.start = token_of_unit(detector, first);
    loop.period = smp_max_size(token_of_unit(detector, first + distance) - loop.start, 1);
    loop.keep = loop.start + loop.period;
    loop.count =
        smp_min_size((end - first) / smp_max_size(distance, 1), loop.found_at - loop.start);
    return loop;
}

static sampler_loop numbered_loop(const smp_auto *detector) {
    const smp_run *run = &detector->reading.matches.masked;
    const uint32_t end = detector->reading.matches.length;
    const uint32_t length = smp_trail_match(&detector->tables->trail, end, run->distance,
                                            units_in_reach(detector) - run->distance, true);
    sampler_loop loop = estimated_loop(detector, end - length - run->distance, run->distance);
    if (run->length > length) {
        loop.start = run->start_token;
        loop.keep = loop.start + loop.period;
        loop.count = smp_min_size(smp_run_copies(run), loop.found_at - loop.start);
    }
    return loop;
}

static sampler_loop loop_of_phrases(const smp_auto *detector) {
    const uint32_t end = detector->reading.matches.length;
    const uint32_t earliest = end - units_in_reach(detector);
    const uint32_t onset = onset_of_repeats(detector);
    const uint32_t distance = median_distance(detector, onset);

    /* A phrase is known by its last unit, so the second copy began a little before the onset. */
    const uint32_t lead = distance + SMP_SHORTEST_PHRASE - 1;
    return estimated_loop(detector, onset - earliest > lead ? onset - lead : earliest, distance);
}

/* Blanks or symbols in any order, of which one unit is kept. */
static sampler_loop loop_of_gaps(const smp_auto *detector, uint32_t gaps) {
    const uint32_t known = (uint32_t)smp_min_size(gaps, units_in_reach(detector));
    return estimated_loop(detector, detector->reading.matches.length - known, 1);
}

/* A repeat that is a small part of the loop is a detail of it, such as a line's padding. */
static bool is_most_of(const sampler_loop *part, const sampler_loop *whole) {
    return 2 * (part->found_at - part->start) >= whole->found_at - whole->start;
}

sampler_loop smp_auto_describe(const smp_auto *detector, const sampler_token *output) {
    if (detector->phrase_period != 0) {
        return smp_repeat_describe(output, detector->length, detector->phrase_period,
                                   SAMPLER_LOOP_AUTO);
    }
    const smp_matches *matches = &detector->reading.matches;
    const uint32_t gaps = detector->reading.tallies.ages[SMP_AGE_TEXT];
    sampler_loop loop =
        gaps >= 2 * SMP_BLOCK_UNITS ? loop_of_gaps(detector, gaps) : loop_of_phrases(detector);
    if (smp_run_copies(&matches->masked) >= 3) {
        const sampler_loop numbered = numbered_loop(detector);
        loop = matches->masked.length >= SMP_LONG_COPY || is_most_of(&numbered, &loop) ? numbered
                                                                                       : loop;
    }
    sampler_loop exact;
    if (matches->exact.distance != 0 && find_exact_loop(detector, output, &exact) &&
        (matches->exact.length >= SMP_LONG_COPY || is_most_of(&exact, &loop))) {
        return exact;
    }
    return loop;
}
