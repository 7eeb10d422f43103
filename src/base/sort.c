#include "base/sort.h"

#include <string.h>

static void swap_items(char *a, char *b, size_t size) {
    char held[SMP_SORT_MAX_ITEM_SIZE];
    memcpy(held, a, size);
    memcpy(a, b, size);
    memcpy(b, held, size);
}

static void sift_item_down(char *heap, size_t at, size_t count, size_t size,
                           bool (*less)(const void *, const void *)) {
    for (size_t child = 2 * at + 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && less(heap + child * size, heap + (child + 1) * size);
        if (!less(heap + at * size, heap + child * size)) {
            return;
        }
        swap_items(heap + at * size, heap + child * size, size);
        at = child;
    }
}

void smp_sort(void *items, size_t count, size_t size, bool (*less)(const void *a, const void *b)) {
    SMP_ASSERT(size <= SMP_SORT_MAX_ITEM_SIZE);
    char *heap = items;
    size_t in_order = 1;
    while (in_order < count && !less(heap + in_order * size, heap + (in_order - 1) * size)) {
        in_order++;
    }
    if (in_order >= count) {
        return;
    }
    for (size_t at = count / 2; at-- > 0;) {
        sift_item_down(heap, at, count, size, less);
    }
    while (--count > 0) {
        swap_items(heap, heap + count * size, size);
        sift_item_down(heap, 0, count, size, less);
    }
}
