/* Every kernel, written once. An instruction set's file includes this after defining:
 *
 *   V(name)      its prefix for names          V_NAME     the table's name
 *   V_TARGET     its function attributes       V_LANES    floats in a vector: 1, 4, 8 or 16
 *   V_READS_HALVES    1 if it has V(load_f16) and V(load_bf16)
 *   V_READS_KEYS      optional: it has V(load_keys)(from, size, flip), integers ^ flip as floats
 *   V_SCANS_HALVES    optional: it has V(scan_halves), a faster unmasked scan of 16-bit rows
 *   V_SCANS_NARROW_AS optional: another table, whose unmasked scan of narrow rows is used
 *   V_TOPS_FOUR       optional: it has V(store_tops)(to, v), V(top) of four vectors at once
 *   V_HAS_BLOCK_MAX   optional: it has V(block_max)(floats), V(max) of a block, which keeps NaN
 *   V_PREFETCHES      optional: the scan asks for blocks ahead
 *   V_MAX_KEEPS_NAN   1 if V(max) of a NaN and a number is NaN
 *
 *   V(vec), V(splat), V(load), V(store), V(add), V(sub), V(max)
 *   V(mul)                         a product that is never fused into a sum
 *   V(top)(v)                      the largest lane
 *   V(raise)(v, n)                 v with the low bits of n added to its exponent
 *   V(as_bits)(v)                  the floats whose bits are the whole numbers in v
 *   V(keep)(v, bits, at, fill)     lane i is v's if bit at + i is set, and else fill's
 *   V(compare)(floats, b, at_most) a bit for each of 32 floats that is at least, or at most, b */

/* NOLINTBEGIN(bugprone-macro-parentheses): these expand to specifiers and statements */
#define V_INLINE SMP_ALWAYS_INLINE V_TARGET
#define V_KERNEL static V_TARGET

/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- Reading ----
 * Only the unmasked scan, which is most of a step, is written out for each dtype. Every other
 * kernel takes a narrower row one block at a time, widened to float32. */

V_INLINE V(vec) V(read)(const uint8_t *bytes, unsigned at, sampler_dtype dtype) {
    bytes += at * smp_dtype_size(dtype);
#if V_READS_HALVES
    if (dtype != SAMPLER_F32) {
        return dtype == SAMPLER_F16 ? V(load_f16)(bytes) : V(load_bf16)(bytes);
    }
#endif
    return V(load)(bytes);
}

V_INLINE void V(widen_halves)(const uint8_t *restrict bytes, float *restrict widened,
                              sampler_dtype dtype) {
#if V_READS_HALVES
    SMP_UNROLL
    for (unsigned at = 0; at < SMP_BLOCK; at += V_LANES) {
        V(store)(widened + at, V(read)(bytes, at, dtype));
    }
#else
    for (size_t at = 0; at < SMP_BLOCK; at++) {
        const uint32_t half = smp_half_at(bytes, at);
        widened[at] =
            dtype == SAMPLER_F16 ? smp_float_from_half(half) : smp_float_from_bits(half << 16);
    }
#endif
}

V_INLINE void V(widen_integers)(const smp_row *row, const uint8_t *restrict bytes,
                                float *restrict widened, size_t item_size) {
    const uint32_t flip = row->flip;
    const float zero_key = (float)row->zero_key;
    const float scale = row->scale;
#ifdef V_READS_KEYS
    SMP_UNROLL
    for (size_t at = 0; at < SMP_BLOCK; at += V_LANES) {
        const V(vec) keys = V(load_keys)(bytes + at * item_size, item_size, flip);
        V(store)(widened + at, V(mul)(V(sub)(keys, V(splat)(zero_key)), V(splat)(scale)));
    }
#else
    for (size_t at = 0; at < SMP_BLOCK; at++) {
        const uint32_t key = (item_size == 1 ? bytes[at] : smp_half_at(bytes, at)) ^ flip;
        widened[at] = ((float)(int32_t)key - zero_key) * scale;
    }
#endif
}

/* A call spills every vector register, but keeps the code small. Without V(load_keys), it also
 * keeps the products from being fused into a sum. */
