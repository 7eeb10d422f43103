#include "support/chi_squared.h"

#include "support/test.h"

#include <math.h>

/* Wilson and Hilferty's approximation of the quantile, 4.27 deviations out. */
static double critical_value(double freedom) {
    const double variance = 2 / (9 * freedom);
    return freedom * pow(1 - variance + 4.27 * sqrt(variance), 3);
}

void assert_counts_follow(const size_t *counts, const double *probabilities, size_t outcomes) {
    const double smallest_pool = 10;
    double total = 0;
    for (size_t i = 0; i < outcomes; i++) {
        require(counts[i] == 0 || probabilities[i] > 0, "outcome %d is impossible", (int)i);
        total += (double)counts[i];
    }
    double statistic = 0;
    double pools = 0;
    double seen = 0;
    double expected = 0;
    double still_expected = total;
    for (size_t i = 0; i < outcomes; i++) {
        seen += (double)counts[i];
        expected += total * probabilities[i];
        still_expected -= total * probabilities[i];
        if (i + 1 == outcomes || (expected >= smallest_pool && still_expected >= smallest_pool)) {
            statistic += (seen - expected) * (seen - expected) / expected;
            pools++;
            seen = 0;
            expected = 0;
        }
    }
    require(pools >= 2, "too few draws to test anything");
    require(statistic < critical_value(pools - 1), "chi-squared is %.1f over %.0f pools", statistic,
            pools);
}
