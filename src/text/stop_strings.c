#include "text/stop_strings.h"

#include "base/bits.h"
#include "base/memory.h"

bool smp_stop_search_reserve(smp_stop_search *search, const sampler_allocator *allocator,
                             size_t length, size_t capacity) {
    if (search->strings->matcher.nodes == NULL) {
        return true;
    }
    if (!smp_grow(allocator, &search->nodes, &search->capacity,
                  search->nodes != NULL ? length + 1 : 0, capacity + 1, sizeof *search->nodes)) {
        return false;
    }
    search->nodes[0] = 0;
    return true;
}

size_t smp_stop_search_push(smp_stop_search *search, size_t length, smp_piece spelling,
                            smp_byte_range searched) {
    if (search->nodes == NULL) {
        return SMP_NO_STOP_STRING;
    }
    const smp_stop_strings *strings = search->strings;
    uint32_t node = searched.from == 0 ? search->nodes[length - 1] : 0;
    size_t from_start = 0; /* the bytes from the winning string's start to the token's end */
    size_t taken_off = SMP_NO_STOP_STRING;
    for (size_t at = searched.from; at < smp_min_size(searched.to, spelling.length); at++) {
        node = smp_matcher_step(&strings->matcher, node, spelling.bytes[at]);
        const size_t matched = strings->matcher.nodes[node].matched;
        const size_t after = spelling.length - 1 - at;
        if (matched > 0 &&
            (from_start == 0 || (strings->starting_first_wins && after + matched > from_start))) {
            from_start = after + matched;
            taken_off = strings->stay_in_text ? after : from_start;
        }
    }
    search->nodes[length] = searched.to >= spelling.length ? node : 0;
    return taken_off;
}
