/* Numbers as text. libc's versions follow the locale, and round differently between platforms;
 * these use integers alone. */
#ifndef SMP_DECIMAL_H
#define SMP_DECIMAL_H

#include "settings/slice.h"

typedef struct smp_number {
    double value;  /* the nearest double */
    bool is_whole; /* finite, and without a fraction */
    bool fits;     /* whole, and below 2^64 in magnitude */
    bool negative;
    uint64_t magnitude; /* exact if it fits, and else UINT64_MAX */
} smp_number;

/* Reads a whole word: a sign, digits with a point, an exponent; or inf, infinity or nan. */
SMP_INTERNAL bool smp_number_parse(smp_slice word, smp_number *number);
SMP_INTERNAL smp_number smp_number_of_double(double value);
SMP_INTERNAL smp_number smp_number_of_integer(int64_t value);

typedef struct smp_number_text {
    char text[32];
} smp_number_text;

/* Text that reads back as the same double, with no more digits than that needs. */
SMP_INTERNAL smp_number_text smp_double_text(double value);
SMP_INTERNAL smp_number_text smp_integer_text(bool negative, uint64_t magnitude);

#endif
