/* What a loop leads to: a report, an escape, the closing of a thought, or the end of the output. */
#ifndef SMP_LOOPS_H
#define SMP_LOOPS_H

#include "guard/guard.h"

/* Moves an escape or a closing that is waiting over the output's last token. */
SMP_INTERNAL void smp_loops_follow_wait(smp_guard *guard);

/* A detector holds at the output's last token, and may have at the one before. `has_finished` says
 * that the token ends the output anyway. Returns whether it must finish as a loop. */
SMP_INTERNAL bool smp_loops_act(smp_guard *guard, bool was_in_loop, bool has_finished);

/* The output has run out of room. Returns whether its held text is a loop, which then stays hidden.
 */
SMP_INTERNAL bool smp_loops_stop_held(smp_guard *guard);

/* The output has reached its limit. Returns whether an escape has begun whose rewind makes room. */
SMP_INTERNAL bool smp_loops_escape_at_limit(smp_guard *guard);

#endif
