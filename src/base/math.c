#include "base/math.h"

double smp_log(double x) {
    if (!(x > 0)) {
        return -SMP_INFINITY;
    }
    if (x > DBL_MAX) {
        return x;
    }
    int exponent = -1023;
    if (x < DBL_MIN) {
        x *= 0x1p54;
        exponent -= 54;
    }
    const uint64_t bits = smp_double_bits(x);
    exponent += (int)(bits >> 52);
    double mantissa = smp_double_from_bits(bits << 12 >> 12 | smp_double_bits(1.0));
    if (mantissa > 1.4142135623730951) {
        mantissa = smp_mul(mantissa, 0.5);
        exponent++;
    }

    /* ln m = 2 atanh s, where s = (m - 1) / (m + 1) lies within 0.172 of 0. */
    static const double inverse_odds[] = {1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11, 1.0 / 9,
                                          1.0 / 7,  1.0 / 5,  1.0 / 3,  1.0};
    const double s = (mantissa - 1) / (mantissa + 1);
    double series = 1.0 / 19;
    for (size_t term = 0; term < SMP_COUNT_OF(inverse_odds); term++) {
        series = smp_mul(series, s * s) + inverse_odds[term];
    }
    return smp_mul(exponent, SMP_LN2) + smp_mul(s + s, series);
}

double smp_sqrt(double x) {
    const double estimate = smp_exp(smp_mul(smp_log(x), 0.5));

    /* One step of Newton's method makes the roots of small squares exact. */
    return estimate > 0 ? estimate + smp_mul(x / estimate - estimate, 0.5) : 0;
}

double smp_pow(double base, double exponent) {
    if (exponent >= 0 && exponent <= 64 && exponent == (unsigned)exponent) {
        double power = 1;
        for (unsigned left = (unsigned)exponent; left > 0; left >>= 1) {
            power = smp_mul(power, left & 1 ? base : 1);
            base *= base;
        }
        return power;
    }
    return smp_exp(smp_mul(exponent, smp_log(base)));
}

float smp_float_at_least(double value) {
    if (value > FLT_MAX) {
        return INFINITY;
    }
    if (value <= -FLT_MAX) {
        return -FLT_MAX;
    }
    const float nearest = (float)value;
    return nearest >= value ? nearest : smp_float_at_ordinal(smp_float_ordinal(nearest) + 1);
}
