/* Period p holds once each of the last p * (count - 1) tokens equals the one p before it. So one
 * mismatch rules p out for that many tokens, and p is not looked at again until then. Any two looks
 * in a row move p on by that much, which makes at most 2 ln(max_period) + 2 looks a token on
 * average, whatever the stream. All that is stored is facts about the output, which only save
 * work: the answer never depends on which of them are known. */
#include "guard/pattern.h"

#include "base/bits.h"
#include "base/memory.h"
#include "guard/repeat.h"
#include "text/words.h"

#include <string.h>

enum { DISTANCES_PER_GROUP = 64 };

typedef struct smp_distance {
    uint32_t due; /* the period cannot hold at a length below this */

    /* A stretch known to match, which is never compared again. */
    uint32_t matched_from;
    uint32_t matched_to;
} smp_distance;

typedef struct smp_distance_group {
    uint32_t due;       /* no later than that of any of its distances */
    uint32_t looked_at; /* its distances know nothing of tokens from here on */
} smp_distance_group;

static size_t distance_group_count(size_t distance_count) {
    return (distance_count + DISTANCES_PER_GROUP - 1) / DISTANCES_PER_GROUP;
}

bool smp_pattern_reserve(smp_pattern *pattern, const sampler_allocator *allocator,
                         size_t capacity) {
    if (pattern->max_period == 0) {
        return true;
    }
    const size_t longest = smp_min_size(pattern->max_period, capacity / pattern->count);
    if (longest < pattern->min_period + pattern->distance_count) {
        return true;
    }
    const size_t distance_count = longest - pattern->min_period + 1;
    smp_distance *distances = smp_allocate_zeroed(allocator, distance_count, sizeof *distances);
    smp_distance_group *groups =
        smp_allocate_zeroed(allocator, distance_group_count(distance_count), sizeof *groups);
    if (distances == NULL || groups == NULL) {
        smp_release(allocator, distances);
        smp_release(allocator, groups);
        return false;
    }
    for (size_t index = pattern->distance_count; index < distance_count; index++) {
        distances[index].due = (uint32_t)((pattern->min_period + index) * pattern->count);
    }
    if (pattern->distance_count > 0) {
        memcpy(distances, pattern->distances, pattern->distance_count * sizeof *distances);
    }
    for (size_t group = 0; group < distance_group_count(pattern->distance_count); group++) {
        groups[group].looked_at = pattern->groups[group].looked_at;
    }
    smp_pattern_release(pattern, allocator);
    pattern->distance_count = distance_count;
    pattern->distances = distances;
    pattern->groups = groups;
    return true;
}

void smp_pattern_release(smp_pattern *pattern, const sampler_allocator *allocator) {
    smp_release(allocator, pattern->distances);
    smp_release(allocator, pattern->groups);
}

/* Where the matches that end at `length` begin, looking no further back than `floor`. */
static size_t distance_matches_from(const smp_distance *distance, const sampler_token *output,
                                    size_t period, size_t floor, size_t length) {
    const size_t known_to = smp_max_size(distance->matched_to, floor);
    const size_t from = smp_repeat_extend(output, period, known_to, length);
    if (from > known_to) {
        return from;
    }
    const size_t known_from = smp_max_size(distance->matched_from, floor);
    return smp_repeat_extend(output, period, floor, known_from);
}

static bool distance_holds(smp_distance *distance, const sampler_token *output, size_t period,
                           size_t needed, size_t length) {
    if (output[length - 1] != output[length - 1 - period]) {
        distance->due = (uint32_t)(length + needed);
        return false;
    }
    const size_t floor = length - needed;
    const size_t from = distance_matches_from(distance, output, period, floor, length);

    /* A short new stretch does not replace a long one that a rewind would need again. */
    if (length - from + smp_max_size(distance->matched_from, floor) >= distance->matched_to) {
        distance->matched_from = (uint32_t)from;
        distance->matched_to = (uint32_t)length;
    }
    if (from > floor) {
        distance->due = (uint32_t)(from + needed);
    }
    return from == floor;
}

static bool is_layout(const sampler_vocab *vocab, const sampler_token *block, size_t count) {
    bool has_bytes = false;
    for (size_t index = 0; index < count; index++) {
        const smp_piece piece = smp_vocab_piece(vocab, block[index]);
        if (smp_bytes_have_letter(piece.bytes, piece.length)) {
            return false;
        }
        has_bytes |= piece.length > 0;
    }
    return has_bytes;
}

static bool period_holds(const smp_pattern *pattern, smp_distance *distance,
                         const sampler_token *output, size_t period, size_t length) {
    const smp_distance before = *distance;
    if (!distance_holds(distance, output, period, period * (pattern->count - 1), length)) {
        return false;
    }
    const size_t span = pattern->min_layout_run;
    if (span <= period * pattern->count ||
        !is_layout(pattern->vocab, output + length - period, period)) {
        return true;
    }
    *distance = before;
    const bool holds =
        length >= span && distance_holds(distance, output, period, span - period, length);
    if (!holds) {
        /* A block with letters may take this one's place, once it has had all its copies. */
        const size_t soonest = length + period * (pattern->count - 1);
        distance->due = (uint32_t)smp_min_size(length < span ? span : distance->due, soonest);
    }
    return holds;
}

static size_t find_in_distance_group(smp_pattern *pattern, size_t group,
                                     const sampler_token *output, size_t length) {
    const size_t end = smp_min_size((group + 1) * DISTANCES_PER_GROUP, pattern->distance_count);
    uint32_t earliest = UINT32_MAX;
    pattern->groups[group].looked_at = (uint32_t)length;
    for (size_t index = group * DISTANCES_PER_GROUP; index < end; index++) {
        smp_distance *distance = &pattern->distances[index];
        if (distance->due <= length) {
            const size_t period = pattern->min_period + index;
            if (period_holds(pattern, distance, output, period, length)) {
                return period;
            }
        }
        earliest = distance->due < earliest ? distance->due : earliest;
    }
    pattern->groups[group].due = earliest;
    return 0;
}

size_t smp_pattern_find(smp_pattern *pattern, const sampler_token *output, size_t length) {
    const size_t group_count = distance_group_count(pattern->distance_count);
    for (size_t group = 0; group < group_count; group++) {
        if (pattern->groups[group].due <= length) {
            const size_t period = find_in_distance_group(pattern, group, output, length);
            if (period != 0) {
                return period;
            }
        }
    }
    return 0;
}

static void rewind_distance_group(smp_pattern *pattern, size_t group, uint32_t length) {
    const size_t end = smp_min_size((group + 1) * DISTANCES_PER_GROUP, pattern->distance_count);
    for (size_t index = group * DISTANCES_PER_GROUP; index < end; index++) {
        smp_distance *distance = &pattern->distances[index];
        const size_t period = pattern->min_period + index;
        if (distance->due > length + period * (pattern->count - 1)) {
            distance->due = (uint32_t)(period * pattern->count);
        }
        distance->matched_from = distance->matched_from < length ? distance->matched_from : length;
        distance->matched_to = distance->matched_to < length ? distance->matched_to : length;
    }
    pattern->groups[group] = (smp_distance_group){0, length};
}

void smp_pattern_rewind(smp_pattern *pattern, const sampler_token *output, size_t length) {
    for (size_t group = 0; group < distance_group_count(pattern->distance_count); group++) {
        if (pattern->groups[group].looked_at > length) {
            rewind_distance_group(pattern, group, (uint32_t)length);
        }
    }
    /* Mismatches found now outlive the next rewind to here; those of the next push would not. */
    smp_pattern_find(pattern, output, length);
}
