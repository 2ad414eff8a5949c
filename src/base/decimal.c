#include "base/decimal.h"

#include <math.h>

#define TEN_TO_18 ((Int128)1000000000000000000)
#define THREE_POWERS(first) (first), (first)*10, (first)*100
#define NINE_POWERS(first) \
    THREE_POWERS(first), THREE_POWERS((first)*1000), THREE_POWERS((first)*1000000)
#define EIGHTEEN_POWERS(first) NINE_POWERS(first), NINE_POWERS((first)*1000000000)

const Int128 POWERS_OF_TEN[WIDE_DIGITS + 1] = {
    EIGHTEEN_POWERS((Int128)1), EIGHTEEN_POWERS(TEN_TO_18), THREE_POWERS(TEN_TO_18 *TEN_TO_18)};

/* A double holds every integer up to this, and every power of ten up to that. */
#define EXACT_IN_DOUBLE (INT64_C(1) << 53)
#define EXACT_POWERS_OF_TEN 22
/* Dividing 128 bits by a higher power of five would leave too few to round a double from. */
#define HIGHEST_SCALE_OF_DOUBLE 31

Int128 decimal_divide_rounding(Int128 value, Int128 divisor) {
    Division division = divide_magnitudes(magnitude_of(value), (UInt128)divisor);
    Int128 quotient =
        (Int128)division.quotient + (division.rest >= (UInt128)divisor - division.rest);
    return value < 0 ? -quotient : quotient;
}

bool decimal_to_double(Int128 value, int scale, double *result) {
    UInt128 magnitude = magnitude_of(value);
    if (magnitude <= EXACT_IN_DOUBLE && scale <= EXACT_POWERS_OF_TEN) {
        *result = (double)(int64_t)value / (double)decimal_power(scale);
        return true;
    }
    *result = 0;
    if (scale > HIGHEST_SCALE_OF_DOUBLE || magnitude == 0)
        return magnitude == 0;
    /*
     * Ten is five times two, and only the division by five can be inexact. Its quotient has spare
     * bits, of which the last records a remainder, so that converting it rounds correctly.
     */
    int shift = 128 - bits_in(magnitude);
    Division division =
        divide_magnitudes(magnitude << shift, (UInt128)decimal_power(scale) >> scale);
    *result = ldexp((double)(division.quotient | (division.rest != 0)), -shift - scale);
    *result = value < 0 ? -*result : *result;
    return true;
}

static uint8_t sign_byte(Bytes stored) {
    return stored.data[0] & 0x80 ? 0xff : 0;
}

/* Drops the leading bytes that only repeat the sign. */
static Bytes shortest_form(Bytes stored) {
    uint8_t sign = sign_byte(stored);
    while (stored.size > 1 && stored.data[0] == sign && ((stored.data[1] ^ sign) & 0x80) == 0)
        stored = bytes_after(stored, 1);
    return stored;
}

bool decimal_from_big_endian(Bytes stored, Int128 *value) {
    if (stored.size > sizeof *value)
        stored = shortest_form(stored);
    if (stored.size == 0 || stored.size > sizeof *value)
        return false;
    UInt128 bits = sign_byte(stored) ? ~(UInt128)0 : 0;
    for (size_t i = 0; i < stored.size; i++)
        bits = bits << 8 | stored.data[i];
    *value = (Int128)bits;
    return true;
}

int decimal_compare_big_endian(Bytes a, Bytes b) {
    if (sign_byte(a) != sign_byte(b))
        return sign_byte(a) ? -1 : 1;
    a = shortest_form(a);
    b = shortest_form(b);
    if (a.size != b.size)
        return sign_byte(a) ? THREE_WAY(b.size, a.size) : THREE_WAY(a.size, b.size);
    return memcmp(a.data, b.data, a.size);
}

double half_float_value(uint16_t bits) {
    int exponent = bits >> 10 & 0x1f;
    int fraction = bits & 0x3ff;
    double magnitude;
    if (exponent == 0x1f)
        magnitude = fraction ? NAN : INFINITY;
    else if (exponent == 0)
        magnitude = fraction * 0x1p-24;
    else
        magnitude = (double)((int64_t)(fraction + 0x400) << exponent) * 0x1p-25;
    return bits & 0x8000 ? -magnitude : magnitude;
}
