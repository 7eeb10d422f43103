/* The kernel table for x86-64 with AVX2: eight floats a vector. */
#include "base/bits.h"
#include "kernels/kernels.h"

#ifdef SMP_BUILD_X86

#include <immintrin.h>

#define V(name) avx2_##name
#define V_NAME "avx2"
#define V_LANES 8
#define V_READS_HALVES 1
#define V_MAX_KEEPS_NAN 0
#define V_PREFETCHES
#ifdef SMP_GNU_C
#define V_TARGET __attribute__((target("avx2,f16c,bmi,bmi2,popcnt")))
#else
#define V_TARGET
#endif
#define AVX2_OP SMP_ALWAYS_INLINE V_TARGET

typedef __m256 avx2_vec;

AVX2_OP avx2_vec avx2_splat(float value) {
    return _mm256_set1_ps(value);
}

AVX2_OP avx2_vec avx2_load(const void *from) {
    return _mm256_loadu_ps(from);
}

AVX2_OP avx2_vec avx2_load_f16(const void *from) {
    return _mm256_cvtph_ps(_mm_loadu_si128(from));
}

AVX2_OP avx2_vec avx2_load_bf16(const void *from) {
    /* One shuffle spreads the halves over the high ends of the lanes; -1 picks a zero. */
    const __m256i spread =
        _mm256_setr_epi8(-1, -1, 0, 1, -1, -1, 2, 3, -1, -1, 4, 5, -1, -1, 6, 7, -1, -1, 8, 9, -1,
                         -1, 10, 11, -1, -1, 12, 13, -1, -1, 14, 15);
    const __m256i twice = _mm256_broadcastsi128_si256(_mm_loadu_si128(from));
    return _mm256_castsi256_ps(_mm256_shuffle_epi8(twice, spread));
}

#define V_READS_KEYS
AVX2_OP avx2_vec avx2_load_keys(const void *from, size_t size, uint32_t flip) {
    const __m256i integers = size == 1 ? _mm256_cvtepu8_epi32(_mm_loadl_epi64(from))
                                       : _mm256_cvtepu16_epi32(_mm_loadu_si128(from));
    return _mm256_cvtepi32_ps(_mm256_xor_si256(integers, _mm256_set1_epi32((int)flip)));
}

AVX2_OP void avx2_store(float *to, avx2_vec v) {
    _mm256_storeu_ps(to, v);
}

AVX2_OP avx2_vec avx2_add(avx2_vec a, avx2_vec b) {
    return _mm256_add_ps(a, b);
}

AVX2_OP avx2_vec avx2_sub(avx2_vec a, avx2_vec b) {
    return _mm256_sub_ps(a, b);
}

AVX2_OP avx2_vec avx2_mul(avx2_vec a, avx2_vec b) {
    avx2_vec product = _mm256_mul_ps(a, b);
    SMP_OPAQUE(product);
    return product;
}

AVX2_OP avx2_vec avx2_max(avx2_vec a, avx2_vec b) {
    return _mm256_max_ps(a, b);
}

AVX2_OP float avx2_top(avx2_vec v) {
    const __m128 four = _mm_max_ps(_mm256_castps256_ps128(v), _mm256_extractf128_ps(v, 1));
    const __m128 two = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_max_ss(two, _mm_movehdup_ps(two)));
}

#define V_TOPS_FOUR
AVX2_OP void avx2_store_tops(float *to, const avx2_vec *v) {
    const __m256 ab = _mm256_max_ps(_mm256_unpacklo_ps(v[0], v[1]), _mm256_unpackhi_ps(v[0], v[1]));
    const __m256 cd = _mm256_max_ps(_mm256_unpacklo_ps(v[2], v[3]), _mm256_unpackhi_ps(v[2], v[3]));
    const __m256 all =
        _mm256_max_ps(_mm256_shuffle_ps(ab, cd, 0x44), _mm256_shuffle_ps(ab, cd, 0xEE));
    _mm_storeu_ps(to, _mm_max_ps(_mm256_castps256_ps128(all), _mm256_extractf128_ps(all, 1)));
}

