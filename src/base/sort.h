/* Sorting small items, since qsort may call malloc and is quadratic on crafted input in some libcs.
 */
#ifndef SMP_SORT_H
#define SMP_SORT_H

#include "base/linkage.h"

#include <stdbool.h>
#include <stddef.h>

enum { SMP_SORT_MAX_ITEM_SIZE = 16 };

/* Not stable. */
SMP_INTERNAL void smp_sort(void *items, size_t count, size_t size,
                           bool (*less)(const void *a, const void *b));

#endif
