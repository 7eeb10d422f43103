/* The AVX-512 table on SIMDe's software intrinsics, so that its logic is checked on any CPU. */
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
#include <simde/x86/f16c.h>

/* Those that SIMDe 0.7 lacks, from their 256-bit halves. */
static __m512 emulated_cvtph_ps(__m256i halves) {
    const __m256 parts[2] = {_mm256_cvtph_ps(_mm256_castsi256_si128(halves)),
                             _mm256_cvtph_ps(_mm256_extracti128_si256(halves, 1))};
    return _mm512_loadu_ps(parts);
}

static __m512i emulated_cvtepu16_epi32(__m256i halves) {
    const __m256i parts[2] = {_mm256_cvtepu16_epi32(_mm256_castsi256_si128(halves)),
                              _mm256_cvtepu16_epi32(_mm256_extracti128_si256(halves, 1))};
    return _mm512_loadu_si512(parts);
}

static __m512i emulated_cvttps_epi32(__m512 v) {
    __m256 halves[2];
    _mm512_storeu_ps(halves, v);
    const __m256i parts[2] = {_mm256_cvttps_epi32(halves[0]), _mm256_cvttps_epi32(halves[1])};
    return _mm512_loadu_si512(parts);
}

static __m512 emulated_cvtepi32_ps(__m512i v) {
    __m256i halves[2];
    _mm512_storeu_si512(halves, v);
    const __m256 parts[2] = {_mm256_cvtepi32_ps(halves[0]), _mm256_cvtepi32_ps(halves[1])};
    return _mm512_loadu_ps(parts);
}

static float emulated_reduce_max_ps(__m512 v) {
    float lanes[16];
    _mm512_storeu_ps(lanes, v);
    for (size_t lane = 1; lane < 16; lane++) {
        lanes[0] = lanes[lane] > lanes[0] ? lanes[lane] : lanes[0];
    }
    return lanes[0];
}

/* NOLINTBEGIN(bugprone-reserved-identifier): they stand in for the compiler's own */
#undef _mm512_cvtph_ps
#undef _mm512_cvtepu16_epi32
#undef _mm512_cvttps_epi32
#undef _mm512_cvtepi32_ps
#undef _mm512_cvtepu8_epi32
#undef _mm512_reduce_max_ps
#define _mm512_cvtph_ps emulated_cvtph_ps
#define _mm512_cvtepu16_epi32 emulated_cvtepu16_epi32
#define _mm512_cvttps_epi32 emulated_cvttps_epi32
#define _mm512_cvtepi32_ps emulated_cvtepi32_ps
#define _mm512_cvtepu8_epi32(bytes) emulated_cvtepu16_epi32(_mm256_cvtepu8_epi16(bytes))
#define _mm512_reduce_max_ps emulated_reduce_max_ps
/* NOLINTEND(bugprone-reserved-identifier) */

/* NOLINTNEXTLINE(bugprone-suspicious-include): the table itself is what is under test */
#include "kernels/avx512.c"
