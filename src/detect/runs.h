/* The matches that the reply ends in. A *run* is the last `length` words, which match the words
 * `distance` before them. Once it is as long as its distance, the text is periodic:
 *
 *     Well. It rains. It rains. It rains. It
 *           |<------>|<-------------------->|    distance 2, length 5: three whole copies
 *           start    keep
 *
 * A run goes on while it matches. When it breaks, the next one is taken from the latest place where
 * the longest n-gram was seen, and is measured backward from there. */
#ifndef SMP_DETECT_RUNS_H
#define SMP_DETECT_RUNS_H

#include "detect/recent.h"

/* Counts of the words since a run was found. */
typedef struct smp_run_tally {
    uint32_t words;
    uint32_t prose;   /* spoken words that follow others */
    uint32_t foreign; /* spoken words that the request lacks */
    uint32_t lines;
    uint32_t numbers;

    uint32_t counted;
    uint32_t falls;      /* numbers that count down, and will soon reach 0 */
    uint32_t items;      /* numbers that begin a line, each 1 more than the last */
    uint32_t steps;      /* numbers of a list in which a round has several items */
    uint32_t step_lines; /* those of them that begin a line */
} smp_run_tally;

typedef struct smp_run {
    uint64_t start;
    uint64_t keep;
    uint32_t distance;
    uint32_t length; /* 0 if there is no run */
    smp_run_tally tally;
} smp_run;

/* What the last word did, if it is a number or a single letter in a run of shapes. */
typedef enum smp_slot_change {
    SMP_SLOT_SAME,
    SMP_SLOT_COUNTED, /* it moved by as much as it did in an earlier round */
    SMP_SLOT_CHANGED
} smp_slot_change;

/* Zero it to start. */
typedef struct smp_runs {
    smp_run exact;
    smp_run steady; /* the run of shapes, since its slots last did anything but count */
    uint32_t shape_length;
    uint32_t round;        /* the distance of the latest run of shapes that was no accident */
    uint32_t last_counted; /* its value */
    uint8_t tried_cycle;   /* in rounds, less 2 */
    uint8_t cycle; /* the rounds in which the steady run's slots come round; 1 if they only count */
    uint8_t change; /* smp_slot_change */
} smp_runs;

/* Takes in the word that smp_recent_push has just added. `tally` has that word's own counts, but
 * for `counted` and those after it. */
SMP_INTERNAL void smp_runs_push(smp_runs *runs, const smp_recent *recent,
                                const smp_recent_cursor *cursor, uint64_t position,
                                smp_run_tally tally);

/* Whether the run makes so many whole copies. */
static inline bool smp_run_has_copies(const smp_run *run, uint32_t copies) {
    return run->length > 0 && run->length >= (copies - 1) * run->distance;
}

/* The longer of the runs that make two copies, or null. */
static inline const smp_run *smp_runs_periodic(const smp_runs *runs) {
    const bool is_exact = smp_run_has_copies(&runs->exact, 2);
    if (smp_run_has_copies(&runs->steady, 2) &&
        (!is_exact || runs->steady.length + runs->steady.distance >
                          runs->exact.length + 2 * runs->exact.distance)) {
        return &runs->steady;
    }
    return is_exact ? &runs->exact : NULL;
}

#endif
