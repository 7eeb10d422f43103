/* Pearson's test of counts against a distribution. */
#ifndef TESTS_SUPPORT_CHI_SQUARED_H
#define TESTS_SUPPORT_CHI_SQUARED_H

#include <stddef.h>

/* Fails the test if a fair draw would fit this badly less than once in 100,000 tries, or if
 * something impossible was counted. Neighbouring rare outcomes are pooled. */
void assert_counts_follow(const size_t *counts, const double *probabilities, size_t outcomes);

#endif