#if defined(V_READS_KEYS) && !defined(__OPTIMIZE_SIZE__)
V_INLINE
#else
SMP_NEVER_INLINE V_TARGET
#endif
void V(widen)(const smp_row *row, size_t block, float *restrict widened) {
    if (row->dtype == SAMPLER_F16) {
        V(widen_halves)(smp_row_block(row, block, 2), widened, SAMPLER_F16);
    } else if (row->dtype == SAMPLER_BF16) {
        V(widen_halves)(smp_row_block(row, block, 2), widened, SAMPLER_BF16);
    } else if (smp_dtype_size(row->dtype) == 1) {
        V(widen_integers)(row, smp_row_block(row, block, 1), widened, 1);
    } else {
        V(widen_integers)(row, smp_row_block(row, block, 2), widened, 2);
    }
}

/* A block's float32 logits, where they lie or else in `widened`. */
V_INLINE const uint8_t *V(floats)(const smp_row *row, size_t block, float *widened) {
    if (row->dtype == SAMPLER_F32) {
        return smp_row_block(row, block, sizeof(float));
    }
    V(widen)(row, block, widened);
    return (const uint8_t *)widened;
}

V_INLINE V(vec) V(masked)(V(vec) logits, uint64_t word, unsigned at, V(vec) fill) {
    return V(keep)(logits, (uint32_t)(word >> (at & 32)), at & 31, fill);
}

/* ---- Maxima ---- */

/* A NaN shows in the running sum `probe`, which uses execution units that the maxima leave idle. */
V_INLINE V(vec) V(scan_block)(const uint8_t *bytes, uint64_t word, bool masked, V(vec) * probe,
                              sampler_dtype dtype) {
#ifdef V_HAS_BLOCK_MAX
    if (!masked && dtype == SAMPLER_F32) {
        const V(vec) best = V(block_max)(bytes);
        *probe = V(add)(*probe, best);
        return best;
    }
#endif
    V(vec) best = V(splat)(0);
    V(vec) total = best;
    SMP_UNROLL
    for (unsigned at = 0; at < SMP_BLOCK; at += 2 * V_LANES) {
        V(vec) a = V(read)(bytes, at, dtype);
        V(vec) b = V(read)(bytes, at + V_LANES, dtype);
        if (masked) {
            a = V(masked)(a, word, at, V(splat)(-INFINITY));
            b = V(masked)(b, word, at + V_LANES, V(splat)(-INFINITY));
        }
        best = at == 0 ? V(max)(a, b) : V(max)(best, V(max)(a, b));
        total = at == 0 ? V(add)(a, b) : V(add)(total, V(add)(a, b));
    }
    *probe = V(add)(*probe, V_MAX_KEEPS_NAN ? best : total);
    return best;
}

V_INLINE bool V(has_nan)(V(vec) probe) {
    float copies[32];
    SMP_UNROLL
    for (unsigned at = 0; at < 32; at += V_LANES) {
        V(store)(copies + at, probe);
    }
    return V(compare)((const uint8_t *)copies, V(splat)(-INFINITY), false) != UINT32_MAX;
}

V_INLINE const uint8_t *V(stream)(const uint8_t *bytes, size_t block, size_t item_size) {
    const uint8_t *from = bytes + block * SMP_BLOCK * item_size;
#ifdef V_PREFETCHES
    smp_prefetch_ahead(from, item_size);
#endif
    return from;
}

V_INLINE bool V(scan_floats)(const uint8_t *bytes, size_t first, size_t end, float *maxima,
                             sampler_dtype dtype) {
    const size_t size = smp_dtype_size(dtype);
    V(vec) probe = V(splat)(0);
    size_t block = first;
#if defined(V_TOPS_FOUR) && !defined(__OPTIMIZE_SIZE__)
    /* Finding one vector's largest lane costs as much as the rest of its block. */
    for (; block + 4 <= end; block += 4) {
        V(vec) best[4];
        SMP_UNROLL
        for (size_t i = 0; i < 4; i++) {
            best[i] = V(scan_block)(V(stream)(bytes, block + i, size), 0, false, &probe, dtype);
        }
        V(store_tops)(maxima + block, best);
    }
#endif
    for (; block < end; block++) {
        maxima[block] =
            V(top)(V(scan_block)(V(stream)(bytes, block, size), 0, false, &probe, dtype));
    }
    return V(has_nan)(probe);
}

/* The scale is positive, so a block's largest key gives its largest logit. Compilers vectorize the
 * inner loop for the table's instruction set. */
