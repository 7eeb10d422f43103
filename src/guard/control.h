/* Whatever steers a sequence from its history. The sampler calls three hooks: when it accepts a
 * token, when it has loaded a row, and when it is asked how much text is safe to show. A control
 * reads the history and the tracker, and notes its decisions in the event log, so it needs no code
 * of its own for rewind, clone or snapshots. */
#ifndef SMP_CONTROL_H
#define SMP_CONTROL_H

#include "guard/tracker.h"

typedef struct smp_step smp_step;

/* What the controls see of one sequence. */
struct smp_control {
    const smp_history *history;
    const smp_event_log *log;
    const smp_tracker *tracker;
};

/* How the token that was just accepted stands with the other rules for stopping. */
typedef struct smp_verdict {
    bool in_loop;  /* a detector holds at it */
    bool finishes; /* it finishes the output for another reason */
    bool may_stop; /* the output has min_tokens */
} smp_verdict;

/* How firmly a row is constrained. A step that is left with no candidate is tried again at the next
 * lower level. */
typedef enum smp_constraint {
    SMP_CONSTRAINT_NONE,
    SMP_CONSTRAINT_NEXT_TOKEN, /* bans the loop's next token */
    SMP_CONSTRAINT_PHRASES /* also bans whatever goes on with a phrase said since the loop began */
} smp_constraint;

/* The most events that one turn can add under these rules, in a history of `capacity` tokens. */
SMP_INTERNAL size_t smp_control_event_room(const smp_stopping *rules, const smp_markers *markers,
                                           size_t capacity);

/* Hook: the tracker has taken in an accepted token. Returns whether the output must finish as a
 * loop. */
SMP_INTERNAL bool smp_control_accept(const smp_history *history, smp_event_log *log,
                                     smp_tracker *tracker, smp_verdict verdict);

/* The token that must come next, whatever the row and the stages say, or -1. */
SMP_INTERNAL sampler_token smp_control_forced_token(const smp_control *control);

/* The firmest level that the next row is to be tried at. */
SMP_INTERNAL smp_constraint smp_control_constraint(const smp_control *control);

/* Hook: edits a row that has just been loaded. */
SMP_INTERNAL void smp_control_constrain(const smp_control *control, smp_constraint level,
                                        const smp_step *edited);

/* Hook: the output token at which held text begins, or the output's length. */
SMP_INTERNAL size_t smp_control_held_from(const smp_control *control);

/* The event with which a loop has just begun to be steered, or null. */
SMP_INTERNAL smp_event *smp_control_new_steering(const smp_control *control);

/* Moves such an event back to its cut. The caller then takes the tokens after that off the history.
 */
SMP_INTERNAL void smp_control_move_back(smp_event *event, const smp_history *history);

#endif
