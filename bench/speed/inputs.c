#include "inputs.h"

#include "base/math.h"
#include "base/random.h"
#include "kernels/kernels.h"
#include "npy.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t draws;
static float *cached_rows;
static row_shape cached_shape;
static size_t cached_size;
static float *recorded_rows;
static size_t recorded_length;

void *allocate_or_exit(size_t count, size_t size) {
    enum { CACHE_LINE = 64 };
    void *memory = aligned_alloc(CACHE_LINE, (count * size / CACHE_LINE + 1) * CACHE_LINE);
    if (memory == NULL) {
        (void)fputs("out of memory\n", stderr);
        exit(1);
    }
    return memset(memory, 0, count * size);
}

static double uniform(void) {
    return smp_random_uniform(smp_random_at(0, draws++));
}

static double normal(void) {
    const double radius = sqrt(-2 * log(uniform()));
    return radius * cos(6.283185307179586 * uniform());
}

const char *shape_name(row_shape shape) {
    static const char *const names[] = {"medium",   "peaked",      "flat",
                                        "constant", "ascending",   "descending",
                                        "tied",     "mostly -inf", "recorded"};
    return names[shape];
}

typedef struct ranked_id {
    double key;
    size_t id;
} ranked_id;

static int compare_keys(const void *a, const void *b) {
    const double difference = ((const ranked_id *)a)->key - ((const ranked_id *)b)->key;
    return (difference > 0) - (difference < 0);
}

/* The logit of rank r is 20 - s ln r, with noise. Low ids tend to rank high, as in a BPE. */
static void fill_zipf(float *row, size_t size, double exponent) {
    ranked_id *ranking = allocate_or_exit(size, sizeof *ranking);
    for (size_t id = 0; id < size; id++) {
        ranking[id] = (ranked_id){log((double)id + 100) + 1.5 * normal(), id};
    }
    qsort(ranking, size, sizeof *ranking, compare_keys);
    for (size_t rank = 0; rank < size; rank++) {
        row[ranking[rank].id] = (float)(20 - exponent * log((double)rank + 1) + 0.3 * normal());
    }
    free(ranking);
}

static void fill_row(float *row, size_t size, row_shape shape) {
    if (shape < SHAPE_CONSTANT || shape > SHAPE_DESCENDING) {
        fill_zipf(row, size, shape == SHAPE_PEAKED ? 3.0 : shape == SHAPE_MEDIUM ? 1.6 : 1.15);
    }
    for (size_t id = 0; id < size; id++) {
        const float along = 20 * (float)id / (float)size;
        if (shape == SHAPE_CONSTANT) {
            row[id] = 1;
        } else if (shape == SHAPE_ASCENDING || shape == SHAPE_DESCENDING) {
            row[id] = shape == SHAPE_ASCENDING ? along : 20 - along;
        } else if (shape == SHAPE_TIED) {
            row[id] = roundf(2 * row[id]) / 2;
        } else if (shape == SHAPE_MOSTLY_BANNED && id > 0 && uniform() > 0.001) {
            row[id] = -INFINITY;
        }
    }
}

const float *rows_of(row_shape shape, size_t vocab_size) {
    if (shape == SHAPE_RECORDED) {
        return recorded_rows;
    }
    if (shape != cached_shape || vocab_size != cached_size) {
        free(cached_rows);
        cached_rows = allocate_or_exit(ROW_COUNT * vocab_size, sizeof(float));
        cached_shape = shape;
        cached_size = vocab_size;
        draws = 0;
        for (size_t row = 0; row < ROW_COUNT; row++) {
            fill_row(cached_rows + row * vocab_size, vocab_size, shape);
        }
    }
    return cached_rows;
}

size_t length_of(row_shape shape, size_t vocab_size) {
    return shape == SHAPE_RECORDED ? recorded_length : vocab_size;
}

const char *load_recorded_rows(const char *path) {
    enum { LARGEST_FILE = 1 << 24 };
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return "cannot open it";
    }
    uint8_t *bytes = allocate_or_exit(LARGEST_FILE, 1);
    npy_rows rows;
    const char *fault = npy_read(bytes, fread(bytes, 1, LARGEST_FILE, file), &rows);
    (void)fclose(file);
    if (fault == NULL) {
        npy_narrow(bytes, &rows);
        recorded_length = rows.length;
        recorded_rows = allocate_or_exit(ROW_COUNT * rows.length, sizeof(float));
        for (size_t index = 0; index < ROW_COUNT; index++) {
            const sampler_row given = npy_row(&rows, index % rows.count);
            smp_row row;
            smp_row_open(&row, &given, rows.length);
            for (size_t id = 0; id < rows.length; id++) {
                recorded_rows[index * rows.length + id] = smp_row_logit(&row, id);
            }
        }
    }
    free(bytes);
    return fault;
}

/* Truncates, and makes 0 of what is too small to be a normal float16. */
static uint16_t half_of(uint32_t bits) {
    const uint32_t magnitude = bits & 0x7FFFFFFF;
    const uint32_t half = magnitude < 0x38800000 ? 0 : (magnitude - 0x38000000) >> 13;
    return (uint16_t)((bits >> 16 & 0x8000) | (half < 0x7C00 ? half : 0x7C00));
}

void *narrow_rows(sampler_row *first_row, sampler_dtype dtype) {
    const float *rows = first_row->logits;
    const size_t count = ROW_COUNT * first_row->length;
    const size_t size = smp_dtype_size(dtype);
    uint8_t *narrowed = allocate_or_exit(count, size);
    const float scale = size == 1 ? 0.25F : 0x1p-10F;
    for (size_t at = 0; at < count; at++) {
        const uint32_t bits = smp_float_bits(rows[at]);
        const uint16_t half = smp_dtype_is_integer(dtype) ? (uint16_t)lrintf(rows[at] / scale)
                              : dtype == SAMPLER_F16      ? half_of(bits)
                                                          : (uint16_t)(bits >> 16);
        const uint8_t byte = (uint8_t)half;
        memcpy(narrowed + at * size, size == 1 ? (const void *)&byte : &half, size);
    }
    *first_row = sampler_row_quantized(narrowed, dtype, first_row->length, scale, 0);
    return narrowed;
}

sampler_token *zipf_history(size_t length, size_t vocab_size) {
    sampler_token *history = allocate_or_exit(length, sizeof *history);
    double *cumulative = allocate_or_exit(vocab_size + 1, sizeof *cumulative);
    for (size_t id = 0; id < vocab_size; id++) {
        cumulative[id + 1] = cumulative[id] + pow((double)id + 1, -1.2);
    }
    draws = 0;
    for (size_t at = 0; at < length; at++) {
        const double target = uniform() * cumulative[vocab_size];
        size_t id = 0;
        for (size_t step = (size_t)1 << smp_ceil_log2(vocab_size); step > 0; step /= 2) {
            id += id + step < vocab_size && cumulative[id + step] < target ? step : 0;
        }
        history[at] = (sampler_token)id;
    }
    free(cumulative);
    return history;
}

uint32_t *random_mask(size_t vocab_size, double share_allowed) {
    uint32_t *mask = allocate_or_exit((vocab_size + 31) / 32, sizeof *mask);
    draws = 0;
    mask[0] = 1;
    for (size_t id = 0; id < vocab_size; id++) {
        mask[id / 32] |= (uint32_t)(uniform() < share_allowed) << id % 32;
    }
    return mask;
}
