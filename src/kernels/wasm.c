/* The kernel table for WebAssembly's 128-bit SIMD: four floats a vector. */
#include "base/bits.h"
#include "kernels/kernels.h"

#ifdef SMP_BUILD_WASM

#include <wasm_simd128.h>

#define V(name) simd128_##name
#define V_NAME "wasm"
#define V_LANES 4
#define V_READS_HALVES 1
#define V_MAX_KEEPS_NAN 0
#define V_TARGET

typedef v128_t simd128_vec;

SMP_ALWAYS_INLINE v128_t simd128_splat(float value) {
    return wasm_f32x4_splat(value);
}

SMP_ALWAYS_INLINE v128_t simd128_load(const void *from) {
    return wasm_v128_load(from);
}

/* The steps of smp_float_from_half, since WebAssembly has no such instruction. */
SMP_ALWAYS_INLINE v128_t simd128_load_f16(const void *from) {
    const v128_t half = wasm_u32x4_load16x4(from);
    const v128_t magnitude = wasm_i32x4_shl(wasm_v128_and(half, wasm_i32x4_splat(0x7FFF)), 13);
    const v128_t bias = wasm_i32x4_splat(0x38000000);
    const v128_t unit = wasm_i32x4_splat(0x00800000);
    const v128_t tiny = wasm_i32x4_lt(magnitude, unit);
    const v128_t special = wasm_i32x4_ge(magnitude, wasm_i32x4_splat(0x0F800000));
    const v128_t extra = wasm_v128_or(wasm_v128_and(special, bias), wasm_v128_and(tiny, unit));
    const v128_t value = wasm_f32x4_sub(wasm_i32x4_add(wasm_i32x4_add(magnitude, bias), extra),
                                        wasm_v128_and(tiny, wasm_i32x4_splat(0x38800000)));
    return wasm_v128_or(value, wasm_i32x4_shl(wasm_u32x4_shr(half, 15), 31));
}

SMP_ALWAYS_INLINE v128_t simd128_load_bf16(const void *from) {
    return wasm_i32x4_shl(wasm_u32x4_load16x4(from), 16);
}

SMP_ALWAYS_INLINE void simd128_store(float *to, v128_t v) {
    wasm_v128_store(to, v);
}

SMP_ALWAYS_INLINE v128_t simd128_add(v128_t a, v128_t b) {
    return wasm_f32x4_add(a, b);
}

SMP_ALWAYS_INLINE v128_t simd128_sub(v128_t a, v128_t b) {
    return wasm_f32x4_sub(a, b);
}

SMP_ALWAYS_INLINE v128_t simd128_mul(v128_t a, v128_t b) {
    return wasm_f32x4_mul(a, b);
}

/* The maximum that keeps NaN takes several instructions on an x86 host. */
SMP_ALWAYS_INLINE v128_t simd128_max(v128_t a, v128_t b) {
    return wasm_f32x4_pmax(a, b);
}

SMP_ALWAYS_INLINE float simd128_top(v128_t v) {
    const v128_t two = wasm_f32x4_pmax(v, wasm_i32x4_shuffle(v, v, 2, 3, 0, 1));
    const v128_t one = wasm_f32x4_pmax(two, wasm_i32x4_shuffle(two, two, 1, 0, 3, 2));
    return wasm_f32x4_extract_lane(one, 0);
}

SMP_ALWAYS_INLINE v128_t simd128_raise(v128_t v, v128_t n) {
    return wasm_i32x4_add(v, wasm_i32x4_shl(n, 23));
}

SMP_ALWAYS_INLINE v128_t simd128_as_bits(v128_t v) {
    return wasm_i32x4_trunc_sat_f32x4(v);
}

SMP_ALWAYS_INLINE v128_t simd128_keep(v128_t v, uint32_t bits, unsigned at, v128_t fill) {
    const v128_t lane_bits = wasm_i32x4_shl(wasm_i32x4_make(1, 2, 4, 8), at);
    const v128_t set = wasm_v128_and(wasm_i32x4_splat((int32_t)bits), lane_bits);
    return wasm_v128_bitselect(v, fill, wasm_i32x4_eq(set, lane_bits));
}

SMP_ALWAYS_INLINE uint32_t simd128_compare(const uint8_t *floats, v128_t bound, bool at_most) {
    uint32_t bits = 0;
    SMP_UNROLL
    for (unsigned at = 0; at < 32; at += V_LANES) {
        const v128_t v = simd128_load(floats + at * sizeof(float));
        const v128_t mask = at_most ? wasm_f32x4_le(v, bound) : wasm_f32x4_ge(v, bound);
        bits |= (uint32_t)wasm_i32x4_bitmask(mask) << at;
    }
    return bits;
}

#include "kernels/template.h"

const smp_kernels *smp_wasm_kernels(void) {
    return &simd128_table;
}

#endif
