#include "base/id_set.h"

#include "base/sort.h"

static bool id_is_less(const void *a, const void *b) {
    return *(const sampler_token *)a < *(const sampler_token *)b;
}

size_t smp_id_set_normalize(sampler_token *ids, size_t count) {
    smp_sort(ids, count, sizeof *ids, id_is_less);
    size_t kept = 0;
    for (size_t at = 0; at < count; at++) {
        if (kept == 0 || ids[kept - 1] != ids[at]) {
            ids[kept++] = ids[at];
        }
    }
    return kept;
}
