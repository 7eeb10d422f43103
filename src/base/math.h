/* Arithmetic that gives the same bits on every platform, without libm. */
#ifndef SMP_MATH_H
#define SMP_MATH_H

#include "base/linkage.h"
#include "sampler.h"

#include <float.h>
#include <math.h> /* for INFINITY alone */
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define SMP_INFINITY ((double)INFINITY)
#define SMP_LN2 0.6931471805599453
#define SMP_LOG2E 1.4426950408889634

/* Hides a value from the optimizer, so that a product is never fused into the sum that follows.
 * Pragmas cannot do this: gcc ignores them, and so does clang under -ffp-contract=fast. */
#if !defined(SMP_GNU_C) || defined(__wasm__)
#define SMP_OPAQUE(value) ((void)0)
#elif defined(__x86_64__)
#define SMP_OPAQUE(value) __asm__("" : "+v"(value))
#elif defined(__aarch64__)
#define SMP_OPAQUE(value) __asm__("" : "+w"(value))
#else
#define SMP_OPAQUE(value) __asm__("" : "+m"(value))
#endif

/* Every product that feeds a sum goes through here. */
static inline double smp_mul(double a, double b) {
    double product = a * b;
    SMP_OPAQUE(product);
    return product;
}

static inline uint64_t smp_double_bits(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double smp_double_from_bits(uint64_t bits) {
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t smp_float_bits(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float smp_float_from_bits(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Under clang's -ffinite-math-only, infinity and the bounds that tell it from finite values become
 * numbers that the optimizer knows nothing about; strict_float.h says why. They stay constants
 * outside functions, where __func__ is empty. */
#if defined(__clang__) && defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#if __has_warning("-Wnan-infinity-disabled")
#pragma clang diagnostic ignored "-Wnan-infinity-disabled"
#endif
#pragma clang diagnostic ignored "-Wpredefined-identifier-outside-function"

static inline __attribute__((always_inline, const)) uint64_t smp_hide_bits(uint64_t bits) {
    __asm__("" : "+r"(bits));
    return bits;
}

#define SMP_HIDDEN(constant, hidden) __builtin_choose_expr(sizeof __func__ > 1, hidden, constant)
#undef INFINITY
#undef FLT_MAX
#undef DBL_MAX
#define INFINITY                                                                                   \
    SMP_HIDDEN(__builtin_inff(), smp_float_from_bits((uint32_t)smp_hide_bits(0x7F800000)))
#define FLT_MAX SMP_HIDDEN(__FLT_MAX__, smp_float_from_bits((uint32_t)smp_hide_bits(0x7F7FFFFF)))
#define DBL_MAX SMP_HIDDEN(__DBL_MAX__, smp_double_from_bits(smp_hide_bits(0x7FEFFFFFFFFFFFFF)))

static inline bool smp_is_nan(double value) {
    return smp_hide_bits(smp_double_bits(value)) << 1 > UINT64_C(0xFFE0000000000000);
}
#else
static inline bool smp_is_nan(double value) {
    return value != value;
}
#endif

/* Not `?:`, which clang's fast-math turns into a call of libm. */
static inline double smp_max(double a, double b) {
    if (a > b) {
        return a;
    }
    return b;
}

static inline double smp_min(double a, double b) {
    if (a < b) {
        return a;
    }
    return b;
}

static inline double smp_clamp(double value, double low, double high) {
    return smp_min(smp_max(value, low), high);
}

static inline double smp_abs(double value) {
#ifdef SMP_GNU_C
    return __builtin_fabs(value);
#else
    return smp_max(value, -value);
#endif
}

/* Floats numbered in their order, so that neighbours differ by 1 and both zeros are 0. */
static inline int64_t smp_float_ordinal(float value) {
    const uint32_t bits = smp_float_bits(value);
    const int64_t magnitude = bits & 0x7FFFFFFFU;
    return bits >> 31 ? -magnitude : magnitude;
}

static inline float smp_float_at_ordinal(int64_t ordinal) {
    return smp_float_from_bits(ordinal < 0 ? (uint32_t)-ordinal | 0x80000000U : (uint32_t)ordinal);
}

/* 2^(i / 32) */
SMP_INTERNAL const double *smp_exp_table(void);

/* As smp_exp, for a loop that has fetched the table once. */
static inline double smp_exp_with(const double *table, double x) {
    if (!(x > -708.0)) {
        return 0;
    }
    if (x > 709.0) {
        return SMP_INFINITY;
    }
    /* x = n ln(2) / 32 + r, with the constant in two parts so that r is exact. */
    const double to_integer = 0x1.8p52;
    const double shifted = smp_mul(x, 32 * SMP_LOG2E) + to_integer;
    const double n = shifted - to_integer;
    const double r = (x - smp_mul(n, 0x1.62e42feep-6)) - smp_mul(n, 0x1.a39ef35793c76p-38);
    const double r2 = r * r;
    const double rest =
        (1.0 / 2 + smp_mul(r, 1.0 / 6)) + smp_mul(r2, 1.0 / 24 + smp_mul(r, 1.0 / 120));
    const uint64_t steps = smp_double_bits(shifted);
    const double power =
        smp_double_from_bits(smp_double_bits(table[steps % 32]) + (steps >> 5 << 52));
    return smp_mul(power, (1 + r) + smp_mul(r2, rest));
}

/* Within 1e-14 of the true value. Results too small to be normal are 0. */
SMP_INTERNAL double smp_exp(double x);

/* `x` is not negative. */
SMP_INTERNAL double smp_log(double x);
SMP_INTERNAL double smp_sqrt(double x);

/* `base` is not negative. Small whole powers come out exact where they can. */
SMP_INTERNAL double smp_pow(double base, double exponent);

/* The smallest float that is at least `value`, or -FLT_MAX if that is larger. */
SMP_INTERNAL float smp_float_at_least(double value);

/* Fails with SAMPLER_ERROR_BUILD if the compiler has applied fast-math to this library. */
SMP_INTERNAL sampler_status smp_check_arithmetic(sampler_error *error);

#endif
