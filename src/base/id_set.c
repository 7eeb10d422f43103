#include "base/id_set.h"

static void sift_id_down(sampler_token *ids, size_t at, size_t count) {
    const sampler_token id = ids[at];
    for (size_t child = 2 * at + 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && ids[child + 1] > ids[child];
        if (ids[child] <= id) {
            break;
        }
        ids[at] = ids[child];
        at = child;
    }
    ids[at] = id;
}

/* Heapsort, because qsort may call malloc, and is quadratic on crafted input in some libcs. */
static void sort_ids(sampler_token *ids, size_t count) {
    for (size_t at = count / 2; at-- > 0;) {
        sift_id_down(ids, at, count);
    }
    while (count > 1) {
        const sampler_token largest = ids[0];
        ids[0] = ids[--count];
        ids[count] = largest;
        sift_id_down(ids, 0, count);
    }
}

size_t smp_id_set_normalize(sampler_token *ids, size_t count) {
    sort_ids(ids, count);
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        if (kept == 0 || ids[kept - 1] != ids[at]) {
            ids[kept++] = ids[at];
        }
    }
    return kept;
}
