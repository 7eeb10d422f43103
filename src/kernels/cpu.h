/* Which instruction sets this build has kernels for, and which of them the CPU can run. */
#ifndef SMP_CPU_H
#define SMP_CPU_H

#include "base/linkage.h"

#ifndef SAMPLER_NO_SIMD
#if (defined(__x86_64__) && defined(__GNUC__)) ||                                                  \
    (defined(_M_X64) && !defined(_M_ARM64EC) && !defined(__clang__))
#define SMP_BUILD_X86 1
#elif (defined(__aarch64__) && !defined(__AARCH64EB__)) || defined(_M_ARM64)
#define SMP_BUILD_NEON 1
#elif defined(__wasm_simd128__)
#define SMP_BUILD_WASM 1
#endif
#endif

enum { SMP_CPU_AVX2 = 1, SMP_CPU_AVX512 = 2 };

/* SMP_CPU_* flags. NEON and WebAssembly SIMD have none: a build that has them can run them. */
SMP_INTERNAL unsigned smp_cpu_features(void);

#endif
