/*
 * Arithmetic for decimals, which are held as integers scaled by a power of ten. This also decodes
 * two number formats that files store: big-endian decimals and half-precision floats.
 */
#ifndef BASE_DECIMAL_H
#define BASE_DECIMAL_H

#include "base/bytes.h"

/* The most digits that 64 and 128 bits always hold. */
#define NARROW_DIGITS 18
#define WIDE_DIGITS 38

#define INT128_HIGHEST ((Int128)(~(UInt128)0 >> 1))
#define INT128_LOWEST (-INT128_HIGHEST - 1)

extern const Int128 POWERS_OF_TEN[WIDE_DIGITS + 1];

/* Returns 10 to the power of `exponent`, which must be from 0 to WIDE_DIGITS. */
static inline Int128 decimal_power(int exponent) {
    return POWERS_OF_TEN[exponent];
}

static inline UInt128 magnitude_of(Int128 value) {
    return value < 0 ? -(UInt128)value : (UInt128)value;
}

/* `magnitude` must not be zero. */
static inline int bits_in(UInt128 magnitude) {
    return magnitude >> 64 ? 128 - __builtin_clzll((uint64_t)(magnitude >> 64))
                           : 64 - __builtin_clzll((uint64_t)magnitude);
}

/* Returns the number of decimal digits, which is 1 for zero. */
static inline int digits_in(UInt128 magnitude) {
    /* 1233 / 4096 is close to the logarithm of two. */
    int fewest = bits_in(magnitude | 1) * 1233 >> 12;
    return fewest + ((magnitude | 1) >= (UInt128)decimal_power(fewest));
}

typedef struct Division {
    UInt128 quotient, rest;
} Division;

/* Most numbers are small enough for the processor's own, much quicker division. */
ALWAYS_INLINE Division divide_magnitudes(UInt128 dividend, UInt128 divisor) {
    if ((dividend | divisor) >> 64 == 0)
        return (Division){(uint64_t)dividend / (uint64_t)divisor,
                          (uint64_t)dividend % (uint64_t)divisor};
    UInt128 quotient = dividend / divisor;
    return (Division){quotient, dividend - quotient * divisor};
}

/*
 * Finds the double nearest to `value` / 10^scale. Returns false if the scale is too high for that.
 */
bool decimal_to_double(Int128 value, int scale, double *result);

/* Rounds halves away from zero. `divisor` must be positive. */
Int128 decimal_divide_rounding(Int128 value, Int128 divisor);

/*
 * Converts big-endian two's complement of any length. Returns false when it is empty, or does not
 * fit in 128 bits.
 */
bool decimal_from_big_endian(Bytes stored, Int128 *value);

/* Orders two non-empty big-endian two's complement numbers. */
int decimal_compare_big_endian(Bytes a, Bytes b);

/* Returns the value of an IEEE 754 half-precision float. */
double half_float_value(uint16_t bits);

#endif
