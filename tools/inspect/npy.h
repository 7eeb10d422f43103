/* Rows of logits in NumPy's .npy format, versions 1 to 3. */
#ifndef INSPECT_NPY_H
#define INSPECT_NPY_H

#include <sampler.h>

typedef struct npy_rows {
    const uint8_t *values; /* points into the file's bytes */
    sampler_dtype dtype;
    size_t count;    /* all dimensions but the last, multiplied; at least 1 */
    size_t length;   /* the last dimension; at least 1 */
    bool is_float64; /* until npy_narrow, since the library reads no such row */
    float scale;     /* of integers; the file does not say, so 1 until the caller does */
    int32_t zero_point;
} npy_rows;

/* Returns null, or else a static string that says what is wrong with the file. */
const char *npy_read(const uint8_t *bytes, size_t size, npy_rows *rows);

/* Rounds float64 values to float32, over the start of the file's bytes. */
void npy_narrow(uint8_t *bytes, npy_rows *rows);

/* `index` is below the count of rows. */
sampler_row npy_row(const npy_rows *rows, size_t index);

#endif
