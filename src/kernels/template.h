/* Every kernel, written once. An instruction set's file includes this after defining:
 *
 *   V(name)      its prefix for names          V_NAME     the table's name
 *   V_TARGET     its function attributes       V_LANES    floats in a vector: 4, 8 or 16
 *   V_READS_HALVES    1 if it has V(load_f16) and V(load_bf16); else blocks are widened first
 *   V_SCANS_HALVES    optional: it has V(scan_halves), a faster unmasked scan of 16-bit rows
 *   V_MAX_KEEPS_NAN   1 if V(max) of a NaN and a number is NaN
 *
 *   V(vec), V(splat), V(load), V(store), V(add), V(sub), V(max)
 *   V(mul)                         a product that is never fused into a sum
 *   V(top)(v)                      the largest lane
 *   V(raise)(v, n)                 v with the low bits of n added to its exponent
 *   V(keep)(v, bits, at, fill)     lane i is v's if bit at + i is set, and else fill's
 *   V(marks), V(no_marks)()        32 bits, in the form that is cheapest to build
 *   V(mark)(marks, at, v, lo, hi)  also sets bit at + i where lo <= lane i <= hi
 *   V(marked)(marks)               those bits */

/* NOLINTBEGIN(bugprone-macro-parentheses): these expand to specifiers and statements */
#define V_INLINE SMP_ALWAYS_INLINE V_TARGET
#define V_KERNEL static V_TARGET

/* Calls a function whose last argument is the dtype, with that as a constant. */
#define V_FOR_DTYPE(dtype, function, ...)                                                          \
    (!V_READS_HALVES || (dtype) == SAMPLER_F32 ? function(__VA_ARGS__, SAMPLER_F32)                \
     : (dtype) == SAMPLER_F16                  ? function(__VA_ARGS__, SAMPLER_F16)                \
                                               : function(__VA_ARGS__, SAMPLER_BF16))
/* NOLINTEND(bugprone-macro-parentheses) */

/* `widened` is room for one block of floats, which only a table that reads no halves uses. */
V_INLINE const uint8_t *V(block_bytes)(const smp_row *row, size_t block, float *widened,
                                       sampler_dtype dtype) {
    if (!V_READS_HALVES && row->dtype != SAMPLER_F32) {
        smp_row_widen(row, block, widened);
        return (const uint8_t *)widened;
    }
    return smp_row_block(row, block, dtype);
}

V_INLINE V(vec) V(read)(const uint8_t *bytes, unsigned at, sampler_dtype dtype) {
    bytes += at * smp_dtype_size(dtype);
#if V_READS_HALVES
    if (dtype != SAMPLER_F32) {
        return dtype == SAMPLER_F16 ? V(load_f16)(bytes) : V(load_bf16)(bytes);
    }
#endif
    return V(load)(bytes);
}

V_INLINE V(vec) V(masked)(V(vec) logits, uint64_t word, unsigned at, V(vec) fill) {
    return V(keep)(logits, (uint32_t)(word >> (at & 32)), at & 31, fill);
}

/* ---- Maxima ---- */

/* A NaN shows in the running sum `probe`, which uses execution units that the maxima leave idle. */
V_INLINE float V(scan_block)(const uint8_t *bytes, uint64_t word, bool masked, V(vec) * probe,
                             sampler_dtype dtype) {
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
    return V(top)(best);
}

V_INLINE bool V(scan_as)(const smp_row *row, const uint64_t *words, size_t first, size_t end,
                         float *maxima, sampler_dtype dtype) {
#ifdef V_SCANS_HALVES
    if (words == NULL && dtype != SAMPLER_F32) {
        return V(scan_halves)(row->bytes, first, end, maxima, dtype);
    }
#endif
    float widened[SMP_BLOCK];
    V(vec) probe = V(splat)(0);
    for (size_t block = first; words == NULL && block < end; block++) {
        const uint8_t *bytes = V(block_bytes)(row, block, widened, dtype);
        smp_prefetch_ahead(bytes, dtype);
        maxima[block] = V(scan_block)(bytes, 0, false, &probe, dtype);
    }
    for (size_t block = first; words != NULL && block < end; block++) {
        maxima[block] = words[block] == 0
                            ? -INFINITY
                            : V(scan_block)(V(block_bytes)(row, block, widened, dtype),
                                            words[block], true, &probe, dtype);
    }
    const V(marks) numbers =
        V(mark)(V(no_marks)(), 0, probe, V(splat)(-INFINITY), V(splat)(INFINITY));
    return V(marked)(numbers) != (1U << V_LANES) - 1;
}