V_INLINE void V(scan_integers)(const smp_row *row, size_t first, size_t end, float *maxima,
                               size_t item_size) {
    const smp_row kept = *row;
    for (size_t block = first; block < end; block++) {
        const uint8_t *from = V(stream)(kept.bytes, block, item_size);
        uint8_t best_byte = 0;
        uint16_t least_inverse = UINT16_MAX; /* x86 finds the least half in one instruction */
        for (size_t at = 0; at < SMP_BLOCK; at++) {
            if (item_size == 1) {
                const uint8_t key = (uint8_t)(from[at] ^ kept.flip);
                best_byte = key > best_byte ? key : best_byte;
            } else {
                const uint16_t inverse = (uint16_t)(smp_half_at(from, at) ^ ~kept.flip);
                least_inverse = inverse < least_inverse ? inverse : least_inverse;
            }
        }
        const int32_t best = item_size == 1 ? best_byte : UINT16_MAX - least_inverse;
        maxima[block] = (float)(best - kept.zero_key) * kept.scale;
    }
}

V_INLINE V(vec) V(scan_masked)(const smp_row *row, size_t block, uint64_t word, V(vec) * probe) {
    float widened[SMP_BLOCK];
    if (word == 0) {
        return V(splat)(-INFINITY);
    }
    return V(scan_block)(V(floats)(row, block, widened), word, true, probe, SAMPLER_F32);
}

V_KERNEL bool V(scan)(const smp_row *row, const uint64_t *words, size_t first, size_t end,
                      float *maxima) {
    if (words == NULL && row->dtype == SAMPLER_F32) {
        return V(scan_floats)(row->bytes, first, end, maxima, SAMPLER_F32);
    }
#ifdef V_SCANS_NARROW_AS
    if (words == NULL) {
        return V_SCANS_NARROW_AS->scan(row, NULL, first, end, maxima);
    }
#endif
    if (words == NULL && smp_dtype_size(row->dtype) == 1) {
        V(scan_integers)(row, first, end, maxima, 1);
        return false;
    }
    if (words == NULL && smp_dtype_is_integer(row->dtype)) {
        V(scan_integers)(row, first, end, maxima, 2);
        return false;
    }
#if defined(V_SCANS_HALVES)
    if (words == NULL) {
        return V(scan_halves)(row->bytes, first, end, maxima, row->dtype);
    }
#elif V_READS_HALVES
    if (words == NULL) {
        return row->dtype == SAMPLER_F16
                   ? V(scan_floats)(row->bytes, first, end, maxima, SAMPLER_F16)
                   : V(scan_floats)(row->bytes, first, end, maxima, SAMPLER_BF16);
    }
#endif
    V(vec) probe = V(splat)(0);
    size_t block = first;
#if defined(V_TOPS_FOUR) && !defined(__OPTIMIZE_SIZE__)
    for (; words != NULL && block + 4 <= end; block += 4) {
        V(vec) best[4];
        SMP_UNROLL
        for (size_t i = 0; i < 4; i++) {
            best[i] = V(scan_masked)(row, block + i, words[block + i], &probe);
        }
        V(store_tops)(maxima + block, best);
    }
#endif
    for (; block < end; block++) {
        const uint64_t word = words != NULL ? words[block] : UINT64_MAX;
        maxima[block] = V(top)(V(scan_masked)(row, block, word, &probe));
    }
    return V(has_nan)(probe);
}

V_KERNEL float V(largest)(const float *maxima, size_t count) {
    V(vec) best = V(splat)(-INFINITY);
    for (const float *at = maxima; at < maxima + count; at += 4 * V_LANES) {
        const V(vec) low = V(max)(V(load)(at), V(load)(at + V_LANES));
        const V(vec) high = V(max)(V(load)(at + 2 * V_LANES), V(load)(at + 3 * V_LANES));
        best = V(max)(best, V(max)(low, high));
    }
    /* Instruction sets disagree on which zero is the larger. */
    return V(top)(best) + 0.0F;
}

/* ---- Selections ---- */

V_INLINE uint64_t V(compare_block)(const uint8_t *floats, float bound, bool at_most) {
    return V(compare)(floats, V(splat)(bound), at_most) |
           (uint64_t)V(compare)(floats + 32 * sizeof bound, V(splat)(bound), at_most) << 32;
}

V_INLINE uint64_t V(reaching)(const float *maxima, float low) {
    return V(compare_block)((const uint8_t *)maxima, low, false);
}

