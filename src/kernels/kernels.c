/* Choosing a table of kernels, and reading a row without one. */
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
    const smp_kernels *chosen = smp_scalar_kernels();
    const smp_kernels *next = NULL;
    for (size_t index = 1;
         strcmp(chosen->name, isa) != 0 && (next = smp_kernels_at(cpu_features, index)) != NULL;
         index++) {
        chosen = next;
    }
    return chosen;
}

void smp_row_open(smp_row *row, const sampler_row *given, size_t length) {
    const size_t size = smp_dtype_size(given->dtype);
    row->bytes = given->logits;
    row->dtype = given->dtype;
    row->flip = given->dtype == SAMPLER_I8 ? 0x80 : given->dtype == SAMPLER_I16 ? 0x8000 : 0;
    row->zero_key = given->zero_point + (int32_t)row->flip;
    row->scale = given->scale;
    row->whole_blocks = length / SMP_BLOCK;
    if (length % SMP_BLOCK > 0) {
        memset(row->tail, 0, sizeof row->tail);
        memcpy(row->tail, row->bytes + row->whole_blocks * SMP_BLOCK * size,
               length % SMP_BLOCK * size);
    }
}

float smp_narrow_row_logit(const smp_row *row, size_t index) {
    const uint32_t bits =
        smp_dtype_size(row->dtype) == 1 ? row->bytes[index] : smp_half_at(row->bytes, index);
    if (smp_dtype_is_integer(row->dtype)) {
        return (float)((int32_t)(bits ^ row->flip) - row->zero_key) * row->scale;
    }
    return row->dtype == SAMPLER_F16 ? smp_float_from_half(bits) : smp_float_from_bits(bits << 16);
}
