/* The hooks of a stage whose state is an smp_repeats, reserved only if the stage is on. */
#ifndef SMP_REPEATS_STATE_H
#define SMP_REPEATS_STATE_H

#include "history/repeats.h"
#include "stages/stage.h"

static inline void smp_sync_repeats(const smp_stage *stage, void *state,
                                    const smp_history *history) {
    (void)stage;
    smp_repeats *repeats = state;
    if (repeats->capacity > 0) {
        smp_repeats_sync(repeats, history);
    }
}

static inline void smp_release_repeats(const smp_stage *stage, void *state) {
    smp_repeats_release(state, &stage->vocab->allocator);
}

#endif
