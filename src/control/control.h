/* Whatever steers a sequence from its history. The sampler calls three hooks: when it accepts a
 * token, when it has loaded a row, and when it is asked how much text is safe to show. A control
 * reads the history and writes only to the event log, so it needs no code of its own for rewind,
 * clone or snapshots. */
#ifndef SMP_CONTROL_H
#define SMP_CONTROL_H

#include "control/events.h"
#include "stopping/stopping.h"
#include "stopping/text.h"

typedef struct smp_candidates smp_candidates;

/* What the controls see of one sequence. */
typedef struct smp_control {
    const sampler_vocab *vocab;
    const smp_stopping *rules;
    const smp_history *history;
    const smp_text *text;
    const smp_detectors *detectors; /* null if none is on */
    const smp_event_log *log;
} smp_control;

/* What the detectors are shown of the first `length` tokens of the output. */
static inline smp_loop_view smp_loop_view_of(const smp_history *history, size_t length) {
    const smp_loop_view view = {history->tokens, history->output_start, smp_output(history), length,
                                false};
    return view;
}

/* How firmly a row is constrained. A step that is left with no candidate is tried again at the next
 * lower level. */
typedef enum smp_constraint {
    SMP_CONSTRAINT_NONE,
    SMP_CONSTRAINT_NEXT_TOKEN, /* bans the loop's next token */
    SMP_CONSTRAINT_PHRASES /* also bans whatever goes on with a phrase said since the loop began */
} smp_constraint;

/* The most events that one turn can add under these rules. */
static inline size_t smp_control_event_room(const smp_stopping *rules) {
    return rules->max_escapes;
}

/* Hook: a token has been accepted, and `in_loop` says whether a detector holds there. `log` is the
 * control's own, to add to. Returns whether the output must finish as a loop. */
SMP_INTERNAL bool smp_control_accept(const smp_control *control, smp_event_log *log, bool in_loop);

/* The firmest level that the next row is to be tried at. */
SMP_INTERNAL smp_constraint smp_control_constraint(const smp_control *control);

/* Hook: edits a row that has just been loaded. */
SMP_INTERNAL void smp_control_constrain(const smp_control *control, smp_constraint level,
                                        smp_candidates *candidates);

/* Hook: the offset in an unfinished output's text at which held text begins. */
SMP_INTERNAL uint64_t smp_control_held_from(const smp_control *control);

#endif
