/* Both directions scale a long decimal by powers of two, which is slow but exact. */
#include "settings/decimal.h"

#include <stdio.h>
#include <string.h>

enum {
    DECIMAL_DIGITS = 800, /* a tie between two doubles has at most 768 */
    DECIMAL_STEP = 27,    /* bits in one scaling: 2^27 has 9 digits */
    DECIMAL_STEP_DIGITS = 9,
    DECIMAL_RANGE = 330, /* no double is further from 1, in digits */
    FRACTION_BITS = 52,
    EXPONENT_OF_UNIT = -1074 /* of the smallest double */
};

#define SMP_INFINITY_BITS UINT64_C(0x7FF0000000000000)
#define SMP_SIGN_BIT (UINT64_C(1) << 63)

/* 0.d1d2... times 10^point, with no zero at either end of the digits. */
typedef struct long_decimal {
    uint8_t digits[DECIMAL_DIGITS + DECIMAL_STEP_DIGITS];
    int count;
    int point;
    bool cut; /* digits that are not 0 were dropped */
} long_decimal;

static void decimal_tidy(long_decimal *decimal) {
    int zeros = 0;
    while (zeros < decimal->count && decimal->digits[zeros] == 0) {
        zeros++;
    }
    decimal->count -= zeros;
    decimal->point -= zeros;
    memmove(decimal->digits, decimal->digits + zeros, (size_t)decimal->count);
    while (decimal->count > DECIMAL_DIGITS ||
           (decimal->count > 0 && decimal->digits[decimal->count - 1] == 0)) {
        decimal->cut |= decimal->digits[--decimal->count] != 0;
    }
}

/* `factor` is at most 10^DECIMAL_STEP_DIGITS. */
static void decimal_multiply(long_decimal *decimal, uint64_t factor) {
    uint64_t carry = 0;
    for (int at = decimal->count - 1; at >= -DECIMAL_STEP_DIGITS; at--) {
        carry += at >= 0 ? decimal->digits[at] * factor : 0;
        decimal->digits[at + DECIMAL_STEP_DIGITS] = (uint8_t)(carry % 10);
        carry /= 10;
    }
    decimal->count += DECIMAL_STEP_DIGITS;
    decimal->point += DECIMAL_STEP_DIGITS;
    decimal_tidy(decimal);
}

/* Multiplies by 2^exponent. Halving is multiplying by 5 and moving the point. */
static void decimal_scale(long_decimal *decimal, int exponent) {
    while (exponent > 0) {
        const int step = exponent < DECIMAL_STEP ? exponent : DECIMAL_STEP;
        decimal_multiply(decimal, UINT64_C(1) << step);
        exponent -= step;
    }
    while (exponent < 0) {
        uint64_t fives = 1;
        for (int step = 0; step < 12 && exponent < 0; step++, exponent++) {
            fives *= 5;
            decimal->point--;
        }
        decimal_multiply(decimal, fives);
    }
}

/* The first `length` digits as an integer, rounded half to even. False if that overflows. */
static bool decimal_leading(const long_decimal *decimal, int length, uint64_t *integer) {
    *integer = 0;
    for (int at = 0; at < length; at++) {
        const unsigned digit = at < decimal->count ? decimal->digits[at] : 0;
        if (*integer > (UINT64_MAX - digit) / 10) {
            return false;
        }
        *integer = *integer * 10 + digit;
    }
    if (length >= 0 && length < decimal->count) {
        const bool more = length + 1 < decimal->count || decimal->cut;
        const unsigned next = decimal->digits[length];
        *integer += next > 5 || (next == 5 && (more || *integer % 2 == 1));
    }
    return true;
}

static long_decimal decimal_of(uint64_t integer, int power_of_ten) {
    long_decimal decimal = {{0}, 20, 20 + power_of_ten, false};
    for (int at = decimal.count - 1; at >= 0; at--, integer /= 10) {
        decimal.digits[at] = (uint8_t)(integer % 10);
    }
    decimal_tidy(&decimal);
    return decimal;
}

static uint64_t decimal_to_bits(long_decimal decimal) {
    if (decimal.count == 0 || decimal.point < -DECIMAL_RANGE) {
        return 0;
    }
    if (decimal.point > DECIMAL_RANGE) {
        return SMP_INFINITY_BITS;
    }
    /* Brings it into [0.5, 1). Three bits a digit never overshoot from below. */
    int exponent = 0;
    while (decimal.point != 0 || decimal.digits[0] < 5) {
        const int shift = decimal.point == 0 ? 1 : -3 * decimal.point;
        decimal_scale(&decimal, shift);
        exponent -= shift;
    }
    int unit = exponent - (FRACTION_BITS + 1);
    unit = unit < EXPONENT_OF_UNIT ? EXPONENT_OF_UNIT : unit;
    decimal_scale(&decimal, exponent - unit);
    uint64_t significand = 0;
    (void)decimal_leading(&decimal, decimal.point, &significand);
    /* The hidden bit, and a carry from rounding, both add to the exponent's field. */
    const uint64_t bits = ((uint64_t)(unit - EXPONENT_OF_UNIT) << FRACTION_BITS) + significand;
    return bits < SMP_INFINITY_BITS ? bits : SMP_INFINITY_BITS;
}

/* `bits` are those of a finite double without its sign. */
static long_decimal decimal_of_bits(uint64_t bits) {
    const int field = (int)(bits >> FRACTION_BITS);
    const int above_unit = field > 0 ? field - 1 : 0;
    long_decimal decimal = decimal_of(bits - ((uint64_t)above_unit << FRACTION_BITS), 0);
    decimal_scale(&decimal, bits == 0 ? 0 : EXPONENT_OF_UNIT + above_unit);
    return decimal;
}

