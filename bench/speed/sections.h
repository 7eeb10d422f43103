/* The benchmark's parts. Each prints one Markdown table, and marks a missed target with MISSED. */
#ifndef BENCH_SECTIONS_H
#define BENCH_SECTIONS_H

#include "workload.h"

/* The sizes that are run unless one is given, and that have targets. */
enum { SERVER_VOCAB_SIZE = 151936, PHONE_VOCAB_SIZE = 32000 };

void bench_chains(const bench_options *options);
void bench_dialects(const bench_options *options);
void bench_stages(const bench_options *options);
void bench_cliffs(const bench_options *options);
void bench_formats(const bench_options *options);
void bench_operations(const bench_options *options);

static inline const char *verdict(bool is_met) {
    return is_met ? "" : " MISSED";
}

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
