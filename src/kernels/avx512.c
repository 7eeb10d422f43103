/* The kernel table for x86-64 with AVX-512 F and DQ: sixteen floats a vector. */
#include "base/bits.h"
#include "kernels/kernels.h"

#ifdef SMP_BUILD_X86

/* The kernel checker defines this when it supplies the intrinsics in software. */
#ifndef SMP_AVX512_EMULATED
#include <immintrin.h>
#define AVX512_OPAQUE SMP_OPAQUE
#else
#define AVX512_OPAQUE(value) ((void)0)
#endif

#define V(name) avx512_##name
#define V_NAME "avx512"
#define V_LANES 16
#define V_READS_HALVES 1
#define V_MAX_KEEPS_NAN 0
#define V_SCANS_NARROW_AS smp_avx2_kernels() /* it compares them without widening */
#if defined(SMP_GNU_C) && !defined(SMP_AVX512_EMULATED)
#define V_TARGET __attribute__((target("avx512f,avx512dq,bmi,bmi2,popcnt")))
#else
#define V_TARGET
#endif
#define AVX512_OP SMP_ALWAYS_INLINE V_TARGET

typedef __m512 avx512_vec;

AVX512_OP avx512_vec avx512_splat(float value) {
    return _mm512_set1_ps(value);
}

AVX512_OP avx512_vec avx512_load(const void *from) {
    avx512_vec v = _mm512_loadu_ps(from);
    AVX512_OPAQUE(v); /* or else gcc loads it again for each use */
    return v;
}

AVX512_OP avx512_vec avx512_load_f16(const void *from) {
    return _mm512_cvtph_ps(_mm256_loadu_si256(from));
}

AVX512_OP avx512_vec avx512_load_bf16(const void *from) {
    const __m512i widened = _mm512_cvtepu16_epi32(_mm256_loadu_si256(from));
    return _mm512_castsi512_ps(_mm512_slli_epi32(widened, 16));
}

#define V_READS_KEYS
AVX512_OP avx512_vec avx512_load_keys(const void *from, size_t size, uint32_t flip) {
    const __m512i integers = size == 1 ? _mm512_cvtepu8_epi32(_mm_loadu_si128(from))
                                       : _mm512_cvtepu16_epi32(_mm256_loadu_si256(from));
    return _mm512_cvtepi32_ps(_mm512_xor_si512(integers, _mm512_set1_epi32((int)flip)));
}

AVX512_OP void avx512_store(float *to, avx512_vec v) {
    _mm512_storeu_ps(to, v);
}

AVX512_OP avx512_vec avx512_add(avx512_vec a, avx512_vec b) {
    return _mm512_add_ps(a, b);
}

AVX512_OP avx512_vec avx512_sub(avx512_vec a, avx512_vec b) {
    return _mm512_sub_ps(a, b);
}

AVX512_OP avx512_vec avx512_mul(avx512_vec a, avx512_vec b) {
    avx512_vec product = _mm512_mul_ps(a, b);
    AVX512_OPAQUE(product);
    return product;
}

AVX512_OP avx512_vec avx512_max(avx512_vec a, avx512_vec b) {
    return _mm512_max_ps(a, b);
}

AVX512_OP float avx512_top(avx512_vec v) {
    return _mm512_reduce_max_ps(v);
}

#define V_TOPS_FOUR
AVX512_OP void avx512_store_tops(float *to, const avx512_vec *v) {
    const __m512 ab = _mm512_max_ps(_mm512_unpacklo_ps(v[0], v[1]), _mm512_unpackhi_ps(v[0], v[1]));
    const __m512 cd = _mm512_max_ps(_mm512_unpacklo_ps(v[2], v[3]), _mm512_unpackhi_ps(v[2], v[3]));
    const __m512 all =
        _mm512_max_ps(_mm512_shuffle_ps(ab, cd, 0x44), _mm512_shuffle_ps(ab, cd, 0xEE));
    const __m256 high = _mm256_castpd_ps(_mm512_extractf64x4_pd(_mm512_castps_pd(all), 1));
    const __m256 half = _mm256_max_ps(_mm512_castps512_ps256(all), high);
    _mm_storeu_ps(to, _mm_max_ps(_mm256_castps256_ps128(half), _mm256_extractf128_ps(half, 1)));
}

AVX512_OP avx512_vec avx512_raise(avx512_vec v, avx512_vec n) {
    const __m512i exponent = _mm512_slli_epi32(_mm512_castps_si512(n), 23);
    return _mm512_castsi512_ps(_mm512_add_epi32(_mm512_castps_si512(v), exponent));
}

AVX512_OP avx512_vec avx512_as_bits(avx512_vec v) {
    return _mm512_castsi512_ps(_mm512_cvttps_epi32(v));
}

AVX512_OP avx512_vec avx512_keep(avx512_vec v, uint32_t bits, unsigned at, avx512_vec fill) {
    return _mm512_mask_blend_ps((uint16_t)(bits >> at), fill, v);
}

AVX512_OP uint32_t avx512_compare(const uint8_t *floats, avx512_vec bound, bool at_most) {
    uint32_t bits = 0;
    SMP_UNROLL
    for (unsigned at = 0; at < 32; at += V_LANES) {
        const avx512_vec v = avx512_load(floats + at * sizeof(float));
        bits |= (uint32_t)(at_most ? _mm512_cmp_ps_mask(v, bound, _CMP_LE_OQ)
                                   : _mm512_cmp_ps_mask(v, bound, _CMP_GE_OQ))
                << at;
    }
    return bits;
}

#include "kernels/template.h"

const smp_kernels *smp_avx512_kernels(void) {
    return &avx512_table;
}

#endif
