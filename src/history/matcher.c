#include "history/matcher.h"

#include "base/memory.h"
#include "base/sort.h"

/* A pattern that is partly in the trie. */
typedef struct pattern_tip {
    uint32_t node;
    uint32_t symbol;
    uint32_t pattern;
} pattern_tip;

uint32_t smp_matcher_step(const smp_matcher *matcher, uint32_t node, uint32_t symbol) {
    const smp_match_node *nodes = matcher->nodes;
    for (;; node = nodes[node].fallback) {
        uint32_t low = nodes[node].first_child;
        uint32_t high = low + nodes[node].child_count;
        while (low < high) {
            const uint32_t middle = low + (high - low) / 2;
            if (nodes[middle].symbol == symbol) {
                return middle;
            }
            if (nodes[middle].symbol < symbol) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        if (node == 0) {
            return 0;
        }
    }
}

/* Empty if the entry is of the kind that the matcher does not take. */
static smp_list_entry pattern_at(const smp_patterns *patterns, size_t index) {
    smp_list_entry entry = index < patterns->list.count
                               ? smp_list_at(patterns->list, index)
                               : patterns->fixed[index - patterns->list.count];
    if ((entry.bytes != NULL) != patterns->takes_bytes) {
        entry.length = 0;
    }
    return entry;
}

static bool tip_is_less(const void *a, const void *b) {
    const pattern_tip *first = a;
    const pattern_tip *second = b;
    return first->node != second->node ? first->node < second->node
                                       : first->symbol < second->symbol;
}

/* Gives each pattern its symbol at `depth`, drops those that have ended, and sorts the rest. */
static size_t advance_tips(const smp_patterns *patterns, pattern_tip *tips, size_t count,
                           size_t depth) {
    size_t left = 0;
    for (size_t at = 0; at < count; at++) {
        const smp_list_entry entry = pattern_at(patterns, tips[at].pattern);
        if (depth < entry.length) {
            const size_t index = patterns->backwards ? entry.length - 1 - depth : depth;
            tips[left] = tips[at];
            tips[left++].symbol =
                entry.bytes != NULL ? entry.bytes[index] : (uint32_t)entry.ids[index];
        }
    }
    /* The tips are in the order of their nodes already, so each node's are sorted apart. */
    for (size_t first = 0, end = 0; first < left; first = end) {
        while (end < left && tips[end].node == tips[first].node) {
            end++;
        }
        smp_sort(tips + first, end - first, sizeof *tips, tip_is_less);
    }
    return left;
}

/* All that a new node falls back on is shallower, and so complete. */
static void add_node(smp_matcher *matcher, uint32_t node, pattern_tip tip, size_t depth) {
    smp_match_node *nodes = matcher->nodes;
    const uint32_t fallback =
        tip.node == 0 ? 0 : smp_matcher_step(matcher, nodes[tip.node].fallback, tip.symbol);
    SMP_ASSERT(fallback < node); /* so that falling back ends at the start */
    nodes[node] = (smp_match_node){.symbol = tip.symbol, .fallback = fallback};
    nodes[node].matched = nodes[fallback].matched;
    nodes[node].pattern = nodes[fallback].pattern;
    if (nodes[tip.node].child_count++ == 0) {
        nodes[tip.node].first_child = node;
        nodes[tip.node].partial = (uint16_t)depth;
    }
}

static void grow_trie(smp_matcher *matcher, const smp_patterns *patterns, pattern_tip *tips) {
    smp_match_node *nodes = matcher->nodes;
    nodes[0] = (smp_match_node){0};
    uint32_t last = 0;
    size_t count = patterns->list.count + patterns->count;
    for (size_t depth = 0; (count = advance_tips(patterns, tips, count, depth)) > 0; depth++) {
        pattern_tip previous = tips[0];
        for (size_t at = 0; at < count; at++) {
            if (at == 0 || tip_is_less(&previous, &tips[at])) {
                previous = tips[at];
                add_node(matcher, ++last, previous, depth);
            }
            tips[at].node = last;
            /* Of equal patterns the last counts, however the sort left them. */
            if (pattern_at(patterns, tips[at].pattern).length == depth + 1 &&
                (nodes[last].matched <= depth || nodes[last].pattern < tips[at].pattern)) {
                nodes[last].matched = (uint16_t)(depth + 1);
                nodes[last].pattern = tips[at].pattern;
            }
        }
    }
    for (uint32_t node = 1; node <= last; node++) {
        if (nodes[node].child_count == 0) {
            nodes[node].partial = nodes[nodes[node].fallback].partial;
        }
    }
}

bool smp_matcher_build(smp_matcher *matcher, const sampler_allocator *allocator,
                       const smp_patterns *patterns) {
    _Static_assert(SAMPLER_MAX_ENTRY_LENGTH <= UINT16_MAX, "a pattern's length fits a node");
    const size_t count = patterns->list.count + patterns->count;
    size_t symbols = 0;
    for (size_t at = 0; at < count; at++) {
        symbols += pattern_at(patterns, at).length;
    }
    matcher->nodes = NULL;
    if (symbols == 0) {
        return true;
    }
    pattern_tip *tips = smp_allocate(allocator, count, sizeof *tips);
    if (tips != NULL) {
        matcher->nodes = smp_allocate(allocator, symbols + 1, sizeof *matcher->nodes);
    }
    if (matcher->nodes != NULL) {
        for (size_t at = 0; at < count; at++) {
            tips[at] = (pattern_tip){0, 0, (uint32_t)at};
        }
        grow_trie(matcher, patterns, tips);
    }
    smp_release(allocator, tips);
    return matcher->nodes != NULL;
}
