/* `hide_loops` for the exact rules: which tokens are held back, since they may be a loop's repeats.
 * `auto` holds by the text detector's own judgement.
 *
 *     output    Hi. | The cat sat. | The cat sat | . | The cat sat. The cat
 *                     copy 1         copy 2          ^ held_from
 *
 * The output is *suspect* while it ends in two copies of some block. While it stays so, the hold
 * lies at the first of the best boundaries met since it became so. Every kind of boundary that the
 * loop has comes round within the third copy. That is why a reader sees three copies at most,
 * ending at a line or a sentence if the loop has one. When the suspicion passes, all is released.
 */
#ifndef SMP_HOLD_H
#define SMP_HOLD_H

#include "guard/detectors.h"
#include "text/boundary.h"

/* The state after some number of output tokens. */
typedef struct smp_hold_mark {
    unsigned held_from : 25;
    unsigned boundary : 3; /* the one at `held_from` */
    unsigned is_suspect : 1;
} smp_hold_mark;

_Static_assert(SAMPLER_MAX_HISTORY < 1 << 25 && SMP_BOUNDARY_SPAN < 1 << 3, "a mark's fields fit");

typedef struct smp_hold {
    smp_pattern two_copies; /* its `max_period` is 0 if there is no hold */
    smp_hold_mark *marks;
    size_t capacity;
} smp_hold;

/* It has no room yet. */
SMP_INTERNAL smp_hold smp_hold_for(const smp_loop_config *config);

/* Makes room for `capacity` tokens, keeping the first `length`. If it fails, it goes on as it was.
 */
SMP_INTERNAL bool smp_hold_reserve(smp_hold *hold, const sampler_allocator *allocator,
                                   size_t length, size_t capacity);
SMP_INTERNAL void smp_hold_release(smp_hold *hold, const sampler_allocator *allocator);

/* Takes in the history's last token. If the detectors restart there, nothing before can be hidden.
 */
SMP_INTERNAL void smp_hold_push(smp_hold *hold, const smp_history *history,
                                const sampler_vocab *vocab, const smp_spans *spans, bool restarts);

/* The boundary after `length` tokens of output, where a span's end is the best of all. */
static inline smp_boundary smp_output_boundary(const sampler_vocab *vocab, const smp_spans *spans,
                                               const smp_history *history, size_t length,
                                               sampler_token next) {
    const size_t position = history->output_start + length;
    return position > 0 && smp_spans_label(spans, position - 1).ends_span
               ? SMP_BOUNDARY_SPAN
               : smp_text_boundary(vocab, history, position, next);
}

#endif