V_KERNEL size_t V(count_reaching)(const float *maxima, size_t count, float low) {
    size_t reaching = 0;
    for (size_t first = 0; first < count; first += SMP_BLOCK) {
        reaching += smp_count_ones(V(reaching)(maxima + first, low));
    }
    return reaching;
}

V_KERNEL void V(select_reaching)(const float *maxima, size_t count, float low,
                                 const uint64_t *words, smp_selection *selection) {
    smp_part *part = selection->parts;
    for (size_t first = 0; first < count; first += SMP_BLOCK) {
        uint64_t left = V(reaching)(maxima + first, low);
        if (left == UINT64_MAX) {
            for (size_t block = first; block < first + SMP_BLOCK; block++, part++) {
                part->word = words[block];
                part->block = (uint32_t)block;
            }
            continue;
        }
        for (; left != 0; left &= left - 1) {
            const size_t block = first + smp_trailing_zeros(left);
            part->word = words[block];
            part->block = (uint32_t)block;
            part++;
        }
    }
    selection->count = (size_t)(part - selection->parts);
}

/* A block's noise is -ln u, where u is at least the top 24 of its random bits. A float's bits, read
 * as a number, are at most its logarithm, so they bound the noise. The hashing has a loop of its
 * own, since compilers can vectorize the rest even where vectors have no 64-bit product. */
V_KERNEL uint64_t V(contenders)(const float *maxima, size_t first, uint64_t key, float temperature,
                                float low, float reach) {
    const uint64_t running = V(reaching)(maxima + first, low);
    if (running == 0) {
        return 0;
    }
    const float scale = temperature * (float)(1.0001 * SMP_LN2 / 0x1p23);
    uint32_t tops[SMP_BLOCK];
    uint64_t counter = key + first * SMP_GOLDEN_RATIO;
    SMP_UNROLL
    for (size_t at = 0; at < SMP_BLOCK; at++) {
        counter += SMP_GOLDEN_RATIO;
        tops[at] = (uint32_t)(smp_mix(counter) >> 40);
    }
    float lifted[SMP_BLOCK];
    for (size_t at = 0; at < SMP_BLOCK; at++) {
        const float u = (float)(int32_t)tops[at];
        lifted[at] = (float)(int32_t)(smp_float_bits(0x1p24F) - smp_float_bits(u));
    }
    SMP_UNROLL
    for (size_t at = 0; at < SMP_BLOCK; at += V_LANES) {
        const V(vec) lift = V(mul)(V(load)(lifted + at), V(splat)(scale));
        V(store)(lifted + at, V(add)(V(load)(maxima + first + at), lift));
    }
    return running & V(reaching)(lifted, reach);
}

V_KERNEL size_t V(narrow)(const smp_row *row, const smp_selection *from, float low, float high,
                          smp_selection *to) {
    float widened[SMP_BLOCK];
    const smp_part *const end = from->parts + from->count;
    smp_part *kept = to->parts;
    const bool has_high = high != INFINITY;
    size_t tokens = 0;
    for (const smp_part *part = from->parts; part < end; part++) {
        const uint32_t block = part->block;
        const uint8_t *floats = V(floats)(row, block, widened);
        uint64_t word = part->word & V(compare_block)(floats, low, false);
        if (has_high) {
            word &= V(compare_block)(floats, high, true);
        }
        kept->word = word;
        kept->block = block;
        kept += word != 0;
        tokens += smp_count_ones(word);
    }
    to->count = (size_t)(kept - to->parts);
    return tokens;
}

V_KERNEL size_t V(gather)(const smp_row *row, const smp_selection *selection, smp_entry *entries) {
    float widened[SMP_BLOCK];
    smp_entry *entry = entries;
    for (size_t at = 0; at < selection->count; at++) {
        const smp_part part = selection->parts[at];
        const uint8_t *floats = V(floats)(row, part.block, widened);
        for (uint64_t left = part.word; left != 0; left &= left - 1) {
            const unsigned lane = smp_trailing_zeros(left);
            float logit = 0;
            memcpy(&logit, floats + lane * sizeof logit, sizeof logit);
            entry->logit = (double)logit;
            entry->id = (sampler_token)(part.block * SMP_BLOCK + lane);
            entry++;
        }
    }
    return (size_t)(entry - entries);
}

