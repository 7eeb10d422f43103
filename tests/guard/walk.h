/* A random run of calls on a sampler with spans, closings, escapes and hidden loops. */
#ifndef TESTS_CONTROL_WALK_H
#define TESTS_CONTROL_WALK_H

#include "support/random.h"

/* What the walks came across, so that a test can tell that they reached it. */
typedef struct walk_counts {
    size_t hidden, rewound, forced, escapes;
} walk_counts;

/* Checks after each call that shown text was never taken back and that no step allocated, and now
 * and then that a clone, a restored snapshot and a detour that was rewound are all alike. */
void walk_controls(chooser *random, size_t calls, walk_counts *counts);

#endif
