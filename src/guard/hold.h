/* `hide_loops`: which of the output's tokens are held back, since they may be a loop's repeats.
 *
 * The output is *suspect* while it ends in two copies of some block, or a detector is close to
 * firing. For `auto`, the copies may differ in numbers that rise. While
 * the output stays suspect, the hold lies at the first of the best boundaries met since it became
 * so. It thus moves forward only a few times, and in an exact loop every kind of boundary comes
 * round within the third copy. That is why a reader sees three copies at most, ending at a line or
 * a sentence if the loop has one. When the suspicion passes, all is released. */
#ifndef SMP_HOLD_H
#define SMP_HOLD_H

#include "guard/counter.h"
#include "loop/detectors.h"

typedef struct smp_control smp_control;

/* The state after some number of output tokens. */
typedef struct smp_hold_mark {
    smp_counter_mark counter;
    uint32_t held_from;
    uint8_t boundary; /* the one at `held_from` */
    uint8_t grace;    /* how many more tokens stay suspect though they repeat nothing */
    bool is_suspect;
} smp_hold_mark;

typedef struct smp_hold {
    bool is_on;
    bool is_inexact; /* it serves `auto`, whose loops may count or slip */
    smp_pattern two_copies;
    smp_counter counter;
    smp_hold_mark *marks;
    size_t capacity;
} smp_hold;

/* A hold that is on, for these detectors. It has no room yet. */
SMP_INTERNAL smp_hold smp_hold_for(const smp_loop_config *config);

/* Makes room for `capacity` tokens, keeping the first `length`. If it fails, it goes on as it was.
 */
SMP_INTERNAL bool smp_hold_reserve(smp_hold *hold, const sampler_allocator *allocator,
                                   size_t length, size_t capacity);
SMP_INTERNAL void smp_hold_release(smp_hold *hold, const sampler_allocator *allocator);

/* Takes in the history's last token. `detectors_suspect` adds their opinion to the hold's own. */
SMP_INTERNAL void smp_hold_push(smp_hold *hold, const smp_control *control, bool detectors_suspect);

/* Goes back to the first `length` tokens of the output. */
SMP_INTERNAL void smp_hold_rewind(smp_hold *hold, const sampler_token *output, size_t length);

#endif
