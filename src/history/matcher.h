/* Finds any of many patterns in a stream of bytes or ids (Aho and Corasick, 1975).
 *
 * The patterns form a trie, and a stream's state is the node of its longest ending that is in the
 * trie. When no child fits the next symbol, the state falls back to the next longest such ending.
 *
 *     "ab", "bc":    start -a-> a -b-> ab       "abc" reads a, ab, falls back to b, and reads bc
 *                          -b-> b -c-> bc */
#ifndef SMP_MATCHER_H
#define SMP_MATCHER_H

#include "base/linkage.h"
#include "base/list_entry.h"

/* Node 0 is the start. The rest go by depth, so that a node's children lie together, in order. */
typedef struct smp_match_node {
    uint32_t symbol;
    uint32_t first_child;
    uint32_t child_count;
    uint32_t fallback;
    uint32_t pattern; /* the index of the pattern that `matched` measures */
    uint16_t matched; /* the length of the longest pattern that ends here, or 0 */
    uint16_t partial; /* the length of the longest unfinished one */
} smp_match_node;

/* Null `nodes` means that it has no patterns, and then it must not be stepped. */
typedef struct smp_matcher {
    smp_match_node *nodes;
} smp_matcher;

typedef struct smp_patterns {
    smp_list list;
    const smp_list_entry *fixed; /* more patterns, `count` of them, numbered after the list's */
    size_t count;
    bool takes_bytes; /* it takes the strings, or else the runs of ids */
    bool backwards;
} smp_patterns;

/* False if there is no memory. The caller releases `nodes`. */
SMP_INTERNAL bool smp_matcher_build(smp_matcher *matcher, const sampler_allocator *allocator,
                                    const smp_patterns *patterns);

SMP_INTERNAL uint32_t smp_matcher_step(const smp_matcher *matcher, uint32_t node, uint32_t symbol);

#endif
