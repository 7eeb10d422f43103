#ifndef SMP_DETECT_WEIGHTS_H
#define SMP_DETECT_WEIGHTS_H

#include <stdint.h>

/* clang-format off */
enum { FITTED_LEVEL = -512 };
static const int16_t FITTED_OUTPUTS[] = {256};
static const int16_t FITTED_BIASES[] = {-300};
static const int16_t FITTED_WEIGHTS[][52] = {{0,0,0,0,0,1000,0,0,0,0,0,0,0,1400,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,700,0,0,0,0,0,0,0,0,0,0}};
/* clang-format on */

#endif
