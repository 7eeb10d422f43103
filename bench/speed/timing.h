/* Timing several jobs side by side, and the one read of a row that is the unit. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stddef.h>

typedef struct job {
    void (*step)(void *context, size_t index); /* null for a job that is not there */
    void *context;
    double micros;      /* the result: the mean over its steps, or 0 */
    double slow_micros; /* and their 99th percentile */
} job;

/* Times up to 4,000 steps of each job. They take short turns, so that a noisy machine treats them
 * alike. A median would hide the rare step on which deferred work is done after all. */
void time_jobs(job *jobs, size_t count);

double now_in_micros(void);
double median_of(double *values, size_t count);

typedef struct row_reader {
    const float *rows;
    size_t length;
} row_reader;

/* Takes the maximum of each row in turn, with the widest vectors that the CPU has. */
job read_job(row_reader *reader);
float read_row(const float *row, size_t length);

#endif