static smp_number number_from(const long_decimal *decimal, uint64_t bits, bool negative) {
    smp_number number = {0, false, false, negative, 0};
    number.is_whole =
        bits < SMP_INFINITY_BITS && (decimal->count == 0 || decimal->count <= decimal->point);
    number.fits = number.is_whole && (decimal->count == 0 ||
                                      decimal_leading(decimal, decimal->point, &number.magnitude));
    number.magnitude = number.fits ? number.magnitude : UINT64_MAX;
    bits |= negative ? SMP_SIGN_BIT : 0;
    memcpy(&number.value, &bits, sizeof bits);
    return number;
}

static bool take_sign(smp_slice *word) {
    const bool negative = word->length > 0 && word->text[0] == '-';
    if (negative || (word->length > 0 && word->text[0] == '+')) {
        word->text++;
        word->length--;
    }
    return negative;
}

static bool take_significand(smp_slice *word, long_decimal *decimal) {
    bool has_digit = false;
    bool has_point = false;
    for (; word->length > 0; word->text++, word->length--) {
        const unsigned digit = (unsigned)(word->text[0] - '0');
        if (word->text[0] == '.' && !has_point) {
            has_point = true;
            continue;
        }
        if (digit > 9) {
            break;
        }
        has_digit = true;
        decimal->point += !has_point;
        if (decimal->count == 0 && digit == 0) {
            decimal->point--;
        } else if (decimal->count < DECIMAL_DIGITS) {
            decimal->digits[decimal->count++] = (uint8_t)digit;
        } else {
            decimal->cut |= digit != 0;
        }
    }
    return has_digit;
}

static bool take_exponent(smp_slice word, int *point) {
    if (word.length == 0 || (word.text[0] != 'e' && word.text[0] != 'E')) {
        return word.length == 0;
    }
    word.text++;
    word.length--;
    const bool negative = take_sign(&word);
    int exponent = 0;
    for (size_t at = 0; at < word.length; at++) {
        if (word.text[at] < '0' || word.text[at] > '9') {
            return false;
        }
        exponent = exponent > 2 * SAMPLER_MAX_ENTRY_LENGTH ? exponent
                                                           : exponent * 10 + (word.text[at] - '0');
    }
    *point += negative ? -exponent : exponent;
    return word.length > 0;
}

bool smp_number_parse(smp_slice word, smp_number *number) {
    long_decimal decimal = {{0}, 0, 0, false};
    const bool negative = take_sign(&word);
    const int special = smp_slice_index(word, "nan inf infinity");
    if (special >= 0) {
        const uint64_t quiet = special == 0 ? UINT64_C(1) << (FRACTION_BITS - 1) : 0;
        *number = number_from(&decimal, SMP_INFINITY_BITS | quiet, negative);
        return true;
    }
    if (word.length > SAMPLER_MAX_ENTRY_LENGTH || !take_significand(&word, &decimal) ||
        !take_exponent(word, &decimal.point)) {
        return false;
    }
    decimal_tidy(&decimal);
    *number = number_from(&decimal, decimal_to_bits(decimal), negative);
    return true;
}

smp_number smp_number_of_double(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t size = bits & ~SMP_SIGN_BIT;
    const long_decimal decimal = decimal_of_bits(size < SMP_INFINITY_BITS ? size : 0);
    return number_from(&decimal, size, bits != size);
}

smp_number smp_number_of_integer(int64_t value) {
    const smp_number number = {(double)value, true, true, value < 0,
                               value < 0 ? 0 - (uint64_t)value : (uint64_t)value};
    return number;
}

smp_number_text smp_integer_text(bool negative, uint64_t magnitude) {
    const long_decimal decimal = decimal_of(magnitude, 0);
    smp_number_text result = {"-"};
    char *to = result.text + negative;
    for (int at = 0; at < decimal.point || at == 0; at++) {
        *to++ = (char)('0' + (at < decimal.count ? decimal.digits[at] : 0));
    }
    return result;
}

static long_decimal decimal_shortest(uint64_t bits) {
    const long_decimal exact = decimal_of_bits(bits);
    /* Any 15 digits survive a normal double, so if fewer would do, the rest of these are zeros. */
    for (int length = 15;; length++) {
        uint64_t leading = 0;
        (void)decimal_leading(&exact, length, &leading);
        const long_decimal rounded = decimal_of(leading, exact.point - length);
        if (length == 17 || decimal_to_bits(rounded) == bits) {
            return rounded;
        }
    }
}

smp_number_text smp_double_text(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const uint64_t size = bits & ~SMP_SIGN_BIT;
    smp_number_text result = {"-"};
    char *to = result.text + (bits != size && size <= SMP_INFINITY_BITS);
    if (size == 0 || size >= SMP_INFINITY_BITS) {
        (void)snprintf(to, 4, "%s", size == 0 ? "0" : size == SMP_INFINITY_BITS ? "inf" : "nan");
        return result;
    }
    const long_decimal decimal = decimal_shortest(size);
    const bool is_plain = decimal.point > -5 && decimal.point <= 15;
    const int point = is_plain ? decimal.point : 1;
    for (int at = point > 0 ? 0 : point - 1; at < decimal.count || at < point; at++) {
        if (at == point) {
            *to++ = '.';
        }
        *to++ = (char)('0' + (at >= 0 && at < decimal.count ? decimal.digits[at] : 0));
    }
    if (!is_plain) {
        const smp_number power = smp_number_of_integer(decimal.point - 1);
        *to++ = 'e';
        memcpy(to, smp_integer_text(power.negative, power.magnitude).text, sizeof "-324");
    }
    return result;
}
