/* Period p holds once each of the last p * (count - 1) tokens equals the one p before it. So one
 * mismatch rules p out for that many tokens, and p is not looked at again until then. Any two looks
 * in a row move p on by that much, which makes at most 2 ln(max_period) + 2 looks a token on
 * average, whatever the stream. All that is stored is facts about the output, which only save
 * work: the answer never depends on which of them are known. */
#include "loop/pattern.h"

#include "base/bits.h"
#include "base/memory.h"
#include "loop/repeat.h"

#include <string.h>

enum { LAGS_PER_GROUP = 64 };

typedef struct smp_lag {
    uint32_t due; /* the period cannot hold at a length below this */

    /* A stretch known to match, which is never compared again. */
    uint32_t matched_from;
    uint32_t matched_to;
} smp_lag;

typedef struct smp_lag_group {
    uint32_t due;       /* no later than that of any of its lags */
    uint32_t looked_at; /* its lags know nothing of tokens from here on */
} smp_lag_group;

static size_t lag_group_count(size_t lag_count) {
    return (lag_count + LAGS_PER_GROUP - 1) / LAGS_PER_GROUP;
}

bool smp_pattern_reserve(smp_pattern *pattern, const sampler_allocator *allocator,
                         size_t capacity) {
    if (pattern->max_period == 0) {
        return true;
    }
    const size_t longest = smp_min_size(pattern->max_period, capacity / pattern->count);
    if (longest < pattern->min_period + pattern->lag_count) {
        return true;
    }
    const size_t lag_count = longest - pattern->min_period + 1;
    smp_lag *lags = smp_allocate_zeroed(allocator, lag_count, sizeof *lags);
    smp_lag_group *groups =
        smp_allocate_zeroed(allocator, lag_group_count(lag_count), sizeof *groups);
    if (lags == NULL || groups == NULL) {
        smp_release(allocator, lags);
        smp_release(allocator, groups);
        return false;
    }
    for (size_t index = pattern->lag_count; index < lag_count; index++) {
        lags[index].due = (uint32_t)((pattern->min_period + index) * pattern->count);
    }
    if (pattern->lag_count > 0) {
        memcpy(lags, pattern->lags, pattern->lag_count * sizeof *lags);
    }
    for (size_t group = 0; group < lag_group_count(pattern->lag_count); group++) {
        groups[group].looked_at = pattern->groups[group].looked_at;
    }
    smp_pattern_release(pattern, allocator);
    pattern->lag_count = lag_count;
    pattern->lags = lags;
    pattern->groups = groups;
    return true;
}

void smp_pattern_release(smp_pattern *pattern, const sampler_allocator *allocator) {
    smp_release(allocator, pattern->lags);
    smp_release(allocator, pattern->groups);
}

/* Where the matches that end at `length` begin, looking no further back than `floor`. */
static size_t lag_matches_from(const smp_lag *lag, const sampler_token *output, size_t period,
                               size_t floor, size_t length) {
    const size_t known_to = smp_max_size(lag->matched_to, floor);
    const size_t from = smp_repeat_extend(output, period, known_to, length);
    if (from > known_to) {
        return from;
    }
    const size_t known_from = smp_max_size(lag->matched_from, floor);
    return smp_repeat_extend(output, period, floor, known_from);
}

static bool lag_holds(smp_lag *lag, const sampler_token *output, size_t period, size_t needed,
                      size_t length) {
    if (output[length - 1] != output[length - 1 - period]) {
        lag->due = (uint32_t)(length + needed);
        return false;
    }
    const size_t floor = length - needed;
    const size_t from = lag_matches_from(lag, output, period, floor, length);

    /* A short new stretch does not replace a long one that a rewind would need again. */
    if (length - from + smp_max_size(lag->matched_from, floor) >= lag->matched_to) {
        lag->matched_from = (uint32_t)from;
        lag->matched_to = (uint32_t)length;
    }
    if (from > floor) {
        lag->due = (uint32_t)(from + needed);
    }
    return from == floor;
}

static size_t find_in_lag_group(smp_pattern *pattern, size_t group, const sampler_token *output,
                                size_t length) {
    const size_t end = smp_min_size((group + 1) * LAGS_PER_GROUP, pattern->lag_count);
    uint32_t earliest = UINT32_MAX;
    pattern->groups[group].looked_at = (uint32_t)length;
    for (size_t index = group * LAGS_PER_GROUP; index < end; index++) {
        smp_lag *lag = &pattern->lags[index];
        if (lag->due <= length) {
            const size_t period = pattern->min_period + index;
            if (lag_holds(lag, output, period, period * (pattern->count - 1), length)) {
                return period;
            }
        }
        earliest = lag->due < earliest ? lag->due : earliest;
    }
    pattern->groups[group].due = earliest;
    return 0;
}

size_t smp_pattern_find(smp_pattern *pattern, const sampler_token *output, size_t length) {
    const size_t group_count = lag_group_count(pattern->lag_count);
    for (size_t group = 0; group < group_count; group++) {
        if (pattern->groups[group].due <= length) {
            const size_t period = find_in_lag_group(pattern, group, output, length);
            if (period != 0) {
                return period;
            }
        }
    }
    return 0;
}

static void rewind_lag_group(smp_pattern *pattern, size_t group, uint32_t length) {
    const size_t end = smp_min_size((group + 1) * LAGS_PER_GROUP, pattern->lag_count);
    for (size_t index = group * LAGS_PER_GROUP; index < end; index++) {
        smp_lag *lag = &pattern->lags[index];
        const size_t period = pattern->min_period + index;
        if (lag->due > length + period * (pattern->count - 1)) {
            lag->due = (uint32_t)(period * pattern->count);
        }
        lag->matched_from = lag->matched_from < length ? lag->matched_from : length;
        lag->matched_to = lag->matched_to < length ? lag->matched_to : length;
    }
    pattern->groups[group] = (smp_lag_group){0, length};
}

void smp_pattern_rewind(smp_pattern *pattern, const sampler_token *output, size_t length) {
    for (size_t group = 0; group < lag_group_count(pattern->lag_count); group++) {
        if (pattern->groups[group].looked_at > length) {
            rewind_lag_group(pattern, group, (uint32_t)length);
        }
    }
    /* Mismatches found now outlive the next rewind to here; those of the next push would not. */
    smp_pattern_find(pattern, output, length);
}
