/* Which instruction sets this build has kernels for, and which of them the CPU can run. */
#ifndef SMP_CPU_H
#define SMP_CPU_H

#include "base/linkage.h"

#ifndef SAMPLER_NO_SIMD
#if (defined(__x86_64__) && !defined(__arm64ec__)) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define SMP_BUILD_X86 1
#elif (defined(__aarch64__) && !defined(__AARCH64EB__)) || defined(_M_ARM64)
#define SMP_BUILD_NEON 1
#elif defined(__wasm_simd128__)
#define SMP_BUILD_WASM 1
#endif
#endif

/* Before version 19, clang-cl's <immintrin.h> declares only what the command line enables. */
#if defined(SMP_BUILD_X86) && defined(__clang__) && defined(_MSC_VER)
/* clang-format off */
#include <immintrin.h>
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <bmiintrin.h>
#include <bmi2intrin.h>
#include <f16cintrin.h>
#include <avx512fintrin.h>
#include <avx512bwintrin.h>
/* clang-format on */
#endif

enum { SMP_CPU_AVX2 = 1, SMP_CPU_AVX512 = 2 };

/* SMP_CPU_* flags. NEON and WebAssembly SIMD have none: a build that has them can run them. */
SMP_INTERNAL unsigned smp_cpu_features(void);

#endif
