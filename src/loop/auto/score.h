/* The fitted part of `auto`: boosted trees that turn features into a score. */
#ifndef SMP_LOOP_AUTO_SCORE_H
#define SMP_LOOP_AUTO_SCORE_H

#include "loop/auto/features.h"

enum { SMP_TREE_DEPTH = 4, SMP_TREE_LEAVES = 1 << SMP_TREE_DEPTH };

/* A full binary tree, level by level. A node goes right if its feature is above its threshold. */
typedef struct smp_score_tree {
    uint8_t features[SMP_TREE_LEAVES - 1];
    uint8_t thresholds[SMP_TREE_LEAVES - 1];
    int8_t leaves[SMP_TREE_LEAVES];
} smp_score_tree;

/* Leaves are in hundredths of log odds, and a point of score is a tenth. */
enum { SMP_LEAF_PER_POINT = 10 };

static inline int32_t smp_score_by(const smp_score_tree *trees, size_t count, int32_t bias,
                                   const uint8_t *features) {
    int32_t sum = bias;
    for (size_t index = 0; index < count; index++) {
        const smp_score_tree *tree = &trees[index];
        size_t node = 0;
        for (unsigned level = 0; level < SMP_TREE_DEPTH; level++) {
            node = 2 * node + 1 + (features[tree->features[node]] > tree->thresholds[node]);
        }
        sum += tree->leaves[node - (SMP_TREE_LEAVES - 1)];
    }
    return sum < 0 ? 0 : sum / SMP_LEAF_PER_POINT;
}

/* By the trees of weights.h, which has one set for text and one for ids alone. */
SMP_INTERNAL int32_t smp_score(const uint8_t features[SMP_FEATURE_COUNT], bool has_bytes);

#endif
