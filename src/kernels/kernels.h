/* The loops over a whole row, in one table for each instruction set. Every table gives the same
 * bits. A row is divided into blocks of 64 tokens, and a set of tokens is a word for each block. */
#ifndef SMP_KERNELS_H
#define SMP_KERNELS_H

#include "base/bits.h"
#include "base/math.h"
#include "kernels/cpu.h"
#include "sampler.h"

enum { SMP_BLOCK = 64 };

#ifdef SMP_GNU_C
/* `unused`, because in the two-file copy clang warns of each one that a platform does not call. */
#define SMP_ALWAYS_INLINE static inline __attribute__((always_inline, unused))
#define SMP_NEVER_INLINE static __attribute__((noinline))
#else
#define SMP_ALWAYS_INLINE static inline
#define SMP_NEVER_INLINE static
#endif

#if defined(__OPTIMIZE_SIZE__) || !defined(__OPTIMIZE__)
#define SMP_UNROLL
#elif defined(__clang__)
#define SMP_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && __GNUC__ >= 8
#define SMP_UNROLL _Pragma("GCC unroll 16")
#else
#define SMP_UNROLL
#endif

/* A caller's row, as the kernels read it. An integer q is read as the unsigned key q ^ `flip`,
 * which sorts as q does, and stands for the logit (key - `zero_key`) * `scale`. */
typedef struct smp_row {
    const uint8_t *bytes;
    sampler_dtype dtype;
    uint32_t flip;
    int32_t zero_key;
    float scale;
    size_t whole_blocks;
    uint8_t tail[SMP_BLOCK * sizeof(float)]; /* a last, partial block, padded so it can be read */
} smp_row;

/* These two make up most of a workspace, so they are stored without padding. */
#pragma pack(push, 4)

/* Some of one block's tokens. A selection is an array of these, in id order. */
typedef struct smp_part {
    uint64_t word;
    uint32_t block;
} smp_part;

/* A candidate written out. */
typedef struct smp_entry {
    double logit;
    sampler_token id;
} smp_entry;

#pragma pack(pop)

typedef struct smp_selection {
    smp_part *parts;
    size_t count;
} smp_selection;

typedef struct smp_sums {
    double first;
    double second;
} smp_sums;

/* Smaller values of x are taken as this. */
#define SMP_LEAST_EXPONENT (-100.0F)

/* The most by which the chord of 2^x over an octave exceeds the curve, rounded up. */
#define SMP_ROUGH_RATIO 1.0616

typedef enum smp_terms {
    SMP_TERMS_MASS,    /* with x = (logit - origin) * scale <= 0: the sum of 2^x */
    SMP_TERMS_ROUGH,   /* that, with each term too large by a factor of up to SMP_ROUGH_RATIO */
    SMP_TERMS_ENTROPY, /* the sums of 2^x and of x 2^x */
    SMP_TERMS_SPREAD   /* with d = logit - origin: the sums of d and of d^2 */
} smp_terms;

typedef struct smp_kernels {
    const char *name;

    /* Writes the maximum of each block from `first` up to `end`, over the tokens in `words`, or
     * over whole blocks if it is null. Returns true if it may have met a NaN, which spoils the
     * maximum of its block. */
    bool (*scan)(const smp_row *row, const uint64_t *words, size_t first, size_t end,
                 float *maxima);

    /* These three take maxima that are padded with -inf to a multiple of 64. */
    float (*largest)(const float *maxima, size_t count);
    size_t (*count_reaching)(const float *maxima, size_t count, float low);
    void (*select_reaching)(const float *maxima, size_t count, float low, const uint64_t *words,
                            smp_selection *selection);

    /* A bit for each of the 64 blocks from `first` whose maximum is at least `low`, and might pass
     * `reach` once temperature * -ln(u) is added, u being the block's uniform number by `key`. */
    uint64_t (*contenders)(const float *maxima, size_t first, uint64_t key, float temperature,
                           float low, float reach);

    /* Selects the tokens with low <= logit <= high, and returns how many. `to` may be `from`.
     * It is faster if `high` is +inf. */
    size_t (*narrow)(const smp_row *row, const smp_selection *from, float low, float high,
                     smp_selection *to);

    smp_sums (*sum)(const smp_row *row, const smp_selection *selection, smp_terms terms,
                    float origin, float scale);

    /* Writes out the selected tokens' ids and logits, and returns how many. */
    size_t (*gather)(const smp_row *row, const smp_selection *selection, smp_entry *entries);
    /* Writes one block's 64 floats: `factor` times each term of the mass, or 0 if not selected. */
    void (*write_weights)(const smp_row *row, smp_part part, float origin, float scale,
                          float factor, float *weights);
} smp_kernels;

