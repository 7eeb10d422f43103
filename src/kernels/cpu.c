#include "kernels/cpu.h"

#ifdef SMP_BUILD_X86

#include <stdbool.h>
#include <stdint.h>

#ifdef SMP_GNU_C
#include <cpuid.h>
#else
#include <intrin.h>
#endif

typedef struct cpuid_leaf {
    uint32_t a, b, c, d;
} cpuid_leaf;

static cpuid_leaf ask_cpuid(uint32_t number) {
    cpuid_leaf leaf;
#ifdef SMP_GNU_C
    __cpuid_count(number, 0, leaf.a, leaf.b, leaf.c, leaf.d);
#else
    __cpuidex((int *)&leaf, (int)number, 0);
#endif
    return leaf;
}

/* The registers that the operating system saves when it switches threads. */
static uint32_t saved_registers(void) {
#ifdef SMP_GNU_C
    uint32_t low = 0;
    uint32_t high = 0;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
#else
    return (uint32_t)_xgetbv(0);
#endif
}

static bool has_all_bits(uint32_t word, uint32_t bits) {
    return (word & bits) == bits;
}

unsigned smp_cpu_features(void) {
    const uint32_t popcnt_osxsave_avx_f16c = 1U << 23 | 1U << 27 | 1U << 28 | 1U << 29;
    const uint32_t bmi_avx2_bmi2 = 1U << 3 | 1U << 5 | 1U << 8;
    const uint32_t avx512_f_dq = 1U << 16 | 1U << 17;
    const uint32_t ymm_state = 0x06;
    const uint32_t zmm_state = 0xE6;

    if (ask_cpuid(0).a < 7 || !has_all_bits(ask_cpuid(1).c, popcnt_osxsave_avx_f16c)) {
        return 0;
    }
    const uint32_t saved = saved_registers();
    const uint32_t extended = ask_cpuid(7).b;
    if (!has_all_bits(saved, ymm_state) || !has_all_bits(extended, bmi_avx2_bmi2)) {
        return 0;
    }
    const bool wide = has_all_bits(saved, zmm_state) && has_all_bits(extended, avx512_f_dq);
    return wide ? SMP_CPU_AVX2 | SMP_CPU_AVX512 : SMP_CPU_AVX2;
}

#else

unsigned smp_cpu_features(void) {
    return 0;
}

#endif
