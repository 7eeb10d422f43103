/* How fast a block of words that repeats fills the sum. A network with one hidden layer, fitted by
 * tools/fit_detector, gives a level z, and the sum gains in proportion to 2^z - 2^-z. So one scale
 * spans prose that is a loop within a few lines, and data that is one after thousands of words. */
#ifndef SMP_DETECT_SCORER_H
#define SMP_DETECT_SCORER_H

#include "detect/signs.h"

/* The gain for one block, which may be negative. */
SMP_INTERNAL int32_t smp_score_block(const uint8_t features[SMP_FEATURE_COUNT]);

#endif
