/* Which text is held back, since it may be a loop's repeats.
 *
 * Text is held once it ends in two copies of a block, or in a passage's third, and the prompt does
 * not excuse that. During the third copy the hold moves on to each better boundary that it meets:
 *
 *     It rains, so wait. It rains, so wait. It rains, so wait. It rains
 *                                         ^^
 *                                         held from the word's end, and then from the sentence's
 *
 * So a reader sees three copies at most, ending at a line or a sentence if the loop has one. The
 * first word that repeats nothing releases it all. */
#ifndef SMP_DETECT_HOLD_H
#define SMP_DETECT_HOLD_H

#include "detect/reading.h"

SMP_INTERNAL void smp_text_hold_add(smp_text_hold *hold, const smp_runs *runs,
                                    const smp_sighting *seen, uint32_t excuses);

#endif
