/* The portable table: plain C on groups of four, which a compiler can turn into vectors. */
#include "base/bits.h"
#include "kernels/kernels.h"

#define V(name) scalar_##name
#define V_NAME "scalar"
#define V_READS_HALVES 0
#define V_MAX_KEEPS_NAN 0
#define V_TARGET

/* Where it optimizes for size gcc makes no vectors, and groups would only make the code longer. */
#if defined(__OPTIMIZE_SIZE__) && !defined(__clang__)
#define V_LANES 1
#else
#define V_LANES 4
#endif

/* gcc vectorizes a loop far more readily than the statements that unrolling it leaves. */
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12 && defined(__OPTIMIZE__) &&         \
    V_LANES > 1
#define SCALAR_EACH_LANE _Pragma("GCC unroll 1") for (unsigned i = 0; i < V_LANES; i++)
#else
#define SCALAR_EACH_LANE for (unsigned i = 0; i < V_LANES; i++)
#endif

/* clang needs to be told that the four belong in one register, or it splits them in two. */
#ifdef __clang__
#define SCALAR_GROUP __attribute__((vector_size(16)))
#else
#define SCALAR_GROUP [V_LANES]
#endif

typedef struct scalar_vec {
    float lane SCALAR_GROUP;
} scalar_vec;

SMP_ALWAYS_INLINE scalar_vec scalar_splat(float value) {
#if V_LANES == 1
    return (scalar_vec){{value}};
#else
    return (scalar_vec){{value, value, value, value}};
#endif
}

SMP_ALWAYS_INLINE scalar_vec scalar_load(const void *from) {
    scalar_vec v;
    memcpy(&v, from, sizeof v);
    return v;
}

SMP_ALWAYS_INLINE void scalar_store(float *to, scalar_vec v) {
    memcpy(to, &v, sizeof v);
}

SMP_ALWAYS_INLINE scalar_vec scalar_add(scalar_vec a, scalar_vec b) {
    SCALAR_EACH_LANE {
        a.lane[i] += b.lane[i];
    }
    return a;
}

SMP_ALWAYS_INLINE scalar_vec scalar_sub(scalar_vec a, scalar_vec b) {
    SCALAR_EACH_LANE {
        a.lane[i] -= b.lane[i];
    }
    return a;
}

SMP_ALWAYS_INLINE scalar_vec scalar_mul(scalar_vec a, scalar_vec b) {
    SCALAR_EACH_LANE {
        a.lane[i] *= b.lane[i];
    }
    /* The barrier goes through memory, so leave it out where there is nothing to fuse with. */
#if defined(SMP_GNU_C) && !defined(__wasm__) &&                                                    \
    (!defined(__x86_64__) || defined(__FMA__) || defined(__FMA4__) || defined(__AVX512F__))
    __asm__("" : "+m"(a));
#endif
    return a;
}

SMP_ALWAYS_INLINE scalar_vec scalar_max(scalar_vec a, scalar_vec b) {
    SCALAR_EACH_LANE {
        a.lane[i] = a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i];
    }
    return a;
}

SMP_ALWAYS_INLINE float scalar_top(scalar_vec v) {
#if V_LANES == 1
    return v.lane[0];
#else
    const float low = v.lane[0] > v.lane[2] ? v.lane[0] : v.lane[2];
    const float high = v.lane[1] > v.lane[3] ? v.lane[1] : v.lane[3];
    return low > high ? low : high;
#endif
}

SMP_ALWAYS_INLINE scalar_vec scalar_raise(scalar_vec v, scalar_vec n) {
    SCALAR_EACH_LANE {
        v.lane[i] =
            smp_float_from_bits(smp_float_bits(v.lane[i]) + (smp_float_bits(n.lane[i]) << 23));
    }
    return v;
}

SMP_ALWAYS_INLINE scalar_vec scalar_as_bits(scalar_vec v) {
    SCALAR_EACH_LANE {
        v.lane[i] = smp_float_from_bits((uint32_t)(int32_t)v.lane[i]);
    }
    return v;
}

SMP_ALWAYS_INLINE uint32_t scalar_lane_bit(unsigned at, unsigned lane) {
    static const uint32_t bits[4] = {1, 2, 4, 8};
    return bits[lane] << at;
}

SMP_ALWAYS_INLINE scalar_vec scalar_keep(scalar_vec v, uint32_t bits, unsigned at,
                                         scalar_vec fill) {
    SCALAR_EACH_LANE {
        const uint32_t kept = 0U - ((bits & scalar_lane_bit(at, i)) != 0);
        v.lane[i] = smp_float_from_bits((smp_float_bits(v.lane[i]) & kept) |
                                        (smp_float_bits(fill.lane[i]) & ~kept));
    }
    return v;
}

SMP_ALWAYS_INLINE uint32_t scalar_compare(const uint8_t *floats, scalar_vec bound, bool at_most) {
    uint32_t lanes SCALAR_GROUP = {0};
    SMP_UNROLL
    for (unsigned at = 0; at < 32; at += V_LANES) {
        const scalar_vec v = scalar_load(floats + at * sizeof(float));
        SCALAR_EACH_LANE {
            const bool holds = at_most ? v.lane[i] <= bound.lane[i] : v.lane[i] >= bound.lane[i];
            lanes[i] |= (0U - holds) & scalar_lane_bit(at, i);
        }
    }
    uint32_t bits = 0;
    for (unsigned i = 0; i < V_LANES; i++) {
        bits |= lanes[i];
    }
    return bits;
}

#include "kernels/template.h"

const smp_kernels *smp_scalar_kernels(void) {
    return &scalar_table;
}