/* ---- Sums ----
 * Token t adds into logical lane t % 16 at every vector width: first a block's four terms as a
 * tree, then four blocks in turn, then in double. So no float sum is more than five roundings deep,
 * and the width cannot change a bit. */

/* A block is taken in batches of vectors whose steps interleave, to hide the polynomial's latency.
 * A batch holds the four terms of each of V_SPAN logical lanes. AVX2 gains from a whole block. */
#if V_LANES == 8
#define V_SPAN 16
#else
#define V_SPAN V_LANES
#endif
#define V_BATCH (4 * V_SPAN / V_LANES)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name to declare */
#define V_EACH(i) SMP_UNROLL for (unsigned i = 0; i < V_BATCH; i++)

/* Where vector `i` of a batch begins, from the batch's first lane. */
V_INLINE unsigned V(offset)(unsigned i) {
    return 16 * (i % 4) + V_LANES * (i / 4);
}

/* The polynomial is the minimax fit of 2^f on |f| <= 1/2 that is exact at 0; its relative error is
 * 1.1e-7. */
V_INLINE void V(exp2_of_batch)(const V(vec) * x, V(vec) * power) {
    static const float coefficients[] = {0.00967151299F, 0.0555073358F, 0.240222424F, 0.693147004F,
                                         1.0F};
    const V(vec) to_integer = V(splat)(0x1.8p23F);
    V(vec) shifted[V_BATCH];
    V(vec) fraction[V_BATCH];
    V_EACH(i) {
        shifted[i] = V(add)(x[i], to_integer);
        fraction[i] = V(sub)(x[i], V(sub)(shifted[i], to_integer));
        power[i] = V(splat)(0.00132647273F);
    }
    SMP_UNROLL
    for (unsigned term = 0; term < SMP_COUNT_OF(coefficients); term++) {
        V_EACH(i) {
            power[i] = V(add)(V(mul)(power[i], fraction[i]), V(splat)(coefficients[term]));
        }
    }
    V_EACH(i) {
        power[i] = V(raise)(power[i], shifted[i]);
    }
}

V_INLINE V(vec) V(exponent)(V(vec) distance, float scale) {
    return V(max)(V(mul)(distance, V(splat)(scale)), V(splat)(SMP_LEAST_EXPONENT));
}

V_INLINE void V(add_batch)(float *lanes, const V(vec) * terms) {
    SMP_UNROLL
    for (unsigned lane = 0; lane < V_SPAN; lane += V_LANES, terms += 4) {
        const V(vec) sum = V(add)(V(add)(terms[0], terms[1]), V(add)(terms[2], terms[3]));
        V(store)(lanes + lane, V(add)(V(load)(lanes + lane), sum));
    }
}

/* The chord of 2^x between whole x (Schraudolph, 1999): a float's bits, read as a number, are
 * nearly its logarithm. `scale` has been multiplied by 2^23. */
V_INLINE V(vec) V(rough_exp2)(V(vec) distance, float scale) {
    const V(vec) x =
        V(max)(V(mul)(distance, V(splat)(scale)), V(splat)(SMP_LEAST_EXPONENT * 0x1p23F));
    return V(as_bits)(V(add)(x, V(splat)(127 * 0x1p23F + 256)));
}

/* A token that is left out adds 2^-100, which no sum that holds the origin's own 1 can notice. */
V_INLINE void V(sum_block)(const smp_row *row, smp_part part, smp_terms terms, float origin,
                           float scale, float *lanes) {
    float widened[SMP_BLOCK];
    const uint8_t *floats = V(floats)(row, part.block, widened);
    for (unsigned lane = 0; lane < 16; lane += V_SPAN) {
        V(vec) x[V_BATCH];
        V(vec) y[V_BATCH];
        V_EACH(i) {
            x[i] = V(read)(floats, lane + V(offset)(i), SAMPLER_F32);
        }
        if (part.word != UINT64_MAX) {
            const V(vec) fill = V(splat)(terms == SMP_TERMS_SPREAD ? origin : -INFINITY);
            V_EACH(i) {
                x[i] = V(masked)(x[i], part.word >> lane, V(offset)(i), fill);
            }
        }
        V_EACH(i) {
            x[i] = V(sub)(x[i], V(splat)(origin));
            y[i] = x[i];
            if (terms == SMP_TERMS_ROUGH) {
                y[i] = V(rough_exp2)(x[i], scale);
            } else if (terms != SMP_TERMS_SPREAD) {
                x[i] = V(exponent)(x[i], scale);
            }
        }
        if (terms == SMP_TERMS_MASS || terms == SMP_TERMS_ENTROPY) {
            V(exp2_of_batch)(x, y);
        }
        V(add_batch)(lanes + lane, y);
        if (terms >= SMP_TERMS_ENTROPY) {
            V_EACH(i) {
                y[i] = V(mul)(x[i], y[i]);
            }
            V(add_batch)(lanes + 16 + lane, y);
        }
    }
}

