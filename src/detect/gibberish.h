/* Two ways in which a reply stops being language without repeating itself. */
#ifndef SMP_DETECT_GIBBERISH_H
#define SMP_DETECT_GIBBERISH_H

#include "detect/reading.h"

/* `words` counts this one. Neither sum goes above `most`. */
SMP_INTERNAL void smp_gibberish_add(smp_gibberish *gibberish, const smp_sighting *seen,
                                    uint32_t words, int32_t most);

#endif
