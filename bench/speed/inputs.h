/* Seeded rows and histories for the benchmarks. Running out of memory ends the program. */
#ifndef BENCH_INPUTS_H
#define BENCH_INPUTS_H

#include <sampler.h>

/* Rows go round in turn, so that each comes from the outer cache as a model's output does. */
enum { ROW_COUNT = 8 };

typedef enum row_shape {
    SHAPE_MEDIUM,
    SHAPE_PEAKED,
    SHAPE_FLAT,
    SHAPE_CONSTANT,
    SHAPE_ASCENDING,
    SHAPE_DESCENDING,
    SHAPE_TIED,
    SHAPE_MOSTLY_BANNED,
    SHAPE_COUNT
} row_shape;

const char *shape_name(row_shape shape);

/* ROW_COUNT rows, which last until a call with another shape or size. */
const float *rows_of(row_shape shape, size_t vocab_size);

/* From now on rows_of gives this file's float32 rows, whatever the shape. False if it is short. */
bool use_rows_from(const char *path, size_t vocab_size);

/* The caller frees these. */
uint16_t *narrowed_rows(const float *rows, size_t count, sampler_dtype dtype);
sampler_token *zipf_history(size_t length, size_t vocab_size);
uint32_t *random_mask(size_t vocab_size, double share_allowed);

void *allocate_or_exit(size_t count, size_t size);

#endif
