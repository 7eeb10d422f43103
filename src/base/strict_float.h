/* Switches fast-math off for everything after it. Every source gets it through linkage.h.
 *
 * Engines build their whole tree with -Ofast, and a vendored copy takes those flags. They let the
 * compiler reorder sums, which moves cuts, and assume that NaN and infinity never occur, though
 * -inf is how a token is banned. There are four defences:
 *
 * 1. Our meson and CMake builds add -fno-fast-math after the host's flags.
 * 2. For any other build, the pragmas below restore IEEE arithmetic.
 * 3. clang's pragma covers operators, but calls, arguments and `?:` go on promising finite values.
 *    Such a promise does harm only where the optimizer can see an infinity, or a test for one, so
 *    math.h hides those from it.
 * 4. clang has no such pragma on 32-bit ARM and WebAssembly, nor on aarch64 before version 16. So
 *    making a chain tries the arithmetic (smp_check_arithmetic), and refuses if it is unsound. */
#ifndef SMP_STRICT_FLOAT_H
#define SMP_STRICT_FLOAT_H

#if defined(__clang__)
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wignored-pragmas"
#pragma clang diagnostic ignored "-Wunknown-pragmas"
#pragma float_control(precise, on)
#pragma clang fp contract(off)
#if __clang_major__ >= 12
#pragma clang fp reassociate(off)
#endif
#if __clang_major__ >= 18
#pragma clang fp reciprocal(off)
#endif
#pragma clang diagnostic pop

#elif defined(__GNUC__)
/* gcc sets this to 0 under any flag that breaks IEEE 754. */
#if defined(__GCC_IEC_559) && __GCC_IEC_559 == 0
#pragma GCC optimize("no-fast-math")
#endif

#elif defined(_MSC_VER)
#pragma float_control(precise, on)
#pragma fp_contract(off)
#endif

#endif
