#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#include "pass_cost.h"

#include <time.h>

static const double FADE = 0.98;
static const double GUESS_WEIGHT = 2;

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void pass_cost_add(pass_cost *cost, size_t drafted, double seconds) {
    /* Plain passes fade the sums too. Otherwise one slow pass could end all drafting for good. */
    cost->extra_passes *= FADE;
    cost->drafted *= FADE;
    if (drafted == 0) {
        const double share = cost->plain_seconds > 0 ? 0.1 : 1;
        cost->plain_seconds += share * (seconds - cost->plain_seconds);
    } else if (cost->plain_seconds > 0) {
        cost->extra_passes += seconds > cost->plain_seconds ? seconds / cost->plain_seconds - 1 : 0;
        cost->drafted += (double)drafted;
    }
}

double pass_cost_of_draft(const pass_cost *cost, double guess) {
    return (cost->extra_passes + GUESS_WEIGHT * guess) / (cost->drafted + GUESS_WEIGHT);
}
