#include "base/decimal.h"

#include <math.h>

Int128 decimal_power(int exponent) {
    static Int128 powers[WIDE_DIGITS + 1];
    if (RARELY(!powers[0])) {
        powers[0] = 1;
        for (int i = 1; i <= WIDE_DIGITS; i++)
            powers[i] = powers[i - 1] * 10;
    }
    return powers[exponent];
}

Int128 decimal_divide_rounding(Int128 value, Int128 divisor) {
    Int128 quotient = value / divisor;
    Int128 rest = value < 0 ? -(value % divisor) : value % divisor;
    return rest >= divisor - rest ? quotient + (value < 0 ? -1 : 1) : quotient;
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
