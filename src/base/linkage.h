/* How internal functions are declared. The library has no internal data with external linkage. */
#ifndef SMP_LINKAGE_H
#define SMP_LINKAGE_H

#include "base/strict_float.h"

/* Attributes, builtins and `asm`. clang-cl has them all, but does not define __GNUC__. */
#if defined(__GNUC__) || defined(__clang__)
#define SMP_GNU_C 1
#endif

/* The two-file copy defines this as `static`, so that it exports only the public functions. */
#ifndef SMP_INTERNAL
#define SMP_INTERNAL
#endif

/* Invariants cost nothing, and never abort, unless a developer's build asks for them. */
#ifdef SAMPLER_DEBUG
#include <assert.h>
#define SMP_ASSERT(condition) assert(condition)
#else
#define SMP_ASSERT(condition) ((void)0)
#endif

#define SMP_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