/* The tables that the CPU can run, slowest first. Null past the end. */
SMP_INTERNAL const smp_kernels *smp_kernels_at(unsigned cpu_features, size_t index);

/* The table called `isa` if it can run, and else the fastest that can. */
SMP_INTERNAL const smp_kernels *smp_kernels_choose(unsigned cpu_features, const char *isa);

SMP_INTERNAL const smp_kernels *smp_scalar_kernels(void);
#ifdef SMP_BUILD_X86
SMP_INTERNAL const smp_kernels *smp_avx2_kernels(void);
SMP_INTERNAL const smp_kernels *smp_avx512_kernels(void);
#endif
#ifdef SMP_BUILD_NEON
SMP_INTERNAL const smp_kernels *smp_neon_kernels(void);
#endif
#ifdef SMP_BUILD_WASM
SMP_INTERNAL const smp_kernels *smp_wasm_kernels(void);
#endif

/* `given` has been checked, and holds at least `length` logits. */
SMP_INTERNAL void smp_row_open(smp_row *row, const sampler_row *given, size_t length);

SMP_INTERNAL float smp_narrow_row_logit(const smp_row *row, size_t index);

/* One logit. The kernels are far faster for more than a few of a block. */
static inline float smp_row_logit(const smp_row *row, size_t index) {
    if (row->dtype != SAMPLER_F32) {
        return smp_narrow_row_logit(row, index);
    }
    float logit = 0;
    memcpy(&logit, row->bytes + index * sizeof logit, sizeof logit);
    return logit;
}

static inline bool smp_dtype_is_integer(sampler_dtype dtype) {
    return dtype >= SAMPLER_I8;
}

static inline size_t smp_dtype_size(sampler_dtype dtype) {
    return dtype == SAMPLER_F32 ? 4 : dtype == SAMPLER_I8 || dtype == SAMPLER_U8 ? 1 : 2;
}

SMP_ALWAYS_INLINE const uint8_t *smp_row_block(const smp_row *row, size_t block, size_t item_size) {
    return block < row->whole_blocks ? row->bytes + block * SMP_BLOCK * item_size : row->tail;
}

SMP_ALWAYS_INLINE uint16_t smp_half_at(const uint8_t *bytes, size_t index) {
    uint16_t half = 0;
    memcpy(&half, bytes + index * sizeof half, sizeof half);
    return half;
}

/* Asks for a block well ahead of this one. Past the row's end that is harmless. */
SMP_ALWAYS_INLINE void smp_prefetch_ahead(const uint8_t *block, size_t item_size) {
#if defined(SMP_GNU_C) && defined(__x86_64__)
    SMP_UNROLL
    for (size_t line = 0; line < item_size; line++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer may not leave the row */
        __builtin_prefetch((const void *)((uintptr_t)block + 4096 + 64 * line));
    }
#else
    (void)block;
    (void)item_size;
#endif
}

/* Float16 to float32. It has no branch, so that it vectorizes, and meets no denormal, so that a
 * host's flush-to-zero mode cannot change it. */
static inline float smp_float_from_half(uint32_t half) {
    const uint32_t magnitude = (half & 0x7FFFU) << 13;
    const uint32_t tiny = 0U - (magnitude < 0x00800000U);
    const uint32_t special = 0U - (magnitude >= 0x0F800000U);
    const uint32_t rebased =
        magnitude + 0x38000000U + (special & 0x38000000U) + (tiny & 0x00800000U);
    const float value = smp_float_from_bits(rebased) - smp_float_from_bits(tiny & 0x38800000U);
    return smp_float_from_bits(smp_float_bits(value) | (half & 0x8000U) << 16);
}

#endif
