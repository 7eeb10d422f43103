/* `loop_action: escape`. An escape is an event that notes a loop and where the output went on; what
 * it does to a row follows from that and the history. */
#ifndef SMP_ESCAPE_H
#define SMP_ESCAPE_H

#include "control/control.h"

/* Whether an escape begins at the end of the history. */
static inline bool smp_escape_is_new(const smp_event_log *log, const smp_history *history) {
    const smp_event *latest = smp_events_latest(log, history);
    return latest != NULL && latest->history_length == history->length;
}

/* Answers a detector that holds at the newest token, by waiting for the escape under way or by
 * beginning another. False if there is none left to try. */
SMP_INTERNAL bool smp_escape_try(const smp_control *control, smp_event_log *log);

/* Moves an escape that has just begun back to the end of the loop's first copy. Returns how many
 * tokens the caller must then take off the history. */
SMP_INTERNAL size_t smp_escape_move_back(smp_event_log *log, const smp_history *history);

/* Whether an escape began recently enough to ban tokens from the next row. */
SMP_INTERNAL bool smp_escape_is_banning(const smp_control *control);
SMP_INTERNAL void smp_escape_ban(const smp_control *control, bool with_phrases,
                                 smp_candidates *candidates);

#endif
