#include "kernels/kernels.h"

const smp_kernels *smp_kernels_at(unsigned cpu_features, size_t index) {
    const smp_kernels *tables[3] = {smp_scalar_kernels(), NULL, NULL};
#if defined(SMP_BUILD_X86)
    tables[1] = cpu_features & SMP_CPU_AVX2 ? smp_avx2_kernels() : NULL;
    tables[2] = cpu_features & SMP_CPU_AVX512 ? smp_avx512_kernels() : NULL;
#elif defined(SMP_BUILD_NEON)
    tables[1] = smp_neon_kernels();
#elif defined(SMP_BUILD_WASM)
    tables[1] = smp_wasm_kernels();
#endif
    (void)cpu_features;
    return index < SMP_COUNT_OF(tables) ? tables[index] : NULL;
}

const smp_kernels *smp_kernels_choose(unsigned cpu_features, const char *isa) {
    const smp_kernels *table = NULL;
    for (size_t index = 0; (table = smp_kernels_at(cpu_features, index)) != NULL; index++) {
        if (strcmp(table->name, isa) == 0) {
            return table;
        }
    }
    /* AVX-512 has run only in emulation, so it must be asked for by name. */
    table = smp_kernels_at(cpu_features, 1);
    return table != NULL ? table : smp_scalar_kernels();
}

void smp_row_open(smp_row *row, const void *logits, sampler_dtype dtype, size_t length) {
    const size_t size = smp_dtype_size(dtype);
    row->bytes = logits;
    row->dtype = dtype;
    row->whole_blocks = length / SMP_BLOCK;
    if (length % SMP_BLOCK > 0) {
        memset(row->tail, 0, sizeof row->tail);
        memcpy(row->tail, row->bytes + row->whole_blocks * SMP_BLOCK * size,
               length % SMP_BLOCK * size);
    }
}

void smp_row_widen(const smp_row *row, size_t block, float *widened) {
    uint16_t halves[SMP_BLOCK];
    memcpy(halves, smp_row_block(row, block, SAMPLER_F16), sizeof halves);
    if (row->dtype == SAMPLER_F16) {
        for (size_t at = 0; at < SMP_BLOCK; at++) {
            widened[at] = smp_float_from_half(halves[at]);
        }
    } else {
        for (size_t at = 0; at < SMP_BLOCK; at++) {
            widened[at] = smp_float_from_bits((uint32_t)halves[at] << 16);
        }
    }
}
