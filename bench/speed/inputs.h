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
    SHAPE_RECORDED,
    SHAPE_COUNT
} row_shape;

const char *shape_name(row_shape shape);

/* ROW_COUNT rows, which last until a call with another shape or size. */
const float *rows_of(row_shape shape, size_t vocab_size);

/* `vocab_size`, but for recorded rows, which have their own length: 0 until they are loaded. */
size_t length_of(row_shape shape, size_t vocab_size);

/* Loads the rows of SHAPE_RECORDED from a .npy file. Returns null, or what is wrong with it. */
const char *load_recorded_rows(const char *path);

/* Points the first of ROW_COUNT float32 rows at a copy of them all in another dtype, which if it is
 * an integer is signed. The caller frees what this and the next two return. */
void *narrow_rows(sampler_row *first_row, sampler_dtype dtype);
sampler_token *zipf_history(size_t length, size_t vocab_size);
uint32_t *random_mask(size_t vocab_size, double share_allowed);

void *allocate_or_exit(size_t count, size_t size);

#endif