V_KERNEL bool V(scan)(const smp_row *row, const uint64_t *words, size_t first, size_t end,
                      float *maxima) {
    return V_FOR_DTYPE(row->dtype, V(scan_as), row, words, first, end, maxima);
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

V_INLINE uint64_t V(between)(const uint8_t *bytes, V(vec) low, V(vec) high, sampler_dtype dtype) {
    V(marks) first = V(no_marks)();
    V(marks) second = V(no_marks)();
    SMP_UNROLL
    for (unsigned at = 0; at < 32; at += V_LANES) {
        first = V(mark)(first, at, V(read)(bytes, at, dtype), low, high);
        second = V(mark)(second, at, V(read)(bytes, at + 32, dtype), low, high);
    }
    return V(marked)(first) | (uint64_t)V(marked)(second) << 32;
}

V_INLINE uint64_t V(reaching)(const float *maxima, float low) {
    return V(between)((const uint8_t *)maxima, V(splat)(low), V(splat)(INFINITY), SAMPLER_F32);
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

V_INLINE size_t V(narrow_as)(const smp_row *row, smp_selection from, float low, float high,
                             smp_selection *to, sampler_dtype dtype) {
    float widened[SMP_BLOCK];
    smp_part *kept = to->parts;
    size_t tokens = 0;
    for (size_t at = 0; at < from.count; at++) {
        const uint32_t block = from.parts[at].block;
        const uint64_t word =
            from.parts[at].word & V(between)(V(block_bytes)(row, block, widened, dtype),
                                             V(splat)(low), V(splat)(high), dtype);
        kept->word = word;
        kept->block = block;
        kept += word != 0;
        tokens += smp_count_ones(word);
    }
    to->count = (size_t)(kept - to->parts);
    return tokens;
}

V_KERNEL size_t V(narrow)(const smp_row *row, const smp_selection *from, float low, float high,
                          smp_selection *to) {
    return V_FOR_DTYPE(row->dtype, V(narrow_as), row, *from, low, high, to);
}

V_INLINE size_t V(gather_as)(const smp_row *row, smp_selection selection, smp_entry *entries,
                             sampler_dtype dtype) {
    float widened[SMP_BLOCK];
    smp_entry *entry = entries;
    for (size_t at = 0; at < selection.count; at++) {
        const smp_part part = selection.parts[at];
        const uint8_t *bytes = V(block_bytes)(row, part.block, widened, dtype);
        for (uint64_t left = part.word; left != 0; left &= left - 1) {
            const unsigned lane = smp_trailing_zeros(left);
            entry->logit = smp_logit_at(bytes, dtype, lane);
            entry->id = (sampler_token)(part.block * SMP_BLOCK + lane);
            entry++;
        }
    }
    return (size_t)(entry - entries);
}

V_KERNEL size_t V(gather)(const smp_row *row, const smp_selection *selection, smp_entry *entries) {
    return V_FOR_DTYPE(row->dtype, V(gather_as), row, *selection, entries);
}

/* ---- Sums ----
 * Token t adds into logical lane t % 16 at every vector width: first a block's four terms as a
 * tree, then four blocks in turn, then in double. So no float sum is more than five roundings deep,
 * and the width cannot change a bit. */

/* 2^x for four vectors at once, which hides the latency. The polynomial is the minimax fit of 2^f
 * on |f| <= 1/2 that is exact at 0; its relative error is 1.1e-7. */
V_INLINE void V(exp2_of_four)(const V(vec) * x, V(vec) * power) {
    static const float coefficients[] = {0.00967151299F, 0.0555073358F, 0.240222424F, 0.693147004F,
                                         1.0F};
    const V(vec) to_integer = V(splat)(0x1.8p23F);
    V(vec) shifted[4];
    V(vec) fraction[4];
    SMP_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        shifted[i] = V(add)(x[i], to_integer);
        fraction[i] = V(sub)(x[i], V(sub)(shifted[i], to_integer));
        power[i] = V(splat)(0.00132647273F);
    }
    SMP_UNROLL
    for (unsigned term = 0; term < SMP_COUNT_OF(coefficients); term++) {
        SMP_UNROLL
        for (unsigned i = 0; i < 4; i++) {
            power[i] = V(add)(V(mul)(power[i], fraction[i]), V(splat)(coefficients[term]));
        }
    }
    SMP_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        power[i] = V(raise)(power[i], shifted[i]);
    }
}

V_INLINE V(vec) V(exponent)(V(vec) distance, float scale) {
    return V(max)(V(mul)(distance, V(splat)(scale)), V(splat)(SMP_LEAST_EXPONENT));
}