V_INLINE smp_sums V(sum_of)(const smp_row *row, smp_selection selection, smp_terms terms,
                            float origin, float scale) {
    const unsigned lane_count = terms >= SMP_TERMS_ENTROPY ? 32 : 16;
    double totals[32] = {0};
    for (size_t first = 0; first < selection.count; first += 4) {
        float lanes[32];
        SMP_UNROLL
        for (unsigned lane = 0; lane < lane_count; lane += V_LANES) {
            V(store)(lanes + lane, V(splat)(0));
        }
        for (size_t at = first; at < smp_min_size(first + 4, selection.count); at++) {
            V(sum_block)(row, selection.parts[at], terms, origin, scale, lanes);
        }
        for (unsigned lane = 0; lane < lane_count; lane++) {
            totals[lane] += (double)lanes[lane];
        }
    }
    smp_sums sums = {0, 0};
    for (unsigned lane = 0; lane < 16; lane++) {
        sums.first += totals[lane];
        sums.second += totals[16 + lane];
    }
    return sums;
}

V_KERNEL smp_sums V(sum)(const smp_row *row, const smp_selection *selection, smp_terms terms,
                         float origin, float scale) {
    scale = terms == SMP_TERMS_ROUGH ? scale * 0x1p23F : scale;
#ifdef __OPTIMIZE_SIZE__
    return V(sum_of)(row, *selection, terms, origin, scale);
#else
    if (terms == SMP_TERMS_ROUGH) {
        return V(sum_of)(row, *selection, SMP_TERMS_ROUGH, origin, scale);
    }
    if (terms == SMP_TERMS_MASS) {
        return V(sum_of)(row, *selection, SMP_TERMS_MASS, origin, scale);
    }
    if (terms == SMP_TERMS_ENTROPY) {
        return V(sum_of)(row, *selection, SMP_TERMS_ENTROPY, origin, scale);
    }
    return V(sum_of)(row, *selection, SMP_TERMS_SPREAD, origin, scale);
#endif
}

V_KERNEL void V(write_weights)(const smp_row *row, smp_part part, float origin, float scale,
                               float factor, float *weights) {
    float widened[SMP_BLOCK];
    const uint8_t *floats = V(floats)(row, part.block, widened);
    for (unsigned lane = 0; lane < 16; lane += V_SPAN) {
        V(vec) x[V_BATCH];
        V(vec) y[V_BATCH];
        V_EACH(i) {
            x[i] = V(read)(floats, lane + V(offset)(i), SAMPLER_F32);
        }
        V_EACH(i) {
            x[i] = V(exponent)(V(sub)(x[i], V(splat)(origin)), scale);
        }
        V(exp2_of_batch)(x, y);
        V_EACH(i) {
            const V(vec) weight = V(mul)(y[i], V(splat)(factor));
            V(store)
            (weights + lane + V(offset)(i),
             V(masked)(weight, part.word >> lane, V(offset)(i), V(splat)(0)));
        }
    }
}

static const smp_kernels V(table) = {
    .name = V_NAME,
    .scan = V(scan),
    .largest = V(largest),
    .count_reaching = V(count_reaching),
    .select_reaching = V(select_reaching),
    .contenders = V(contenders),
    .narrow = V(narrow),
    .sum = V(sum),
    .gather = V(gather),
    .write_weights = V(write_weights),
};

#undef V
#undef V_NAME
#undef V_TARGET
#undef V_LANES
#undef V_READS_KEYS
#undef V_SCANS_HALVES
#undef V_SCANS_NARROW_AS
#undef V_TOPS_FOUR
#undef V_HAS_BLOCK_MAX
#undef V_PREFETCHES
#undef V_READS_HALVES
#undef V_MAX_KEEPS_NAN
#undef V_SPAN
#undef V_BATCH
#undef V_EACH
#undef V_INLINE
#undef V_KERNEL
