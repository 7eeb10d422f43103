/* The kernel table for 64-bit ARM: four floats a vector. */
#include "base/bits.h"
#include "kernels/kernels.h"

#ifdef SMP_BUILD_NEON

#include <arm_neon.h>

#define V(name) neon_##name
#define V_NAME "neon"
#define V_LANES 4
#define V_READS_HALVES 1
#define V_MAX_KEEPS_NAN 1
#define V_TARGET

typedef float32x4_t neon_vec;

SMP_ALWAYS_INLINE neon_vec neon_splat(float value) {
    return vdupq_n_f32(value);
}

/* Loads go by bytes, because a row need not be aligned. */
SMP_ALWAYS_INLINE neon_vec neon_load(const void *from) {
    return vreinterpretq_f32_u8(vld1q_u8((const uint8_t *)from));
}

SMP_ALWAYS_INLINE neon_vec neon_load_f16(const void *from) {
    return vcvt_f32_f16(vreinterpret_f16_u8(vld1_u8((const uint8_t *)from)));
}

SMP_ALWAYS_INLINE neon_vec neon_load_bf16(const void *from) {
    const uint16x4_t halves = vreinterpret_u16_u8(vld1_u8((const uint8_t *)from));
    return vreinterpretq_f32_u32(vshll_n_u16(halves, 16));
}

SMP_ALWAYS_INLINE void neon_store(float *to, neon_vec v) {
    vst1q_f32(to, v);
}

SMP_ALWAYS_INLINE neon_vec neon_add(neon_vec a, neon_vec b) {
    return vaddq_f32(a, b);
}

SMP_ALWAYS_INLINE neon_vec neon_sub(neon_vec a, neon_vec b) {
    return vsubq_f32(a, b);
}

SMP_ALWAYS_INLINE neon_vec neon_mul(neon_vec a, neon_vec b) {
    neon_vec product = vmulq_f32(a, b);
    SMP_OPAQUE(product);
    return product;
}

SMP_ALWAYS_INLINE neon_vec neon_max(neon_vec a, neon_vec b) {
    return vmaxq_f32(a, b);
}

SMP_ALWAYS_INLINE float neon_top(neon_vec v) {
    return vmaxvq_f32(v);
}

/* One instruction loads four vectors, but compilers do not find it for themselves. */
#if defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 11)
#define V_HAS_BLOCK_MAX
SMP_ALWAYS_INLINE neon_vec neon_block_max(const uint8_t *floats) {
    neon_vec best[4];
    SMP_UNROLL
    for (size_t i = 0; i < 4; i++) {
        const uint8x16x4_t v = vld1q_u8_x4(floats + i * sizeof v);
        best[i] =
            vmaxq_f32(vmaxq_f32(vreinterpretq_f32_u8(v.val[0]), vreinterpretq_f32_u8(v.val[1])),
                      vmaxq_f32(vreinterpretq_f32_u8(v.val[2]), vreinterpretq_f32_u8(v.val[3])));
    }
    return vmaxq_f32(vmaxq_f32(best[0], best[1]), vmaxq_f32(best[2], best[3]));
}
#endif

#define V_TOPS_FOUR
SMP_ALWAYS_INLINE void neon_store_tops(float *to, const neon_vec *v) {
    vst1q_f32(to, vpmaxq_f32(vpmaxq_f32(v[0], v[1]), vpmaxq_f32(v[2], v[3])));
}

SMP_ALWAYS_INLINE neon_vec neon_raise(neon_vec v, neon_vec n) {
    const uint32x4_t exponent = vshlq_n_u32(vreinterpretq_u32_f32(n), 23);
    return vreinterpretq_f32_u32(vaddq_u32(vreinterpretq_u32_f32(v), exponent));
}

SMP_ALWAYS_INLINE neon_vec neon_as_bits(neon_vec v) {
    return vreinterpretq_f32_s32(vcvtq_s32_f32(v));
}

SMP_ALWAYS_INLINE uint32x4_t neon_lane_bits(unsigned at) {
    const uint32_t bits[4] = {1U << at, 2U << at, 4U << at, 8U << at};
    return vld1q_u32(bits);
}

SMP_ALWAYS_INLINE neon_vec neon_keep(neon_vec v, uint32_t bits, unsigned at, neon_vec fill) {
    return vbslq_f32(vtstq_u32(vdupq_n_u32(bits), neon_lane_bits(at)), v, fill);
}

/* Each lane gathers different bits, so the sum of the lanes is the word. */
SMP_ALWAYS_INLINE uint32_t neon_compare(const uint8_t *floats, neon_vec bound, bool at_most) {
    uint32x4_t bits = vdupq_n_u32(0);
    SMP_UNROLL
    for (unsigned at = 0; at < 32; at += V_LANES) {
        const neon_vec v = neon_load(floats + at * sizeof(float));
        bits = vbslq_u32(neon_lane_bits(at), at_most ? vcleq_f32(v, bound) : vcgeq_f32(v, bound),
                         bits);
    }
    return vaddvq_u32(bits);
}

#include "kernels/template.h"

const smp_kernels *smp_neon_kernels(void) {
    return &neon_table;
}

#endif
