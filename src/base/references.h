/* Counting an object's owners, so that objects may be destroyed in any order. Threads share
 * vocabularies and chains through const pointers, so the count is atomic, and is the one field that
 * changes through such a pointer. It holds the owners beyond the first, so zeroed memory has one.
 */
#ifndef SMP_REFERENCES_H
#define SMP_REFERENCES_H

#include "base/linkage.h"

#include <stdbool.h>

/* Not <stdatomic.h> everywhere: MSVC has it only behind a flag. */
#if defined(SMP_GNU_C)
typedef long smp_references;
#define SMP_FETCH_ADD(count, step) __atomic_fetch_add(count, step, __ATOMIC_ACQ_REL)
#elif defined(_MSC_VER)
#include <intrin.h>
typedef long smp_references;
#define SMP_FETCH_ADD(count, step) _InterlockedExchangeAdd(count, step)
#else
#include <stdatomic.h>
typedef atomic_long smp_references;
#define SMP_FETCH_ADD(count, step) atomic_fetch_add(count, step)
#endif

static inline void smp_add_owner(const smp_references *references) {
    (void)SMP_FETCH_ADD((smp_references *)references, 1);
}

/* True if that was the last owner, who must now free the object. */
static inline bool smp_drop_owner(smp_references *references) {
    return SMP_FETCH_ADD(references, -1) == 0;
}

#endif