V_INLINE void V(add_four)(float *lanes, const V(vec) * terms) {
    const V(vec) sum = V(add)(V(add)(terms[0], terms[1]), V(add)(terms[2], terms[3]));
    V(store)(lanes, V(add)(V(load)(lanes), sum));
}

V_INLINE void V(read_four)(V(vec) * logits, const uint8_t *bytes, unsigned lane,
                           sampler_dtype dtype) {
    SMP_UNROLL
    for (unsigned i = 0; i < 4; i++) {
        logits[i] = V(read)(bytes, lane + 16 * i, dtype);
    }
}

/* Tokens that are left out weigh 2^-100, which no sum that holds the origin's own 1 can notice. */
V_INLINE void V(sum_block)(const smp_row *row, smp_part part, smp_terms terms, float origin,
                           float scale, float *lanes) {
    float widened[SMP_BLOCK];
    const uint8_t *bytes = V(block_bytes)(row, part.block, widened, row->dtype);
    for (unsigned lane = 0; lane < 16; lane += V_LANES) {
        V(vec) x[4];
        V(vec) y[4];
        V_FOR_DTYPE(row->dtype, V(read_four), x, bytes, lane);
        if (part.word != UINT64_MAX) {
            const V(vec) fill = V(splat)(terms == SMP_TERMS_SPREAD ? origin : -INFINITY);
            SMP_UNROLL
            for (unsigned i = 0; i < 4; i++) {
                x[i] = V(masked)(x[i], part.word >> lane, 16 * i, fill);
            }
        }
        SMP_UNROLL
        for (unsigned i = 0; i < 4; i++) {
            x[i] = V(sub)(x[i], V(splat)(origin));
            y[i] = x[i];
            if (terms != SMP_TERMS_SPREAD) {
                x[i] = V(exponent)(x[i], scale);
            }
        }
        if (terms != SMP_TERMS_SPREAD) {
            V(exp2_of_four)(x, y);
        }
        V(add_four)(lanes + lane, y);
        if (terms != SMP_TERMS_MASS) {
            SMP_UNROLL
            for (unsigned i = 0; i < 4; i++) {
                y[i] = V(mul)(x[i], y[i]);
            }
            V(add_four)(lanes + 16 + lane, y);
        }
    }
}

V_INLINE smp_sums V(sum_of)(const smp_row *row, smp_selection selection, smp_terms terms,
                            float origin, float scale) {
    const unsigned lane_count = terms == SMP_TERMS_MASS ? 16 : 32;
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
            totals[lane] += lanes[lane];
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
    if (terms == SMP_TERMS_MASS) {
        return V(sum_of)(row, *selection, SMP_TERMS_MASS, origin, scale);
    }
    if (terms == SMP_TERMS_ENTROPY) {
        return V(sum_of)(row, *selection, SMP_TERMS_ENTROPY, origin, scale);
    }
    return V(sum_of)(row, *selection, SMP_TERMS_SPREAD, origin, scale);
}

V_KERNEL void V(write_weights)(const smp_row *row, smp_part part, float origin, float scale,
                               float factor, float *weights) {
    float widened[SMP_BLOCK];
    const uint8_t *bytes = V(block_bytes)(row, part.block, widened, row->dtype);
    for (unsigned lane = 0; lane < 16; lane += V_LANES) {
        V(vec) x[4];
        V(vec) y[4];
        V_FOR_DTYPE(row->dtype, V(read_four), x, bytes, lane);
        SMP_UNROLL
        for (unsigned i = 0; i < 4; i++) {
            x[i] = V(exponent)(V(sub)(x[i], V(splat)(origin)), scale);
        }
        V(exp2_of_four)(x, y);
        SMP_UNROLL
        for (unsigned i = 0; i < 4; i++) {
            const V(vec) weight = V(mul)(y[i], V(splat)(factor));
            V(store)
            (weights + lane + 16 * i, V(masked)(weight, part.word >> lane, 16 * i, V(splat)(0)));
        }
    }
}

static const smp_kernels V(table) = {
    .name = V_NAME,
    .scan = V(scan),
    .largest = V(largest),
    .count_reaching = V(count_reaching),
    .select_reaching = V(select_reaching),
    .narrow = V(narrow),
    .sum = V(sum),
    .gather = V(gather),
    .write_weights = V(write_weights),
};

#undef V
#undef V_NAME
#undef V_TARGET
#undef V_LANES
#undef V_SCANS_HALVES
#undef V_READS_HALVES
#undef V_MAX_KEEPS_NAN
#undef V_INLINE
#undef V_KERNEL
#undef V_FOR_DTYPE
