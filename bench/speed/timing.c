#include "timing.h"

#include "inputs.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum {
    TURNS = 25,
    LONG_STEP_MICROS = 200,
    STEPS_PER_TURN = 20 * ROW_COUNT,
    MICROS_PER_TURN = 15000
};

static double micros_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

double now_in_micros(void) {
    return micros_on(CLOCK_MONOTONIC);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median_of(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return count > 0 ? values[count / 2] : 0;
}

typedef struct step_times {
    double micros[TURNS * STEPS_PER_TURN];
    size_t count;
} step_times;

static void take_turn(const job *timed, step_times *times) {
    /* One step that is not timed brings the job's own memory back into the cache. */
    timed->step(timed->context, times->count + ROW_COUNT - 1);
    const double start = now_in_micros();
    double last = start;
    double off_cpu = start - micros_on(CLOCK_PROCESS_CPUTIME_ID);
    for (size_t step = 0; step < STEPS_PER_TURN && last - start < MICROS_PER_TURN; step++) {
        timed->step(timed->context, times->count);
        double now = now_in_micros();
        double micros = now - last;

        /* A long step may have waited for the CPU while another program had it. */
        if (micros > LONG_STEP_MICROS) {
            const double waited = now - micros_on(CLOCK_PROCESS_CPUTIME_ID) - off_cpu;
            off_cpu += waited;
            micros -= waited > 0 && waited < micros ? waited : 0;
            now = now_in_micros();
        }
        times->micros[times->count++] = micros;
        last = now;
    }
}

void time_jobs(job *jobs, size_t count) {
    step_times *times = allocate_or_exit(count, sizeof *times);
    for (size_t turn = 0; turn < TURNS * count; turn++) {
        if (jobs[turn % count].step != NULL) {
            take_turn(&jobs[turn % count], &times[turn % count]);
        }
    }
    for (size_t at = 0; at < count; at++) {
        const size_t steps = times[at].count;
        qsort(times[at].micros, steps, sizeof(double), compare_doubles);
        jobs[at].slow_micros = times[at].micros[steps * 99 / 100];
        jobs[at].micros = 0;
        for (size_t step = 0; step < steps; step++) {
            jobs[at].micros += times[at].micros[step] / (double)steps;
        }
    }
    free(times);
}

/* Raises 32 running maxima over a whole number of 32-float steps. */
static void raise_portably(const float *row, size_t length, float *maxima) {
    for (size_t at = 0; at < length; at += 32) {
#ifdef __aarch64__
        for (size_t lane = 0; lane < 32; lane += 4) {
            vst1q_f32(maxima + lane,
                      vmaxq_f32(vld1q_f32(maxima + lane), vld1q_f32(row + at + lane)));
        }
#else
        for (size_t lane = 0; lane < 32; lane++) {
            maxima[lane] = row[at + lane] > maxima[lane] ? row[at + lane] : maxima[lane];
        }
#endif
    }
}

#ifdef __x86_64__
__attribute__((target("avx"))) static void raise_with_avx(const float *row, size_t length,
                                                          float *maxima) {
    __m256 best[4];
    for (size_t part = 0; part < 4; part++) {
        best[part] = _mm256_loadu_ps(maxima + 8 * part);
    }
    for (size_t at = 0; at < length; at += 32) {
        for (size_t part = 0; part < 4; part++) {
            best[part] = _mm256_max_ps(best[part], _mm256_loadu_ps(row + at + 8 * part));
        }
    }
    for (size_t part = 0; part < 4; part++) {
        _mm256_storeu_ps(maxima + 8 * part, best[part]);
    }
}
#endif

float read_row(const float *row, size_t length) {
    float maxima[32];
    for (size_t lane = 0; lane < 32; lane++) {
        maxima[lane] = lane < length % 32 ? row[length - 1 - lane] : -INFINITY;
    }
#ifdef __x86_64__
    (__builtin_cpu_supports("avx") ? raise_with_avx : raise_portably)(row, length / 32 * 32,
                                                                      maxima);
#else
    raise_portably(row, length / 32 * 32, maxima);
#endif
    float best = -INFINITY;
    for (size_t lane = 0; lane < 32; lane++) {
        best = maxima[lane] > best ? maxima[lane] : best;
    }
    return best;
}

static void read_step(void *context, size_t index) {
    const row_reader *reader = context;
    volatile float kept =
        read_row(reader->rows + index % ROW_COUNT * reader->length, reader->length);
    (void)kept;
}

job read_job(row_reader *reader) {
    return (job){.step = read_step, reader};
}
