#include "base/math.h"

#include "base/error.h"

const double *smp_exp_table(void) {
    static const double table[32] = {
        0x1.0000000000000p+0, 0x1.059b0d3158574p+0, 0x1.0b5586cf9890fp+0, 0x1.11301d0125b51p+0,
        0x1.172b83c7d517bp+0, 0x1.1d4873168b9aap+0, 0x1.2387a6e756238p+0, 0x1.29e9df51fdee1p+0,
        0x1.306fe0a31b715p+0, 0x1.371a7373aa9cbp+0, 0x1.3dea64c123422p+0, 0x1.44e086061892dp+0,
        0x1.4bfdad5362a27p+0, 0x1.5342b569d4f82p+0, 0x1.5ab07dd485429p+0, 0x1.6247eb03a5585p+0,
        0x1.6a09e667f3bcdp+0, 0x1.71f75e8ec5f74p+0, 0x1.7a11473eb0187p+0, 0x1.82589994cce13p+0,
        0x1.8ace5422aa0dbp+0, 0x1.93737b0cdc5e5p+0, 0x1.9c49182a3f090p+0, 0x1.a5503b23e255dp+0,
        0x1.ae89f995ad3adp+0, 0x1.b7f76f2fb5e47p+0, 0x1.c199bdd85529cp+0, 0x1.cb720dcef9069p+0,
        0x1.d5818dcfba487p+0, 0x1.dfc97337b9b5fp+0, 0x1.ea4afa2a490dap+0, 0x1.f50765b6e4540p+0};
    return table;
}

double smp_exp(double x) {
    return smp_exp_with(smp_exp_table(), x);
}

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
    if (value > (double)FLT_MAX) {
        return INFINITY;
    }
    if (value <= (double)-FLT_MAX) {
        return -FLT_MAX;
    }
    const float nearest = (float)value;
    return (double)nearest >= value ? nearest
                                    : smp_float_at_ordinal(smp_float_ordinal(nearest) + 1);
}

/* Each trial is an expression that fast-math rewrites, beside the same one done step by step
 * through volatile variables, so the answer does not depend on the rounding mode. */
static const char *broken_rule(void) {
    volatile double given = 5;
    volatile double large = 0x1p60;
    volatile double three = 3;
    volatile uint64_t nan_bits = UINT64_C(0x7FF8000000000000);
    volatile uint64_t infinity_bits = UINT64_C(0x7FF0000000000000);
    const uint64_t bits[2] = {nan_bits, infinity_bits};
    double special[2];
    memcpy(special, bits, sizeof special);
    const double five = given;

    /* NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself */
    if (special[0] == special[0] || special[1] - special[1] == 0) {
        return "assumes that NaN or infinity never occurs";
    }
    volatile double sum = five + large;
    volatile double stepwise = sum - large;
    volatile double at_once = (double)(five + 0x1p60) - 0x1p60;
    if (at_once != stepwise) {
        return "reorders sums";
    }
    stepwise = five / three;
    at_once = five / 3;
    if (at_once != stepwise) {
        return "multiplies where it should divide";
    }
    at_once = 0x1.0000000001p0;
    return at_once == 1 ? "rounds constants to float" : NULL;
}

sampler_status smp_check_arithmetic(sampler_error *error) {
    const char *rule = broken_rule();
    if (rule != NULL) {
        return SMP_FAIL(error, SAMPLER_ERROR_BUILD,
                        "this build of libsampler %s, so it would draw wrong tokens; compile the "
                        "library with -fno-fast-math after the other flags",
                        rule);
    }
    return SAMPLER_OK;
}