AVX2_OP avx2_vec avx2_raise(avx2_vec v, avx2_vec n) {
    const __m256i exponent = _mm256_slli_epi32(_mm256_castps_si256(n), 23);
    return _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(v), exponent));
}

AVX2_OP avx2_vec avx2_as_bits(avx2_vec v) {
    return _mm256_castsi256_ps(_mm256_cvttps_epi32(v));
}

AVX2_OP avx2_vec avx2_keep(avx2_vec v, uint32_t bits, unsigned at, avx2_vec fill) {
    const int first = 31 - (int)at;
    const __m256i to_sign = _mm256_setr_epi32(first, first - 1, first - 2, first - 3, first - 4,
                                              first - 5, first - 6, first - 7);
    const __m256i signs = _mm256_sllv_epi32(_mm256_set1_epi32((int)bits), to_sign);
    return _mm256_blendv_ps(fill, v, _mm256_castsi256_ps(signs));
}

AVX2_OP uint32_t avx2_compare(const uint8_t *floats, avx2_vec bound, bool at_most) {
    __m256i masks[4];
    SMP_UNROLL
    for (size_t i = 0; i < 4; i++) {
        const avx2_vec v = avx2_load(floats + i * sizeof v);
        masks[i] = _mm256_castps_si256(at_most ? _mm256_cmp_ps(bound, v, _CMP_GE_OQ)
                                               : _mm256_cmp_ps(bound, v, _CMP_LE_OQ));
    }
    /* Packing works within each half of a register, so the bytes must be put back in order. */
    const __m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(masks[0], masks[1]),
                                             _mm256_packs_epi32(masks[2], masks[3]));
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

/* Compares sixteen halves at a time as integers. A lane's largest float is its largest signed
 * integer if that is not negative, and else its smallest. */
#define V_SCANS_HALVES
AVX2_OP bool avx2_scan_halves(const uint8_t *bytes, size_t first, size_t end, float *maxima,
                              sampler_dtype dtype) {
    const uint32_t infinity = dtype == SAMPLER_F16 ? 0x7C00 : 0x7F80;
    __m256i most_negative = _mm256_setzero_si256();
    __m256i most_positive = _mm256_setzero_si256();
    for (size_t block = first; block < end; block++) {
        const uint8_t *from = bytes + block * SMP_BLOCK * sizeof(uint16_t);
        smp_prefetch_ahead(from, sizeof(uint16_t));
        __m256i high = _mm256_loadu_si256((const void *)from);
        __m256i low = high;
        __m256i negative = high;
        SMP_UNROLL
        for (size_t part = 1; part < 4; part++) {
            const __m256i halves = _mm256_loadu_si256((const void *)(from + part * sizeof halves));
            high = _mm256_max_epi16(high, halves);
            low = _mm256_min_epi16(low, halves);
            negative = _mm256_max_epu16(negative, halves);
        }
        most_negative = _mm256_max_epu16(most_negative, negative);
        most_positive = _mm256_max_epi16(most_positive, high);

        /* Flipping the magnitude of positive floats makes the largest one the smallest key. */
        const __m256i keys = _mm256_blendv_epi8(_mm256_xor_si256(high, _mm256_set1_epi16(0x7FFF)),
                                                low, _mm256_srai_epi16(high, 15));
        const __m128i least = _mm_minpos_epu16(
            _mm_min_epu16(_mm256_castsi256_si128(keys), _mm256_extracti128_si256(keys, 1)));
        const uint32_t key = (uint16_t)_mm_cvtsi128_si32(least);
        const uint32_t half = key ^ ((key - 0x8000) >> 17);
        maxima[block] = dtype == SAMPLER_F16
                            ? _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128((int)half)))
                            : smp_float_from_bits(half << 16);
    }
    const __m256i past_infinity = _mm256_or_si256(
        _mm256_subs_epu16(most_positive, _mm256_set1_epi16((short)infinity)),
        _mm256_subs_epu16(most_negative, _mm256_set1_epi16((short)(infinity | 0x8000))));
    return !_mm256_testz_si256(past_infinity, past_infinity);
}

#include "kernels/template.h"

const smp_kernels *smp_avx2_kernels(void) {
    return &avx2_table;
}

#endif
