/* Rows of logits of many shapes, in every form that the library reads. */
#ifndef TESTS_SUPPORT_ROWS_H
#define TESTS_SUPPORT_ROWS_H

#include "support/random.h"
#include "support/test.h"

typedef enum row_shape {
    ROW_PEAKED, /* the first three are Zipf-shaped, as a model's rows are */
    ROW_MEDIUM,
    ROW_FLAT,
    ROW_UNIFORM,
    ROW_FEW_VALUES,
    ROW_CONSTANT,
    ROW_ASCENDING,
    ROW_DESCENDING,
    ROW_SPREAD, /* most probabilities underflow in float32 */
    ROW_SHAPES
} row_shape;

void fill_row(float *logits, size_t count, row_shape shape, uint64_t seed);

/* A row together with what it means. */
typedef struct random_row {
    sampler_row row;
    double *raw;     /* by id: the model's logit, or -inf where a sparse row has none */
    double *visible; /* the same, and -inf where the mask bans */
    char description[96];
    void *storage[3];
} random_row;

/* NaN appears where the mask or the padding hides it, and elsewhere if `nan_is_banned`. */
random_row random_row_create(chooser *random, size_t vocab_size, bool nan_is_banned);
void random_row_destroy(random_row *row);

#endif
