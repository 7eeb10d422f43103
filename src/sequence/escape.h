/* `loop_action: escape`. An escape is a note of a loop and of where the output went on; what it
 * does to a row follows from that and the history. docs/repetition.md explains the method. */
#ifndef SMP_ESCAPE_H
#define SMP_ESCAPE_H

#include "sequence/sequence.h"

/* How much is banned. A step that is left with no candidate is tried again with less. */
typedef enum smp_pressure {
    SMP_PRESSURE_NONE,
    SMP_PRESSURE_NEXT_TOKEN, /* the loop's next token */
    SMP_PRESSURE_PHRASES     /* whatever goes on with a phrase said since the loop began */
} smp_pressure;

/* Makes room for all the escapes that `chain` allows a turn, so that accepting never allocates. */
SMP_INTERNAL bool smp_escapes_reserve(smp_record *record, const sampler_chain *chain);

/* The latest of this turn, or null. */
static inline smp_escape *smp_latest_escape(const smp_record *record) {
    smp_escape *latest =
        record->escape_count > 0 ? &record->escapes[record->escape_count - 1] : NULL;
    return latest != NULL && latest->history_length > record->history.output_start ? latest : NULL;
}

/* Whether an escape begins at the end of the history. */
static inline bool smp_escape_is_new(const smp_record *record) {
    const smp_escape *latest = smp_latest_escape(record);
    return latest != NULL && latest->history_length == record->history.length;
}

/* Answers a detector that holds at the newest token, by waiting for the escape under way or by
 * beginning another. False if there is none left to try. */
SMP_INTERNAL bool smp_escape_answer(sampler_state *sampler);

SMP_INTERNAL smp_pressure smp_escape_pressure(const sampler_state *sampler);

/* Edits a row that has just been loaded. */
SMP_INTERNAL void smp_escape_press(const sampler_state *sampler, smp_pressure pressure,
                                   smp_candidates *candidates);

#endif
